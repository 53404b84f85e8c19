package engine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

const (
	// Each entry of an App's parts is one part, and names its fields as a declaration does.
	appDeclaration = `{apiVersion: audit.k8s.local/v1alpha1, kind: Reservation, metadata: {name: app}, spec: {group: example.com, kind: App, scale: count,
  workloads: [{forEach: "values.?parts.orValue([{}])", name: "each.?name", replicas: "values.?count", maxReplicas: "each.?max", perNode: "each.?perNode",
    surge: "each.?surge", unavailable: "each.?unavailable", assumed: "each.?assumed", incomplete: "each.?incomplete",
    template: 'has(each.asleep) ? optional.none() : optional.of({"spec": {"containers": [{"name": "app", "resources": {"requests": {
      "cpu": has(each.grows) ? values.count : each.?cpu.orValue("1")}}}]}})',
    claims: '[{"metadata": {"name": "data"}, "spec": {"resources": {"requests": {"storage": "1Gi"}}}}]'}]}}`
	appAutoscaler = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a},
  spec: {scaleTargetRef: {apiVersion: example.com/v1, kind: App, name: a}, minReplicas: 2, maxReplicas: 5}}`
	appDefinition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: apps.example.com}, spec: {group: example.com,
  names: {kind: App, plural: apps}, scope: Namespaced, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object,
    properties: {spec: {type: object, properties: {count: {type: integer, default: 4}}}}}}}]}}`
	ownedByApp = "ownerReferences: [{apiVersion: example.com/v1, kind: App, name: a}]"
	sevenCPUs  = "{containers: [{name: app, image: app, resources: {requests: {cpu: 7}}}]}"
	oneNode    = "{apiVersion: v1, kind: Node, metadata: {name: one}, status: {allocatable: {cpu: 8}}}"
)

func appWith(spec string) string {
	return "{apiVersion: example.com/v1, kind: App, metadata: {name: a}, spec: " + spec + "}"
}

func cpuQuota(cpu int) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {requests.cpu: %d}}}", cpu)
}

// auditApps takes a document that starts with "snapshot " as one of a snapshot.
func auditApps(t *testing.T, e *Engine, documents ...string) *finding.Report {
	t.Helper()
	var target Target
	for i, text := range documents {
		text, isSnapshot := strings.CutPrefix(text, "snapshot ")
		in := document.Read(fmt.Sprintf("%d.yaml", i), []byte(text))
		if len(in.Problems) > 0 {
			t.Fatal(in.Problems[0].Message)
		}
		in.Objects[0].Snapshot = isSnapshot
		target.Input.Objects = append(target.Input.Objects, in.Objects[0])
	}
	report, err := e.Audit(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// summary gives the total, ceiling and peak of cpu and of claims, then the reasons of the gaps and the rules that fired.
func summary(report *finding.Report) string {
	row := report.Reservations[0]
	var words []string
	for _, key := range []string{"requests.cpu", "persistentvolumeclaims"} {
		words = append(words, row.Total[key]+"/"+row.Ceiling[key]+"/"+row.Peak[key])
	}
	for _, gap := range row.Incomplete {
		words = append(words, gap.Reason)
	}
	for _, f := range report.Findings {
		words = append(words, f.Rule)
	}
	return strings.Join(words, " ")
}

func TestPartsAreSummedAndJudged(t *testing.T) {
	const (
		pod      = "{apiVersion: v1, kind: Pod, metadata: {name: p, " + ownedByApp + "}, spec: " + sevenCPUs + "}"
		claim    = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-a-0-1}, spec: {resources: {requests: {storage: 9Gi}}}}"
		podSet   = "{apiVersion: example.com/v1, kind: PodSet, metadata: {name: s, " + ownedByApp + "}, spec: " + sevenCPUs + "}"
		unowned  = `{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {pod-template-hash: f00}, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: a-f00, controller: true}]}, spec: ` + sevenCPUs + "}"
		ownedApp = "{apiVersion: example.com/v1, kind: App, metadata: {name: inner, " + ownedByApp + "}, spec: {count: 3}}"
	)
	e := newEngine(t)
	for name, c := range map[string]struct {
		documents []string
		want      string
	}{
		"surge gets no claims":    {[]string{appWith("{count: 2, parts: [{max: 4, surge: 50%}]}")}, "2/4/6 2/4/4"},
		"surge at no replicas":    {[]string{appWith("{count: 0, parts: [{surge: 2}, {name: b, surge: 100%}]}")}, "//2 //"},
		"claims without pods":     {[]string{appWith("{count: 3, parts: [{asleep: true}]}")}, "// 3/3/3"},
		"per node":                {[]string{appWith("{count: 9, parts: [{perNode: true}]}"), oneNode}, "1/1/1 1/1/1"},
		"per node without Nodes":  {[]string{appWith("{parts: [{perNode: true}]}")}, "// // daemonset-without-nodes"},
		"defaults of the CRD":     {[]string{appWith("{}"), appDefinition}, "4/4/4 4/4/4"},
		"autoscaler":              {[]string{appWith("{}"), appAutoscaler}, "2/5/5 2/5/5"},
		"autoscaler at zero":      {[]string{appWith("{count: 0}"), appAutoscaler}, "// //"},
		"autoscaler changes pods": {[]string{appWith("{count: 3, parts: [{grows: true}]}"), appAutoscaler}, "9/25/25 3/5/5"},
		"incomplete":              {[]string{appWith("{parts: [{incomplete: plugins}]}"), cpuQuota(9)}, "1/1/1 1/1/1 pod-making-kind quota/incomplete"},
		"assumed":                 {[]string{appWith("{count: 2, parts: [{assumed: [app]}]}"), cpuQuota(1)}, "2/2/2 2/2/2 quota/assumed-size quota/may-be-refused"},
		"stalled rollout": {
			[]string{appWith("{parts: [{surge: 1, unavailable: 0}]}"), cpuQuota(1)}, "1/1/2 1/1/1 quota/rollout-stalls quota/exceeded-at-peak",
		},
		"judged for its surge":    {[]string{appWith("{count: 0, parts: [{surge: 1, cpu: 9}]}"), oneNode}, "//9 // quota/no-node-fits"},
		"mistyped quantity":       {[]string{appWith("{parts: [{cpu: one}, {name: b}]}")}, "1/1/1 1/1/1 invalid-field quota/invalid-resources"},
		"variable for a quantity": {[]string{appWith(`{parts: [{cpu: "${CPU}"}]}`)}, "// 1/1/1 unresolved-value input/unresolved-value"},
		"variable for a count":    {[]string{appWith(`{count: "${N}"}`), appAutoscaler}, "// // unresolved-value input/unresolved-value"},
		"failure in a snapshot":   {[]string{"snapshot " + appWith("{count: two}"), cpuQuota(1)}, "0/0/0 // evaluation-failed quota/incomplete"},
		"snapshot":                {[]string{"snapshot " + appWith("{count: 2}")}, "2/2/2 2/2/2"},

		"a child that has finished": {[]string{appWith("{}"), strings.Replace(pod, "spec:", "status: {phase: Succeeded}, spec:", 1)}, "1/1/1 1/1/1"},
		"children without pods":     {[]string{appWith("{}"), claim, podSet}, "1/1/1 1/1/1"},
		"children in a snapshot":    {[]string{appWith("{}"), "snapshot " + pod, "snapshot " + claim}, "1/1/1 1/1/1"},
		"a failure over a snapshot": {[]string{appWith("{count: two}"), "snapshot " + pod}, "// // evaluation-failed operator/evaluation-failed"},
		"children beside it":        {[]string{appWith("{count: two}"), pod}, "7/7/7 //"},
		"all in a snapshot":         {[]string{"snapshot " + appWith("{}"), "snapshot " + unowned, "snapshot " + claim}, "7/7/7 1/1/1"},
		"pod without its owner":     {[]string{appWith("{}"), "snapshot " + unowned}, "1/1/1 1/1/1"},
		"instance of an instance":   {[]string{appWith("{}"), ownedApp}, "3/3/3 3/3/3"},
		"the same, in a snapshot":   {[]string{appWith("{}"), "snapshot " + ownedApp}, "1/1/1 1/1/1"},
		"an instance owning itself": {[]string{strings.Replace(ownedApp, "inner", "a", 1)}, "3/3/3 3/3/3"},
	} {
		if got := summary(auditApps(t, e, append(c.documents, appDeclaration)...)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	unscaled := strings.Replace(appDeclaration, "scale: count,", "", 1)
	if got := summary(auditApps(t, e, unscaled, appWith("{}"), appAutoscaler)); got != "1/1/1 1/1/1 missing-reference" {
		t.Errorf("an autoscaler on a kind without scale: %s", got)
	}
}

func TestAFindingOnAPartIsItsInstances(t *testing.T) {
	limits := "{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {limits.memory: 1Gi}}}"
	report := auditApps(t, newEngine(t), appWith("{parts: [{}, {name: b}]}"), appDeclaration, limits)
	var ids, labels []string
	for _, f := range report.Findings {
		if ids = append(ids, f.ID); f.Resource.String() != "App/default/a" || f.Field != "spec" || f.Location.File != "0.yaml" {
			t.Errorf("%s is on %s, at %s and %s", f.Rule, f.Resource, f.Field, f.Location)
		}
	}
	for _, c := range report.Reservations[0].Contributors {
		labels = append(labels, c.Resource)
	}
	if len(ids) != 2 || ids[0] == ids[1] || !slices.Equal(labels, []string{"App/default/a", "App/default/a:b"}) {
		t.Errorf("ids %v, contributors %v", ids, labels)
	}
	row := report.Reservations[0]
	if report.Summary.Objects != 3 || len(report.Objects) != 3 || len(row.Reserved) > 0 || strings.Contains(fmt.Sprint(row.Total), "audit.k8s.local") {
		t.Errorf("a part counts as an object or an application: %d objects, total %v", len(report.Objects), row.Total)
	}
}
