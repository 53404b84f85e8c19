package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/manifest"
)

type row = map[string]any

// tables holds the rows of a report, or those that a case expects. A table that a case leaves out is nil.
type tables struct {
	Sidecars, Constraints, Reservations, Graphs, Placement, NodePools []row
}

// expectation is the content of a .want.json.
type expectation struct {
	tables
	Args, With               []string
	Remote                   string
	Errors, Warnings, Absent []string
	Quiet                    bool
	Lines                    map[string]int
	Places                   map[string]string
	Targets                  []string
	Objects, Exit            *int
	Rendered                 map[string]row
}

type report struct {
	tables
	Summary  struct{ Objects int }
	Findings []struct {
		Rule, Level, Change string
		Location            struct {
			File string
			Line int
		}
	}
}

// problems collects what differs.
type problems []string

func (p *problems) addIf(differs bool, format string, args ...any) {
	if differs {
		*p = append(*p, fmt.Sprintf(format, args...))
	}
}

func set(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func areaOf(rule string) string {
	area, _, _ := strings.Cut(rule, "/")
	return area
}

// judges reports whether an error of a rule counts in a case. In the areas that are named after rules, others do not.
func (want expectation) judges(area, rule string) bool {
	isOneArea := slices.Contains([]string{"input", "sidecar", "constraint", "quota", "reservation", "graph"}, area)
	return !isOneArea || areaOf(rule) == area || areaOf(rule) == "input" ||
		slices.ContainsFunc(want.Errors, func(wanted string) bool { return areaOf(wanted) == areaOf(rule) })
}

func (want expectation) checkFindings(area string, got report) (p problems) {
	var errors, lesser []string
	lines, places := map[string][]int{}, map[string][]string{}
	for _, f := range got.Findings {
		if f.Level != "error" {
			lesser = append(lesser, f.Rule)
		} else if want.judges(area, f.Rule) {
			errors = append(errors, f.Rule)
		}
		lines[f.Rule] = append(lines[f.Rule], f.Location.Line)
		places[f.Rule] = append(places[f.Rule], fmt.Sprintf("%s:%d", f.Location.File, f.Location.Line))
		p.addIf(f.Location.Line == 0, "%s has no line", f.Rule)
		p.addIf(want.Quiet && f.Level != "note" || slices.Contains(want.Absent, f.Rule), "unexpected %s", f.Rule)
	}
	p.addIf(!slices.Equal(set(want.Errors), set(errors)), "errors: want %v, got %v", set(want.Errors), set(errors))
	for _, rule := range want.Warnings {
		p.addIf(!slices.Contains(lesser, rule), "no %s warning or note", rule)
	}
	for rule, line := range want.Lines {
		p.addIf(len(lines[rule]) == 0 || lines[rule][0] != line, "%s: want line %d, got %v", rule, line, lines[rule])
	}
	for rule, place := range want.Places {
		p.addIf(!slices.Contains(places[rule], place), "%s: want %s, got %v", rule, place, places[rule])
	}
	return p
}

func (want expectation) checkExit(code int, got report) (p problems) {
	wanted := 0
	for _, f := range got.Findings {
		if f.Level == "error" && f.Change != "unchanged" {
			wanted = 1
		}
	}
	if want.Exit != nil {
		wanted = *want.Exit
	}
	p.addIf(code != wanted, "exit %d, want %d", code, wanted)
	return p
}

func (want expectation) checkTables(area string, got report) problems {
	p := want.checkSurplus(area, got)
	var targets []string
	for _, r := range got.Reservations {
		targets = append(targets, r["target"].(string))
	}
	p.addIf(want.Targets != nil && !slices.Equal(set(want.Targets), set(targets)), "targets: want %v, got %v", want.Targets, set(targets))
	if want.Objects != nil {
		p.addIf(*want.Objects != got.Summary.Objects, "objects: want %d, got %d", *want.Objects, got.Summary.Objects)
	}
	p.checkRows("sidecars", want.Sidecars, got.Sidecars, "workload", "container")
	p.checkRows("constraints", want.Constraints, got.Constraints, "name", "expected")
	p.checkRows("reservations", want.Reservations, got.Reservations, "namespace")
	p.checkRows("graphs", want.Graphs, got.Graphs, "name")
	p.checkRows("placement", want.Placement, got.Placement, "workload")
	p.checkRows("nodePools", want.NodePools, got.NodePools, "name")
	return p
}

// checkSurplus finds what the report adds where a case is exhaustive: a workload's sidecars, a namespace's reserved keys.
func (want expectation) checkSurplus(area string, got report) (p problems) {
	for _, r := range got.Sidecars {
		ofWorkload := matching(want.Sidecars, r, "workload")
		p.addIf(len(ofWorkload) > 0 && len(matching(ofWorkload, r, "container")) == 0, "sidecars: unexpected %v in %v", r["container"], r["workload"])
	}
	objectCount := regexp.MustCompile(`^(count/.*|configmaps|secrets|resourcequotas)$`)
	for _, r := range got.Reservations {
		for _, wanted := range matching(want.Reservations, r, "namespace") {
			listed, exhaustive := wanted["total"].(row)
			for key, value := range rowOf(r["total"]) {
				isSurplus := listed[key] == nil && !sameAmount(value, 0) && !objectCount.MatchString(key)
				p.addIf(area == "reservation" && exhaustive && isSurplus, "reservations: unexpected %s %v in %v", key, value, r["namespace"])
			}
		}
	}
	return p
}

// matching returns the rows that agree with another on those of the keys that it has.
func matching(rows []row, other row, keys ...string) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return other[key] != nil && r[key] != other[key] })
	})
}

func (p *problems) checkRows(table string, want, got []row, identity ...string) {
	p.addIf(want != nil && len(want) == 0 && len(got) > 0, "%s: want none, got %d", table, len(got))
	for _, wanted := range want {
		named := matching(got, wanted, append(identity, "target")...)
		// A constraint has a row for each snapshot.
		p.addIf(len(named) > 1 && table != "constraints", "%s: %d rows for %v", table, len(named), wanted)
		p.addIf(!slices.ContainsFunc(named, func(r row) bool { return holds(wanted, r, sameField) }), "%s: want %v, got %v", table, wanted, named)
	}
}

// holds reports whether got has each entry of want.
func holds(want, got row, same func(key string, want, got any) bool) bool {
	for key, value := range want {
		if !same(key, value, got[key]) {
			return false
		}
	}
	return true
}

func rowOf(value any) row {
	r, _ := value.(row)
	return r
}

func sameField(key string, want, got any) bool {
	switch key {
	case "total", "ceiling", "peak", "allocatable":
		return holds(rowOf(want), rowOf(got), func(_ string, want, got any) bool { return sameAmount(want, got) || got == nil && sameAmount(want, 0) })
	case "requests", "limits":
		return maps.EqualFunc(rowOf(want), rowOf(got), sameAmount)
	case "dependencies":
		return holds(rowOf(want), rowOf(got), func(_ string, want, got any) bool { return slices.Equal(sorted(want), sorted(got)) })
	}
	return reflect.DeepEqual(want, got) || want == "" && got == nil
}

func sorted(list any) []string {
	items, _ := list.([]any)
	var texts []string
	for _, item := range items {
		texts = append(texts, fmt.Sprint(item))
	}
	slices.Sort(texts)
	return texts
}

func sameAmount(a, b any) bool {
	x, errX := resource.ParseQuantity(fmt.Sprint(a))
	y, errY := resource.ParseQuantity(fmt.Sprint(b))
	return reflect.DeepEqual(a, b) || errX == nil && errY == nil && x.Cmp(y) == 0
}

func (want expectation) checkRendered(items []row) (p problems) {
	objects := map[string]row{}
	for _, o := range items {
		namespace, _ := rowOf(o["metadata"])["namespace"].(string)
		name, _ := rowOf(o["metadata"])["name"].(string)
		objects[manifest.Label(fmt.Sprint(o["kind"]), namespace, name)] = o
	}
	for label, fields := range want.Rendered {
		p.addIf((fields == nil) != (objects[label] == nil), "rendered: %s is there: %v", label, objects[label] != nil)
		for pointer, value := range fields {
			got := pointed(objects[label], pointer)
			same := reflect.DeepEqual(got, value) || strings.Contains(pointer, "/resources/") && sameAmount(got, value)
			p.addIf(!same, "rendered: %s %s: want %v, got %v", label, pointer, value, got)
		}
	}
	return p
}

// pointed returns what a JSON pointer leads to, or nil. A step name=x picks the item of that name.
func pointed(value any, pointer string) any {
	for _, step := range strings.Split(pointer, "/")[1:] {
		step = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
		items, _ := value.([]any)
		value = rowOf(value)[step]
		for i, item := range slices.Backward(items) {
			if step == strconv.Itoa(i) || step == fmt.Sprint("name=", rowOf(item)["name"]) {
				value = item
			}
		}
	}
	return value
}

func expressionHolds(line, got row) bool {
	message, failed := got["error"].(string)
	if part, wanted := line["error"]; wanted {
		return failed && (part == true || strings.Contains(message, fmt.Sprint(part)))
	}
	result, isVerdict := got["passed"]
	if !isVerdict {
		result = got["value"]
	}
	return !failed && result == line["want"]
}

func TestEachCheckCanFail(t *testing.T) {
	var got report
	decode(t, []byte(`{"summary": {"objects": 2}, "findings": [{"rule": "quota/a", "level": "warning", "location": {"file": "a", "line": 3}}],
		"sidecars": [{"workload": "w", "container": "a", "requests": {"cpu": "1"}}, {"workload": "w", "container": "b"}],
		"reservations": [{"target": "t", "namespace": "n", "total": {"cpu": "1", "memory": "1"}}]}`), &got)
	for _, text := range []string{
		`{"errors": ["quota/a"]}`, `{"warnings": ["quota/b"]}`, `{"absent": ["quota/a"]}`, `{"quiet": true}`, `{"lines": {"quota/a": 4}}`,
		`{"places": {"quota/a": "b:3"}}`, `{"targets": ["u"]}`, `{"objects": 3}`, `{"exit": 1}`, `{"sidecars": []}`,
		`{"sidecars": [{"workload": "w", "container": "a"}]}`, `{"reservations": [{"namespace": "n", "total": {"cpu": "1"}}]}`,
		`{"reservations": [{"namespace": "n", "total": {"cpu": "2", "memory": "1"}}]}`, `{"rendered": {"Pod/a": {}}}`,
	} {
		var want expectation
		must(t, json.Unmarshal([]byte(text), &want))
		found := slices.Concat(want.checkFindings("reservation", got), want.checkTables("reservation", got), want.checkExit(0, got), want.checkRendered(nil))
		if len(found) != 1 {
			t.Errorf("%s gave %v", text, found)
		}
	}
}
