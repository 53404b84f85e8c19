package argocd

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker"
	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// RootChartNamespace is the one that a chart of Applications is taken to be installed in.
const RootChartNamespace = "argocd"

// applicationsChart is the Argo project's chart that makes Applications and ApplicationSets of its values.
const applicationsChart = "argocd-apps"

var ownerKind = regexp.MustCompile(`(?m)^[\s-]*kind:\s*["']?Application(Set)?["']?\s*(#.*)?$`)

// rootCharts renders each walked chart of Applications, once for each environment. It returns the holders, and a part
// with a problem for each render that failed.
func (f *Follower) rootCharts(ctx context.Context, found *walker.Found) (holders []*holder, unrendered []walker.Part, err error) {
	for _, dir := range found.UnrenderedCharts() {
		if f.isRootChart(dir) {
			holders = append(holders, f.environmentsOf(dir)...)
		}
	}
	errs := make([]error, len(holders))
	library := new(helm.Library)
	parallel.For(runtime.GOMAXPROCS(0), len(holders), func(i int) { errs[i] = f.render(ctx, holders[i], library) })
	for _, h := range holders {
		if part := h.own[0]; len(part.Input.Objects) == 0 {
			unrendered = append(unrendered, part)
		}
	}
	return slices.DeleteFunc(holders, func(h *holder) bool { return !HoldsApplication(h.own[0]) }), unrendered, cmp.Or(errs...)
}

func (f *Follower) isRootChart(dir string) bool {
	tree := f.Flux.Tree.From(dir)
	metadata := helm.Metadata(tree, dir)
	if f.isSample(dir) || metadata.Get("type").Str() == "library" {
		return false
	}
	for _, dependency := range metadata.Get("dependencies").Items() {
		if dependency.Get("name").Str() == applicationsChart {
			return true
		}
	}
	return slices.ContainsFunc(templatesOf(tree, dir), isOwnerText)
}

// templatesOf returns the texts of a chart's own templates.
func templatesOf(tree *source.Tree, dir string) [][]byte {
	const maxTemplateSize = 5 << 20
	files, _ := tree.Glob(dir, "templates/**") // The walk has reported what cannot be listed.
	texts := make([][]byte, len(files))
	for i, file := range files {
		texts[i], _ = tree.ReadFile(file, maxTemplateSize) // A directory has no text.
	}
	return texts
}

func isOwnerText(text []byte) bool {
	return bytes.Contains(text, []byte(argo.Group+"/")) && ownerKind.Match(text)
}

// isSample reports whether every walk comes to a directory through one of tests or examples.
func (f *Follower) isSample(dir string) bool {
	return !slices.ContainsFunc(f.Flux.Listing.Named(), func(named string) bool {
		way, _ := filepath.Rel(named, filepath.Dir(dir)) // It is used only if one holds the other.
		return dirs.Contains(named, dir) && !slices.ContainsFunc(strings.Split(filepath.ToSlash(way), "/"), func(name string) bool {
			return slices.Contains([]string{"test", "tests", "testdata", "examples"}, name)
		})
	})
}

// environmentsOf returns a holder for each values file of a chart, or one for its defaults. Their parts are still empty.
func (f *Follower) environmentsOf(dir string) []*holder {
	tree, name := f.Flux.Tree.From(dir), f.Flux.Listing.Name(dir)
	files, _ := tree.Glob(dir, "{values-*,values/*}.{yaml,yml}") // The pattern is valid.
	var holders []*holder
	for _, file := range files {
		if f.Flux.Listing.Covers(file) {
			environment := strings.TrimPrefix(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), "values-")
			part := walker.Part{Path: dir, Reads: []string{tree.RealPath(file)}}
			holders = append(holders, &holder{name: path.Join(name, environment), dir: dir, form: rootChart, own: []walker.Part{part}})
		}
	}
	if len(holders) == 0 {
		return []*holder{{name: name, dir: dir, form: rootChart, own: []walker.Part{{Path: dir}}}}
	}
	return holders
}

// render fills a root chart's part. A failure is no error, since nothing says that the chart is installed with these values.
func (f *Follower) render(ctx context.Context, h *holder, library *helm.Library) error {
	part := &h.own[0]
	tree := f.Flux.Tree.From(h.dir)
	chart := helm.Chart{
		Tree: tree, Path: h.dir, Remotes: f.Flux.Remotes, Library: library, Values: helm.ReadLayers(tree, part.Reads...),
		Namespace: RootChartNamespace, Cluster: derive.ClusterOf(f.Flux.Snapshots),
	}
	rendering, err := chart.Template(ctx)
	if err != nil {
		return err
	}
	problem := manifest.Problem{
		Rule: document.RuleUnrendered, Subject: h.name, Location: manifest.Location{File: chart.Home(), Line: 1}, Digest: rendering.Digest(),
		Help: "If it is installed, list it under a target's charts in .audit.yaml, with all its values files.",
	}
	if len(chart.Values) > 0 {
		problem.Location.File = chart.Values[0].Name
	}
	fault := "does not render"
	var cause string
	switch {
	case rendering.Failure != nil:
		cause = rendering.Failure.Cause
		problem.Related = []manifest.Related{{Message: "where the render fails", Location: rendering.Failure.At}}
	case len(rendering.Missing) > 0:
		cause = rendering.Missing[0].Gap.Message
		problem.Help = "Run 'audit fetch'."
	default:
		if part.Input, err = rendering.Input(); err != nil {
			return err
		}
		if cause, err = f.failureForWantOfValues(ctx, h); cause == "" {
			return err
		}
		fault = "needs values that it is installed with"
	}
	problem.Message = fmt.Sprintf("the chart of applications %s %s, so they are not followed: %s", h.name, fault, cause)
	part.Input = manifest.Input{Problems: []manifest.Problem{problem}}
	return nil
}
