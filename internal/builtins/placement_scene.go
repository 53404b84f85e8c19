package builtins

import (
	"errors"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	corev1 "k8s.io/api/core/v1"

	"github.com/manifest-audit/audit/internal/builtins/term"
	"github.com/manifest-audit/audit/internal/domain/placement"
	"github.com/manifest-audit/audit/internal/manifest"
)

// sceneEntry is a workload, or some foreign pods that are alike, as Rego describes them.
type sceneEntry struct {
	// A workload has Object, Template and Stamps, and foreign pods have Objects and Moves.
	Object   *manifest.Object   `json:"id"`
	Template templateRef        `json:"template"`
	Stamps   []string           `json:"stamps"`
	Objects  []*manifest.Object `json:"ids"`
	Moves    bool               `json:"moves"`
	Class    placement.Class    `json:"class"`
	Pods     int64              `json:"pods"`
	Requests manifest.Value     `json:"requests"`
	Certain  manifest.Value     `json:"certain"`
	Ports    []placement.Port   `json:"ports"`
	Priority placement.Priority `json:"priority"`
	// Unknown is set for a workload that is not placed.
	Unknown *ast.Term `json:"unknown"`
}

func (e sceneEntry) workloads() ([]*placement.Workload, error) {
	if e.Class != placement.Foreign {
		if e.Object == nil || e.Template.At.Object == nil {
			return nil, errors.New(`a workload of the scene needs "id" and "template"`)
		}
		return []*placement.Workload{e.workload(e.Object, e.Template)}, nil
	}
	pods := make([]*placement.Workload, len(e.Objects))
	for i, o := range e.Objects {
		pods[i] = e.workload(o, templateRef{At: term.Place{Object: o}})
		pods[i].Pods, pods[i].Node = 1, o.Value.Get("spec", "nodeName").Str()
	}
	return pods, nil
}

func (e sceneEntry) workload(o *manifest.Object, ref templateRef) *placement.Workload {
	w := &placement.Workload{
		ID: o.ID, Name: o.Label(), Namespace: o.Namespace, IsManifest: !o.Snapshot, Class: e.Class, Pods: e.Pods,
		Labels: ref.value().Get("metadata", "labels"), Stamps: e.Stamps, Template: ref.template(),
		Requests: e.Requests, Certain: e.Certain, Ports: e.Ports, Priority: e.Priority, Moves: e.Moves,
	}
	if e.Unknown != nil {
		w.Class = placement.Unplaced
	}
	if !w.Certain.IsSet() {
		w.Certain = w.Requests
	}
	return w
}

type sceneKey struct{ entries *ast.Array }

type lockedScene struct {
	sync.Mutex
	scene *placement.Scene
}

// withScene builds the scene of an array once, and lets one evaluation at a time use it.
func withScene[T any](env *Env, scene *ast.Term, use func(*placement.Scene) (T, error)) (T, error) {
	var zero T
	entries, ok := scene.Value.(*ast.Array)
	if !ok {
		return zero, errors.New("the scene is not an array")
	}
	locked, err := memoOrError(env, sceneKey{entries}, func() (*lockedScene, error) {
		s, err := newScene(env, entries)
		return &lockedScene{scene: s}, err
	})
	if err != nil {
		return zero, err
	}
	locked.Lock()
	defer locked.Unlock()
	return use(locked.scene)
}

func newScene(env *Env, entries *ast.Array) (*placement.Scene, error) {
	c, err := clusterOf(env)
	if err != nil {
		return nil, err
	}
	var workloads []*placement.Workload
	for i := range entries.Len() {
		var e sceneEntry
		if err := term.Decode(entries.Elem(i), &e, env); err != nil {
			return nil, err
		}
		more, err := e.workloads()
		if err != nil {
			return nil, err
		}
		workloads = append(workloads, more...)
	}
	return placement.NewScene(c, workloads, func(name string) map[string]string {
		namespace := env.Inventory.Get("Namespace", "", name)
		if namespace == nil {
			return nil
		}
		labels := map[string]string{}
		for key, value := range namespace.Value.Get("metadata", "labels").Entries() {
			labels[key] = value.Str()
		}
		labels[corev1.LabelMetadataName] = name
		return labels
	})
}
