package kustomize

import (
	"net/url"
	"strings"
)

// isRemoteFile reports whether kustomize would download path.
func isRemoteFile(path string) bool {
	u, err := url.Parse(path)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https")
}

// isRepository reports whether kustomize might run git on path. It does so even if a directory of that name exists.
// Its own test is not exported; this one accepts all that that one does.
func isRepository(path string) bool {
	lower := strings.ToLower(path)
	for _, prefix := range []string{"git::", "ssh://", "http://", "https://", "file://", "github.com/", "github.com:"} {
		if strings.HasPrefix(lower, prefix) {
			return true
		}
	}
	user, host, found := strings.Cut(lower, "@")
	return found && user != "" && strings.ContainsAny(host, ":/") &&
		strings.Trim(user, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// withoutCredentials makes a remote reference fit to quote: no password and no query, where tokens go.
func withoutCredentials(reference string) string {
	reference, _, _ = strings.Cut(reference, "?")
	scheme, rest, found := strings.Cut(reference, "://")
	if !found {
		return reference
	}
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndex(authority, "@")+1:]
}
