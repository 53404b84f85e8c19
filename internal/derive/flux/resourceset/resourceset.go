// Package resourceset expands a ResourceSet as the Flux operator does.
// https://fluxoperator.dev/docs/crd/resourceset/
package resourceset

import (
	"context"
	"errors"
	"fmt"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/worker"
)

// Deriver follows the ResourceSets of one target.
type Deriver struct {
	// IsWhole says that the target is all of its cluster, so that a selector of providers can match no others.
	IsWhole bool
}

// Types implements derive.Deriver.
func (*Deriver) Types() []string { return []string{toolkit.ResourceSet} }

// A set is a ResourceSet with what it is expanded from.
type set struct {
	owner     *manifest.Object
	templates []templateField
	inputs    []input
}

// Derive implements derive.Deriver.
func (d *Deriver) Derive(ctx context.Context, owner *manifest.Object, seen *derive.Lookup) (derive.Result, error) {
	s := &set{owner: owner}
	var fault *failure
	if s.templates, fault = templatesOf(owner); fault != nil {
		return s.failed(fault), nil
	}
	var obstacle *derive.Obstacle
	if s.inputs, obstacle = inputsOf(owner, seen, d.IsWhole && seen.Cluster() == ""); obstacle != nil {
		return s.stoppedBy(obstacle), nil
	}
	expanded, err := Task().Do(ctx, s.request())
	if killed, isKilled := errors.AsType[worker.Killed](err); isKilled {
		return s.failed(&failure{cause: string(killed), help: "Look in its templates for a loop or a list that is far too long."}), nil
	}
	if err != nil {
		return derive.Result{}, err
	}
	if expanded.Fault != nil {
		return s.faulted(expanded.Fault), nil
	}
	return s.result(expanded, seen), nil
}

func (s *set) request() request {
	var r request
	for _, t := range s.templates {
		r.Templates = append(r.Templates, templateText{Value: t.Value, IsResource: t.isResource, Step: t.step})
	}
	for _, in := range s.inputs {
		r.Inputs = append(r.Inputs, in.values)
	}
	return r
}

func (s *set) result(expanded response, seen *derive.Lookup) derive.Result {
	var result derive.Result
	for _, r := range expanded.Runs {
		out := newOutput(s.templates[r.Template], r)
		for _, y := range r.Objects {
			o := manifest.NewObject(y.Value, out.originOf(y))
			o.Remote = s.owner.Remote
			toolkit.Inherit(o, s.owner, s.inputs[r.Input].at.Object)
			result.Objects = append(result.Objects, o)
		}
		if r.Dropped > 0 {
			start := s.owner.Origin.Start()
			result.Skipped = append(result.Skipped, manifest.Skip{
				File: start.File, Line: start.Line, Reason: s.owner.Label() + " gives a document that the operator drops: it has no apiVersion or name, or is a kustomization",
			})
		}
	}
	toolkit.Stamp(result.Objects, s.owner)
	for _, o := range result.Objects {
		if fault := fillCopy(o, seen); fault != nil {
			return s.failed(fault)
		}
	}
	if unknown, found := s.swallowedUnknown(expanded.Runs); found {
		result.Gaps = append(result.Gaps, manifest.Gap{
			Pattern: namespacesIn(s.templates), Reason: manifest.GapUnseenValues, Resource: s.owner.Label(), Location: unknown.Locate(),
			Message: fmt.Sprintf("the templates of %s may decide something by %s, whose value is not known", s.owner.Label(), unknown.Path),
		})
	}
	return result
}

// stoppedBy returns the result of a set whose inputs are not known.
func (s *set) stoppedBy(obstacle *derive.Obstacle) derive.Result {
	result := toolkit.Stopped(obstacle, s.owner, "")
	result.Gaps[0].Pattern = namespacesIn(s.templates)
	result.Problems[0].Digest = s.digest()
	return result
}

// digest stands for all that was to be expanded.
func (s *set) digest() string {
	texts := []string{s.owner.Value.Get("spec").String()}
	for _, in := range s.inputs {
		texts = append(texts, in.values.String())
	}
	return manifest.Digest(texts...)
}
