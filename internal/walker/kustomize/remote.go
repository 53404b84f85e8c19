package kustomize

import (
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// kustomize's own loader would run git and download files. So a reference to a repository is rewritten to a name that
// leads to it as a link would, and the worker answers the request for a file from what it was sent.

// WithRemotes returns l, which from now on finds remotes with the resolver. Without one, every remote is missing.
func (l *Loader) WithRemotes(remotes *remote.Resolver) *Loader {
	l.remotes = remotes
	return l
}

// loaderOf returns the Loader that is confined to a remote.
func (l *Loader) loaderOf(content *remote.Content) *Loader {
	if l.others[content] == nil {
		other := NewLoader(content.Tree, content.Tree.ReportPath).WithRemotes(l.remotes)
		other.others = l.others
		other.content = content
		other.contentOf = func(string) *remote.Content { return content }
		other.controller = l.controller
		l.others[content] = other
	}
	return l.others[content]
}

// remoteReference resolves an entry that may name a remote file or directory.
func (k *Kustomization) remoteReference(entry node, text string, parse func(string) (remote.Reference, error)) (reference, bool) {
	at := entry.locateUnquoted()
	parsed, err := parse(text)
	if err != nil {
		k.refuse(at, "%q %v", remote.Printable(text), err)
		return reference{}, false
	}
	content, path, found := k.openRemote(entry, text, parsed)
	if !found {
		return reference{}, false
	}
	if content.Request.Kind == remote.File {
		f := k.download(entry, text, content)
		return reference{entry: entry, file: f}, f != nil
	}
	dir := k.loader.loaderOf(content).Load(path)
	_, err = content.Tree.Stat(path)
	switch {
	case err != nil:
		k.refuse(at, "%q of %s %s", parsed.Within, content.Request, source.Explain(err))
	case dir == nil:
		k.refuse(at, "%q of %s is not a directory with a kustomization file", parsed.Within, content.Request)
	case dir.loading:
		k.refuse(at, "%q leads back to this kustomization", remote.Printable(text))
	default:
		k.replace(text, k.invent(sentPath{Real: dir.Dir, IsDir: true}))
		return reference{entry: entry, dir: dir}, true
	}
	return reference{}, false
}

// remoteFile resolves an entry where only a file can stand. It returns nil if there is none.
func (k *Kustomization) remoteFile(entry node, text string) *file {
	if content, _, found := k.openRemote(entry, text, remote.FileReference(text)); found {
		return k.download(entry, text, content)
	}
	return nil
}

// openRemote leaves the entry out of the build if its remote is not to be had.
func (k *Kustomization) openRemote(entry node, text string, parsed remote.Reference) (content *remote.Content, path string, found bool) {
	content, path, missing := k.loader.remotes.OpenReference(parsed)
	if missing != nil {
		k.omitMissing(entry, missing)
		k.replace(text, "")
	}
	return content, path, missing == nil
}

// download returns a remote file, which kustomize is given when it asks for the URL.
func (k *Kustomization) download(entry node, address string, content *remote.Content) *file {
	f := k.loader.loaderOf(content).file(content.Path)
	text, err := f.text()
	if err != nil {
		k.refuse(entry.locateUnquoted(), "%s %v", content.Request, err)
		return nil
	}
	if parsed, err := url.Parse(address); err == nil {
		k.downloads = append(k.downloads, sentDownload{URL: parsed.String(), Text: text})
	}
	return f
}

// invent gives kustomize a file or directory under a new name beside the kustomization, and returns that name.
func (k *Kustomization) invent(p sentPath) string {
	name := fmt.Sprintf(".audit-%d", len(k.invented))
	p.Path = filepath.Join(k.Dir, name)
	if !p.IsDir {
		p.Real = p.Path
	}
	k.invented = append(k.invented, p)
	return name
}

// StandIns returns the real directories in the run's repository that stand for other repositories in a build of k.
func (k *Kustomization) StandIns() []string {
	var tops []string
	for _, used := range k.tree().kustomizations {
		if c := used.loader.content; c.IsRemote() && !c.IsElsewhere && !slices.Contains(tops, c.Path) {
			tops = append(tops, c.Path)
		}
	}
	return tops
}

// resemblesURL matches a scheme, a user and password before a host and path, or a query.
var resemblesURL = regexp.MustCompile(`://|:[^/\s]+@[\w.-]+/|\?\w+=`)

// quotable returns an entry's text without the password and query that it has if it was meant as a URL.
func quotable(entry string) string {
	if resemblesURL.MatchString(entry) {
		return remote.Printable(entry)
	}
	return entry
}

// withoutCredentials makes a URL in one of kustomize's messages fit to quote.
func withoutCredentials(address string) string {
	trimmed := strings.TrimRight(address, "':,")
	return remote.Printable(trimmed) + address[len(trimmed):]
}
