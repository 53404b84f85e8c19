package application

import (
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
)

// withoutCredentials drops a URL's query, and its user and password. The user of an SSH URL is no secret.
func withoutCredentials(url string) string {
	url, _, _ = strings.Cut(url, "?")
	scheme, rest, hasScheme := strings.Cut(url, "://")
	at := strings.LastIndex(rest, "@")
	if !hasScheme || at < 0 || scheme == "ssh" && !strings.Contains(rest[:at], ":") {
		return url
	}
	return scheme + "://" + rest[at+1:]
}

// withoutQuotedCredentials returns an Application whose findings quote no line with a URL that may hold a token. A source
// may be written on one line.
func withoutQuotedCredentials(app *manifest.Object) *manifest.Object {
	holdsToken := func(source manifest.Field) bool {
		urls := append(argo.HelmFiles(source), source.Get("repoURL"))
		return slices.ContainsFunc(urls, func(url manifest.Value) bool { return withoutCredentials(url.Text()) != url.Text() })
	}
	if !slices.ContainsFunc(argo.Sources(manifest.FieldOf(app, "spec")), holdsToken) {
		return app
	}
	discreet := *app
	discreet.Origin = unquotedOrigin{manifest.Relayed{Origin: app.Origin}}
	return &discreet
}

type unquotedOrigin struct{ manifest.Relayed }

func (o unquotedOrigin) Locate(spot manifest.Spot) manifest.Location {
	at := o.Origin.Locate(spot)
	if strings.Contains(at.Excerpt, "://") {
		at.Excerpt = ""
	}
	return at
}
