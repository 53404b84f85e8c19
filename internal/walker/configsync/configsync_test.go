package configsync

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest/document"
)

func object(kind, metadata string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: %s, metadata: {%s}}\n", kind, metadata)
}

func namespaceSelectorOf(spec string) string {
	return "---\n{apiVersion: configmanagement.gke.io/v1, kind: NamespaceSelector, metadata: {name: s}, spec: " + spec + "}\n"
}

// place returns where the quotas of a hierarchy go, its gaps, and its problems.
func place(texts map[string]string) []string {
	var files []File
	for _, dir := range slices.Sorted(maps.Keys(texts)) {
		files = append(files, File{dir, document.Read(dir+"/a.yaml", []byte(texts[dir])).Objects})
	}
	h := New(files)
	var got []string
	for _, f := range files {
		in := h.Place(f, func(string) bool { return true })
		for _, o := range in.Objects {
			if o.Kind == "ResourceQuota" {
				got = append(got, "in "+o.Namespace)
			}
		}
		for _, gap := range in.Gaps {
			got = append(got, "gap "+gap.Namespace)
		}
		for _, p := range in.Problems {
			_, cause, _ := strings.Cut(p.Message, ": ")
			got = append(got, cause)
		}
	}
	return got
}

func TestPlace(t *testing.T) {
	const someClusters = "annotations: {" + clusterSelector + ": eu}"
	quota := object("ResourceQuota", "name: q")
	selected := object("ResourceQuota", "name: q, annotations: {"+namespaceSelector+": s}")
	gold := namespaceSelectorOf("{selector: {matchExpressions: [{key: tier, operator: In, values: [gold]}]}}")
	tests := []struct {
		name  string
		added map[string]string
		want  []string
	}{
		{"beside a Namespace", map[string]string{"namespaces/eng/b": quota}, []string{"in b"}},
		{"at the top", map[string]string{"namespaces": quota}, []string{"in c", "in a", "in b"}},
		{"above some", map[string]string{"namespaces/eng": quota}, []string{"in a", "in b"}},
		{"selected", map[string]string{"namespaces": gold, "namespaces/eng": selected}, []string{"in a"}},
		{"a selector also holds beside a Namespace", map[string]string{"namespaces": gold, "namespaces/eng/b": selected}, nil},
		{"for some clusters", map[string]string{"namespaces/eng": object("ResourceQuota", "name: q, "+someClusters)}, []string{"gap a", "gap b"}},
		{"a Namespace whose labels differ by cluster", map[string]string{
			"namespaces/eng": gold + selected, "namespaces/eng/a": object("Namespace", "name: a, "+someClusters),
		}, []string{"gap a", "gap a"}},
		{"local configuration", map[string]string{"namespaces/d": object("ResourceQuota", "name: q, annotations: {"+localConfig+": 'true'}")}, nil},
		{"not local", map[string]string{"namespaces/c": object("ResourceQuota", "name: q, annotations: {"+localConfig+": 'false'}")}, []string{"in c"}},
		{"another namespace", map[string]string{"namespaces/c": object("ResourceQuota", "name: q, namespace: a")},
			[]string{`its namespace is not that of its directory, "c"`}},
		{"no namespace", map[string]string{"namespaces/d": quota}, []string{"no Namespace is defined in its directory or below it"}},
		{"a misnamed Namespace", map[string]string{"namespaces/d": object("Namespace", "name: e")},
			[]string{"a Namespace must be in a directory of its own name, below namespaces"}},
		{"a selector from below", map[string]string{"namespaces": selected, "namespaces/eng": gold},
			[]string{`no NamespaceSelector "s" is defined in its directory or above it`}},
		{"an empty selector", map[string]string{"namespaces": selected + namespaceSelectorOf("{}")},
			[]string{`the selector of NamespaceSelector "s" is empty`}},
		{"a malformed selector", map[string]string{"namespaces": selected + namespaceSelectorOf("{selector: [a]}")},
			[]string{`the selector of NamespaceSelector "s" is no label selector`}},
		{"a dynamic selector", map[string]string{"namespaces": selected + namespaceSelectorOf("{mode: dynamic}")},
			[]string{`NamespaceSelector "s" has the mode "dynamic", and a hierarchy allows only static`}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			texts := map[string]string{
				"namespaces/eng/a": object("Namespace", "name: a, labels: {tier: gold}"),
				"namespaces/eng/b": object("Namespace", "name: b"),
				"namespaces/c":     object("Namespace", "name: c, labels: {tier: gold}"),
			}
			for dir, text := range test.added {
				texts[dir] += text
			}
			if diff := cmp.Diff(test.want, place(texts)); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func TestCopiesAreBounded(t *testing.T) {
	quota := File{NamespacesDir, document.Read("a.yaml", []byte(object("ResourceQuota", "name: q"))).Objects}
	h := New([]File{{"namespaces/a", document.Read("b.yaml", []byte(object("Namespace", "name: a"))).Objects}})
	h.copies = maxCopies
	if in := h.Place(quota, func(string) bool { return true }); len(in.Objects) > 0 || len(in.Problems) != 1 || !in.Problems[0].Lost {
		t.Errorf("past the limit: %+v", in)
	}
}
