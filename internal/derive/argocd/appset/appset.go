// Package appset generates the Applications of an ApplicationSet as its controller does.
package appset

import (
	"context"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Generator holds what all installations of one checkout can share. It is safe for concurrent use.
type Generator struct {
	Repositories *repository.Repositories
}

// Deriver follows the ApplicationSets of one installation.
type Deriver struct {
	*Generator
	Clusters *argo.Clusters
}

// Types implements derive.Deriver.
func (Deriver) Types() []string { return []string{argo.ApplicationSet} }

// Derive implements derive.Deriver.
func (Deriver) Derive(context.Context, *manifest.Object, *derive.Lookup) (derive.Result, error) {
	return derive.Result{NotFollowed: true}, nil
}
