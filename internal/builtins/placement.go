package builtins

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/placement"
	"github.com/manifest-audit/audit/internal/manifest"
)

func placementBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define0("placement.cluster()",
			"`{\"nodes\", \"usable\", \"declared\"}`: how many nodes there are with every pool at its largest, how many of them are Nodes, "+
				"and whether the target has `nodePools`.",
			clusterSummary),
		define2("placement.pod(pod_spec, containers)",
			"The `scheduler`, `gated`, `node`, `priority`, `preemption_policy` and `restart_policy` of the pod spec at a place, whether it is `bound` to a usable Node, and its host `ports` "+
				"or an `error`. `containers` has the places of those that keep running, or is `null` for its own.",
			readPod),
		define1("placement.read(template)",
			"For `{\"at\", \"runtime_class\", \"controller\"}`, the place of a pod template and the `nodeSelector` and `tolerations` that those two add: "+
				"`inter_pod`, `label_keys`, and a node label that is `undeclared`; or `error`, with `to_come` as in `kube.node_fit`.",
			readTemplate),
		define1("placement.daemon_nodes(template)", "`{\"standing\", \"full\"}`: for how many nodes a DaemonSet gets a pod. Undefined if `placement.read` has an error.",
			daemonNodes),
		define1("placement.daemons(scene)",
			"`{\"sets\", \"groups\"}`: which DaemonSets are resident, and the proofs against the rest. A scene is an array with entries for "+
				"workloads and foreign pods, as `audit.core.placement.entries` lists them. It is read once, so pass the same one each time.",
			func(env *Env, scene *ast.Term) (placement.Daemons, error) {
				return withScene(env, scene, func(s *placement.Scene) (placement.Daemons, error) { return s.Daemons(), nil })
			}),
		define2("placement.bounds(scene, questions)", "A proof for each `{\"workload\", \"pods\", \"rollout\"}` whose pods the nodes cannot hold.",
			func(env *Env, scene *ast.Term, questions []placement.Question) ([]placement.Shortfall, error) {
				return withScene(env, scene, func(s *placement.Scene) ([]placement.Shortfall, error) { return s.Bounds(questions) })
			}),
		define2("placement.groups(scene, ids)", "A proof for each group of these steady workloads that does not fit together.",
			func(env *Env, scene *ast.Term, ids []int) ([]placement.Group, error) {
				return withScene(env, scene, func(s *placement.Scene) ([]placement.Group, error) { return s.Groups(ids) })
			}),
		define2("placement.pack(scene, ids)", "`{\"placed\", \"pools\"}`: one assignment of these workloads to nodes, and what it requests of each pool.",
			func(env *Env, scene *ast.Term, ids []int) (placement.Packing, error) {
				return withScene(env, scene, func(s *placement.Scene) (placement.Packing, error) { return s.Pack(ids) })
			}),
		define3("placement.squeezes(scene, ids, growing)", "A proof for each of the `growing` workloads with whose next pod those of `ids` would be a group.",
			func(env *Env, scene *ast.Term, ids, growing []int) ([]placement.Squeeze, error) {
				return withScene(env, scene, func(s *placement.Scene) ([]placement.Squeeze, error) { return s.Squeezes(ids, growing) })
			}),
		define0("placement.losses()", "The largest `node` of each `pool`, and each `zone`.",
			func(env *Env) ([]placement.Loss, error) {
				c, err := clusterOf(env)
				if err != nil {
					return nil, err
				}
				return c.Losses(), nil
			}),
		define3("placement.damages(scene, ids, losses)", "A proof for each of some `placement.losses` after which these steady workloads do not fit.",
			func(env *Env, scene *ast.Term, ids []int, losses []placement.Loss) ([]placement.Damage, error) {
				return withScene(env, scene, func(s *placement.Scene) ([]placement.Damage, error) { return s.Damages(ids, losses) })
			}),
	}
}

type clusterKey struct{}

func clusterOf(env *Env) (*placement.Cluster, error) {
	return memoOrError(env, clusterKey{}, func() (*placement.Cluster, error) {
		nodes, err := nodesOf(env)
		return placement.NewCluster(nodes.readable, env.NodePools), err
	})
}

type clusterSizes struct {
	Nodes    int  `json:"nodes"`
	Usable   int  `json:"usable"`
	Declared bool `json:"declared"`
}

func clusterSummary(env *Env) (clusterSizes, error) {
	c, err := clusterOf(env)
	if err != nil {
		return clusterSizes{}, err
	}
	return clusterSizes{Nodes: c.Size(), Usable: c.RealNodes(), Declared: len(env.NodePools) > 0}, nil
}

type podFields struct {
	Scheduler        string           `json:"scheduler,omitempty"`
	Gated            bool             `json:"gated,omitempty"`
	Node             string           `json:"node,omitempty"`
	Bound            bool             `json:"bound,omitempty"`
	Priority         *int64           `json:"priority,omitempty"`
	PreemptionPolicy string           `json:"preemption_policy,omitempty"`
	RestartPolicy    string           `json:"restart_policy,omitempty"`
	Ports            []placement.Port `json:"ports"`
	Error            string           `json:"error,omitempty"`
}

func readPod(env *Env, at term.Place, places []term.Place) (podFields, error) {
	c, err := clusterOf(env)
	if err != nil {
		return podFields{}, err
	}
	if at.Object == nil || slices.ContainsFunc(places, func(p term.Place) bool { return p.Object == nil }) {
		return podFields{}, errNoObject
	}
	spec := at.Object.Value.At(at.Path)
	gates := spec.Get("schedulingGates")
	fields := podFields{
		Scheduler: spec.Get("schedulerName").Str(), Node: spec.Get("nodeName").Str(), PreemptionPolicy: spec.Get("preemptionPolicy").Str(),
		RestartPolicy: spec.Get("restartPolicy").Str(), Gated: gates.Len() > 0 || gates.Str() != "",
	}
	fields.Bound = c.HasNode(fields.Node)
	if priority, ok := spec.Get("priority").Int(); ok {
		fields.Priority = &priority
	}
	var containers []manifest.Value
	for _, place := range places {
		containers = append(containers, place.Object.Value.At(place.Path))
	}
	if places == nil {
		containers = placement.LastingContainers(spec)
	}
	if fields.Ports, err = placement.HostPorts(spec, containers); err != nil {
		fields.Error = err.Error()
	}
	return fields, nil
}

// templateRef is the place of a pod template, and what is added to its nodeSelector and tolerations.
type templateRef struct {
	At           term.Place     `json:"at"`
	RuntimeClass manifest.Value `json:"runtime_class"`
	Controller   manifest.Value `json:"controller"`
}

func (ref templateRef) value() manifest.Value { return ref.At.Object.Value.At(ref.At.Path) }

func (ref templateRef) template() placement.Template {
	return placement.NewTemplate(ref.value().Get("spec"), ref.RuntimeClass, ref.Controller)
}

func clusterAndTemplate(env *Env, ref templateRef) (*placement.Cluster, placement.Template, error) {
	if ref.At.Object == nil {
		return nil, placement.Template{}, errNoObject
	}
	c, err := clusterOf(env)
	return c, ref.template(), err
}

type readingOrTrouble struct {
	placement.Reading
	trouble
}

func readTemplate(env *Env, ref templateRef) (readingOrTrouble, error) {
	c, template, err := clusterAndTemplate(env, ref)
	if err != nil {
		return readingOrTrouble{}, err
	}
	reading, err := c.Read(template)
	return readingOrTrouble{reading, troubleOf(err, template.Fields())}, nil
}

type nodeCounts struct {
	Standing int `json:"standing"`
	Full     int `json:"full"`
}

func daemonNodes(env *Env, ref templateRef) (*nodeCounts, error) {
	c, template, err := clusterAndTemplate(env, ref)
	if err != nil {
		return nil, err
	}
	standing, full, err := c.DaemonNodes(template)
	if err != nil {
		return nil, nil //nolint:nilerr // Bad input is data, and placement.read says why.
	}
	return &nodeCounts{standing, full}, nil
}
