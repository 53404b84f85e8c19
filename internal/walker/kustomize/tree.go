package kustomize

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A tree is a kustomization with all that it refers to.
type tree struct {
	root *Kustomization
	// kustomizations lists each once, parents first.
	kustomizations []*Kustomization
	// via holds the entry of root through which each other kustomization is first reached.
	via   map[*Kustomization]node
	files map[*file]bool
	// edited holds the texts that kustomize is given in place of files' own.
	edited map[*file][]byte
	// owners finds, by the name of a file that is not in the repository, the entry in the repository that leads to it.
	owners    map[string]func() manifest.Location
	ownSchema bool
	secrets   []string
	// releases holds each once, and releasesInTurn once for each time that it is included. Both are empty until a build.
	releases, releasesInTurn []*release
	renderedSecrets          []string
	// isBuilt says that kustomize has run, and did not fail.
	isBuilt bool
	// fromOrigin turns the path in an origin annotation into an absolute one, or "".
	fromOrigin func(path string) string
}

func (k *Kustomization) tree() *tree {
	t := &tree{
		root: k, via: map[*Kustomization]node{},
		files: map[*file]bool{}, edited: map[*file][]byte{}, owners: map[string]func() manifest.Location{},
	}
	t.fromOrigin = func(path string) string { return filepath.Join(k.Dir, path) }
	if k.asker != nil {
		t.noteOwner(k.file, nodeOfField(*k.asker))
	}
	t.add(k, node{})
	return t
}

func (t *tree) add(k *Kustomization, via node) {
	if _, seen := t.via[k]; seen {
		return
	}
	t.kustomizations, t.via[k] = append(t.kustomizations, k), via
	if !k.isGenerated {
		t.files[k.file], t.edited[k.file] = true, k.edited
	}
	for _, d := range k.decrypted {
		t.edited[d.file] = d.text
	}
	t.ownSchema = t.ownSchema || len(k.spec.OpenAPI) > 0
	t.secrets = append(t.secrets, k.secrets...)
	for _, r := range k.references() {
		if r.file != nil {
			t.files[r.file] = true
			t.noteOwner(r.file, r.entry)
			continue
		}
		t.noteOwner(r.dir.file, r.entry)
		if k == t.root {
			via = r.entry
		}
		t.add(r.dir, via)
	}
}

func (k *Kustomization) references() []reference {
	return slices.Concat(k.resources, k.components, k.plugins, k.inputs)
}

// Files returns the absolute paths of the files that a build of k reads, in order. Those of a remote that is elsewhere are left out.
func (k *Kustomization) Files() []string {
	var paths []string
	t := k.tree()
	for f := range t.files {
		if f.content == nil || !f.content.IsElsewhere {
			paths = append(paths, f.path)
		}
	}
	for _, c := range t.charts() {
		paths = append(paths, c.reads.Files...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Named returns the absolute paths that the kustomizations of a build of k name, be they missing.
func (k *Kustomization) Named() []string {
	var paths []string
	for _, used := range k.tree().kustomizations {
		paths = append(paths, used.named...)
	}
	return paths
}

// Unparsed reports whether the kustomization file is so broken that what it refers to is not known.
func (k *Kustomization) Unparsed() bool { return k.unparsed }

// Roots returns those of all that are not Components and that no other of them refers to, in the same order.
func Roots(all []*Kustomization) []*Kustomization {
	// A directory that also stands in for a remote is loaded twice.
	used, usedDirs := map[*Kustomization]bool{}, map[string]bool{}
	var mark func(k *Kustomization)
	mark = func(k *Kustomization) {
		for _, r := range k.references() {
			if r.dir != nil && !used[r.dir] {
				used[r.dir] = true
				usedDirs[r.dir.Dir] = true
				mark(r.dir)
			}
		}
	}
	for _, k := range all {
		mark(k)
	}
	return slices.DeleteFunc(slices.Clone(all), func(k *Kustomization) bool { return usedDirs[k.Dir] || k.IsComponent() })
}

// A size measures a build, counting a base once for each time that it is included.
type size struct{ objects, kustomizations, bytes, nodes int }

// excess says how the tree's size is past limit, or returns "". It stops counting there, so that a few bases which each
// include the next one twice cost nothing.
func (t *tree) excess(limit size) string {
	var total size
	var count func(k *Kustomization) string
	count = func(k *Kustomization) string {
		total.kustomizations++
		total.objects += len(k.generators)
		for _, r := range k.references() {
			if r.file != nil {
				text, _ := r.file.text()
				total.bytes += len(text)
			}
			if r.file != nil && !r.data && total.bytes <= limit.bytes {
				total.objects += r.file.scanned().objects
				total.nodes += r.file.scanned().nodes
			}
			switch {
			case total.objects > limit.objects:
				return fmt.Sprintf("more than %d objects", limit.objects)
			case total.kustomizations > limit.kustomizations:
				return fmt.Sprintf("more than %d kustomizations", limit.kustomizations)
			case total.nodes > limit.nodes:
				return fmt.Sprintf("more than %d keys and values", limit.nodes)
			case total.bytes > limit.bytes:
				return fmt.Sprintf("more than %d MiB", limit.bytes>>20)
			case r.dir != nil:
				if excess := count(r.dir); excess != "" {
					return excess
				}
			}
		}
		return ""
	}
	return count(t.root)
}

// minSecretLength is the shortest value that is searched for in text. Shorter ones are in too many lines by chance.
const minSecretLength = 4

// withoutSecrets drops an excerpt that may hold a value which the tree gives to a Secret, or the token of a remote.
func (t *tree) withoutSecrets(location manifest.Location) manifest.Location {
	holds := func(secret string) bool {
		return len(secret) >= minSecretLength && strings.Contains(location.Excerpt, secret)
	}
	if len(t.secrets) > 0 && (slices.ContainsFunc(t.secrets, holds) || holds("literals") || holds("Secret")) {
		location.Excerpt = ""
	}
	if IsFileName(path.Base(location.File)) && resemblesURL.MatchString(location.Excerpt) {
		location.Excerpt = ""
	}
	return location
}

// File returns the absolute path of the kustomization file.
func (k *Kustomization) File() string { return k.file.path }
