package repository

import (
	"cmp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// IsOCI reports whether a repoURL names an artifact in a registry.
func IsOCI(url string) bool { return strings.HasPrefix(url, "oci://") }

// requestOf returns what a repoURL and its revision ask for. Argo CD clones submodules unless its operator forbids it.
// https://github.com/argoproj/argo-cd/blob/master/util/git/client.go
// https://github.com/argoproj/argo-cd/blob/master/util/oci/client.go
func requestOf(urlField, revisionField manifest.Field) remote.Request {
	url, revision := argo.TextOf(urlField.Value), argo.TextOf(revisionField.Value)
	request := remote.Request{Kind: remote.Git, URL: url, Submodules: true}
	if IsOCI(url) {
		request = remote.Request{Kind: remote.OCI, URL: url}
	}
	switch {
	case isRange(revision):
		request.Revision = remote.Revision{By: remote.ByRange, Text: revision}
	case request.Kind == remote.Git:
		request.Revision = remote.Revision{By: remote.ByName, Text: cmp.Or(revision, "HEAD")}
	case strings.HasPrefix(revision, "sha256:"):
		request.Revision = remote.Revision{By: remote.ByDigest, Text: revision}
	default:
		request.Revision = remote.Revision{By: remote.ByTag, Text: cmp.Or(strings.ReplaceAll(revision, "+", "_"), "latest")}
	}
	return request
}

// isRange is false for a version, even one as short as v1.2.
// https://github.com/argoproj/argo-cd/blob/master/util/versions/tags.go
func isRange(revision string) bool {
	_, notVersion := semver.NewVersion(revision)
	_, notRange := semver.NewConstraint(revision)
	return notVersion != nil && notRange == nil
}
