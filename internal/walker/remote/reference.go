package remote

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Reference is a remote as a kustomization writes it: a file, or a path within a git repository.
// https://github.com/kubernetes-sigs/kustomize/blob/kustomize/v5.8.1/examples/remoteBuild.md
type Reference struct {
	// Requests are tried in order. There are two if the text could be a file or a repository.
	Requests []Request
	// Within is the path in the repository, with forward slashes. It is "." for the top.
	Within string
}

// IsFileReference reports whether kustomize would download a text that stands where only a file can.
func IsFileReference(text string) bool {
	lower := strings.ToLower(text)
	return strings.HasPrefix(lower, "http:") || strings.HasPrefix(lower, "https:")
}

// IsReference reports whether kustomize might download a text or run git on it, which it does even if a directory of that
// name exists. Its own test is not exported; this one accepts all that that one does.
func IsReference(text string) bool {
	lower := strings.ToLower(text)
	for _, prefix := range []string{"git::", "ssh://", "http:", "https:", "file://", "github.com/", "github.com:"} {
		if strings.HasPrefix(lower, prefix) {
			return true
		}
	}
	user, host, found := strings.Cut(lower, "@")
	return found && user != "" && strings.ContainsAny(host, ":/") &&
		strings.Trim(user, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// FileReference returns the reference for a text that stands where only a file can.
func FileReference(text string) Reference {
	return Reference{Requests: []Request{{Kind: File, URL: text}}, Within: "."}
}

// ParseReference reads a text for which IsReference holds. Its error completes a sentence about the text.
func ParseReference(text string) (Reference, error) {
	a := parseAddress(text)
	if a.scheme == "file" {
		return Reference{}, errors.New("is a repository on the machine that builds it, which is not read")
	}
	if IsFileReference(text) && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(a.path)) {
		return FileReference(text), nil
	}
	repository, marked, err := parseRepository(text)
	if !IsFileReference(text) || marked {
		return repository, err
	}
	either := FileReference(text)
	if err == nil {
		either.Requests = append(either.Requests, repository.Requests...)
		either.Within = repository.Within
	}
	return either, nil
}

// ParseRepository is ParseReference for a text that is known to name a path in a git repository.
func ParseRepository(text string) (Reference, error) {
	repository, _, err := parseRepository(text)
	return repository, err
}

// parseRepository also reports whether anything in the text says that it is git.
// https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.1/api/internal/git/repospec.go
func parseRepository(text string) (reference Reference, marked bool, err error) {
	a := parseAddress(text)
	query, _ := url.ParseQuery(a.query) // What parses is used, as in kustomize.
	revision := cmp.Or(query.Get("ref"), query.Get("version"))
	repository, within, marked := splitRepository(a.path)
	marked = marked || revision != ""
	within = path.Clean(strings.TrimLeft(within, "/"))
	switch {
	case a.host == "" || repository == "":
		return Reference{}, marked, errors.New("names no repository")
	case within == ".." || strings.HasPrefix(within, "../"):
		return Reference{}, marked, errors.New("leads outside its repository")
	}
	submodules, err := strconv.ParseBool(query.Get("submodules"))
	request := Request{
		Kind: Git, URL: cloneURL(text, a, repository),
		Revision: Revision{ByName, cmp.Or(revision, "HEAD")}, Submodules: submodules || err != nil,
	}
	return Reference{Requests: []Request{request}, Within: within}, marked, nil
}

// splitRepository cuts a URL's path where the repository ends, and reports whether a mark says where.
func splitRepository(whole string) (repository, within string, marked bool) {
	if before, after, found := strings.Cut(whole, "_git/"); found {
		name, rest, _ := strings.Cut(after, "/")
		return before + "_git/" + name, rest, true
	}
	if before, after, found := strings.Cut(whole, "//"); found {
		return before, after, true
	}
	if before, after, found := strings.Cut(whole+"/", ".git/"); found {
		return before + ".git", after, true
	}
	segments := strings.SplitN(whole, "/", 3)
	if len(segments) < 2 || segments[1] == "" {
		return "", "", false
	}
	return segments[0] + "/" + segments[1], strings.Join(segments[2:], ""), false
}

// cloneURL returns what git is given: the text as far as its repository goes, with a scheme if it needs one.
func cloneURL(text string, a address, repository string) string {
	text = withoutGitPrefix(text)
	whole := a.path
	if a.query != "" {
		whole += "?" + a.query
	}
	start := text[:max(strings.LastIndex(text, whole), 0)]
	switch hasUser := strings.Contains(start, "@"); {
	case a.scheme == "" && hasUser:
		start = strings.TrimRight(start, "/") + ":"
	case a.scheme == "" || a.scheme == scpScheme && !hasUser:
		start = "https://" + a.host + "/"
	case a.isSSH() && a.scheme != scpScheme:
		// kustomize takes ssh://git@github.com:org/repo, and git does not.
		start = strings.TrimRight(start, ":/") + "/"
	}
	return start + repository
}
