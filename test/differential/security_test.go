package differential

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/test/scenario"
)

var pods = flag.Int("pods", fewestPods, "how many pods to hold against the Pod Security Standards") //nolint:gochecknoglobals // A test flag.

const (
	// fewestPods are enough to fail each check at least once.
	fewestPods  = 400
	levelPrefix = "pod-security.kubernetes.io/"

	podSecurity      = "admission/pod-security"
	podSecurityUnset = "admission/pod-security-unset"
	missingReference = "admission/missing-reference"
	classConflict    = "admission/class-conflict"
)

// admissionJudge holds the API server's answers to dry runs against the findings of the admission rules.
type admissionJudge struct {
	*client
	engine *engine.Engine
	dice   *podDice
	// snapshot is what kubectl would export of the cluster.
	snapshot []byte
	tally    map[string]int
}

// podTrial is a workload, and the pod that it would create.
type podTrial struct{ workload, pod *scenario.Object }

func TestAdmission(t *testing.T) {
	needPlane(t)
	j := &admissionJudge{client: startPlane(t), dice: &podDice{Rand: rand.New(rand.NewPCG(*seed, 0))}, tally: map[string]int{}}
	var err error
	j.engine, err = engine.New(engine.Options{})
	must(t, err)
	secured := j.setUp(t)

	t.Run("levels", func(t *testing.T) {
		trials := j.draw(*pods, secured, j.dice.template)
		findings := j.audit(t, workloadsOf(trials))
		for _, trial := range trials {
			j.compareLevel(t, trial, findings[trial.workload.Name])
		}
	})
	t.Run("names and classes", func(t *testing.T) {
		trials := j.draw(*pods/4, []string{"shop"}, j.dice.referringTemplate)
		findings := j.audit(t, workloadsOf(trials))
		for _, trial := range trials {
			j.compareReference(t, trial, findings[trial.workload.Name])
		}
	})
	t.Run("labels", j.compareLabels)

	logTally(t, j.tally)
	if *pods >= fewestPods {
		j.checkReach(t)
	}
}

// checkReach fails if the generator stopped drawing some verdict, which would otherwise pass unnoticed.
func (j *admissionJudge) checkReach(t *testing.T) {
	wanted := []string{"pods: admitted", "pods: " + podSecurity, "pods: " + podSecurityUnset, "names: admitted", "labels: accepted", "labels: refused"}
	for _, reason := range []string{
		"allowPrivilegeEscalation != false", "forbidden AppArmor profile", "forbidden sysctls", "host namespaces", "hostPath volumes", "hostPort",
		"hostProcess", "non-default capabilities", "privileged", "probe or lifecycle host", "procMount", "restricted volume types",
		"runAsNonRoot != true", "runAsUser=0", "seLinuxOptions", "seccompProfile", "unrestricted capabilities",
	} {
		wanted = append(wanted, "check: "+reason)
	}
	for _, verdict := range referenceRefusals() {
		wanted = append(wanted, "names: "+verdict)
	}
	for _, key := range wanted {
		if j.tally[key] == 0 {
			t.Errorf("nothing was compared for %q", key)
		}
	}
	if invalid := j.tally["pods: invalid, and not compared"]; invalid > *pods/20 {
		t.Errorf("%d of the pods are invalid", invalid)
	}
}

// setUp fills the cluster, exports it, and returns the namespaces that have a level.
func (j *admissionJudge) setUp(t *testing.T) []string {
	objects := referenceCluster()
	var secured []string
	enforce := func(level, version string) {
		labels := scenario.Map{levelPrefix + "enforce": level}
		if version != "" {
			labels[levelPrefix+"enforce-version"] = version
		}
		name := level + "-" + strings.ReplaceAll(cmp.Or(version, "unpinned"), ".", "-")
		secured = append(secured, name)
		objects = append(objects, scenario.New("v1", "Namespace", "", name, scenario.Map{"metadata": scenario.Map{"labels": labels}}))
	}
	enforce("privileged", "")
	// Each release that changed a check, and the one before it.
	for version := range strings.FieldsSeq("latest v1.7 v1.8 v1.18 v1.19 v1.21 v1.22 v1.23 v1.24 v1.25 v1.26 v1.27 v1.28 v1.29 v1.30 v1.31 v1.32 v1.33 v1.34 v1.35 v1.37 v1.99") {
		enforce("baseline", version)
		enforce("restricted", version)
	}
	enforce("baseline", "")
	enforce("restricted", "")
	for _, o := range objects {
		must(t, j.create(o))
	}

	// Admission reads caches, so it has seen everything once it admits a pod that names the last of each kind.
	for _, namespace := range append(slices.Clone(secured), "shop") {
		must(t, j.await("the account of "+namespace, func() bool { return j.exists("/api/v1/namespaces/" + namespace + "/serviceaccounts/default") }))
	}
	probe := scenario.New("v1", "Pod", "shop", "probe", scenario.Map{"spec": scenario.Map{
		"priorityClassName": "patient", "runtimeClassName": "sandbox", "containers": []any{scenario.Map{"name": "app", "image": "app"}},
	}})
	must(t, j.await("admission to see the classes", func() bool { return j.try(probe) == nil }))

	var version scenario.Map
	must(t, j.do(http.MethodGet, "/version", nil, &version))
	exported := []*scenario.Object{{Fields: scenario.Map{"serverVersion": version}}}
	for _, path := range []string{"/api/v1/namespaces", "/api/v1/serviceaccounts", "/apis/scheduling.k8s.io/v1/priorityclasses", "/apis/node.k8s.io/v1/runtimeclasses"} {
		var list scenario.Map
		must(t, j.do(http.MethodGet, path, nil, &list))
		exported = append(exported, &scenario.Object{Fields: list})
	}
	j.snapshot = scenario.Text(exported)
	return secured
}

func (j *admissionJudge) draw(n int, namespaces []string, template func() scenario.Map) []podTrial {
	trials := make([]podTrial, n)
	for i := range trials {
		namespace, name, drawn := namespaces[j.dice.IntN(len(namespaces))], fmt.Sprint("trial", i), withoutNulls(template()).(scenario.Map)
		trials[i] = podTrial{j.dice.workload(namespace, name, drawn), scenario.New("v1", "Pod", namespace, name, drawn)}
	}
	return trials
}

func workloadsOf(trials []podTrial) []*scenario.Object {
	workloads := make([]*scenario.Object, len(trials))
	for i, trial := range trials {
		workloads[i] = trial.workload
	}
	return workloads
}

// audit returns the findings of the admission rules, by the name of their object.
func (j *admissionJudge) audit(t *testing.T, objects []*scenario.Object) map[string][]finding.Finding {
	input := document.Read("cluster.yaml", j.snapshot)
	for _, o := range input.Objects {
		o.Snapshot = true
	}
	input.Append(document.Read("input.yaml", scenario.Text(objects)))
	report, err := j.engine.Audit(j.ctx, engine.Target{Input: input})
	must(t, err)
	byName := map[string][]finding.Finding{}
	for _, f := range report.Findings {
		switch {
		case strings.HasPrefix(f.Rule, "admission/"):
			byName[f.Resource.Name] = append(byName[f.Resource.Name], f)
		case strings.HasPrefix(f.Rule, "engine/"):
			t.Fatal(f.Message)
		}
	}
	return byName
}

// verdict returns the API server's answer to a dry run. Its code is 0 if it accepts the object.
func (j *admissionJudge) verdict(t *testing.T, o *scenario.Object) refusal {
	err := j.try(o)
	if err == nil {
		return refusal{}
	}
	refused, ok := errors.AsType[*refusal](err)
	if !ok || refused.Code != http.StatusForbidden && refused.Code != http.StatusUnprocessableEntity {
		t.Fatalf("the API server gave no verdict: %v", err)
	}
	return *refused
}

func admissionMismatch(t *testing.T, o *scenario.Object, answer refusal, findings []finding.Finding) {
	t.Helper()
	var said []string
	for _, f := range findings {
		said = append(append(said, f.Rule+": "+f.Message), f.Notes...)
	}
	t.Errorf("MISMATCH; repeat it with -seed %d -pods %d\ncluster: %s\naudit: %s\n%s",
		*seed, *pods, cmp.Or(answer.Message, "accepted"), strings.Join(said, "\n  "), scenario.Text([]*scenario.Object{o}))
}

func (j *admissionJudge) compareLevel(t *testing.T, trial podTrial, findings []finding.Finding) {
	answer := j.verdict(t, trial.pod)
	switch {
	case answer.Code == http.StatusUnprocessableEntity:
		j.tally["pods: invalid, and not compared"]++
		t.Logf("invalid: %s", answer.Message)
	case answer.Code == 0 && len(findings) == 0:
		j.tally["pods: admitted"]++
	case answer.Code == 0 || len(findings) != 1 || !j.sameViolations(answer.Message, findings[0]):
		admissionMismatch(t, trial.workload, answer, findings)
	default:
		j.tally["pods: "+findings[0].Rule]++
		// The rule is pod-security exactly if the server refuses the filled pod too.
		again := j.verdict(t, filledIn(t, trial.pod))
		if again.Code == http.StatusUnprocessableEntity {
			return // A privileged container cannot forbid escalation, and one for Windows has no such field.
		}
		j.tally["pods: refused, and tried again filled in"]++
		if (again.Code == 0) != (findings[0].Rule == podSecurityUnset) {
			admissionMismatch(t, trial.workload, again, findings)
		}
	}
}

// sameViolations reports whether a finding has the level, each reason and each detail of the server's message, and no
// other reason.
func (j *admissionJudge) sameViolations(message string, f finding.Finding) bool {
	parts := regexp.MustCompile(`violates PodSecurity ("[^"]+"): (.*)\)$`).FindStringSubmatch(message)
	if parts == nil || !strings.Contains(f.Message, parts[1]) {
		return false
	}
	noted := map[string][]string{}
	for _, note := range f.Notes {
		reason, detail, _ := strings.Cut(strings.TrimPrefix(note, "and unless a webhook fills it in, "), ": ")
		reason = strings.Replace(reason, "profiles", "profile", 1)
		noted[reason] = append(noted[reason], detail)
	}
	violations := strings.Split(parts[2], "), ")
	for _, violation := range violations {
		reason, detail, _ := strings.Cut(violation, " (")
		reason = strings.Replace(reason, "profiles", "profile", 1)
		j.tally["check: "+reason]++
		// The server copies an AppArmor annotation to the container's field first, and so names both.
		isCopied := reason == "forbidden AppArmor profile" && strings.Contains(detail, "annotation")
		if noted[reason] == nil || !isCopied && !slices.Contains(noted[reason], detail) {
			return false
		}
	}
	return len(noted) == len(violations)
}

// filledIn does what a platform's mutating webhook would.
func filledIn(t *testing.T, pod *scenario.Object) *scenario.Object {
	fields := copyOf(t, pod.Fields)
	setDefault := func(m scenario.Map, key string, value any) any {
		if m[key] == nil {
			m[key] = value
		}
		return m[key]
	}
	spec := fields["spec"].(scenario.Map)
	context := setDefault(spec, "securityContext", scenario.Map{}).(scenario.Map)
	setDefault(context, "runAsNonRoot", true)
	setDefault(context, "seccompProfile", scenario.Map{"type": "RuntimeDefault"})
	for _, list := range []string{"initContainers", "containers"} {
		for _, c := range setDefault(spec, list, []any{}).([]any) {
			own := setDefault(c.(scenario.Map), "securityContext", scenario.Map{}).(scenario.Map)
			setDefault(own, "allowPrivilegeEscalation", false)
			capabilities := setDefault(own, "capabilities", scenario.Map{}).(scenario.Map)
			capabilities["drop"] = append(setDefault(capabilities, "drop", []any{}).([]any), "ALL")
		}
	}
	return scenario.New("v1", "Pod", pod.Namespace, pod.Name, fields)
}

// referenceRefusals maps words of the server's messages to the rule that must fire, and the start of its field's name.
func referenceRefusals() map[string]string {
	return map[string]string{
		"error looking up service account": missingReference + " serviceAccount",
		"no PriorityClass with name":       missingReference + " priorityClassName",
		`pod rejected: RuntimeClass "`:     missingReference + " runtimeClassName",
		"the integer value of priority":    classConflict + " priority",
		"value of PreemptionPolicy":        classConflict + " preemptionPolicy",
		"defined Overhead":                 classConflict + " overhead",
		"scheduling.nodeSelector[":         classConflict + " nodeSelector",
	}
}

func (j *admissionJudge) compareReference(t *testing.T, trial podTrial, findings []finding.Finding) {
	answer := j.verdict(t, trial.pod)
	if answer.Code == 0 && len(findings) == 0 {
		j.tally["names: admitted"]++
		return
	}
	for words, verdict := range referenceRefusals() {
		rule, field, _ := strings.Cut(verdict, " ")
		if strings.Contains(answer.Message, words) && len(findings) == 1 && findings[0].Rule == rule && strings.Contains(findings[0].Field, "spec."+field) {
			j.tally["names: "+verdict]++
			return
		}
	}
	admissionMismatch(t, trial.workload, answer, findings)
}

// compareLabels requires a finding for each label that the server names, and no other.
func (j *admissionJudge) compareLabels(t *testing.T) {
	namespaces := make([]*scenario.Object, *pods/10)
	for i := range namespaces {
		namespaces[i] = scenario.New("v1", "Namespace", "", fmt.Sprint("trial", i), scenario.Map{"metadata": scenario.Map{"labels": j.dice.levelLabels()}})
	}
	findings := j.audit(t, namespaces)
	named := regexp.MustCompile(`metadata\.labels\[([^\]]+)\]`)
	for _, o := range namespaces {
		answer := j.verdict(t, o)
		keys := named.FindAllStringSubmatch(answer.Message, -1)
		unreported := slices.ContainsFunc(keys, func(key []string) bool {
			return !slices.ContainsFunc(findings[o.Name], func(f finding.Finding) bool { return strings.Contains(f.Message, key[1]+" is") })
		})
		switch {
		case unreported || len(keys) != len(findings[o.Name]) || (answer.Code == 0) != (len(keys) == 0):
			admissionMismatch(t, o, answer, findings[o.Name])
		case answer.Code == 0:
			j.tally["labels: accepted"]++
		default:
			j.tally["labels: refused"]++
		}
	}
}
