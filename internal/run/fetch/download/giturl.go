package download

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// A gitServer is what git connects to for a URL.
type gitServer struct {
	// scheme is https, http or ssh.
	scheme, host, port string
	hasUser            bool
}

// The forms of a URL in which git, curl and ssh all find the host where we do. Each captures a user, a host, a port and a
// path. https://git-scm.com/docs/git-fetch#_git_urls
const (
	gitHost  = `([\w.-]+|\[[0-9A-Fa-f:.]+\])`
	sshUser  = `(\w[\w.+~@-]*@)?`
	httpForm = `^https?://([\w.~%!$&'()*+,;=:-]*@)?` + gitHost + `(?::(\d+))?(/[^\x00-\x1f]*)?$`
	sshForm  = `^(?:ssh|git\+ssh|ssh\+git)://` + sshUser + gitHost + `(?::(\d+))?(/[^\x00-\x1f]*)$`
	scpForm  = `^` + sshUser + gitHost + `():([^:\x00-\x1f][^\x00-\x1f]*)$`
)

var errGitURL = errors.New("its URL is not of the form https://HOST/PATH, http://HOST/PATH, ssh://USER@HOST/PATH or USER@HOST:PATH")

func parseGitURL(text string) (gitServer, error) {
	server, form := gitServer{scheme: "ssh", port: "22"}, scpForm
	switch {
	case strings.HasPrefix(text, "https://"):
		server, form = gitServer{scheme: "https", port: "443"}, httpForm
	case strings.HasPrefix(text, "http://"):
		server, form = gitServer{scheme: "http", port: "80"}, httpForm
	case strings.Contains(text, "://"):
		form = sshForm
	}
	match := regexp.MustCompile(form).FindStringSubmatch(text)
	if match == nil {
		return gitServer{}, errGitURL
	}
	// git unescapes an SSH URL, and then takes what is in brackets for the host, even in the path.
	if path, err := url.PathUnescape(match[4]); server.scheme == "ssh" && (err != nil || strings.Contains(path, "[")) {
		return gitServer{}, errGitURL
	}
	server.hasUser = match[1] != ""
	server.host = canonicalHost(match[2])
	server.port = cmp.Or(match[3], server.port)
	return server, nil
}

// isExposed reports whether others could read the credentials that are sent to the server.
func (s gitServer) isExposed() bool { return s.scheme == "http" && !isLoopback(s.host) }
