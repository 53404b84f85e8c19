package kustomize

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/manifest-audit/audit/internal/manifest"
)

// maxGrowth bounds how many copies of a value the replacements of one list can make by feeding on each other's results.
const maxGrowth = 1000

// A replacementStep is one target of a replacement.
type replacementStep struct {
	replacement, entry node
	source             *types.SourceSelector
	target             *types.TargetSelector
	selector           *selector
	rejects            []*selector
	paths              [][]string
	// copies is how many original values each of its writes may hold.
	copies int
}

func (k *Kustomization) readReplacements(list node) {
	var earlier []*replacementStep
	for entry := range list.items() {
		replacements := []node{entry}
		if path := entry.field("path"); path.Text() != "" {
			if replacements = k.inputDocuments(path); len(replacements) > 0 && replacements[0].Kind() == manifest.List {
				replacements = slices.Collect(replacements[0].items())
			}
		}
		for _, replacement := range replacements {
			steps := newReplacementSteps(replacement)
			for _, s := range steps {
				for _, before := range earlier {
					s.copies += before.copies * before.feeds(s.source)
				}
				if s.copies > maxGrowth {
					k.refuse(replacement.locate(), "replacements that copy each other's results make more than %d copies of a value", maxGrowth)
					return
				}
				k.steps = append(k.steps, s)
			}
			earlier = append(earlier, steps...)
		}
	}
}

func newReplacementSteps(replacement node) []*replacementStep {
	var steps []*replacementStep
	spec := decode[types.Replacement](replacement)
	for i, target := range spec.Targets {
		if target == nil || target.Select == nil {
			continue
		}
		s := &replacementStep{
			replacement: replacement, entry: replacement.field("targets").at(i), copies: 1,
			source: spec.Source, target: target, selector: newSelector(*target.Select),
		}
		for _, reject := range target.Reject {
			if reject != nil && *reject != (types.Selector{}) {
				s.rejects = append(s.rejects, newSelector(*reject))
			}
		}
		if len(target.FieldPaths) == 0 {
			target.FieldPaths = []string{types.DefaultReplacementFieldPath}
		}
		for _, path := range target.FieldPaths {
			s.paths = append(s.paths, utils.SmarterPathSplitter(path, "."))
		}
		steps = append(steps, s)
	}
	return steps
}

func sourcePath(source *types.SourceSelector) string {
	return cmp.Or(source.FieldPath, types.DefaultReplacementFieldPath)
}

// feeds counts the writes of s that can make the value at source larger.
func (s *replacementStep) feeds(source *types.SourceSelector) int {
	if source == nil || s.selector.ids == nil || source.Name != "" && !s.selector.ids.MatchName(source.Name) ||
		source.Kind != "" && !s.selector.ids.MatchGvk(resid.Gvk{Group: s.target.Select.Group, Version: s.target.Select.Version, Kind: source.Kind}) {
		return 0
	}
	read, n := utils.SmarterPathSplitter(sourcePath(source), "."), 0
	for _, written := range s.paths {
		common := min(len(read), len(written))
		if slices.EqualFunc(read[:common], written[:common], func(r, w string) bool { return r == w || w == "*" }) {
			n++
		}
	}
	return n
}

func (s *replacementStep) apply(r *resource) bool {
	return s.selector.matches(r, r.ids...) &&
		!slices.ContainsFunc(s.rejects, func(reject *selector) bool { return reject.matches(r, r.ids...) })
}

func (s *replacementStep) wrote(f *field) (write, bool) {
	i := slices.IndexFunc(s.paths, func(path []string) bool { return reaches(path, f) })
	if i < 0 || f.value.Kind() == manifest.Absent {
		return write{}, false
	}
	w := write{at: s.replacement.field("sourceValue"), value: f.value, whole: true}
	if s.source != nil {
		w.at = s.entry.field("fieldPaths").at(i)
		w.note = fmt.Sprintf("a replacement copies it from %s of %s",
			sourcePath(s.source), manifest.Label(cmp.Or(s.source.Kind, "object"), s.source.Namespace, s.source.Name))
	}
	return w, true
}

// reaches reports whether a replacement's field path is the field or lies above it.
func reaches(parts []string, f *field) bool {
	if len(parts) > len(f.path) {
		return false
	}
	for i, part := range parts {
		index, isIndex := f.path[i].(int)
		key, pattern, byKey := strings.Cut(strings.Trim(part, "[]"), "=")
		switch {
		case part == "*" || part == f.path[i]:
		case isIndex && byKey:
			item := f.object.At(f.path[:i+1])
			if key != "" {
				item = item.Get(key)
			}
			if matched, _ := regexp.MatchString(pattern, item.Text()); !matched {
				return false
			}
		case !isIndex || part != strconv.Itoa(index):
			return false
		}
	}
	return true
}
