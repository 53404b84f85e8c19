package download

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/remote"
)

// errNotOffered says that a server does not give a commit by its id. It may still have it.
var errNotOffered = errors.New("the server does not offer that commit")

var (
	errNoRepository = errors.New("has no such repository, or hides it from you")
	errRedirected   = errors.New("with --allow-host git follows no redirect; write the URL that it leads to")
)

// explain words the failure of a command that connects, by what git, curl and ssh print.
func (g *git) explain(err error) error {
	failure, ok := errors.AsType[*gitFailure](err)
	if !ok {
		return err
	}
	// Neither the server's own lines nor a quoted URL may pass for a cause.
	words := regexp.MustCompile(`(?m)^remote: .*$|'[^'\n]*'`).ReplaceAllString(failure.stderr, "")
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, phrase) })
	}
	if match := regexp.MustCompile(`(?:returned error:|failed; HTTP) ([345]\d\d)`).FindStringSubmatch(words); match != nil {
		code, _ := strconv.Atoi(match[1]) // It is three digits.
		return g.explainStatus(code)
	}
	host := g.server.host
	if match := regexp.MustCompile(`(?:CONNECT tunnel failed, response|Received HTTP code) (\d\d\d)`).FindStringSubmatch(words); match != nil {
		code, _ := strconv.Atoi(match[1]) // It is three digits.
		return proxyError(host, code)
	}
	switch {
	case says("unadvertised object", "not our ref", "remote error: want "):
		return errNotOffered
	case says("Authentication failed", "could not read Username", "could not read Password", "unable to get password"):
		return g.explainStatus(http.StatusUnauthorized)
	case says("Permission denied (", "Too many authentication failures"):
		return fmt.Errorf("%s accepts none of your SSH keys; add one with: ssh-add", host)
	case says("Host key verification failed"):
		return fmt.Errorf("the SSH key of %s is unknown or has changed; check it, and put it in known_hosts", host)
	case says(": not found", "command not found", "cannot run "):
		return errors.New("git cannot start ssh, or another program that it is set up to use")
	case says("not found", "does not appear to be a git repository", "is this a git repository"):
		return fmt.Errorf("%s %w", host, errNoRepository)
	case says("dumb http"):
		return fmt.Errorf("%s serves the repository as plain files, from which git cannot fetch one commit", host)
	case says("attempting to allocate"):
		return fmt.Errorf("it is larger than the limit of %d MiB", remote.MaxUnpacked>>20)
	case says("not supported or disabled", "is disabled", " not allowed"):
		return errors.New("it is redirected from https to http, or to another protocol")
	case says("certificate"):
		return fmt.Errorf("git does not trust the certificate of %s; name its authority in SSL_CERT_FILE", host)
	case says("Could not resolve"):
		return transient(fmt.Errorf("the name of %s does not resolve", host))
	case says("unable to access", "connect to host", "Connection ", "RPC failed", "early EOF", "unexpected disconnect", "hung up"):
		return transient(fmt.Errorf("the connection to %s failed", host))
	}
	return fmt.Errorf("%w; run git ls-remote on its URL to see why", failure)
}

func (g *git) explainStatus(code int) error {
	status := &statusError{g.server.host, code}
	switch {
	case isPassing(code):
		return transient(status)
	case code < http.StatusBadRequest:
		return fmt.Errorf("%w, and %w", status, errRedirected)
	case isDenied(status) && g.server.isExposed():
		return fmt.Errorf("%w, and no credentials are sent over http; use https", status)
	case isDenied(status):
		return fmt.Errorf("%w; check the name, or set up a credential helper for git and log in with: git ls-remote %s", status, remote.Printable(g.url))
	}
	return status
}
