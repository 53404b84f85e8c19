package chart

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/derive/argocd/repository"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// findChart says where the chart is, and where the paths of its values files start.
func (r *release) findChart(ctx context.Context) {
	if files := r.source.Files; argo.TextOf(r.source.Get("chart")) == "" {
		r.home = base{files, argo.TextOf(r.source.Get("path"))}
		r.chart.Tree, r.chart.Path, r.chart.Content = files.Tree, r.source.Dir, files.Content
	} else {
		content, obstacle := r.Repositories.Remote(r.seen, r.source.Field.Field("repoURL"), Request(r.source.Field))
		if obstacle != nil {
			r.stop(obstacle)
			return
		}
		r.home = base{files: r.Repositories.FilesOf(ctx, content)}
		r.chart.Tree, r.chart.Path, r.chart.Content = content.Tree, content.Path, content
	}
	if obstacle := r.home.files.BlindSpot(r.at, r.chart.Path, false); obstacle != nil {
		r.stop(obstacle)
	} else if tree := r.chart.Tree; tree.IsDir(r.chart.Path) && !tree.Has(filepath.Join(r.chart.Path, helm.ChartFile)) {
		obstacle := r.failed(tree.ReportPath(r.chart.Path) + " has no " + helm.ChartFile)
		obstacle.Problem.Help = "Name the chart's directory. If the source is no chart, remove its helm."
		r.stop(obstacle)
	}
}

// Request returns what a source with a chart asks for. A repoURL with no scheme is a registry's. One that starts with oci://
// is the artifact itself, and so ends in the chart's name.
func Request(source manifest.Field) remote.Request {
	url, name := strings.TrimSpace(argo.TextOf(source.Get("repoURL"))), argo.TextOf(source.Get("chart"))
	switch parent, last := path.Split(strings.TrimRight(url, "/")); {
	case repository.IsOCI(url) && last == path.Base(name):
		url, name = parent, last
	case !strings.Contains(url, "://"):
		url = "oci://" + url
	}
	return remote.ChartRequest(url, name, repository.Version(source.Field("targetRevision")))
}
