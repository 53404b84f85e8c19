package operator_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/domain/operator"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

const repositoryRoot = "../../.."

// shipped is a file of policies/operator/declarations.
type shipped struct {
	file, text  string
	reservation manifest.Value
	group, kind string
}

func shippedDeclarations(t *testing.T) []shipped {
	t.Helper()
	files, err := filepath.Glob(path.Join(repositoryRoot, "policies/operator/declarations/*.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("found no declarations (error: %v)", err)
	}
	var all []shipped
	for _, file := range files {
		text, reservation := loadYAML(t, file)
		spec := reservation.Get("spec")
		all = append(all, shipped{filepath.Base(file), text, reservation, spec.Get("group").Str(), spec.Get("kind").Str()})
	}
	return all
}

func loadYAML(t *testing.T, file string) (string, manifest.Value) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	value, err := document.ParseValue(file, text)
	if err != nil {
		t.Fatal(err)
	}
	return string(text), value
}

// Each declaration has a list of cases in testdata/builtin, under its own file name. A case has the metadata, spec and
// status of the instance shop/a, and the other objects of its cluster. It wants the parts in the words of describePart,
// or the same as an earlier case.
func TestBuiltInDeclarations(t *testing.T) {
	catalog := operator.NewCatalog(os.DirFS(path.Join(repositoryRoot, "policies")))
	for _, declaration := range shippedDeclarations(t) {
		t.Run(declaration.kind, func(t *testing.T) {
			_, cases := loadYAML(t, path.Join("testdata/builtin", declaration.file))
			if cases.Len() == 0 {
				t.Fatal("it has no cases")
			}
			wants := map[string]manifest.Value{}
			for _, c := range cases.Items() {
				name, want := c.Get("name").Str(), cmp.Or(c.Get("want"), wants[c.Get("same").Str()])
				wants[name] = want
				got := describeInstance(t, catalog, declaration, c)
				if diff := gocmp.Diff(want.Str(), got); diff != "" || !want.IsSet() {
					t.Errorf("%s (-want +got):\n%s", name, diff)
				}
			}
		})
	}
}

var sourceLink = regexp.MustCompile(`(?m)^# https://github\.com/[\w.-]+/[\w.-]+/blob/(v?\d+\.\d+\.\d+|[0-9a-f]{9,})/\S+$`)

// sourceVersions returns the tag or commit of each link to the source.
func sourceVersions(declaration shipped) []string {
	var versions []string
	for _, match := range sourceLink.FindAllStringSubmatch(declaration.text, -1) {
		versions = append(versions, match[1])
	}
	return versions
}

func TestBuiltInDeclarationsNameTheirSource(t *testing.T) {
	for _, declaration := range shippedDeclarations(t) {
		versions := sourceVersions(declaration)
		if len(versions) == 0 || len(versions) != strings.Count(declaration.text, "https://") {
			t.Errorf("%s must have links to its source, each at a version", declaration.file)
		}
		project, _, _ := strings.Cut(declaration.text, "\n")
		for _, version := range versions {
			if !strings.Contains(project, version) {
				t.Errorf("the first line of %s does not name the version %s", declaration.file, version)
			}
		}
	}
}

func TestManualListsEachBuiltInDeclaration(t *testing.T) {
	manual, err := os.ReadFile(path.Join(repositoryRoot, "docs/operators.md"))
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(string(manual), "\n")
	for _, declaration := range shippedDeclarations(t) {
		link := fmt.Sprintf("[%s](../policies/operator/declarations/%s)", declaration.kind, declaration.file)
		i := slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, "| ") && strings.Contains(row, link) })
		if i < 0 {
			t.Errorf("no table of the manual has %s", link)
			continue
		}
		for _, version := range sourceVersions(declaration) {
			if !strings.Contains(rows[i], version) {
				t.Errorf("the manual's row for %s lacks the version %s", declaration.kind, version)
			}
		}
	}
}

func TestBuiltInDeclarationsSayWhatEndsAnAssumption(t *testing.T) {
	for _, declaration := range shippedDeclarations(t) {
		help := declaration.reservation.Get("metadata", "annotations", "audit.k8s.local/assumed-help").Str()
		if assumes := strings.Contains(declaration.text, " assumed: "); assumes != (help != "") {
			t.Errorf("%s: assumes sizes: %t, but its help is %q", declaration.file, assumes, help)
		}
	}
}

// These kinds are sized by one operator, and a Reservation cannot include another.
func TestReloadersAreDeclaredAlike(t *testing.T) {
	var first string
	for _, declaration := range shippedDeclarations(t) {
		if declaration.group != "monitoring.coreos.com" {
			continue
		}
		_, bindings, _ := strings.Cut(declaration.text, "\n  let:\n")
		reloader, _, _ := strings.Cut(bindings, "- name: prefixedName")
		first = cmp.Or(first, reloader)
		if diff := gocmp.Diff(first, reloader); diff != "" || !strings.Contains(reloader, "reloaderResources") {
			t.Errorf("%s sizes its reloaders differently:\n%s", declaration.file, diff)
		}
	}
}

func describeInstance(t *testing.T, catalog *operator.Catalog, declaration shipped, c manifest.Value) string {
	t.Helper()
	instance := c.With(manifest.Path{"apiVersion"}, manifest.StringValue(declaration.group+"/v1")).
		With(manifest.Path{"kind"}, manifest.StringValue(declaration.kind)).
		With(manifest.Path{"metadata", "name"}, manifest.StringValue("a"))
	objects := []*manifest.Object{manifest.NewObject(instance, nil)}
	for _, other := range c.Get("others").Items() {
		objects = append(objects, manifest.NewObject(other, nil))
	}
	inv, _ := inventory.New(objects, "shop")
	result, err := catalog.Expand(t.Context(), operator.Target{Inventory: inv, Workers: 1})
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, part := range inv.OfType(objects[0].Type())[0].Parts {
		lines = append(lines, describePart(part.Name, part.Value.Get("spec"))...)
	}
	for _, gap := range result.Gaps["shop"] {
		if gap.Instance.Kind == declaration.kind {
			lines = append(lines, strings.Replace(gap.Message, gap.Instance.Label()+" is not counted in full", "incomplete", 1))
		}
	}
	return strings.Join(append(lines, ""), "\n")
}

// describePart gives a line for the counts, and one for each container, each other field of the pod that is set, and each
// claim. A container has its requests and then its limits, as cpu/memory.
func describePart(name string, spec manifest.Value) []string {
	lines := []string{name + " " + describeCounts(spec)}
	pod := spec.Get("template", "spec")
	for _, list := range []struct{ field, prefix string }{{"containers", "  "}, {"initContainers", "  init "}} {
		for _, container := range pod.Get(list.field).Items() {
			lines = append(lines, list.prefix+describeContainer(container, spec.Get("assumed")))
		}
	}
	lines = append(lines, describeFields(spec.Get("template", "metadata"))...)
	lines = append(lines, describeFields(pod)...)
	for _, claim := range spec.Get("volumeClaimTemplates").Items() {
		size, class := claim.Get("spec", "resources", "requests", "storage"), claim.Get("spec", "storageClassName")
		line := fmt.Sprintf("  claim %s %s %s", textOrDash(claim.Get("metadata", "name")), textOrDash(size), class.Str())
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return lines
}

func describeCounts(spec manifest.Value) string {
	counts := "x" + spec.Get("replicas").Text()
	if !spec.Get("maxReplicas").Equal(spec.Get("replicas")) {
		counts += " up to " + spec.Get("maxReplicas").Text()
	}
	if spec.Get("perNode").IsTrue() {
		counts = "per node"
	}
	surge, unavailable := cmp.Or(spec.Get("surge").Text(), "0"), cmp.Or(spec.Get("unavailable").Text(), "1")
	if surge != "0" || unavailable != "1" {
		counts += ", surge " + surge + ", unavailable " + unavailable
	}
	return counts
}

func describeContainer(container, assumed manifest.Value) string {
	words := []string{textOrDash(container.Get("name"))}
	for _, side := range []string{"requests", "limits"} {
		sizes := container.Get("resources", side)
		words = append(words, textOrDash(sizes.Get("cpu"))+"/"+textOrDash(sizes.Get("memory")))
	}
	for _, name := range assumed.Items() {
		if name.Equal(container.Get("name")) {
			words = append(words, "assumed")
		}
	}
	return strings.Join(words, " ")
}

func describeFields(fields manifest.Value) []string {
	var lines []string
	values := maps.Collect(fields.Entries())
	for _, key := range slices.Sorted(maps.Keys(values)) {
		text := sortedJSON(values[key])
		if key != "containers" && key != "initContainers" && !slices.Contains([]string{"null", `""`, "{}", "[]"}, text) {
			lines = append(lines, "  "+key+" "+text)
		}
	}
	return lines
}

// sortedJSON goes through Go's maps, whose keys it writes in order. A Value always converts.
func sortedJSON(value manifest.Value) string {
	var plain any
	text, _ := json.Marshal(value)
	_ = json.Unmarshal(text, &plain)
	text, _ = json.Marshal(plain)
	return string(text)
}

func textOrDash(value manifest.Value) string {
	if !value.IsSet() {
		return "-"
	}
	return value.Text()
}
