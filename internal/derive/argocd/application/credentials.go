package application

import (
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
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
	unquoted := *app
	unquoted.Origin = unquotedOrigin{manifest.Relayed{Origin: app.Origin}}
	return &unquoted
}

type unquotedOrigin struct{ manifest.Relayed }

func (o unquotedOrigin) Locate(spot manifest.Spot) manifest.Location {
	at := o.Origin.Locate(spot)
	if strings.Contains(at.Excerpt, "://") {
		at.Excerpt = ""
	}
	return at
}

// mayBeSecret finds, on a line in flow style, the values or patches that may fill a Secret, or a URL with a token.
var mayBeSecret = regexp.MustCompile(`\b(values|valuesObject|parameters|patches)["']?\s*:|[^\s/]:[^\s/]+@|://\S*\?`)

// discreet returns a problem with an Application that quotes no such line. Nothing may have been built that could tell a
// Secret's value from another.
func discreet(p manifest.Problem) manifest.Problem {
	unquote := func(at *manifest.Location) {
		if mayBeSecret.MatchString(at.Excerpt) {
			at.Excerpt = ""
		}
	}
	unquote(&p.Location)
	p.Related = slices.Clone(p.Related)
	for i := range p.Related {
		unquote(&p.Related[i].Location)
	}
	return p
}

// inputOf is Obstacle.Input with a discreet problem.
func (r *refresh) inputOf(obstacle *derive.Obstacle, namespace string) manifest.Input {
	own := *obstacle
	own.Problem = discreet(own.Problem)
	return own.Input(r.app, namespace)
}
