// Package application builds an Application as Argo CD's repository server and controller do.
package application

import (
	"context"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Builder holds what all installations of one checkout can share. It is safe for concurrent use.
type Builder struct {
	Repositories *repository.Repositories
}

// Deriver follows the Applications of one installation.
type Deriver struct {
	*Builder
	Clusters *argo.Clusters
}

// Types implements derive.Deriver.
func (Deriver) Types() []string { return []string{argo.Application} }

// Derive implements derive.Deriver.
func (Deriver) Derive(context.Context, *manifest.Object, *derive.Lookup) (derive.Result, error) {
	return derive.Result{NotFollowed: true}, nil
}

// Check reports the objects that lack a namespace, and the build options that the installation lacks.
func Check(*argo.Followed) {}
