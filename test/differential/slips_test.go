package differential

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/test/scenario"
)

var slips = flag.Int("slips", 450, "how many spoilt manifests to compare") //nolint:gochecknoglobals // A test flag.

// slipJudge holds the two verdicts on a manifest against each other.
type slipJudge struct {
	*client
	engine *engine.Engine
	// crd is in the cluster, and is audited with each manifest.
	crd scenario.Map
	// served has the API server's resources by apiVersion and kind.
	served map[[2]string]apiResource
}

type apiResource struct {
	Name, Kind string
	Namespaced bool
}

// slipCount counts the manifests of one kind of slip by their verdicts.
type slipCount struct{ accepted, refused, errors, warnings int }

// TestSlips makes one slip in each of many valid manifests. What the API server accepts must get no error.
func TestSlips(t *testing.T) {
	needPlane(t)
	j, written := startSlipJudge(t)
	t.Run("every served kind and field is known", j.checkSchemas)
	sources := [][]scenario.Map{written, j.drawValid(t)}

	s := spoiler{rand.New(rand.NewPCG(*seed, 0))}
	spoilings := s.spoilings()
	names := slices.Sorted(maps.Keys(spoilings))
	counts := make([]slipCount, len(names))
	for i := range *slips {
		which := i % len(names)
		var o scenario.Map
		for o == nil || !spoilings[names[which]](o) {
			o = copyOf(t, oneOf(s, oneOf(s, sources...)...))
		}
		j.compare(t, names[which], o, &counts[which])
	}

	var all slipCount
	var table strings.Builder
	for i, n := range counts {
		fmt.Fprintf(&table, "\n%-22s %8d %8d %8d %8d", names[i], n.accepted, n.refused, n.errors, n.warnings)
		all = slipCount{all.accepted + n.accepted, all.refused + n.refused, all.errors + n.errors, all.warnings + n.warnings}
		if *slips >= 450 && n.errors+n.warnings < n.refused/2 {
			t.Errorf("%s: only %d of %d refusals were caught", names[i], n.errors+n.warnings, n.refused)
		}
	}
	t.Logf("seed %d:\n%-22s accepted  refused    error  warning%s\n%-22s %8d %8d %8d %8d\ncaught: %.1f%% of the refusals",
		*seed, "", &table, "all", all.accepted, all.refused, all.errors, all.warnings, 100*float64(all.errors+all.warnings)/float64(all.refused))
	if *slips >= 450 && (all.accepted == 0 || all.refused == 0) {
		t.Error("the slips must include both harmless and refused ones")
	}
}

// startSlipJudge also returns the manifests of testdata/valid.yaml.
func startSlipJudge(t *testing.T) (*slipJudge, []scenario.Map) {
	text, err := os.ReadFile("testdata/valid.yaml")
	must(t, err)
	var written []scenario.Map
	for _, o := range document.Read("valid.yaml", text).Objects {
		written = append(written, o.Value.Any().(scenario.Map))
	}
	j := &slipJudge{client: startPlane(t), crd: written[0]}
	j.engine, err = engine.New(engine.Options{})
	must(t, err)
	must(t, j.create(scenario.New("v1", "Namespace", "", "shop", nil)))
	must(t, j.do(http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", j.crd, nil))
	must(t, j.await("the CRD and the namespace", func() bool {
		j.discover()
		return j.exists("/api/v1/namespaces/shop/serviceaccounts/default") && j.send(written[1], "Strict") == nil
	}))
	for _, o := range written[1:] {
		if answer, findings := j.send(o, "Strict"), j.audit(t, o); answer != nil || len(findings) > 0 {
			t.Fatalf("%s is not valid: the cluster says %v, and audit %q", o["kind"], answer, messages(findings))
		}
	}
	return j, written[1:]
}

// drawValid returns the objects of some random namespaces to which neither side objects.
func (j *slipJudge) drawValid(t *testing.T) []scenario.Map {
	var valid []scenario.Map
	for i := range 1 + *slips/100 {
		for _, drawn := range scenario.Draw(*seed, i).All() {
			o := copyOf(t, drawn.Fields)
			if drawn.Namespace != "" {
				o["metadata"].(scenario.Map)["namespace"] = "shop"
			}
			if j.send(o, "Strict") == nil && len(j.audit(t, o)) == 0 {
				valid = append(valid, o)
			}
		}
	}
	return valid
}

func copyOf(t *testing.T, o scenario.Map) scenario.Map {
	text, err := json.Marshal(o)
	must(t, err)
	var copied scenario.Map
	must(t, json.Unmarshal(text, &copied))
	return copied
}

func apiPath(apiVersion string) string {
	if apiVersion == "v1" {
		return "/api/v1"
	}
	return "/apis/" + apiVersion
}

func (j *slipJudge) discover() {
	var groups struct {
		Groups []struct {
			Versions []struct{ GroupVersion string }
		}
	}
	j.get("/apis", &groups)
	apiVersions := []string{"v1"}
	for _, group := range groups.Groups {
		for _, version := range group.Versions {
			apiVersions = append(apiVersions, version.GroupVersion)
		}
	}
	j.served = map[[2]string]apiResource{}
	for _, apiVersion := range apiVersions {
		var list struct{ Resources []apiResource }
		j.get(apiPath(apiVersion), &list)
		for _, resource := range list.Resources {
			if !strings.Contains(resource.Name, "/") {
				j.served[[2]string{apiVersion, resource.Kind}] = resource
			}
		}
	}
}

// send does what kubectl does: it looks the kind up in the server's discovery, and sends a dry run there.
func (j *slipJudge) send(o scenario.Map, fieldValidation string) error {
	apiVersion := strings.TrimPrefix(o["apiVersion"].(string), "/")
	resource, found := j.served[[2]string{apiVersion, o["kind"].(string)}]
	if !found {
		return &refusal{Code: http.StatusNotFound, Message: "no matches for kind"}
	}
	// The server makes up a name for a LimitRange alone, but kubectl apply sends no object without one.
	metadata, _ := o["metadata"].(scenario.Map)
	if resource.Kind == "LimitRange" && metadata["name"] == nil && metadata["generateName"] == nil {
		return &refusal{Code: http.StatusBadRequest, Message: "resource name may not be empty"}
	}
	where := apiPath(apiVersion)
	if resource.Namespaced {
		namespace, _ := metadata["namespace"].(string)
		where = path.Join(where, "namespaces", strings.ReplaceAll(cmp.Or(namespace, "default"), " ", "%20"))
	}
	return j.do(http.MethodPost, path.Join(where, resource.Name)+"?dryRun=All&fieldValidation="+fieldValidation, withoutNulls(o), nil)
}

// withoutNulls drops the keys whose value is null, as kubectl apply does before it creates an object.
func withoutNulls(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = withoutNulls(item)
		}
		return items
	case scenario.Map:
		kept := scenario.Map{}
		for key, field := range value {
			if field != nil {
				kept[key] = withoutNulls(field)
			}
		}
		return kept
	}
	return value
}

// audit returns the errors, and the warnings that say that something was not read as it was meant.
func (j *slipJudge) audit(t *testing.T, o scenario.Map) []finding.Finding {
	text := scenario.Text([]*scenario.Object{{Fields: j.crd}, {Fields: o}})
	report, err := j.engine.Audit(j.ctx, engine.Target{Input: document.Read("input.yaml", text)})
	must(t, err)
	return slices.DeleteFunc(report.Findings, func(f finding.Finding) bool {
		return f.Level != finding.Error && !strings.HasPrefix(f.Rule, "input/") && f.Rule != "quota/unknown-field"
	})
}

func (j *slipJudge) compare(t *testing.T, name string, o scenario.Map, count *slipCount) {
	answer, findings := j.send(o, "Strict"), j.audit(t, o)
	hasError := slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Level == finding.Error })
	if answer == nil {
		count.accepted++
		if hasError && !j.confirmsPodErrors(o, findings) {
			t.Errorf("MISMATCH (%s): the cluster accepts it, and audit says %q\n%s", name, messages(findings), scenario.Text([]*scenario.Object{{Fields: o}}))
		}
		return
	}
	if refused, ok := errors.AsType[*refusal](answer); !ok || refused.Code >= http.StatusInternalServerError {
		t.Fatalf("the API server gave no verdict: %v", answer)
	}
	count.refused++
	switch {
	case hasError:
		count.errors++
	case len(findings) > 0:
		count.warnings++
	case j.send(o, "Ignore") == nil:
		// Nothing is wrong with it but an unknown field.
		t.Errorf("MISMATCH (%s): audit says nothing, and the cluster %v\n%s", name, answer, scenario.Text([]*scenario.Object{{Fields: o}}))
	default:
		t.Logf("not caught (%s): %s %s: %.160v", name, o["apiVersion"], o["kind"], answer)
	}
}

// confirmsPodErrors reports whether all the errors are about the pods of a workload, and the server finds its pod
// invalid too. A template is validated without a pod's defaults, so it can be accepted and never give a pod.
func (j *slipJudge) confirmsPodErrors(o scenario.Map, findings []finding.Finding) bool {
	if slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Level == finding.Error && f.Rule != invalidResources }) {
		return false
	}
	spec := o
	for _, key := range []string{"spec", "jobTemplate", "spec", "template", "spec"} {
		if inner, found := spec[key].(scenario.Map); found {
			spec = inner
		}
	}
	if o["kind"] == "Pod" || spec["containers"] == nil {
		return false
	}
	// Admission would miss these before the pod is validated.
	spec = maps.Clone(spec)
	for _, reference := range []string{"priorityClassName", "runtimeClassName", "overhead", "serviceAccountName"} {
		delete(spec, reference)
	}
	refused, ok := errors.AsType[*refusal](j.try(scenario.New("v1", "Pod", "shop", "probe", scenario.Map{"spec": spec})))
	return ok && refused.Code == http.StatusUnprocessableEntity
}
