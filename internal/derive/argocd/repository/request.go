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

// Version returns the text of a field, or "". It keeps the last zero of a 1.30 that lacks its quotes.
func Version(field manifest.Field) string {
	if !field.IsSet() {
		return ""
	}
	return field.Written()
}

// requestOf returns what a repoURL and its revision ask for. Argo CD clones submodules unless its operator forbids it.
// https://github.com/argoproj/argo-cd/blob/master/util/git/client.go
// https://github.com/argoproj/argo-cd/blob/master/util/oci/client.go
func requestOf(urlField, revisionField manifest.Field) remote.Request {
	url, revision := argo.TextOf(urlField.Value), Version(revisionField)
	if IsOCI(url) {
		return remote.Request{Kind: remote.OCI, URL: url, Revision: ociRevision(revision)}
	}
	request := remote.Request{Kind: remote.Git, URL: url, Submodules: true, Revision: remote.Revision{By: remote.ByName, Text: cmp.Or(revision, "HEAD")}}
	switch prefix := tagPrefixBeside(urlField); {
	case isRange(revision):
		request.Revision.By = remote.ByVersions
		request.TagPrefix = prefix
	case isVersion(revision):
		request.Revision.Text = prefix + revision
	}
	return request
}

func tagPrefixBeside(url manifest.Field) string {
	return url.Object.Value.At(url.Path[:len(url.Path)-1]).Get("tagPrefix").Str()
}

func ociRevision(text string) remote.Revision {
	switch {
	case isRange(text):
		return remote.Revision{By: remote.ByVersions, Text: text}
	case strings.HasPrefix(text, "sha256:"):
		return remote.Revision{By: remote.ByDigest, Text: text}
	}
	return remote.Revision{By: remote.ByTag, Text: cmp.Or(strings.ReplaceAll(text, "+", "_"), "latest")}
}

// isRange is false for a version, even one as short as v1.2.
// https://github.com/argoproj/argo-cd/blob/master/util/versions/tags.go
func isRange(revision string) bool {
	_, err := semver.NewConstraint(revision)
	return err == nil && !isVersion(revision)
}

func isVersion(revision string) bool {
	_, err := semver.NewVersion(revision)
	return err == nil
}
