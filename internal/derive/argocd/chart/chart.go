// Package chart renders the Helm source of an Application as Argo CD's repository server does.
package chart

import (
	"context"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// Source is one source of an Application that is a chart.
type Source struct {
	// Field has the .argocd-source files merged in, and locates each value where it was written.
	manifest.Field
	Application *manifest.Object
	// Files and Dir, an absolute path in them, are where the chart is. For a source with a chart field they are empty.
	Files *repository.Files
	Dir   string
	// Refs holds the Application's sources that have a ref, by that name.
	Refs map[string]manifest.Field
	// Expand fills in the build variables.
	Expand func(string) string
	// Destination is as in derive.Result.
	Destination string
}

// Rendered is what a Source gives.
type Rendered struct {
	// Input holds the objects with all their hooks, and with no namespace filled in.
	manifest.Input
	// Obstacles say why there are no objects.
	Obstacles []*derive.Obstacle
	// Reads are as in derive.Result.
	Reads []string
}

// Renderer holds what the installations of one checkout can share. It is safe for concurrent use.
type Renderer struct {
	Repositories *repository.Repositories

	library helm.Library
}

// Render returns an error only if the run cannot go on.
func (*Renderer) Render(context.Context, *derive.Lookup, Source) (Rendered, error) {
	return Rendered{}, nil
}
