package differential

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/test/scenario"
)

// trial applies one namespace and holds what happens against what audit says.
type trial struct {
	*client
	*scenario.Namespace
	engine  *engine.Engine
	cluster []*scenario.Object
	// figure is the state that the namespace is taken to before it is measured: total, ceiling or peak.
	figure     string
	tally      map[string]int
	mismatches []string
}

func (t *trial) mismatch(format string, args ...any) {
	t.mismatches = append(t.mismatches, fmt.Sprintf(format, args...))
}

func (t *trial) audit(objects ...[]*scenario.Object) (*finding.Report, error) {
	text := scenario.Text(slices.Concat(t.cluster, slices.Concat(objects...)))
	report, err := t.engine.Audit(t.ctx, engine.Target{Input: document.Read("input.yaml", text)})
	if err != nil {
		return nil, err
	}
	for _, f := range report.Findings {
		if f.Level == finding.Error && !slices.Contains([]string{invalidPolicy, invalidResources, invalidMetadata, limitRange, mustSpecify, exceeded}, f.Rule) {
			t.mismatch("audit reports an error that the cluster cannot confirm: %s: %s", f.Rule, f.Message)
		}
	}
	return report, nil
}

// run returns an error if the trial could not be held. What it finds is in t.mismatches.
func (t *trial) run() error {
	report, err := t.audit(t.All())
	if err != nil {
		return err
	}
	ranges, quotas, err := t.applyPolicies(report)
	if err != nil {
		return err
	}
	objects, err := t.applyObjects(report)
	if err != nil {
		return err
	}
	if err := t.drive(objects); err != nil {
		return err
	}
	// audit counts a refused object as demand, which no cluster shows. So sums are compared on what was admitted.
	admitted := slices.Concat([]*scenario.Object{t.Object()}, ranges, objects)
	if err := t.compareSums(admitted, quotas); err != nil {
		return err
	}
	// Autoscalers without metrics keep their controller busy.
	for _, o := range objects {
		if o.Target != nil {
			defer func() { _ = t.remove(o) }()
		}
	}
	if len(quotas) == 0 {
		return nil
	}
	if err := t.catchUp("ResourceQuota"); err != nil {
		return err
	}
	for _, o := range objects {
		if o.Pod != nil {
			t.compareMustSpecify(o, report)
		}
	}
	if t.figure != "total" {
		return nil
	}
	return t.compareLatecomers(slices.Concat(admitted, quotas))
}

// applyPolicies creates the namespace and its LimitRanges. Quotas are only tried: in force, they would keep the
// namespace from reaching the sums that audit predicts. It returns the policies that the API server takes.
func (t *trial) applyPolicies(report *finding.Report) (ranges, quotas []*scenario.Object, err error) {
	if err := t.create(t.Object()); err != nil {
		return nil, nil, err
	}
	for _, o := range t.LimitRanges {
		if t.compareAdmission(o, report, t.create(o)) {
			ranges = append(ranges, o)
		}
	}
	for _, o := range t.Quotas {
		if t.compareAdmission(o, report, t.try(o)) {
			quotas = append(quotas, o)
		}
	}
	if len(ranges) > 0 {
		err = t.catchUp("LimitRange")
	}
	return ranges, quotas, errors.Join(err, t.await("the namespace", func() bool {
		return t.exists(t.core("serviceaccounts/default")) && t.exists(t.core("configmaps/kube-root-ca.crt"))
	}))
}

// applyObjects creates the objects of which nothing is refused, and returns them.
func (t *trial) applyObjects(report *finding.Report) ([]*scenario.Object, error) {
	var admitted []*scenario.Object
	for _, o := range t.Objects {
		if !t.compareAdmission(o, report, t.tryWithParts(o)...) || o.Target != nil && !slices.Contains(admitted, o.Target) {
			continue
		}
		if err := t.create(o); err != nil {
			return nil, fmt.Errorf("create %s: %w", o, err)
		}
		admitted = append(admitted, o)
	}
	return admitted, nil
}

// tryWithParts tries an object, and then the pod and the claims that its controller would create.
func (t *trial) tryWithParts(o *scenario.Object) []error {
	answers := []error{t.try(o)}
	if o.Pod != nil && o.Kind != "Pod" {
		answers = append(answers, t.tryPod(o))
	}
	for _, claim := range o.Claims {
		answers = append(answers, t.try(scenario.New("v1", "PersistentVolumeClaim", o.Namespace, "probe", claim)))
	}
	return answers
}

// tryPod tries the pod that a controller would create. That comes from the template as the API server stores it, with
// its quantities rounded. A template that it would not store is tried as written.
func (t *trial) tryPod(o *scenario.Object) error {
	pod := o.Pod
	if o.Kind != "Pod" {
		var stored struct{ Template scenario.Map }
		template := scenario.New("v1", "PodTemplate", o.Namespace, "probe", scenario.Map{"template": o.Pod})
		if t.do(http.MethodPost, collection(template)+"?dryRun=All", template.Fields, &stored) == nil {
			pod = maps.Clone(o.Pod)
			pod["spec"] = stored.Template["spec"]
		}
	}
	return t.try(scenario.New("v1", "Pod", o.Namespace, "probe", pod))
}

// drive takes the namespace to the state of t.figure.
func (t *trial) drive(objects []*scenario.Object) error {
	// A DaemonSet surges only beside pods that are ready, which takes a kubelet.
	if t.figure == "peak" && slices.ContainsFunc(objects, func(o *scenario.Object) bool {
		return o.Kind == "DaemonSet" && o.Fields["spec"].(scenario.Map)["updateStrategy"] != nil || surges(o) && takesOneDown(o, objects)
	}) {
		t.figure = "ceiling"
	}
	err := t.settle(objects)
	if err == nil && t.figure != "total" {
		err = t.scaleUp(objects)
	}
	if err == nil && t.figure == "peak" {
		err = t.rollOut(objects)
	}
	return err
}

// takesOneDown says that a Deployment may reach 4 replicas, from which the default maxUnavailable lets an old pod go.
// Its peak then passes before it can be measured.
func takesOneDown(deployment *scenario.Object, objects []*scenario.Object) bool {
	return slices.ContainsFunc(objects, func(o *scenario.Object) bool {
		return o.Target == deployment && o.Fields["spec"].(scenario.Map)["maxReplicas"].(int) >= 4
	})
}
