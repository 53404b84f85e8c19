package derive

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
)

// deriverFunc derives from objects of the kind App.
type deriverFunc func(app *manifest.Object, seen *Lookup) Result

func (deriverFunc) Types() []string { return []string{"App"} }

func (f deriverFunc) Derive(_ context.Context, parent *manifest.Object, seen *Lookup) (Result, error) {
	return f(parent, seen), nil
}

// chartFunc derives from objects of the kind Chart.
type chartFunc struct{ deriverFunc }

func (chartFunc) Types() []string { return []string{"Chart"} }

// objects makes one of each "Kind/name" or "Kind/name=content".
func objects(texts ...string) []*manifest.Object {
	var all []*manifest.Object
	for _, text := range texts {
		label, content, _ := strings.Cut(text, "=")
		kind, name, _ := strings.Cut(label, "/")
		all = append(all, &manifest.Object{APIVersion: "v1", Kind: kind, Name: name, Value: manifest.StringValue(content), Origin: manifest.RenderedFrom("a.yaml")})
	}
	return all
}

func gives(texts ...string) Result { return Result{Input: manifest.Input{Objects: objects(texts...)}} }

func run(t *testing.T, start Start, derivers ...Deriver) Outcome {
	t.Helper()
	outcome, err := Run(t.Context(), derivers, start)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// describe lists each object after its chain of parents, and each problem.
func describe(outcome Outcome) []string {
	var lines []string
	for _, r := range outcome.Results {
		for _, o := range r.Objects {
			line := strings.TrimSpace(strings.TrimSuffix(o.Label()+"="+o.Value.Str(), "=") + " " + r.Destination)
			for above := o.Derivation.Parent; above != nil; above = above.Derivation.Parent {
				line = above.Name + ": " + line
			}
			lines = append(lines, line)
		}
		for _, p := range r.Problems {
			lines = append(lines, p.Message)
		}
	}
	return lines
}

func expect(t *testing.T, given []*manifest.Object, deriver deriverFunc, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, describe(run(t, Start{Objects: given}, deriver))); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestALateObjectReplacesAResultAndAllBelowIt(t *testing.T) {
	expect(t, objects("App/web", "App/infra"), func(app *manifest.Object, seen *Lookup) Result {
		switch {
		case app.Name == "infra":
			return gives("App/settings")
		case app.Name == "settings":
			return gives("ConfigMap/sizes")
		case app.Name == "web" && seen.Get("ConfigMap", "default", "sizes") == nil:
			return gives("App/small")
		case app.Name == "web":
			return gives("App/large")
		}
		return gives("Pod/" + app.Name)
	}, "web: App/large", "infra: App/settings", "web: large: Pod/large", "infra: settings: ConfigMap/sizes")
}

func TestAParentMayReadWhatItsChildDeploys(t *testing.T) {
	expect(t, objects("App/root"), func(app *manifest.Object, seen *Lookup) Result {
		if app.Name == "settings" {
			return gives("ConfigMap/sizes=3")
		}
		if sizes := seen.Get("ConfigMap", "default", "sizes"); sizes != nil {
			return gives("App/settings", "Pod/a="+sizes.Value.Str())
		}
		return gives("App/settings")
	}, "root: App/settings", "root: Pod/a=3", "root: settings: ConfigMap/sizes=3")
}

func TestAParentThatDeploysItselfIsFollowedAsItDoes(t *testing.T) {
	expect(t, objects("App/root=written"), func(app *manifest.Object, _ *Lookup) Result {
		return gives("App/root=patched", "Pod/a="+app.Value.Str())
	}, "root: App/root=patched", "root: Pod/a=patched")
}

func TestAParentThatBreaksItselfStaysBroken(t *testing.T) {
	expect(t, objects("App/root=written"), func(app *manifest.Object, _ *Lookup) Result {
		if app.Value.Str() == "written" {
			return gives("App/root=broken")
		}
		return Result{Input: manifest.Input{Problems: []manifest.Problem{{Message: "fails"}}}}
	}, "fails")
}

func TestAParentThatFailsByWhatItDeploysKeepsThat(t *testing.T) {
	expect(t, objects("App/root"), func(_ *manifest.Object, seen *Lookup) Result {
		if seen.Get("Source", "default", "own") == nil {
			return gives("Source/own")
		}
		return Result{NotFollowed: true, Input: manifest.Input{Problems: []manifest.Problem{{Message: "fails"}}}}
	}, "root: Source/own", "fails")
}

func TestAParentThatFailsByALateObjectYieldsNothing(t *testing.T) {
	expect(t, objects("App/web", "App/infra"), func(app *manifest.Object, seen *Lookup) Result {
		switch {
		case app.Name == "infra":
			return gives("Source/late")
		case seen.Get("Source", "default", "late") == nil:
			return gives("Pod/web")
		}
		return Result{NotFollowed: true, Input: manifest.Input{Problems: []manifest.Problem{{Message: "fails"}}}}
	}, "fails", "infra: Source/late")
}

func TestOfTwoOwnersTheLastByNameWins(t *testing.T) {
	expect(t, objects("App/z", "App/a"), func(app *manifest.Object, _ *Lookup) Result {
		if app.Name == "shared" {
			return gives("Pod/p=" + app.Value.Str())
		}
		return gives("App/shared=" + app.Name)
	}, "z: App/shared=z", "a: App/shared=a", "z: shared: Pod/p=z")
}

func TestWhichCopyIsSeen(t *testing.T) {
	live := objects("ConfigMap/a=live", "ConfigMap/b=live", "ConfigMap/c=live", "ConfigMap/d=live", "App/live")
	for _, o := range live {
		o.Snapshot = true
	}
	start := Start{
		Objects:   slices.Concat(objects("App/root", "ConfigMap/b=given", "ConfigMap/c=given"), live),
		Overrides: objects("ConfigMap/d=named"),
	}
	outcome := run(t, start, deriverFunc(func(*manifest.Object, *Lookup) Result { return gives("ConfigMap/c=deployed", "ConfigMap/d=deployed") }))
	got := map[string]string{}
	for _, o := range outcome.Seen("").Select("ConfigMap", nil) {
		got[o.Name] += o.Value.Str()
	}
	if diff := cmp.Diff(map[string]string{"a": "live", "b": "given", "c": "deployed", "d": "named"}, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	if len(outcome.Results) != 1 {
		t.Errorf("%d parents were followed, though one of the two is a snapshot's", len(outcome.Results))
	}
}

func TestEachClusterSeesItsOwn(t *testing.T) {
	expect(t, objects("App/hub", "ConfigMap/local"), func(app *manifest.Object, seen *Lookup) Result {
		if app.Name == "hub" {
			result := gives("App/spoke", "ConfigMap/remote")
			result.Destination = "edge"
			return result
		}
		return gives("Pod/" + seen.Select("ConfigMap", nil)[0].Name)
	}, "hub: App/spoke edge", "hub: ConfigMap/remote edge", "hub: spoke: Pod/remote edge")
}

func TestWhatIsOnlyAddedIfAbsent(t *testing.T) {
	expect(t, objects("App/a", "App/b", "Namespace/there"), func(*manifest.Object, *Lookup) Result {
		return Result{IfAbsent: objects("Namespace/there", "Namespace/new")}
	}, "a: Namespace/new")
}

func TestOnlyWhatReadAChangeIsDerivedAgain(t *testing.T) {
	var mu sync.Mutex
	calls := map[string]int{}
	deriver := deriverFunc(func(app *manifest.Object, seen *Lookup) Result {
		mu.Lock()
		defer mu.Unlock()
		calls[app.Name]++
		seen.Get("ConfigMap", "default", app.Value.Str())
		return map[string]Result{"infra": gives("App/settings"), "settings": gives("ConfigMap/sizes")}[app.Name]
	})
	run(t, Start{Objects: objects("App/infra", "App/reader=sizes", "App/other=colours", "Chart/late=sizes")}, deriver, chartFunc{deriver})
	if diff := cmp.Diff(map[string]int{"infra": 1, "settings": 1, "reader": 2, "other": 1, "late": 1}, calls); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// Each App deploys the next few, and a ConfigMap whose content is one more than that of an earlier App's.
func TestOrderDoesNotMatter(t *testing.T) {
	const apps = 8
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		children := map[string][]string{}
		roots := []string{"App/0"}
		for i := 1; i < apps; i++ {
			if above := random.IntN(i + 1); above < i {
				children[strconv.Itoa(above)] = append(children[strconv.Itoa(above)], fmt.Sprint("App/", i))
			} else {
				roots = append(roots, fmt.Sprint("App/", i))
			}
		}
		rank := random.Perm(apps)
		random.Shuffle(len(roots), func(i, k int) { roots[i], roots[k] = roots[k], roots[i] })
		outcome := run(t, Start{Objects: objects(roots...)}, deriverFunc(func(app *manifest.Object, seen *Lookup) Result {
			number, _ := strconv.Atoi(app.Name)
			content := "x"
			if earlier := seen.Get("ConfigMap", "default", strconv.Itoa(rank[number]-1)); earlier != nil {
				content += earlier.Value.Str()
			}
			return gives(append(slices.Clone(children[app.Name]), fmt.Sprintf("ConfigMap/%d=%s", rank[number], content))...)
		}))
		if last := outcome.Seen("").Get("ConfigMap", "default", strconv.Itoa(apps-1)); last.Value.Str() != strings.Repeat("x", apps) {
			t.Errorf("seed %d: %q", seed, describe(outcome))
		}
	}
}

func TestLimits(t *testing.T) {
	many := func(prefix string, n int) Result {
		var result Result
		for i := range n {
			result.Objects = append(result.Objects, objects(fmt.Sprint(prefix, "-", i))...)
		}
		return result
	}
	pods := slices.Repeat(objects("Pod/a"), maxYielded/2+1)
	for want, deriver := range map[string]deriverFunc{
		"what App/default/a deploys is still changing after 10 rounds": func(app *manifest.Object, seen *Lookup) Result {
			if len(seen.Select("Flag", nil)) > 0 {
				return Result{}
			}
			return gives("Flag/" + app.Name)
		},
		"more than 32 levels of owners": func(app *manifest.Object, _ *Lookup) Result { return gives("App/" + app.Name + "a") },
		"more than 5000 objects that deploy others": func(app *manifest.Object, _ *Lookup) Result {
			if strings.Count(app.Name, "-") == 2 {
				return Result{}
			}
			return many("App/"+app.Name, 100)
		},
		"more than 20000 objects that deploy others": func(*manifest.Object, *Lookup) Result {
			return Result{Input: manifest.Input{Objects: slices.Repeat(objects("App/b"), maxYieldedParents*maxFollowed+1)}}
		},
		"more than 1024 MiB of objects": func(*manifest.Object, *Lookup) Result {
			return Result{Input: manifest.Input{Objects: slices.Repeat(objects("Pod/a="+strings.Repeat("x", 1<<20)), 1<<10)}}
		},
		"more than 500000 objects are deployed": func(app *manifest.Object, _ *Lookup) Result {
			return Result{Input: manifest.Input{Objects: append(objects("App/"+app.Name+"a"), pods...)}}
		},
	} {
		var problems []string
		for _, result := range run(t, Start{Objects: objects("App/a")}, deriver).Results {
			for _, p := range result.Problems {
				if p.Lost && p.Rule == manifest.RuleBuildFailed {
					problems = append(problems, p.Message)
				}
			}
		}
		if len(problems) != 1 || !strings.Contains(problems[0], want) {
			t.Errorf("want one failure with %q, got %q", want, problems)
		}
	}
}

func TestParentsThatMultiplyEndAfterFewAreDerived(t *testing.T) {
	var calls atomic.Int64
	outcome := run(t, Start{Objects: objects("App/a")}, deriverFunc(func(app *manifest.Object, _ *Lookup) Result {
		calls.Add(1)
		return gives("App/"+app.Name+"a", "App/"+app.Name+"b")
	}))
	last := outcome.Results[len(outcome.Results)-1]
	if len(last.Problems) != 1 || !last.Problems[0].Lost || !strings.Contains(last.Problems[0].Message, "32 levels") || calls.Load() > 200 {
		t.Errorf("after %d calls the last result has %+v", calls.Load(), last.Problems)
	}
}

func TestWhichParentsCountAsFollowed(t *testing.T) {
	partly := gives("Pod/a")
	partly.NotFollowed = true
	warned := gives("Pod/b")
	warned.Problems = []manifest.Problem{{}}
	outcomes := map[string]Result{
		"whole": gives("App/nested"), "nested": gives("Pod/c"), "empty": {}, "warned": warned, "partly": partly,
		"failed":  {Input: manifest.Input{Problems: []manifest.Problem{{Lost: true}}}},
		"missing": {Input: manifest.Input{Gaps: []manifest.Gap{{}}}},
	}
	given := objects("App/whole", "App/empty", "App/warned", "App/partly", "App/failed", "App/missing", "App/skipped", "Pod/other")
	start := Start{Objects: given, Skips: func(o *manifest.Object) bool { return o.Name == "skipped" }}
	outcome := run(t, start, deriverFunc(func(app *manifest.Object, _ *Lookup) Result { return outcomes[app.Name] }))
	var followed, untried []string
	for _, o := range outcome.MarkFollowed("", slices.Concat(given, outcomes["whole"].Objects)) {
		if o.Followed {
			followed = append(followed, o.Name)
		}
		if !o.Tried {
			untried = append(untried, o.Name)
		}
	}
	if diff := cmp.Diff([][]string{{"whole", "empty", "warned", "nested"}, {"skipped", "other"}}, [][]string{followed, untried}); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	if given[0].Followed {
		t.Error("an object that other targets share was changed")
	}
}
