package helm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/parallel/worker"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// A bundle is a chart's directory or archive, with the dependencies that were found for it elsewhere.
type bundle struct {
	tree *source.Tree
	path string
	// content is the remote that holds it, if any. namedBy brings that in, unless it is the rendered chart's own.
	content *remote.Content
	namedBy *line

	// names lists a directory, and files holds those of them that were read.
	names        []string
	files        []file
	archive      []byte
	dependencies []dependency
}

// A line is in a file of a bundle.
type line struct {
	in *bundle
	at manifest.Location
}

// A gathering reads a chart and all that it depends on. It holds nothing of a release, and once read does not change.
type gathering struct {
	remotes *remote.Resolver
	// bundles are all that were opened, the chart itself first.
	bundles  []*bundle
	absences []absence
	// open holds the real paths of the charts whose dependencies are being read.
	open  []string
	bytes int
	// err is the first file that could not be read. The others are read all the same.
	err error

	reads      func() Reads
	attachment func() (*worker.Attachment, error)
	// templates holds where each is, by Helm's name for it.
	templates once.Map[string, templatePlace]
	// defaults are the places of the values of the chart itself and of its dependencies.
	defaults func() []Place
}

// gather reads the files that can change what the chart renders. Its values can ask for any of them.
func (c Chart) gather(valuesReadFiles bool) *gathering {
	g := &gathering{remotes: c.Remotes}
	g.add(c.bundle())
	// A library chart may read the files of the chart that uses it.
	asksForFiles := func(b *bundle) bool {
		return slices.ContainsFunc(b.files, mayReadFiles) || b.archive != nil
	}
	if g.err == nil && (slices.ContainsFunc(g.bundles, asksForFiles) || valuesReadFiles) {
		for _, b := range g.bundles {
			g.read(b, func(name string) bool { return !isHelmFile(name) })
		}
	}
	g.reads = sync.OnceValue(g.listReads)
	g.attachment = sync.OnceValues(func() (*worker.Attachment, error) { return worker.Attach(g.root().packed()) })
	g.defaults = sync.OnceValue(func() []Place { return g.root().defaults(nil) })
	return g
}

func (c Chart) bundle() *bundle { return &bundle{tree: c.Tree, path: c.Path, content: c.Content} }

func (g *gathering) root() *bundle { return g.bundles[0] }

func (g *gathering) add(b *bundle) {
	g.bundles = append(g.bundles, b)
	var err error
	if !b.tree.IsDir(b.path) {
		b.archive, err = b.tree.ReadFile(b.path, maxChartBytes)
		g.count(b, b.path, len(b.archive), err)
		return
	}
	b.names, err = listFiles(b.tree, b.path, b.content.IsRemote())
	if err != nil && g.err == nil {
		g.err = &bundleError{b, err}
	}
	g.read(b, isHelmFile)
	if !b.isComplete() {
		g.open = append(g.open, b.tree.RealPath(b.path))
		g.resolve(b)
		g.open = g.open[:len(g.open)-1]
	}
}

func (g *gathering) read(b *bundle, wanted func(name string) bool) {
	for _, name := range b.names {
		if wanted(name) && g.bytes <= maxChartBytes {
			text, err := b.tree.ReadFile(b.join(name), maxFileBytes)
			g.count(b, b.join(name), len(text), err)
			b.files = append(b.files, file{name, text})
		}
	}
}

// count notes the outcome of reading one file.
func (g *gathering) count(b *bundle, path string, size int, err error) {
	g.bytes += size
	if err == nil && g.bytes > maxChartBytes {
		err = fmt.Errorf("the chart is larger than %d MiB", maxChartBytes>>20)
	}
	if err != nil && g.err == nil {
		g.err = &bundleError{b, &fileError{path, err}}
	}
}

// A bundleError says in which chart a file cannot be read.
type bundleError struct {
	in *bundle
	error
}

func (e *bundleError) Unwrap() error { return e.error }

func (b *bundle) join(name string) string { return filepath.Join(b.path, filepath.FromSlash(name)) }

// text returns a file that was read, or nil.
func (b *bundle) text(name string) []byte {
	if i := slices.IndexFunc(b.files, func(f file) bool { return f.Name == name }); i >= 0 {
		return b.files[i].Text
	}
	return nil
}

// isComplete reports whether the directory is that of a fetched archive, to which Helm adds nothing.
func (b *bundle) isComplete() bool {
	return b.content != nil && b.content.IsFetched && b.content.Request.Kind != remote.Git && b.path == b.content.Path
}

func (b *bundle) isElsewhere() bool { return b.content != nil && b.content.IsElsewhere }

// inRepository returns the place to report for a line of the chart.
func (c Chart) inRepository(l line) manifest.Location {
	switch {
	case !l.in.isElsewhere():
		return l.at
	case l.in.namedBy != nil:
		return remote.Through(c.inRepository(*l.in.namedBy), l.at)
	}
	return remote.Through(c.Owner(), l.at)
}

// home returns the report path of the file that stands for the whole chart.
func (b *bundle) home() string {
	if path := b.join(ChartFile); b.tree.IsFile(path) {
		return b.tree.ReportPath(path)
	}
	return b.tree.ReportPath(b.path)
}

// A templatePlace is the report path of a template, or of the chart that holds it if it is no file there.
type templatePlace struct {
	holder *bundle
	name   string
	isFile bool
}

// placeOf finds what Helm calls template. For "" it finds the chart as a whole.
func (g *gathering) placeOf(template string) templatePlace {
	return g.templates.Get(template, func() templatePlace {
		holder, path := g.root().find(template)
		if path == "" {
			return templatePlace{holder: holder, name: holder.home()}
		}
		return templatePlace{holder: holder, name: holder.tree.ReportPath(path), isFile: true}
	})
}

// find returns the chart that holds what Helm calls template, and the template's path if it is a file there.
func (b *bundle) find(template string) (holder *bundle, path string) {
	_, rest, _ := strings.Cut(template, "/")
	for _, d := range b.dependencies {
		if d.chart != nil && strings.HasPrefix(rest, "charts/"+d.alias+"/") {
			return d.chart.find(strings.TrimPrefix(rest, "charts/"))
		}
	}
	return b, templateFile(b.tree, b.path, template)
}

func (b *bundle) packed() *packed {
	p := &packed{Files: b.files, Archive: b.archive}
	for _, d := range b.dependencies {
		sent := packedDependency{Index: d.index, Absence: d.absence}
		if d.chart != nil {
			sent.Chart = d.chart.packed()
		}
		p.Dependencies = append(p.Dependencies, sent)
	}
	return p
}

// Reads is what a render reads of a chart and its dependencies. The values that it is given are no part of it.
type Reads struct {
	// Charts holds the real path of each directory or archive in the repository, and Files that of each file.
	Charts, Files []string
	// Digest stands for their text, and for that of the charts that are elsewhere.
	Digest string
}

// Reads reads what a render would, so that the tree knows those files as inputs.
func (c Chart) Reads() Reads { return c.gathered().reads() }

func (g *gathering) listReads() Reads {
	var reads Reads
	var texts []string
	for _, b := range g.bundles {
		texts = append(texts, string(b.archive))
		for _, f := range b.files {
			texts = append(texts, f.Name, string(f.Text))
		}
		if b.isElsewhere() {
			continue
		}
		reads.Charts = append(reads.Charts, b.tree.RealPath(b.path))
		if b.archive != nil {
			reads.Files = append(reads.Files, b.tree.RealPath(b.path))
		}
		for _, f := range b.files {
			if path, err := b.tree.Resolve(b.join(f.Name)); err == nil {
				reads.Files = append(reads.Files, path)
			}
		}
	}
	reads.Digest = manifest.Digest(texts...)
	return reads
}
