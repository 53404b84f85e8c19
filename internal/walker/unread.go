package walker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// What a walk cannot take as it stands may still be deployed by some script. It is reported, so that no sum passes
// without it.

// glimpseSize is how much is looked at of a file that a walk does not read.
const glimpseSize = 64 << 10

// mayHoldManifests reports whether a file that a walk does not read is worth a look.
func mayHoldManifests(name string) bool {
	name = strings.ToLower(name)
	inName := func(extension string) bool { return strings.Contains(name, extension) }
	templates := []string{"", ".tpl", ".tmpl", ".gotmpl", ".j2", ".jinja", ".template", ".cue"}
	return slices.ContainsFunc([]string{".yaml", ".yml", ".json"}, inName) || slices.Contains(templates, filepath.Ext(name))
}

// isSetAside reports whether a name says that the file is a sample, a backup or an editor's copy.
func isSetAside(name string) bool {
	endings := []string{".example", ".sample", ".disabled", ".bak", ".orig", ".old", ".swp", "~"}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(strings.ToLower(name), ending) })
}

func isMiscasedKustomization(name string) bool {
	return strings.EqualFold(name, "kustomization.yaml") || strings.EqualFold(name, "kustomization.yml")
}

// unreadParts returns a part for each thing that the walk met and that neither it nor a build reads.
func (l *Listing) unreadParts(ctx context.Context, roots []Part) []Part {
	parts := make([]Part, len(l.others))
	parallel.For(runtime.GOMAXPROCS(0), len(parts), func(i int) {
		parts[i] = Part{Path: l.others[i].path, Input: l.others[i].glimpse()}
	})
	for _, link := range l.links {
		in := notAudited(link.name, "a link to a directory, which is followed only when named",
			link.name+" is a link to a directory, and a walk does not follow those, so what is in it was not audited",
			"Name the directory on the command line, or in a target's paths.")
		if l.passesAnyway(link.target) || l.isBuiltWhole(ctx, link, roots) {
			in.Problems = nil
		}
		parts = append(parts, Part{Path: link.target, Input: l.unlessBelowKustomization(link.path, in)})
	}
	for _, absent := range l.absent {
		parts = append(parts, Part{Path: absent.Path, Input: l.unlessBelowKustomization(absent.Path, absent.Input)})
	}
	return parts
}

// passesAnyway reports whether a directory is walked, or passed over on purpose.
func (l *Listing) passesAnyway(dir string) bool {
	holds := func(passed string) bool { return dirs.Contains(passed, dir) }
	return l.seenDirs[dir] || l.omitted[dir] || l.isExcluded(dir) || slices.ContainsFunc(l.excluded, holds)
}

// isBuiltWhole reports whether builds read from the directory behind a link, and leave nothing that a walk of it would audit.
func (l *Listing) isBuiltWhole(ctx context.Context, to link, roots []Part) bool {
	built := map[string]bool{}
	for _, root := range roots {
		for _, file := range root.Reads {
			if dirs.Contains(to.target, file) {
				built[file] = true
			}
		}
	}
	within := l.aside(to.tree, maps.Clone(l.kustomizationDirs))
	if len(built) == 0 || within.directory(ctx, to.target, to.target) != nil || len(within.charts) > 0 {
		return false
	}
	isUnread := func(f *file) bool { return !built[f.path] && l.seenFiles[f.path] == nil }
	isUnreadManifest := func(f *file) bool { return isUnread(f) && !f.mayBePatch }
	return !slices.ContainsFunc(within.kustomizations, isUnread) && !slices.ContainsFunc(within.files, isUnreadManifest)
}

// unlessBelowKustomization drops the problems of what a kustomization above it could use. A build that needs it says so.
func (l *Listing) unlessBelowKustomization(resolved string, in manifest.Input) manifest.Input {
	if l.isBelowKustomization(resolved) {
		in.Problems = nil
	}
	return in
}

// glimpse says what a file of another name than a manifest's seems to hold.
func (f *file) glimpse() manifest.Input {
	start, err := f.start()
	if err != nil {
		return manifest.Input{Skipped: []manifest.Skip{{File: f.name, Reason: "not under a manifest's name, and cannot be opened"}}}
	}
	if filepath.Ext(f.path) == ".gotmpl" && isHelmfile(f.path, start) {
		return f.asHelmfile(start)
	}
	var in manifest.Input
	switch name, seen := path.Base(f.name), document.GlimpseOf(start); {
	case hasManifestExtension(name) && seen.HasObjects && len(document.Read(name, []byte(start)).Objects) == 0:
		// Many tools keep plain YAML or JSON under a name with a dot, and some of that mentions objects.
	case seen.HasObjects && isSetAside(name):
		in.Skipped = []manifest.Skip{{File: f.name, Reason: "a sample or a backup, by its name"}}
	case seen.IsKustomization || isMiscasedKustomization(name):
		in = misnamedKustomization(f.name)
	case seen.Counted != "":
		in = notAudited(f.name, "not under a manifest's name",
			fmt.Sprintf("%s holds the kind %s, but %s, so it was not audited", f.name, seen.Counted, whyNotRead(name)),
			"Rename it, or if it is a template, pipe what it renders to \"audit -\".")
	case seen.HasObjects:
		in.Skipped = []manifest.Skip{{File: f.name, Reason: "not under a manifest's name, and of no kind that counts"}}
	}
	if f.mayBePatch {
		in.Problems = nil
	}
	for i := range in.Problems {
		in.Problems[i].Digest = f.digest()
	}
	return in
}

func whyNotRead(name string) string {
	if hasManifestExtension(name) {
		return "its name starts with a dot"
	}
	return "its name does not end in .yaml, .yml or .json"
}

func (f *file) start() (string, error) {
	handle, err := f.open()
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(handle, glimpseSize))
	return string(text), errors.Join(err, handle.Close())
}

// withoutKustomizations takes out of a walked file the kustomizations, which no cluster is sent.
func (f *file) withoutKustomizations(in manifest.Input, text string) manifest.Input {
	read := len(in.Objects)
	in.Objects = slices.DeleteFunc(in.Objects, func(o *manifest.Object) bool {
		return o.Kind == "Kustomization" && o.Group() == manifest.KustomizeGroup
	})
	// A kustomization needs no kind. A file of that name with objects in it is another tool's, such as Flux's.
	hasNoKind := read == 0 && isMiscasedKustomization(filepath.Base(f.path))
	if len(in.Objects) == read && !hasNoKind {
		return in
	}
	if hasNoKind {
		in = manifest.Input{Files: in.Files}
	}
	misnamed := misnamedKustomization(f.name)
	misnamed.Problems[0].Digest = manifest.Digest(text)
	if f.mayBePatch {
		misnamed.Problems = nil
	}
	in.Append(misnamed)
	return in
}

func misnamedKustomization(name string) manifest.Input {
	return notAudited(name, "a kustomization under a name that kustomize does not read",
		name+" is a kustomization, but kustomize does not read that name, so the files beside it were audited as they are",
		"Rename it to kustomization.yaml.")
}

// notAudited returns the skip and the problem of something that may hold workloads or limits of any namespace.
func notAudited(name, reason, message, cure string) manifest.Input {
	return manifest.Input{
		Skipped: []manifest.Skip{{File: name, Reason: reason}},
		Problems: []manifest.Problem{{
			Rule: manifest.RuleNotAudited, Message: message, Help: cure + " " + document.ExcludeHelp,
			Location: manifest.Location{File: name, Line: 1},
			Lost:     true, HidesNoNode: true,
		}},
	}
}
