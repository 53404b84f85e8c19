package kustomize

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// maxAttempts bounds the builds of one kustomization that are started again with more files.
const maxAttempts = 20

// build has a worker build the tree from the very bytes that were checked.
func (t *tree) build(ctx context.Context) (response, error) {
	sent := map[string]sentPath{}
	var downloads []sentDownload
	for _, k := range t.kustomizations {
		for _, p := range k.invented {
			sent[p.Path] = p
		}
		t.send(sent, k.loader, k.Dir)
		for _, path := range k.named {
			t.send(sent, k.loader, path)
		}
		downloads = append(downloads, k.downloads...)
	}
	t.sendCharts(sent)
	for attempt := 1; ; attempt++ {
		r := request{Dir: t.root.Dir, Downloads: downloads, OwnSchema: t.ownSchema}
		for _, path := range slices.Sorted(maps.Keys(sent)) {
			r.Paths = append(r.Paths, sent[path])
		}
		built, err := Task().Do(ctx, r)
		// Only a path that a patch wrote into a transformer's configuration is not known beforehand.
		for _, path := range built.Unsent {
			t.send(sent, t.loaderFor(path), path)
		}
		if len(sent) == len(r.Paths) || attempt == maxAttempts {
			return built, err
		}
	}
}

// loaderFor returns the Loader of the remote that holds a path, or else the root's.
func (t *tree) loaderFor(path string) *Loader {
	for _, k := range t.kustomizations {
		if content := k.loader.content; content != nil && dirs.Contains(content.Path, path) {
			return k.loader
		}
	}
	return t.root.loader
}

// send adds what a path leads to, if anything, under that path and under its real one.
func (t *tree) send(sent map[string]sentPath, loader *Loader, path string) {
	if _, done := sent[path]; done {
		return
	}
	info, err := loader.source.Stat(path)
	if err != nil && !source.IsRefused(err) {
		return
	}
	f := loader.file(path)
	p := sentPath{Path: path, Real: f.path, IsDir: err == nil && info.IsDir()}
	switch text, err := f.text(); {
	case err != nil:
		p.Refusal = fmt.Sprintf("%s %v", f.name, err)
	case t.edited[f] != nil:
		p.Text = t.edited[f]
	case !t.files[f] && f.scanned().hazard != nil:
		p.Refusal = fmt.Sprintf("%s:%d: %s", f.name, f.scanned().hazard.line, f.scanned().hazard.text)
	default:
		p.Text = text
	}
	sent[path] = p
	p.Path = p.Real
	if _, done := sent[p.Real]; !done {
		sent[p.Real] = p
	}
}
