// Package appset generates the Applications of an ApplicationSet as its controller does.
//
// Generators and templates run in a worker, which reads no file. It answers with what its git generators ask of their
// repositories, and is sent the set again with the answers, until it has no more questions.
// https://argo-cd.readthedocs.io/en/stable/operator-manual/applicationset/
package appset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/derive/traced"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/parallel/worker"
)

// Generator holds what all installations of one checkout can share. It is safe for concurrent use.
type Generator struct {
	Repositories *repository.Repositories

	listings once.Map[search, listing]
	texts    once.Results[fileIn, string]
}

// Deriver follows the ApplicationSets of one installation.
type Deriver struct {
	*Generator
	Clusters *argo.Clusters
}

// Types implements derive.Deriver.
func (Deriver) Types() []string { return []string{argo.ApplicationSet} }

// A set is one ApplicationSet while it is followed.
type set struct {
	Deriver
	owner    *manifest.Object
	seen     *derive.Lookup
	spec     manifest.Field
	branches []branch
	// fileSyntax looks at the cluster only if it is called.
	fileSyntax func() syntax

	request request
	// read counts the bytes of the files in request.
	read   int
	result derive.Result
	// reported holds the problems and marked the gaps that result has, so that each is there once.
	reported, marked map[string]bool
}

// Derive implements derive.Deriver.
func (d Deriver) Derive(ctx context.Context, owner *manifest.Object, seen *derive.Lookup) (derive.Result, error) {
	spec := manifest.FieldOf(owner, "spec")
	s := &set{
		Deriver: d, owner: owner, seen: seen, spec: spec, branches: branchesOf(spec),
		request:    request{Spec: spec.Value, Namespace: owner.Namespace},
		fileSyntax: sync.OnceValue(func() syntax { return fileSyntaxIn(seen) }),
		reported:   map[string]bool{}, marked: map[string]bool{},
	}
	s.describeClusters()
	s.reportServices()
	generated, err := s.generate(ctx)
	if killed, isKilled := errors.AsType[worker.Killed](err); isKilled {
		generated, err = response{Fault: pastLimit(manifest.NameOf(owner), "%s", killed)}, nil
	}
	if err != nil {
		return derive.Result{}, err
	}
	if generated.Fault != nil {
		s.fail(generated.Fault)
	}
	s.accept(generated.Applications)
	s.addDigest()
	return s.result, nil
}

func (s *set) generate(ctx context.Context) (response, error) {
	for {
		generated, err := Task().Do(ctx, s.request)
		if err != nil || len(generated.Questions) == 0 {
			return generated, err
		}
		s.request.Answers = append(s.request.Answers, s.answers(ctx, generated.Questions)...)
	}
}

const unknownClustersHelp = "Give each cluster a target in .audit.yaml, such as " +
	"`{name: prod-eu, paths: [argocd], destination: {labels: {tier: prod}}}`, or put the cluster Secrets in a --snapshot. " +
	"`destination` also takes name, server and annotations."

// describeClusters adds those that cluster generators see to the request, if there is such a generator.
func (s *set) describeClusters() {
	clusters := s.Clusters.Known
	if s.Clusters.Only != nil {
		clusters = []argo.Cluster{*s.Clusters.Only}
	}
	for _, b := range s.branches {
		for _, generator := range b.holds(clustersKind) {
			if s.request.Clusters == nil {
				s.request.Clusters, _ = json.Marshal(clusters) // It holds only strings.
				s.request.AddsInCluster = s.Clusters.Only == nil && !slices.ContainsFunc(clusters, argo.Cluster.IsLocal)
			}
			if len(clusters) == 0 {
				obstacle := derive.Mistake(argo.RuleUnknownClusters, generator, "%s generates Applications for clusters, and none is known", s.owner.Label())
				obstacle.Reason = manifest.GapNotFollowed
				obstacle.Problem.Help = unknownClustersHelp
				s.report(obstacle, b)
			}
		}
	}
}

func (s *set) reportServices() {
	for _, b := range s.branches {
		for _, generator := range b.services() {
			s.report(argo.NotFollowed(generator, fmt.Sprintf("its %s generator asks a service", kindOf(generator))), b)
		}
	}
}

// fail reports why the whole set yields nothing.
func (s *set) fail(f *fault) {
	at := manifest.FieldOf(s.owner, f.At...)
	obstacle := derive.Mistake(argo.RuleInvalidObject, at, "%s generates nothing: %s", s.owner.Label(), f.Cause)
	if f.IsLimit {
		obstacle = tooMuch(at, f.Cause)
	}
	if f.Offset != traced.NoOffset && strings.Contains(at.Str(), "\n") {
		obstacle.Problem.Location = s.owner.Origin.Locate(traced.LineAt(at, f.Offset))
	}
	s.report(obstacle, s.branches...)
}

func tooMuch(at manifest.Field, cause string) *derive.Obstacle {
	obstacle := derive.Mistake(manifest.RuleBuildFailed, at, "%s cannot be generated: %s", at.Object.Label(), cause)
	obstacle.Problem.Help = "Look for a loop, a list or a pattern that gives far more than was meant, or split the ApplicationSet."
	return obstacle
}

// accept adds the Applications to the result, but for those that the controller refuses by their name.
func (s *set) accept(applications []application) {
	objects := make([]*manifest.Object, len(applications))
	isCertain := map[string]bool{}
	for i, a := range applications {
		o := manifest.NewObject(a.Value, newOrigin(s.spec, s.branches[a.Branch], a))
		o.Remote = s.owner.Remote
		o.FilledSecrets = s.owner.FilledSecrets
		o.Templated = true
		o.Guessed = a.IsGuess
		objects[i] = o
		isCertain[o.Name] = isCertain[o.Name] || !a.IsGuess
	}
	takenFor := map[string]string{}
	for i, o := range objects {
		a := applications[i]
		earlier, isTaken := takenFor[o.Name]
		switch {
		case a.IsGuess && (o.Name == "" || isTaken || isCertain[o.Name]):
		case o.Name == "":
			s.refuse(o, a, "generates an Application with no name, for "+a.From)
		case isTaken:
			s.refuse(o, a, fmt.Sprintf("generates two Applications named %q, for %s and for %s", o.Name, earlier, a.From))
		default:
			takenFor[o.Name] = a.From
			s.result.Objects = append(s.result.Objects, o)
		}
	}
}

// refuse reports a name once, however many Applications have it.
func (s *set) refuse(o *manifest.Object, a application, predicate string) {
	b := s.branches[a.Branch]
	key := fmt.Sprint("name ", b.Path, o.Name)
	if s.reported[key] {
		return
	}
	s.reported[key] = true
	s.report(&derive.Obstacle{Reason: manifest.GapBuildFailed, Problem: manifest.Problem{
		Rule: argo.RuleInvalidObject, Message: s.owner.Label() + " " + predicate, Object: s.owner, Subject: "name " + o.Name,
		Location: manifest.NameOf(o).Locate(), Help: "Put a parameter in the template's name that tells the Applications apart.",
	}}, b)
}

// addDigest has each problem stand for all that the set was generated from.
func (s *set) addDigest() {
	if len(s.result.Problems) == 0 {
		return
	}
	texts := []string{s.spec.String(), string(s.request.Clusters)}
	for _, a := range s.request.Answers {
		for _, m := range a.Matches {
			texts = append(texts, m.Name, m.Text)
		}
	}
	digest := manifest.Digest(texts...)
	for i := range s.result.Problems {
		if problem := &s.result.Problems[i]; problem.Digest == "" {
			problem.Digest = digest
		}
	}
}
