// Package project holds each Application against its AppProject.
package project

import "github.com/manifest-audit/audit/internal/derive/argocd/argo"

// Check reports what a project is certain to refuse.
func Check(*argo.Followed) {}
