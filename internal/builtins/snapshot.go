package builtins

import (
	"fmt"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/domain/constraint"
)

func snapshotBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define0("snapshot.list()",
			"The target's AICR snapshots, or else the one made of its Nodes and `kubectl version`: `[{\"id\", \"name\", \"source\", \"object\", \"faults\", \"lost\"}]`. "+
				"`lost` says that Nodes may be missing, as part of the input could not be read.",
			listSnapshots),
		define0("snapshot.kubernetes_minor()",
			"The minor version of the target's Kubernetes: 35 if its first snapshot with a version says `v1.35.2`, and 34 if none does.",
			func(env *Env) (int, error) { return env.KubernetesMinor(), nil }),
		define0("snapshot.kubernetes_minors()", "The minor versions of Kubernetes that the target's snapshots state, sorted. Two mean that they disagree.",
			func(env *Env) ([]int, error) {
				return constraint.ServerMinors(objectsOfTypes(env, constraint.SnapshotTypes())), nil
			}),
		define3("snapshot.read(id, path, nodes)",
			"`{\"readings\": [{\"value\", \"problem\", \"node\", \"count\", \"at\"}]}`, one for each distinct answer, and `partial` if nodes were left out. "+
				"Of kubectl's Nodes it reads `\"all\"`, or with `\"gpu\"` those that have a GPU label if any do.",
			func(env *Env, id int, path, nodes string) (constraint.Lookup, error) {
				s, gpuNodes, err := snapshotScope(env, id, nodes)
				if err != nil {
					return constraint.Lookup{}, err
				}
				return s.Read(path, gpuNodes), nil
			}),
		define2("snapshot.read_label(id, key)",
			"As `snapshot.read`, with a reading for each value of a node label. Each has `nodes`, the names of all that have the value.",
			func(env *Env, id int, key string) (constraint.Lookup, error) {
				s, err := snapshotByID(env, id)
				if err != nil {
					return constraint.Lookup{}, err
				}
				return s.ReadLabel(key), nil
			}),
		define3("snapshot.label_values(id, key, nodes)", "The distinct values of a node label, sorted. `nodes` is as for `snapshot.read`.",
			func(env *Env, id int, key, nodes string) ([]string, error) {
				s, gpuNodes, err := snapshotScope(env, id, nodes)
				if err != nil {
					return nil, err
				}
				return s.LabelValues(key, gpuNodes), nil
			}),
		define2("nodeset.parse(predicate, strict)",
			"`{}` for a valid label selector, or `{\"error\": why}`. With `strict`, only `key=value` and `!key` are valid.",
			func(_ *Env, predicate string, strict bool) (validity, error) {
				return validityOf(constraint.ParsePredicate(predicate, strict)), nil
			}),
		define3("nodeset.match(id, among, predicate)",
			"Holds the nodes of a snapshot that have the label `among` (`key` or `key=value`) against a label selector: "+
				"`{\"nodes\", \"offending\", \"offenders\"}` or `{\"problem\": {\"code\", \"detail\"}}`.",
			matchNodes),
	}
}

type snapshotsKey struct{}

func snapshotsOf(env *Env) []*constraint.Snapshot {
	return memo(env, snapshotsKey{}, func() []*constraint.Snapshot {
		return constraint.Snapshots(objectsOfTypes(env, constraint.SnapshotTypes()))
	})
}

// KubernetesMinor returns the release of Kubernetes 1 whose behaviour holds for the target.
func (env *Env) KubernetesMinor() int { return constraint.ServerMinor(snapshotsOf(env)) }

func snapshotByID(env *Env, id int) (*constraint.Snapshot, error) {
	if all := snapshotsOf(env); 0 <= id && id < len(all) {
		return all[id], nil
	}
	return nil, fmt.Errorf("there is no snapshot with id %d", id)
}

func snapshotScope(env *Env, id int, nodes string) (s *constraint.Snapshot, gpuNodes bool, err error) {
	if nodes != "all" && nodes != "gpu" {
		return nil, false, fmt.Errorf(`nodes must be "all" or "gpu", not %q`, nodes)
	}
	s, err = snapshotByID(env, id)
	return s, nodes == "gpu", err
}

type snapshotSummary struct {
	ID     int                `json:"id"`
	Name   string             `json:"name"`
	Source string             `json:"source"`
	Object int                `json:"object"`
	Faults []constraint.Fault `json:"faults"`
	Lost   bool               `json:"lost"`
}

func listSnapshots(env *Env) ([]snapshotSummary, error) {
	var list []snapshotSummary
	for id, s := range snapshotsOf(env) {
		summary := snapshotSummary{ID: id, Name: s.Name, Source: "aicr", Object: s.Object, Faults: s.Faults}
		if s.Kubectl {
			summary.Source, summary.Lost = "kubectl", env.NodesLost
		}
		list = append(list, summary)
	}
	return list, nil
}

type nodeSetResult struct {
	constraint.NodeSet
	Problem *constraint.Problem `json:"problem,omitempty"`
}

func matchNodes(env *Env, id int, among, predicate string) (nodeSetResult, error) {
	s, err := snapshotByID(env, id)
	if err != nil {
		return nodeSetResult{}, err
	}
	set, problem := s.MatchNodes(among, predicate)
	return nodeSetResult{NodeSet: set, Problem: problem}, nil
}
