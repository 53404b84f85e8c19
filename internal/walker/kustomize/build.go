package kustomize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel/worker"
)

// Limits on one build. kustomize's time grows with the square of the number of objects.
const (
	maxObjects        = 5_000
	maxKustomizations = 2_000
	maxBuildBytes     = 64 << 20
)

// result runs kustomize on a tree that nothing refuses, and whose charts are rendered.
func (t *tree) result(ctx context.Context) (manifest.Input, error) {
	built, err := t.build(ctx)
	switch killed, wasKilled := errors.AsType[worker.Killed](err); {
	case wasKilled:
		return t.failed(blamed{fault: fault{text: killed.Error(), external: true}}), nil
	case err != nil:
		return manifest.Input{}, err
	case built.Failure != "" && t.hasOmissions():
		if b, found := t.inevitableFault(); found {
			return t.failed(b), nil
		}
		in, err := t.partial(ctx, built)
		if err != nil {
			return manifest.Input{}, err
		}
		applications, err := t.applications(ctx)
		if len(applications) > 0 {
			in.Objects = append(slices.DeleteFunc(in.Objects, func(o *manifest.Object) bool { return isOfArgoCD(o.Value) }), applications...)
		}
		return in, err
	case built.Failure != "":
		return t.failed(t.explain(built)), nil
	}
	t.isBuilt = true
	in := t.read(built.Objects)
	in.Objects = append(in.Objects, t.chartMetadata()...)
	in.Append(t.omitted(false))
	in.MayBeEmpty = t.hasOmissions()
	if t.root.asker == nil {
		in.Problems = append(in.Problems, t.buildOptions()...)
	}
	return in, nil
}

// RuleBuildOption reports a build that the kustomize command does only with a flag.
const RuleBuildOption = "input/build-option"

// buildOptions returns a problem for each kustomization that reads a file from outside its directory.
func (t *tree) buildOptions() []manifest.Problem {
	var problems []manifest.Problem
	for _, k := range t.kustomizations {
		if k.outside != nil {
			problems = append(problems, manifest.Problem{
				Rule: RuleBuildOption, Location: t.inRepository(t.withoutSecrets(k.outside.locate())),
				Message: "a build reads a file from outside its kustomization's directory, so kustomize needs --load-restrictor LoadRestrictionsNone",
			})
		}
	}
	return problems
}

func (t *tree) read(rendered []manifest.Value) manifest.Input {
	all := make([]*manifest.Object, len(rendered))
	for i, value := range rendered {
		all[i] = manifest.NewObject(value, t.untracedOrigin())
	}
	t.attach(all, true)
	in := manifest.Input{Problems: t.sourceProblems()}
	for i := range in.Problems {
		in.Problems[i].Location = t.inRepository(in.Problems[i].Location)
		in.Problems[i].Related = slices.DeleteFunc(in.Problems[i].Related, func(r manifest.Related) bool { return t.owners[r.Location.File] != nil })
	}
	for _, o := range all {
		switch start := o.Origin.Start(); {
		case isEncrypted(o.Kind):
			in.Skipped = append(in.Skipped, manifest.Skip{File: start.File, Line: start.Line, Reason: "encrypted with SOPS, its kind included"})
		case o.APIVersion == "" || o.Kind == "":
			in.Skipped = append(in.Skipped, manifest.Skip{File: start.File, Line: start.Line, Reason: "not a manifest: it has no apiVersion"})
			in.Problems = append(in.Problems, manifest.Problem{
				Rule: document.RuleNotAManifest, Location: start, Subject: o.Label(), Digest: manifest.Digest(o.Value.String()),
				Message: fmt.Sprintf("%s was not audited: kustomize builds it, but it has no apiVersion", o.Label()),
			})
		default:
			in.Objects = append(in.Objects, o)
		}
	}
	return in
}

// sourceProblems returns what is wrong with the resource files and does not show in what kustomize makes of them.
func (t *tree) sourceProblems() []manifest.Problem {
	var problems []manifest.Problem
	for _, f := range t.resourceFiles(t.kustomizations) {
		if r := f.scanned().dropped; r != nil {
			problems = append(problems, manifest.Problem{
				Rule: document.RuleDroppedContent, Message: r.text, Location: f.line(r.line), Lost: true,
				Digest: f.digest(),
				Help:   "Put a --- line before each object.",
			})
		}
		problems = append(problems, f.mergeWarnings()...)
	}
	return problems
}

func (t *tree) resourceFiles(of []*Kustomization) []*file {
	var files []*file
	seen := map[*file]bool{}
	for _, k := range of {
		for _, r := range k.resources {
			if r.file != nil && !seen[r.file] {
				files, seen[r.file] = append(files, r.file), true
			}
		}
	}
	return files
}
