package helm

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// What a chart's charts directory lacks is found as `helm dependency build` would find it.
// https://github.com/helm/helm/blob/v4.3.2/pkg/downloader/manager.go

// maxBundles bounds what charts that each name the next one twice can multiply to.
const maxBundles = 1000

// A dependency is one that the chart's own charts directory lacks.
type dependency struct {
	// index is its place in the chart's list, and alias the name that it is rendered under.
	index int
	alias string
	// chart is nil if it is not to be had. absence is then an index into the gathering's.
	chart   *bundle
	absence int
}

// An absence says why a dependency is not to be had. It matters only if the values leave that dependency on.
type absence struct {
	at line
	// cause is unasked, a *remote.Missing, or else a mistake in the chart.
	cause error
}

// unasked is a remote with no stand-in and no pin. It is asked for only if it turns out to be switched on, so that fetching
// neither downloads nor fails on one that nothing needs.
type unasked struct{ remote.Request }

func (u unasked) Error() string { return u.String() + " is not at hand" }

// A requirement is an item of a chart's dependencies.
type requirement struct {
	name, version, repository string
	// at is its name.
	at line
	// maySwitchItselfOn says that its own default for a condition could beat the tag or later condition that turns it off.
	maySwitchItselfOn bool
}

// resolve finds each dependency that the directory lacks. It goes on after one is missing, so that one round of
// fetching gets them all.
func (g *gathering) resolve(b *bundle) {
	list, lock := b.dependencyList()
	items := list.Value.Get("dependencies")
	if items.Len() == 0 {
		return
	}
	vendored := b.vendored()
	for i, item := range items.Items() {
		if len(g.bundles) > maxBundles {
			g.err = cmp.Or(g.err, fmt.Errorf("it has more than %d dependencies, with theirs", maxBundles))
			return
		}
		r := requirement{name: item.Get("name").Text(), version: item.Get("version").Text(), repository: item.Get("repository").Text()}
		// With no repository it must be vendored, and the render says so if it is not.
		if r.repository == "" || slices.Contains(vendored, r.name) {
			continue
		}
		name := list.Origin.Locate(manifest.Spot{Path: manifest.Path{"dependencies", i, "name"}})
		name.Excerpt = "" // The line may hold a URL with a token.
		r.at = line{b, name}
		condition := item.Get("condition").Text()
		r.maySwitchItselfOn = strings.Contains(condition, ",") || condition != "" && item.Get("tags").Len() > 0
		d := dependency{index: i, alias: cmp.Or(item.Get("alias").Text(), r.name)}
		var err error
		if d.chart, err = g.find(b, r, r.lockedIn(lock, i)); err != nil {
			d.absence = len(g.absences)
			g.absences = append(g.absences, absence{at: r.at, cause: err})
		} else {
			g.add(d.chart)
		}
		b.dependencies = append(b.dependencies, d)
	}
}

// dependencyList returns the document that lists the dependencies, and the items of its lock.
func (b *bundle) dependencyList() (list document.Document, lock manifest.Value) {
	// The second of each pair is that of apiVersion v1, and wins.
	for _, name := range []string{ChartFile, "requirements.yaml"} {
		// What does not parse is the render's to report.
		documents, _ := new(document.Reader).Documents(document.File{Name: b.tree.ReportPath(b.join(name)), Text: string(b.text(name))})
		if len(documents) > 0 && documents[0].Value.Get("dependencies").IsSet() {
			list = documents[0]
		}
	}
	for _, name := range []string{"Chart.lock", "requirements.lock"} {
		if value, _ := document.ParseValue(name, b.text(name)); value.IsSet() {
			lock = value.Get("dependencies")
		}
	}
	return list, lock
}

// vendored returns the names of the charts in the charts directory, which need not be those of their files.
func (b *bundle) vendored() []string {
	var names []string
	for _, f := range b.files {
		steps := strings.Split(f.Name, "/")
		var text []byte
		switch {
		case steps[0] != "charts" || len(steps) < 2 || strings.IndexAny(steps[1], "_.") == 0:
			continue
		case len(steps) == 2 && path.Ext(f.Name) == ".tgz":
			text = fileInArchive(f.Text, ChartFile)
		case len(steps) == 3 && steps[2] == ChartFile:
			text = f.Text
		default:
			continue
		}
		metadata, _ := document.ParseValue(ChartFile, text) // What does not parse is the render's to report.
		names = append(names, metadata.Get("name").Text())
	}
	return names
}

// lockedIn returns the version to ask for. A lock that was left behind by an edit to the requirement does not count.
func (r requirement) lockedIn(lock manifest.Value, index int) string {
	// Helm writes the lock in the order of the list, which may name one chart twice.
	candidates := []manifest.Value{lock.Index(index)}
	for _, item := range lock.Items() {
		candidates = append(candidates, item)
	}
	for _, item := range candidates {
		version := item.Get("version").Text()
		if item.Get("name").Text() == r.name && remote.SameURL(item.Get("repository").Text(), r.repository) &&
			chartutil.IsCompatibleRange(cmp.Or(r.version, "*"), version) {
			return version
		}
	}
	return r.version
}

// errNamedRepository completes a sentence about a request.
var errNamedRepository = errors.New("cannot be fetched, since only a user's own Helm knows a repository by its name")

func (g *gathering) find(parent *bundle, r requirement, version string) (found *bundle, err error) {
	request := remote.ChartRequest(r.repository, r.name, version)
	switch within, isLocal := strings.CutPrefix(r.repository, "file://"); {
	case isLocal:
		if found, err = parent.neighbour(r, within); err != nil {
			return nil, err
		}
	case strings.HasPrefix(r.repository, "@") || strings.HasPrefix(r.repository, "alias:"):
		request.URL = strings.TrimPrefix(strings.TrimPrefix(r.repository, "@"), "alias:")
		return nil, &remote.Missing{Request: request, Cause: errNamedRepository}
	case !strings.Contains(r.repository, "://"):
		return nil, fmt.Errorf("the repository of the dependency %q is no URL; start it with https:// or oci://, or for a directory with file://", r.name)
	case !r.maySwitchItselfOn && !g.remotes.Knows(request):
		return nil, unasked{request}
	default:
		content, missing := g.remotes.Open(request)
		if missing != nil {
			return nil, missing
		}
		found = &bundle{tree: content.Tree, path: content.Path, content: content, namedBy: &r.at}
	}
	if slices.Contains(g.open, found.tree.RealPath(found.path)) {
		return nil, fmt.Errorf("the dependency %q leads back to a chart that depends on it", r.name)
	}
	return found, nil
}

// neighbour returns the chart at a path from b's directory.
func (b *bundle) neighbour(r requirement, within string) (*bundle, error) {
	found := &bundle{tree: b.tree, path: b.join(within), content: b.content, namedBy: b.namedBy}
	if filepath.IsAbs(within) {
		found.path = within
	}
	if _, err := b.tree.Stat(found.path); err != nil {
		return nil, fmt.Errorf("the dependency %q is at %s, which %s", r.name, r.repository, source.Explain(err))
	}
	if !b.tree.IsFile(found.join(ChartFile)) {
		return nil, fmt.Errorf("the dependency %q is at %s, which has no %s", r.name, r.repository, ChartFile)
	}
	// A stand-in is taken whatever its version, and so are its neighbours.
	isStandIn := b.content.IsRemote() && !b.content.IsFetched
	version := Metadata(b.tree, found.path).Get("version").Text()
	if _, err := semver.NewConstraint(r.version); err == nil && r.version != "" && version != "" && !isStandIn && !chartutil.IsCompatibleRange(r.version, version) {
		return nil, fmt.Errorf("the dependency %q asks for version %s, and %s has %s", r.name, r.version, r.repository, version)
	}
	return found, nil
}

// Missing is a remote dependency that a render needs, and that is not to be had.
type Missing struct {
	Problem manifest.Problem
	// Gap is for the release's namespace.
	Gap manifest.Gap
}

func reportMissing(missing *remote.Missing, at manifest.Location, namespace, digest string) Missing {
	m := Missing{Problem: missing.Problem(at), Gap: missing.Gap(namespace, at)}
	m.Problem.Digest = digest
	m.Gap.Digest = digest
	if errors.Is(missing.Cause, errNamedRepository) {
		m.Problem.Message = missing.Error() + "; write its URL as the dependency's repository"
		m.Problem.Help = "Or put the dependency in the chart's charts directory, with helm dependency build."
	}
	return m
}
