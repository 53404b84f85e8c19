package helm

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
)

func TestSplitAgreesWithHelm(t *testing.T) {
	object := func(kind, more string) string {
		return "apiVersion: v1\nkind: " + kind + "\nmetadata:\n  name: a\n" + more
	}
	pieces := []string{
		object("Service", ""), object("Secret", "data:\n  a: |\n    ---\n    b\n"), object("Zebra", ""), object("Ant", "  annotations: {a: b}"),
		object("Job", "  annotations: {helm.sh/hook: pre-install}\n"), object("Pod", "  annotations: {helm.sh/hook: unheard-of}\n"),
		object("Pod", "  annotations: {a: 1}\n"), object("Pod", "...\n"), "{apiVersion: v1, kind: Namespace, metadata: {name: b}}\r\n",
		"# only a comment\n", "", " \n", "a: b\n",
	}
	broken := []string{object("Pod", "  annotations: {a: [b]}\n"), object("Pod", " x: [\n"), object("Pod", "spec: *a\n"), "- a\n", "text\n"}
	separators := []string{"\n---\n", "\n---", "\n--- \t\n", "\r\n---\r\n", "\n---\n---\n", "\n--- # a\n"}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(texts []string) string { return texts[random.IntN(len(texts))] }
	for round := range 400 {
		texts := map[string]string{}
		for file := range 3 {
			parts := []string{pick([]string{"", "---\n", "  ---\n"})}
			for range random.IntN(4) {
				parts = append(parts, pick(pieces), pick(separators))
			}
			parts = append(parts, pick(pieces))
			if round%10 == file {
				parts = append(parts, "\n---\n", pick(broken))
			}
			texts[fmt.Sprint("chart/templates/", file)] = strings.Join(parts, "")
		}
		hooks, manifests, wantErr := releaseutil.SortManifests(texts, nil, releaseutil.InstallOrder)
		var want []output
		for _, m := range manifests {
			want = append(want, output{Template: m.Name, Text: m.Content, Kind: m.Head.Kind})
		}
		for _, hook := range hooks {
			want = append(want, output{Template: hook.Path, Text: hook.Manifest, Kind: hook.Kind, IsHook: true})
		}
		got, err := split(texts)
		if diff := cmp.Diff(want, got); fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && diff != "" {
			t.Fatalf("%q: got the error %v, want %v (-want +got)\n%s", texts, err, wantErr, diff)
		}
	}
}
