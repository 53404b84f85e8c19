package derive

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
)

// deriverFunc derives from objects of the kind App.
type deriverFunc func(name string, seen Lookup) Result

func (deriverFunc) Types() []string { return []string{"App"} }

func (f deriverFunc) Derive(_ context.Context, parent *manifest.Object, seen Lookup) (Result, error) {
	return f(parent.Name, seen), nil
}

func objects(labels ...string) []*manifest.Object {
	var all []*manifest.Object
	for _, label := range labels {
		kind, name, _ := strings.Cut(label, "/")
		all = append(all, &manifest.Object{Kind: kind, Name: name, Value: manifest.StringValue(label), Origin: manifest.RenderedFrom("a.yaml")})
	}
	return all
}

func gives(labels ...string) Result {
	return Result{Input: manifest.Input{Objects: objects(labels...)}}
}

func expect(t *testing.T, given []*manifest.Object, deriver deriverFunc, want ...string) {
	t.Helper()
	results, err := Run(t.Context(), []Deriver{deriver}, given)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range results {
		for _, o := range r.Objects {
			got = append(got, strings.TrimSpace(fmt.Sprint(o.Derivation.Parent.Name, ": ", o.Label(), " ", r.Destination)))
			if o.Creator() != nil {
				t.Errorf("%s counts as created", o.Label())
			}
		}
		for _, p := range r.Problems {
			got = append(got, p.Message)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestALateObjectReplacesAResultAndAllBelowIt(t *testing.T) {
	expect(t, objects("App/web", "App/infra"), func(name string, seen Lookup) Result {
		switch {
		case name == "infra":
			return gives("App/settings")
		case name == "settings":
			return gives("ConfigMap/sizes")
		case name == "web" && len(seen("ConfigMap")) == 0:
			return gives("App/small")
		case name == "web":
			return gives("App/large")
		}
		return gives("Pod/" + name)
	}, "web: App/large", "large: Pod/large", "infra: App/settings", "settings: ConfigMap/sizes")
}

func TestAParentThatDeploysItselfIsFollowedOnce(t *testing.T) {
	expect(t, objects("App/root"), func(string, Lookup) Result { return gives("App/root", "Pod/a") }, "root: App/root", "root: Pod/a")
}

func TestASnapshotIsNotFollowed(t *testing.T) {
	live := objects("App/live")
	live[0].Snapshot = true
	expect(t, live, func(string, Lookup) Result { return gives("Pod/a") })
}

func TestEachClusterSeesItsOwn(t *testing.T) {
	expect(t, objects("App/hub", "ConfigMap/local"), func(name string, seen Lookup) Result {
		if name == "hub" {
			result := gives("App/spoke", "ConfigMap/remote")
			result.Destination = "edge"
			return result
		}
		return gives("Pod/" + seen("ConfigMap")[0].Name)
	}, "hub: App/spoke edge", "hub: ConfigMap/remote edge", "spoke: Pod/remote edge")
}

func TestWhatNeverSettlesIsAProblem(t *testing.T) {
	expect(t, objects("App/a", "App/b"), func(name string, seen Lookup) Result {
		if len(seen("Flag")) > 0 {
			return Result{}
		}
		return gives("Flag/" + name)
	}, "what App/a deploys is still changing after 32 rounds", "what App/b deploys is still changing after 32 rounds")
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
	given := objects("App/whole", "App/empty", "App/warned", "App/partly", "App/failed", "App/missing", "Pod/other")
	results, err := Run(t.Context(), []Deriver{deriverFunc(func(name string, _ Lookup) Result { return outcomes[name] })}, given)
	if err != nil {
		t.Fatal(err)
	}
	var followed []string
	for _, o := range MarkFollowed(slices.Concat(given, outcomes["whole"].Objects), results) {
		if o.Followed {
			followed = append(followed, o.Name)
		}
	}
	if want := []string{"whole", "empty", "warned", "nested"}; !slices.Equal(followed, want) {
		t.Errorf("followed %v, want %v", followed, want)
	}
	if given[0].Followed {
		t.Error("an object that other targets share was changed")
	}
}
