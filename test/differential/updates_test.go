package differential

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/test/scenario"
)

//nolint:gochecknoglobals // go test parses flags before any test runs.
var edits = flag.Int("edits", 300, "how many edits to apply over a base")

// editable is testdata/updates.yaml, which says what its fields mean.
type editable struct {
	Context  []scenario.Map
	Subjects []editSubject
}

type editSubject struct {
	Weight  int
	Object  scenario.Map
	Choices map[string][]any
}

// verdict is how audit and the API server compare on one edit.
type verdict string

const (
	accepted      verdict = "accepted, and no finding"
	caught        verdict = "refused, and caught"
	missed        verdict = "refused, and missed"
	falseError    verdict = "accepted, and a FALSE ERROR"
	invalidEither verdict = "not compared: a copy is invalid in itself"
)

// editTrial is one object before and after an edit.
type editTrial struct {
	before, after *scenario.Object
	// summary says what was edited, and answer is the API server's refusal.
	summary  string
	answer   error
	verdict  verdict
	findings []finding.Finding
}

func TestUpdatesAgainstControlPlane(t *testing.T) {
	needPlane(t)
	text, err := os.ReadFile("testdata/updates.yaml")
	must(t, err)
	var input editable
	must(t, yaml.Unmarshal(text, &input))
	e, err := engine.New(engine.Options{})
	must(t, err)
	c := startPlane(t)
	var surroundings []*scenario.Object
	for _, fields := range input.Context {
		o := objectOf(fields)
		must(t, c.establish(o))
		surroundings = append(surroundings, o)
	}

	var subjects []editSubject
	for _, subject := range input.Subjects {
		subjects = append(subjects, slices.Repeat([]editSubject{subject}, max(subject.Weight, 1))...)
	}
	trials, errs := make([]editTrial, *edits), make([]error, *edits)
	parallel.For(4, len(trials), func(i int) {
		trials[i] = subjects[i%len(subjects)].draw(*seed, i)
		errs[i] = trials[i].run(t.Context(), c, e, surroundings)
	})
	must(t, errors.Join(errs...))
	judgeEdits(t, trials)
}

func judgeEdits(t *testing.T, trials []editTrial) {
	total := map[verdict]int{}
	byKind := map[string]map[verdict]int{}
	for _, trial := range trials {
		if byKind[trial.after.Kind] == nil {
			byKind[trial.after.Kind] = map[verdict]int{}
		}
		byKind[trial.after.Kind][trial.verdict]++
		total[trial.verdict]++
		switch trial.verdict {
		case falseError:
			t.Errorf("MISMATCH with -seed %d: the cluster accepts %s of %s\n\taudit says %q %q\n%s", *seed, trial.summary, trial.after,
				trial.findings[0].Message, trial.findings[0].Notes, scenario.Text([]*scenario.Object{trial.before, trial.after}))
		case missed:
			t.Logf("missed: %s of %s: %.160v", trial.summary, trial.after, trial.answer)
		}
	}
	var summary strings.Builder
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		n := byKind[kind]
		fmt.Fprintf(&summary, "\n%26s: %4d accepted, %4d of %4d refusals caught", kind, n[accepted], n[caught], n[caught]+n[missed])
	}
	t.Logf("seed %d, %d edits: %v%s", *seed, len(trials), total, &summary)
	// Without this, a check that said nothing would pass.
	if total[caught] < 9*total[missed] || total[caught] == 0 || total[accepted] == 0 {
		t.Errorf("want both accepted and refused edits, and nine in ten of the refusals caught")
	}
}

// draw makes the nth trial: the object with a few choices made, and that again with one or two more.
func (s editSubject) draw(seed uint64, n int) editTrial {
	random := rand.New(rand.NewPCG(seed, uint64(n)))
	paths := slices.Sorted(maps.Keys(s.Choices))
	var chosen []string
	choose := func(v manifest.Value, path string) manifest.Value {
		options := s.Choices[path]
		var option manifest.Value
		if picked := options[random.IntN(len(options))]; picked != nil {
			option, _ = manifest.ValueOf(picked) // It was decoded from JSON.
		}
		if was := v.At(pathOf(path)); !was.Equal(option) {
			chosen = append(chosen, path)
		}
		return v.With(pathOf(path), option)
	}
	before, _ := manifest.ValueOf(s.Object)
	for range random.IntN(5) {
		before = choose(before, paths[random.IntN(len(paths))])
	}
	// Half the edits are of a field that the base has a choice in, so that values are replaced and removed too.
	favoured := slices.Concat(paths, slices.Repeat(chosen, len(paths)/max(len(chosen), 1)))
	after := before
	var summary []string
	for wanted := 1 + random.IntN(3)/2; len(summary) < wanted || after.Equal(before); {
		path := favoured[random.IntN(len(favoured))]
		if next := choose(after, path); !next.Equal(after) {
			summary = append(summary, fmt.Sprintf("%s: %s -> %s", path, after.At(pathOf(path)), next.At(pathOf(path))))
			after = next
		}
	}
	unique := strings.NewReplacer(
		"$NAME", fmt.Sprint("e", n),
		"$IP1", fmt.Sprintf("10.96.%d.%d", 1+n/120%250, n%120),
		"$IP2", fmt.Sprintf("10.96.%d.%d", 1+n/120%250, 128+n%120),
	)
	object := func(v manifest.Value) *scenario.Object {
		var fields scenario.Map
		_ = json.Unmarshal([]byte(unique.Replace(v.String())), &fields) // It is JSON.
		return objectOf(fields)
	}
	return editTrial{before: object(before), after: object(after), summary: strings.Join(summary, ", ")}
}

func pathOf(slashed string) manifest.Path {
	var path manifest.Path
	for step := range strings.SplitSeq(slashed, "/") {
		if index, err := strconv.Atoi(step); err == nil {
			path = append(path, index)
		} else {
			path = append(path, step)
		}
	}
	return path
}

func objectOf(fields scenario.Map) *scenario.Object {
	metadata := fields["metadata"].(scenario.Map)
	namespace, _ := metadata["namespace"].(string)
	return scenario.New(fields["apiVersion"].(string), fields["kind"].(string), namespace, metadata["name"].(string), fields)
}

func (trial *editTrial) run(ctx context.Context, c *client, e *engine.Engine, surroundings []*scenario.Object) error {
	err := errors.Join(c.apply(trial.before, true), c.apply(trial.after, true))
	if _, isInvalid := errors.AsType[*refusal](err); isInvalid {
		trial.verdict = invalidEither
		return nil
	}
	if err != nil {
		return err
	}
	if err := c.establish(trial.before); err != nil {
		return fmt.Errorf("%s: %w", trial.before, err)
	}
	trial.answer = c.apply(trial.after, true)
	refused, isRefusal := errors.AsType[*refusal](trial.answer)
	if trial.answer != nil && (!isRefusal || refused.Code != http.StatusUnprocessableEntity && refused.Code != http.StatusForbidden) {
		return fmt.Errorf("%s of %s: %w", trial.summary, trial.after, trial.answer)
	}
	var sides []*engine.Side
	for _, o := range []*scenario.Object{trial.before, trial.after} {
		text := scenario.Text(append(slices.Clip(surroundings), o))
		side, err := e.AuditSide(ctx, engine.Target{Input: document.Read("input.yaml", text)})
		if err != nil {
			return err
		}
		sides = append(sides, side)
	}
	trial.findings, err = e.AuditChange(ctx, sides[0], sides[1], engine.Whereabouts{})
	isCaught := slices.ContainsFunc(trial.findings, func(f finding.Finding) bool { return f.Rule == finding.RuleUpdateRefused })
	switch {
	case isRefusal && isCaught:
		trial.verdict = caught
	case isRefusal:
		trial.verdict = missed
	case len(trial.findings) > 0:
		trial.verdict = falseError
	default:
		trial.verdict = accepted
	}
	// What stays would slow the server, and a Service would hold its address.
	return errors.Join(err, c.do(http.MethodDelete, address(trial.before)+"?propagationPolicy=Background", nil, nil))
}

// apply is a server-side apply, as Flux makes it.
func (c *client) apply(o *scenario.Object, dryRun bool) error {
	query := "?fieldManager=test&force=true&fieldValidation=Strict"
	if dryRun {
		query += "&dryRun=All"
	}
	return c.do(http.MethodPatch, address(o)+query, applied(o.Fields), nil)
}

// establish applies an object, and takes it to the state in which a later change finds it.
func (c *client) establish(o *scenario.Object) error {
	if err := c.apply(o, false); err != nil {
		return err
	}
	switch o.Kind {
	case "PersistentVolumeClaim":
		requests := o.Fields["spec"].(scenario.Map)["resources"].(scenario.Map)["requests"]
		return c.do(http.MethodPatch, address(o)+"/status", scenario.Map{"status": scenario.Map{"phase": "Bound", "capacity": requests}}, nil)
	case "Namespace":
		return c.await("its ServiceAccount", func() bool { return c.exists(address(o) + "/serviceaccounts/default") })
	case "CustomResourceDefinition":
		return c.await("a CRD to be established", func() bool {
			var crd struct {
				Status struct {
					Conditions []struct{ Type, Status string }
				}
			}
			return c.get(address(o), &crd) && slices.Contains(crd.Status.Conditions, struct{ Type, Status string }{"Established", "True"})
		})
	}
	return nil
}
