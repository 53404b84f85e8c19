package appset

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

// report adds an obstacle's problem, and its gap wherever the Applications of some branches could have gone.
func (s *set) report(obstacle *derive.Obstacle, branches ...branch) {
	s.result.NotFollowed = true
	in := obstacle.Input(s.owner, "")
	problem := fmt.Sprint(in.Problems[0].Location, in.Problems[0].Message)
	if !s.reported[problem] {
		s.reported[problem] = true
		s.result.Problems = append(s.result.Problems, in.Problems...)
	}
	templates := []manifest.Value{s.spec.Get("template")}
	if len(branches) > 0 {
		templates = nil
	}
	for _, b := range branches {
		templates = append(templates, templateOf(s.spec, b).value())
	}
	for _, template := range templates {
		to := s.destinationOf(template)
		if key := fmt.Sprint(problem, to); !s.marked[key] {
			s.marked[key] = true
			s.mark(in.Gaps[0], to)
		}
	}
}

// A destination is that of a template. Any of its fields may hold an anyText.
type destination struct{ name, server, namespace string }

// anyText reaches from the first action, or variable whose value is not known, to the last. What stands between two may
// be the branch of a condition.
var anyText = regexp.MustCompile(`(?s)(?:\{\{|\$\{).*\}`)

func (s *set) destinationOf(template manifest.Value) destination {
	const anything = "{{}}"
	written := template.Get("spec", "destination")
	textOf := func(key string) string {
		value := written.Get(key)
		// Without quotes, YAML reads an action as a mapping.
		if value.Kind() == manifest.Map {
			return anything
		}
		return argo.TextOf(value)
	}
	to := destination{name: textOf("name"), server: textOf("server"), namespace: textOf("namespace")}
	if _, patch, found := strings.Cut(s.spec.Get("templatePatch").Str(), "destination"); found {
		if strings.Contains(patch, "namespace") {
			to.namespace = anything
		}
		if clusterKey.MatchString(patch) {
			to.name, to.server = anything, ""
		}
	}
	return to
}

var clusterKey = regexp.MustCompile(`\b(?:name|server)"?:`)

func (s *set) mark(gap manifest.Gap, to destination) {
	far := derive.FarGap{Gap: gap}
	isValid := true
	if anyText.MatchString(to.name + to.server) {
		far.Clusters = s.clustersLike(to)
	} else {
		far.Cluster, isValid = s.clusterOf(to)
	}
	switch {
	case !isValid:
		return
	case far.Clusters != nil || anyText.MatchString(to.namespace):
		far.Pattern = patternOf(cmp.Or(to.namespace, "{{}}"))
	default:
		far.Namespace = to.namespace
	}
	s.result.FarGaps = append(s.result.FarGaps, far)
}

// clusterOf is Clusters.Destination.
func (s *set) clusterOf(to destination) (name string, isValid bool) {
	value, _ := manifest.ValueOf(map[string]any{"name": to.name, "server": to.server}) // It is JSON.
	return s.Clusters.Destination(value, s.seen.Cluster())
}

// clustersLike returns the test for the clusters that a templated name or server could give.
func (s *set) clustersLike(to destination) func(string) bool {
	name, server := patternOf(to.name), patternOf(strings.TrimRight(to.server, "/"))
	candidates := append(slices.Clone(s.Clusters.Known), argo.Cluster{Name: argo.InClusterName, Server: argo.InClusterServer})
	if s.Clusters.Home != "" {
		candidates = append(candidates, argo.Cluster{Name: s.Clusters.Home})
	}
	matches := map[string]bool{}
	for _, c := range candidates {
		key, _ := s.clusterOf(destination{name: c.Name})
		key = cmp.Or(key, s.seen.Cluster())
		matches[key] = matches[key] || name.MatchString(c.Name) || c.Server != "" && server.MatchString(strings.TrimRight(c.Server, "/"))
	}
	hasServer := to.server != ""
	return func(key string) bool {
		if isMatch, isKnown := matches[key]; isKnown || key == "" {
			return isMatch
		}
		// Any other is called by its host, or by a name that says nothing of its server.
		return name.MatchString(key) || hasServer && (server.MatchString("https://"+key) || !strings.ContainsAny(key, ".:"))
	}
}

// patternOf returns the pattern of the texts that a template could give.
func patternOf(template string) *regexp.Regexp {
	parts := anyText.Split(template, 2)
	for i, part := range parts {
		// An action may trim the white space beside it.
		parts[i] = regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSpace(part), ""))
	}
	return regexp.MustCompile("^" + strings.Join(parts, ".*") + "$")
}
