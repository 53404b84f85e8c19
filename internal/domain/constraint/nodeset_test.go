package constraint

import (
	"fmt"
	"strings"
	"testing"
)

func labelled(fields string) string {
	return "measurements: [{type: NodeTopology, subtypes: [{subtype: label, " + fields + "}]}]"
}

func matchSummary(s *Snapshot, among, predicate string) string {
	set, problem := s.MatchNodes(among, predicate)
	if problem != nil {
		return string(problem.Code)
	}
	return fmt.Sprintf("%d/%d %s", set.Offending, set.Nodes, set.Offenders)
}

func TestFoldedLabels(t *testing.T) {
	for _, c := range []struct{ data, predicate, want string }{
		{`gpu: "x|a,b", k: "v|a,b,c"`, "k=v", "0/2 []"},
		{`gpu: "x|a,b", k: "|a"`, "k=", "1/2 [b]"},
		{`gpu: "x|a,b"`, "!k", "0/2 []"},
		{`gpu: "x|g,f,e,d,c,b,a"`, "k=v", "7/7 [a b c d e]"},
		{`gpu.x: "x|a", gpu.y: "y|b", k.1: "1|a", k.2: "2|b"`, "k in (2,3),!z", "1/2 [a]"},
		{`gpu: "x|a", k.other: "v|a"`, "!k", "0/1 []"},
		{`gpu: "x|a", k: "v|a", k.w: "w|a (+1 more)"`, "k=v", "0/1 []"},
		{`gpu: "x|a", in: "v|a"`, "in=v", "0/1 []"},
		{`gpu: "x|a", k: "v|a", k.w: "w|"`, "k=v", "corrupt-labels"},
		{`gpu: "x|a", k.v: "v|a"`, "k=v", "corrupt-labels"},
		{`gpu: "x|a", k.v: "v|a", k.w: "w|a"`, "k=v", "corrupt-labels"},
		{`gpu: "x|a", k: "v|a|b"`, "k=v", "corrupt-labels"},
		{`gpu: "x|a", k: "v|a, b"`, "k=v", "corrupt-labels"},
		{`gpu: "x|a", k.v: "v|a", k.w: "w|b (+2 more)"`, "k=v", "truncated-nodes"},
		{`gpu: "x|a (+1 more)", k: broken`, "!k", "truncated-nodes"},
		{`k: broken`, "!k", "no-nodes"},
		{`k: broken`, "k k", "bad-question"},
	} {
		if got := matchSummary(snapshotOf(t, labelled("data: {"+c.data+"}")), "gpu", c.predicate); got != c.want {
			t.Errorf("%s against {%s}: %s, want %s", c.predicate, c.data, got, c.want)
		}
	}
}

func TestLabelItems(t *testing.T) {
	const sound = `data: {gpu: "x|a,b", k.v: "v|a", other: "x|a (+1 more)"}, items: [
  {context: {key: gpu, value: x}, data: {node-count: 2, truncated: false, node-list-ref: gpu}},
  {context: {key: k, value: v}, data: {node-count: 1, truncated: false, node-list-ref: k.v}},
  {context: {key: k}, data: {node-count: 1, truncated: false, node-list: b}},
  {context: {key: other, value: x}, data: {node-count: 2, truncated: true, node-list-ref: other}}]`
	for _, c := range []struct{ from, to, want string }{
		{"", "", "1/2 [b]"},
		{"node-list: b", "node-list: n", "1/2 [b]"},
		{"truncated: false, node-list: b", `truncated: true, node-list: "b (+0 more)"`, "truncated-nodes"},
		{"node-list: b", "node-list: a", "corrupt-labels"},
		{"node-list: b", "node-list: B", "corrupt-labels"},
		{"node-list: b", "node-list: 7", "corrupt-labels"},
		{"node-list: b", "node-list: b, node-list-ref: k.", "corrupt-labels"},
		{"key: other, value: x", "value: x", "corrupt-labels"},
		{"key: other, value: x}, data: {node-count: 2, truncated: true, node-list-ref: other", "key: k.v}, data: {node-count: 1, truncated: false, node-list: a", "corrupt-labels"},
		{"node-list-ref: other", "node-list-ref: gpu", "corrupt-labels"},
		{`other: "x`, `another: "x`, "corrupt-labels"},
		{"truncated: true", "truncated: false", "corrupt-labels"},
		{"truncated: true", "truncated: yes", "corrupt-labels"},
		{"2, truncated: true", "3, truncated: true", "corrupt-labels"},
		{"2, truncated: true", `"2", truncated: true`, "corrupt-labels"},
	} {
		if got := matchSummary(snapshotOf(t, labelled(strings.Replace(sound, c.from, c.to, 1))), "gpu", "k=v"); got != c.want {
			t.Errorf("with %q: %s, want %s", c.to, got, c.want)
		}
	}
}

func TestKubectlNodeSets(t *testing.T) {
	if got := matchSummary(snapshotOf(t, cluster), "nvidia.com/gpu.present=true", "zone=a"); got != "1/2 [c]" {
		t.Error(got)
	}
}

func TestPredicateDialects(t *testing.T) {
	for text, want := range map[string][2]bool{ // Valid when strict, and as a selector.
		"a=b": {true, true}, " a= ": {true, true}, "! a": {true, true},
		"a": {false, true}, "a!=b": {false, true}, "a = b": {false, true}, "a==b": {false, true}, "a=b,!c": {false, true},
		"": {}, "!": {}, "!a=b": {}, "a//b=c": {}, ">= 1": {},
	} {
		_, strict := ParsePredicate(text, true)
		_, selector := ParsePredicate(text, false)
		if got := [2]bool{strict == nil, selector == nil}; got != want {
			t.Errorf("%q: valid %v, want %v", text, got, want)
		}
	}
}
