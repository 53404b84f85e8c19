package remote

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// An address is a URL in any of the forms that git, Helm and kustomize take, without its user and password.
type address struct {
	// scheme is in lower case. It is empty for host/path, and "scp" for user@host:path.
	scheme     string
	host, port string
	// path has no slash at its start.
	path, query string
}

const scpScheme = "scp"

// parseAddress takes any text. net/url refuses several of the forms, and quotes the password when it does.
func parseAddress(text string) address {
	var a address
	text = withoutGitPrefix(text)
	if scheme, rest, found := strings.Cut(text, "://"); found && !strings.ContainsAny(scheme, "/?#@:") {
		a.scheme = strings.ToLower(scheme)
		text = rest
	}
	text, hasUser := cutUser(text, a.scheme != "")
	text, _, _ = strings.Cut(text, "#")
	text, a.query, _ = strings.Cut(text, "?")
	authority, _, _ := strings.Cut(text, "/")
	a.host, a.port = splitHost(authority)
	a.path = text[len(authority):]
	if a.host != authority && (!isNumber(a.port) || a.scheme == "" && hasUser) {
		a.port = ""
		a.path = text[len(a.host)+1:]
		if a.scheme == "" {
			a.scheme = scpScheme
		}
	}
	a.host = strings.ToLower(a.host)
	a.path = strings.TrimLeft(a.path, "/")
	return a
}

func withoutGitPrefix(text string) string {
	const prefix = "git::"
	text = strings.TrimSpace(text)
	if len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix) {
		return text[len(prefix):]
	}
	return text
}

// cutUser drops the user and password from a URL that has lost its scheme.
func cutUser(text string, hadScheme bool) (rest string, found bool) {
	authority := text[:strings.IndexAny(text+"/", "/?#")]
	if at := strings.LastIndex(authority, "@"); at >= 0 {
		return text[at+1:], true
	}
	// What is no port starts a password in which a slash was not escaped.
	if host, port := splitHost(authority); hadScheme && host != authority && !isNumber(port) {
		if at := strings.LastIndex(text, "@"); at >= 0 {
			return text[at+1:], true
		}
	}
	return text, false
}

// splitHost cuts at the first colon that is not within the brackets of an IPv6 address.
func splitHost(authority string) (host, port string) {
	start := 0
	if strings.HasPrefix(authority, "[") {
		start = strings.Index(authority, "]") + 1
	}
	if colon := strings.Index(authority[start:], ":"); colon >= 0 {
		return authority[:start+colon], authority[start+colon+1:]
	}
	return authority, ""
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func (a address) isSSH() bool { return a.scheme == scpScheme || strings.Contains(a.scheme, "ssh") }

// location is host[:port]/path.
func (a address) location() string {
	location := a.host
	if a.port != "" {
		location += ":" + a.port
	}
	return strings.TrimRight(location+"/"+a.path, "/")
}

// Printable returns a URL without its user, password and query, where tokens go.
func Printable(url string) string {
	switch a := parseAddress(url); a.scheme {
	case "":
		return a.location()
	case scpScheme:
		return "ssh://" + a.location()
	default:
		return a.scheme + "://" + a.location()
	}
}

// Key returns the form of a URL in which two spellings of one remote of that kind are equal. It is fit to print.
func Key(kind Kind, url string) string {
	a := parseAddress(url)
	if a.port == "80" || a.port == "443" || a.isSSH() {
		a.port = ""
	}
	switch {
	case kind == Git:
		a.path = strings.TrimSuffix(strings.TrimRight(strings.ToLower(a.path), "/"), ".git")
	case kind == OCI && (a.host == "index.docker.io" || a.host == "registry-1.docker.io"):
		a.host = "docker.io"
	case kind == File && a.query != "":
		return fmt.Sprintf("%s?%.16x", a.location(), sha256.Sum256([]byte(a.query)))
	}
	return a.location()
}

// SameURL reports whether two URLs are one remote's, whatever kind that is. A query can only be a file's.
func SameURL(a, b string) bool {
	return parseAddress(a).query == parseAddress(b).query && (Key(Git, a) == Key(Git, b) || Key(OCI, a) == Key(OCI, b))
}
