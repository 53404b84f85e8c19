package application

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gobwas/glob"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// https://argo-cd.readthedocs.io/en/stable/user-guide/directory/

// A listingKey holds all that decides which files a directory source has.
type listingKey struct {
	place
	recurse, anyExtension bool
	include, exclude      string
}

// A listing holds the absolute paths that a directory source reads, in order.
type listing struct {
	manifests, jsonnet []string
	// below are the directories that were entered.
	below    []string
	problems []manifest.Problem
}

// readDirectory gives the objects of a source's plain files.
func (r *refresh) readDirectory(s *appSource) output {
	options, at := s.Get("directory"), s.at()
	key := listingKey{
		place: place{s.files, s.dir}, recurse: options.Get("recurse").IsTrue(), anyExtension: options.Get("disableExtensionFilter").IsTrue(),
		include: argo.TextOf(options.Get("include")), exclude: argo.TextOf(options.Get("exclude")),
	}
	listed := r.listings.Get(key, key.list)
	out := output{reads: s.files.Own(slices.Concat(listed.manifests, listed.jsonnet)...)}
	if obstacle := s.files.Unseen(at, slices.Concat(listed.below, listed.manifests)...); obstacle != nil {
		out.obstacles = append(out.obstacles, obstacle)
	}
	if len(listed.jsonnet) > 0 {
		why := fmt.Sprintf("%q is jsonnet, which an audit does not evaluate", s.files.Tree.ReportPath(listed.jsonnet[0]))
		out.obstacles = append(out.obstacles, r.unbuilt(s, at, why))
	}
	out.Problems = slices.Clone(listed.problems)
	for _, name := range listed.manifests {
		if file := (place{s.files, name}); s.files.Unseen(at, name) == nil {
			out.Append(copied(r.manifests.Get(file, func() manifest.Input { return r.readManifests(file) })))
		}
	}
	if s.files.IsElsewhere() {
		out.locateAt(at)
	}
	return out
}

func (key listingKey) list() listing {
	var l listing
	included, excluded := matcher(key.include, true), matcher(key.exclude, false)
	var visit func(dir, prefix string)
	visit = func(dir, prefix string) {
		entries, err := key.files.Tree.ReadDir(dir)
		if err != nil {
			l.problems = append(l.problems, unreadable(key.files.Tree.ReportPath(dir), err))
		}
		for _, entry := range entries {
			name, absolute := prefix+entry.Name(), filepath.Join(dir, entry.Name())
			hasExtension := key.anyExtension || slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))
			switch {
			case entry.IsDir() && key.recurse:
				l.below = append(l.below, absolute)
				visit(absolute, name+"/")
			case hasExtension && included(name) && !excluded(name):
				l.add(key.files.Tree, absolute, entry.Type())
			}
		}
	}
	visit(key.path, "")
	return l
}

// add takes a file, or a link to one. A link that leads nowhere is passed over, and one that leads outside or back
// to itself is an error.
func (l *listing) add(tree *source.Tree, absolute string, mode fs.FileMode) {
	resolved := absolute
	if mode&fs.ModeSymlink != 0 {
		info, err := tree.Stat(absolute)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			l.problems = append(l.problems, unreadable(tree.ReportPathOf(absolute, absolute), err))
		}
		if err != nil {
			return
		}
		resolved, mode = tree.RealPath(absolute), info.Mode()
	}
	switch {
	case !mode.IsRegular():
	case filepath.Ext(absolute) != ".jsonnet":
		l.manifests = append(l.manifests, resolved)
	default:
		if text, _ := tree.ReadFile(resolved, document.MaxFileSize); !strings.Contains(string(text), walker.ArgoSkip) { // Unread, it is not followed either.
			l.jsonnet = append(l.jsonnet, resolved)
		}
	}
}

// matcher returns the test of a pattern, or one that gives ifEmpty. To Argo CD, one that does not parse matches nothing.
// https://github.com/argoproj/argo-cd/blob/master/util/glob/glob.go
func matcher(pattern string, ifEmpty bool) func(name string) bool {
	if pattern == "" {
		return func(string) bool { return ifEmpty }
	}
	compiled, err := glob.Compile(pattern)
	return func(name string) bool { return err == nil && compiled.Match(name) }
}

func unreadable(name string, err error) manifest.Problem {
	return manifest.Problem{
		Rule: document.RuleUnreadable, Message: name + " " + source.Explain(err), Location: manifest.Location{File: name, Line: 1}, Lost: true,
	}
}

// readManifests reads a file as a walk would.
func (b *Builder) readManifests(file place) manifest.Input {
	name := file.files.Tree.ReportPathOf(file.path, file.path)
	bytes, err := file.files.Tree.ReadFile(file.path, document.MaxFileSize)
	text := string(bytes)
	switch {
	case err != nil:
		return manifest.Input{Problems: []manifest.Problem{unreadable(name, err)}}
	case strings.Contains(text, walker.ArgoSkip):
		return manifest.Input{Skipped: []manifest.Skip{{File: name, Reason: "marked " + walker.ArgoSkip}}}
	}
	in := b.reader.Read(document.File{Name: name, Text: text, Walked: true, Again: file})
	in.Objects = slices.DeleteFunc(in.Objects, func(o *manifest.Object) bool {
		return o.Kindless != "" || o.Group() == manifest.KustomizeGroup
	})
	for _, o := range in.Objects {
		o.Remote = file.files.Content.IsRemote()
	}
	return in
}

// ReadAt reads a part of the file again, so that its text need not stay in memory.
func (p place) ReadAt(buffer []byte, offset int64) (int, error) {
	file, err := p.files.Tree.Open(p.path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	return file.ReadAt(buffer, offset)
}

// locateAt has all that was read from files outside the run's repository reported at the field that names them.
func (out *output) locateAt(field manifest.Field) {
	owner := sync.OnceValue(field.Locate)
	for _, o := range out.Objects {
		o.Origin = elsewhereOrigin{manifest.Relayed{Origin: o.Origin}, owner}
	}
	for i := range out.Problems {
		p := &out.Problems[i]
		p.Subject = strings.TrimSpace(p.Location.File + " " + p.Subject)
		p.Location = remote.Through(owner(), p.Location)
		p.Related = nil
	}
}

type elsewhereOrigin struct {
	manifest.Relayed
	owner func() manifest.Location
}

func (o elsewhereOrigin) Start() manifest.Location {
	return remote.Through(o.owner(), o.Origin.Start())
}

func (o elsewhereOrigin) Locate(spot manifest.Spot) manifest.Location {
	return remote.Through(o.owner(), o.Origin.Locate(spot))
}
