// Package references checks what the Flux objects of a finished target refer to.
package references

import (
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Check adds to the results what is missing, and the dependencies that never become ready. IsWhole is about the cluster that
// the outcome started from.
func Check(outcome derive.Outcome, sources *artifact.Sources, isWhole bool) {
	clusters := map[string]*cluster{}
	for i := range outcome.Results {
		result := &outcome.Results[i]
		if typ := result.Parent.Type(); typ != toolkit.Kustomization && typ != toolkit.HelmRelease || result.Parent.Implied {
			continue
		}
		if clusters[result.Cluster] == nil {
			clusters[result.Cluster] = &cluster{seen: outcome.Seen(result.Cluster), shelves: map[string]*shelf{}}
		}
		clusters[result.Cluster].owners = append(clusters[result.Cluster].owners, result)
	}
	for name, c := range clusters {
		if isWhole && name == "" {
			c.checkMissing(sources, blindSpotsOf(outcome))
		}
		c.checkGeneratedNames()
		c.checkLoops()
	}
}

// A cluster is where references are looked up.
type cluster struct {
	seen *derive.Lookup
	// owners are the results of its Kustomizations and HelmReleases.
	owners  []*derive.Result
	shelves map[string]*shelf
	// searches counts those for a nearest name.
	searches int
}

// A shelf holds the objects of one type.
type shelf struct {
	// names holds those of each namespace, and namespaces those that have each name. Both are sorted.
	names, namespaces map[string][]string
	objects           map[manifest.Identity]*manifest.Object
	// vague are those with a variable, whose value is not known, in their name or namespace.
	vague []*manifest.Object
}

func (c *cluster) shelf(typ string) *shelf {
	if s := c.shelves[typ]; s != nil {
		return s
	}
	s := &shelf{names: map[string][]string{}, namespaces: map[string][]string{}, objects: map[manifest.Identity]*manifest.Object{}}
	for _, o := range slices.SortedFunc(slices.Values(c.seen.Select(typ, nil)), derive.CompareOwners) {
		s.names[o.Namespace] = append(s.names[o.Namespace], o.Name)
		s.namespaces[o.Name] = append(s.namespaces[o.Name], o.Namespace)
		s.objects[o.Identity()] = o
		if isVague(o.Identity()) {
			s.vague = append(s.vague, o)
		}
	}
	c.shelves[typ] = s
	return s
}

func (c *cluster) get(id manifest.Identity) *manifest.Object { return c.shelf(id.Type).objects[id] }

func isVague(id manifest.Identity) bool {
	return manifest.IsPlaceholder(id.Namespace) || manifest.IsPlaceholder(id.Name)
}

// warn adds flux/missing-reference at a reference's name.
func warn(owner *derive.Result, ref toolkit.Reference, message, help string) {
	report(owner, manifest.Problem{
		Rule: toolkit.RuleMissingReference, Message: message, Help: help,
		Location: ref.At.Field("name").Locate(), Object: ref.At.Object, Subject: ref.Label(),
	})
}

func report(owner *derive.Result, problem manifest.Problem) {
	owner.Problems = append(slices.Clip(owner.Problems), problem)
}

// dropNotes removes the flux/not-followed notes at some fields, since a warning says why. Their gaps stay.
func dropNotes(owner *derive.Result, fields ...manifest.Field) {
	owner.Problems = slices.DeleteFunc(slices.Clone(owner.Problems), func(p manifest.Problem) bool {
		isAt := func(field manifest.Field) bool { return field.Locate().String() == p.Location.String() }
		return p.Rule == toolkit.RuleNotFollowed && slices.ContainsFunc(fields, isAt)
	})
}

func notInTarget(ref toolkit.Reference, relation string) string {
	return fmt.Sprintf("%s %s %s, which is not in the target", ref.At.Object.Label(), relation, ref.Label())
}
