package kustomize

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// digest stands for every file of a build. It holds no path, so a build that only moved keeps it.
func (t *tree) digest() string {
	digests := t.digestsOfCharts()
	for f := range t.files {
		digests = append(digests, f.digest())
	}
	for _, k := range t.kustomizations {
		// What it would read is not known, so all that it is likely to read counts.
		if k.unparsed {
			digests = append(digests, k.loader.digestsBelow(k.Dir)...)
			digests = append(digests, k.digestsOfNeighbours()...)
		}
	}
	slices.Sort(digests)
	return manifest.Digest(digests...)
}

// digestOfSteps stands for the files of a build that are no resources, and so may change objects that were not seen.
func (t *tree) digestOfSteps() string {
	resources := t.resourceFiles(t.kustomizations)
	isResource := make(map[*file]bool, len(resources))
	for _, f := range resources {
		isResource[f] = true
	}
	digests := t.digestsOfCharts()
	for f := range t.files {
		if !isResource[f] {
			digests = append(digests, f.digest())
		}
	}
	slices.Sort(digests)
	return manifest.Digest(digests...)
}

func (f *file) digest() string {
	text, _ := f.text() // A file that cannot be read counts as empty.
	return manifest.Digest(string(text))
}

// digestsBelow returns the digest of each YAML file and template below a directory.
func (l *Loader) digestsBelow(dir string) []string {
	var digests []string
	entries, _ := l.source.ReadDir(l.source.RealPath(dir)) // What cannot be listed cannot be built either.
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			digests = append(digests, l.digestsBelow(path)...)
		case slices.Contains([]string{".yaml", ".yml", ".tpl"}, filepath.Ext(path)):
			digests = append(digests, l.file(path).digest())
		}
	}
	return digests
}

// digestsOfNeighbours stands for what a kustomization that does not parse seems to name above its own directory.
func (k *Kustomization) digestsOfNeighbours() []string {
	text, _ := k.file.text() // A file that cannot be read names nothing.
	var digests []string
	for _, path := range regexp.MustCompile(`\.\./[^\s,"'\]}]*`).FindAllString(string(text), -1) {
		digests = append(digests, k.loader.file(k.join(path)).digest())
		digests = append(digests, k.loader.digestsBelow(k.join(path))...)
	}
	return digests
}
