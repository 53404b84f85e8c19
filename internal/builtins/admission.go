package builtins

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/constraint"
	"github.com/manifest-audit/audit/internal/domain/podsecurity"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

func admissionBuiltins() []*topdown.Builtin {
	standards := sync.OnceValues(podsecurity.New)
	return []*topdown.Builtin{
		define3("kube.pod_security(pod, level, version)",
			"The Pod Security checks that a pod's `{\"metadata\", \"spec\"}` fails at a level and a version such as `v1.34`: "+
				"`[{\"reason\", \"detail\", \"fields\"}]`, where `fields` are the paths of the forbidden values. "+
				"A check that reads a placeholder or a pending value is left out. Undefined if the pod does not decode.",
			func(env *Env, pod manifest.Value, level, version string) (*[]podsecurity.Failure, error) {
				s, err := standards()
				if err != nil {
					return nil, err
				}
				return memo(env, recentPodsKey{}, func() *recentPods { return &recentPods{} }).get(pod).failures(s, level, version)
			}),
		define1("kube.pod_security_labels(labels)",
			"What a Namespace's labels enforce: `{\"level\", \"version\", \"minor\", \"refused\": [{\"key\", \"why\"}]}`. "+
				"`minor` is that of `version`, and at most that of the newest checks.",
			func(_ *Env, labels map[string]string) (podsecurity.Policy, error) {
				s, err := standards()
				if err != nil {
					return podsecurity.Policy{}, err
				}
				return s.PolicyOf(labels), nil
			}),
		define2("kube.name_distance(a, b)", "The fewest insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`.",
			func(_ *Env, a, b string) (int, error) { return suggest.Distance(a, b), nil }),
		define1("inventory.at(place)", "The value at a place, as it is written; undefined if it is absent or null. It costs less than the whole object.",
			valueAt),
		define2("inventory.first_written(id, paths)", "The path that comes first in the object; undefined if the object has none of them.",
			func(_ *Env, o *manifest.Object, paths []manifest.Path) (*manifest.Path, error) {
				return firstWritten(o.Value, paths, 0), nil
			}),
		define1("inventory.beside(namespace)",
			"What other targets of a split walk, or for `undeployed` the clusters too, may bring to this target's cluster: `{\"types\", \"gaps\"}`. "+
				"`types` are those in the namespace, or for `\"\"` all, and `gaps` the reasons why there may be more. Undefined without such targets.",
			func(env *Env, namespace string) (*besideTarget, error) {
				if env.Beside == nil {
					return nil, nil
				}
				return &besideTarget{Types: env.Beside.Types(namespace), Gaps: env.Beside.Gaps()}, nil
			}),
		define3("inventory.has_beside(type, namespace, name)", "Whether one of the targets of `inventory.beside` has the object. The name `\"\"` is any with a placeholder.",
			func(env *Env, typ, namespace, name string) (bool, error) {
				return env.Beside != nil && env.Beside.Has(manifest.Identity{Type: typ, Namespace: namespace, Name: name}), nil
			}),
		define1("snapshot.objects(type)",
			"The objects of one type that `--snapshot` gave, even if a manifest replaces them: `[{\"id\", \"namespace\", \"name\", \"paged\"}]`. "+
				"`paged` says that its list has more pages.",
			func(env *Env, typ string) ([]exportedObject, error) { return exportOf(env).byType[typ], nil }),
		define0("snapshot.namespaces()", "The namespaces in which `--snapshot` gave any object, sorted.",
			func(env *Env) ([]string, error) { return slices.Sorted(maps.Keys(exportOf(env).namespaces)), nil }),
		define0("snapshot.kubernetes_minors()", "The minor versions of Kubernetes that the target's snapshots state, sorted. Two mean that they disagree.",
			func(env *Env) ([]int, error) {
				return constraint.ServerMinors(objectsOfTypes(env, constraint.SnapshotTypes())), nil
			}),
	}
}

func valueAt(_ *Env, at term.Place) (*manifest.Value, error) {
	if at.Object == nil {
		return nil, errors.New("the place names no object")
	}
	if value := at.Object.Value.At(at.Path); value.IsSet() {
		return &value, nil
	}
	return nil, nil
}

type besideTarget struct {
	Types []string `json:"types"`
	Gaps  []string `json:"gaps"`
}

// firstWritten takes the value that the first depth steps of all the paths lead to.
func firstWritten(v manifest.Value, paths []manifest.Path, depth int) *manifest.Path {
	if i := slices.IndexFunc(paths, func(path manifest.Path) bool { return len(path) == depth }); i >= 0 {
		return &paths[i]
	}
	below := map[any][]manifest.Path{}
	for _, path := range paths {
		below[path[depth]] = append(below[path[depth]], path)
	}
	if len(below) == 0 {
		return nil
	}
	for i, item := range v.Items() {
		if first := firstWritten(item, below[i], depth+1); first != nil {
			return first
		}
	}
	for key, field := range v.Entries() {
		if first := firstWritten(field, below[key], depth+1); first != nil {
			return first
		}
	}
	return nil
}

// mostRecentPods bounds what recentPods keeps, at some ten kilobytes each.
const mostRecentPods = 256

type recentPodsKey struct{}

// recentPods remembers pods and their verdicts. Each workload asks about several versions, and a fleet repeats its pods.
type recentPods struct {
	mutex  sync.Mutex
	byText map[manifest.Value]*judgedPod
}

type judgedPod struct {
	read     func() (*podsecurity.Pod, bool)
	verdicts once.Results[[2]string, []podsecurity.Failure]
}

func (r *recentPods) get(written manifest.Value) *judgedPod {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if known := r.byText[written]; known != nil {
		return known
	}
	if r.byText == nil || len(r.byText) == mostRecentPods {
		r.byText = map[manifest.Value]*judgedPod{}
	}
	pod := &judgedPod{read: sync.OnceValues(func() (*podsecurity.Pod, bool) { return podsecurity.Read(written) })}
	r.byText[written] = pod
	return pod
}

func (j *judgedPod) failures(s *podsecurity.Standards, level, version string) (*[]podsecurity.Failure, error) {
	pod, decoded := j.read()
	if !decoded {
		return nil, nil
	}
	failures, err := j.verdicts.Get([2]string{level, version}, func() ([]podsecurity.Failure, error) { return s.Evaluate(pod, level, version) })
	return &failures, err
}

// export is what the snapshots hold of a cluster.
type export struct {
	byType     map[string][]exportedObject
	namespaces map[string]bool
}

type exportedObject struct {
	ID        int    `json:"id"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Paged     bool   `json:"paged"`
}

func exportOf(env *Env) export {
	type key struct{}
	return memo(env, key{}, func() export {
		e := export{byType: map[string][]exportedObject{}, namespaces: map[string]bool{}}
		// Only an ID still leads to a copy that was replaced.
		for id := 0; env.Inventory.ByID(id) != nil; id++ {
			if o := env.Inventory.ByID(id); o.Snapshot && o.Derivation.Parent == nil && o.Instance() == nil {
				e.byType[o.Type()] = append(e.byType[o.Type()], exportedObject{o.ID, o.Namespace, o.Name, o.Paged})
				e.namespaces[o.Namespace] = true
			}
		}
		delete(e.namespaces, "")
		return e
	})
}
