package builtins

import (
	"sync"

	"github.com/open-policy-agent/opa/v1/topdown"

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
	}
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
