package selector

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func parse(t *testing.T, text string) *metav1.LabelSelector {
	t.Helper()
	s, err := metav1.ParseToLabelSelector(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestDisjoint(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"app=a", "app=b", true},
		{"app=a", "tier=b", false},
		{"app in (a,b)", "app in (b,c)", false},
		{"app in (a,b)", "app notin (a,b)", true},
		{"app in (a,b)", "app notin (a)", false},
		{"app", "!app", true},
		{"tier=b", "!app", false},
		{"app=a", "app", false},
		{"tier=b", "app", true}, // One pod can match both, but this is OpenKruise's answer.
	} {
		a, b := parse(t, c.a), parse(t, c.b)
		if disjoint(a, b) != c.want || disjoint(b, a) != c.want {
			t.Errorf("%q and %q: want disjoint to be %v", c.a, c.b, c.want)
		}
	}
}

func TestARefusedClaimantBlocksNobody(t *testing.T) {
	web := parse(t, "app=web")
	got := Conflicts([]Claimant{
		{Name: "a", Selector: web, Claims: []string{"proxy"}},
		{Name: "b", Selector: web, Claims: []string{"logs", "proxy"}},
		{Name: "c", Selector: web, Claims: []string{"logs"}},
		{Name: "canary", Base: "a", Selector: web, Claims: []string{"proxy"}},
		{Name: "x", Selector: web, NamespaceSelector: parse(t, "team=x"), Claims: []string{"agent"}},
		{Name: "y", Selector: web, NamespaceSelector: parse(t, "team=y"), Claims: []string{"agent"}},
	})
	if diff := cmp.Diff([]Conflict{{Index: 1, Claim: 1, Holder: 0}}, got); diff != "" {
		t.Error(diff)
	}
}
