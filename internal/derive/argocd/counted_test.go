package argocd

import (
	"testing"

	"github.com/manifest-audit/audit/internal/manifest/document"
)

func TestAnApplicationInAClusterOfFluxMarksItsDestination(t *testing.T) {
	const (
		header = "apiVersion: argoproj.io/v1alpha1\nmetadata: {name: web, namespace: argocd}\n"
		app    = header + "kind: Application\nspec:\n  source: {path: web}\n  destination: "
		set    = header + "kind: ApplicationSet\nspec:\n  generators: []\n  template:\n    spec:\n      destination: "
	)
	for _, c := range []struct{ text, namespace, pattern string }{
		{app + "{name: in-cluster, namespace: shop}", "shop", ""},
		{app + "{name: in-cluster}", "", ""},
		{app + "{name: prod, namespace: shop}", "", "(?s)^shop$"},
		{app + "{name: prod, namespace: '${NAMESPACE}'}", "", "(?s)^.*$"},
		{set + "{name: in-cluster, namespace: 'shop-{{ .a }}-{{ .b }}'}", "", "(?s)^shop-.*$"},
	} {
		in := document.Read("app.yaml", []byte(c.text))
		LeaveUnfollowed(&in)
		if len(in.Gaps) != 1 || len(in.Problems) != 1 || !in.Objects[0].Tried || in.Objects[0].Followed {
			t.Fatalf("%s: %+v", c.text, in)
		}
		var pattern string
		if in.Gaps[0].Pattern != nil {
			pattern = in.Gaps[0].Pattern.String()
		}
		if in.Gaps[0].Namespace != c.namespace || pattern != c.pattern {
			t.Errorf("%s: namespace %q, pattern %q", c.text, in.Gaps[0].Namespace, pattern)
		}
	}
	dump := document.Read("app.yaml", []byte(app+"{name: in-cluster}\nstatus: {sync: {}}"))
	if LeaveUnfollowed(&dump); len(dump.Gaps) > 0 {
		t.Errorf("an exported Application has the gaps %+v", dump.Gaps)
	}
}
