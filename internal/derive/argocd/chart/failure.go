package chart

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/argocd/argo"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// failed is the obstacle of a render that fails in Argo CD too.
func (r *release) failed(cause string, related ...manifest.Related) *derive.Obstacle {
	obstacle := derive.Mistake(manifest.RuleBuildFailed, r.at, "%s cannot be rendered: %s", r.source.Application.Label(), cause)
	obstacle.Problem.Related = related
	obstacle.Problem.Help = "Fix the chart or its values."
	return obstacle
}

func relatedAt(at manifest.Location, message string) manifest.Related {
	at.Excerpt = "" // Values may be secret.
	return manifest.Related{Message: message, Location: at}
}

// renderFailed returns the obstacle of a chart that Helm refuses. It is no mistake if what cannot be seen may be the cause.
func (r *release) renderFailed(rendering *helm.Rendering) *derive.Obstacle {
	f := rendering.Failure
	if obstacle := r.outOfSight(rendering.Reads); obstacle != nil {
		return obstacle
	}
	if obstacle := r.excuse(f.Cause); obstacle != nil && (f.ByValues || f.Refused > 0) {
		return obstacle
	}
	if f.Unseen == helm.UnseenCapabilities {
		return argo.NotFollowed(r.at, fmt.Sprintf("a template that asks the cluster with %s does not render without one: %s", f.Unseen, f.Cause))
	}
	obstacle := r.failed(f.Cause, f.Related...)
	switch {
	case f.Refused > 0:
		obstacle.Problem.Related = []manifest.Related{relatedAt(r.faultIn(f.Refused-1), "helm stopped here")}
	case len(f.Related) == 0 && f.At.Note == "":
		obstacle.Problem.Related = []manifest.Related{{Message: "the chart", Location: f.At}}
	}
	if f.Unseen == helm.UnseenLookup {
		obstacle.Problem.Help = "Argo CD runs helm template, where lookup finds nothing. Give the chart what it looks up as a value."
	}
	return obstacle
}

// outOfSight returns the obstacle of a chart that needs a file, or a neighbour, which only this checkout lacks.
func (r *release) outOfSight(reads helm.Reads) *derive.Obstacle {
	files := r.home.files
	needed := slices.Clone(reads.Files)
	for _, dir := range reads.Charts {
		for _, dependency := range helm.Metadata(files.Tree, dir).Get("dependencies").Items() {
			if within, isLocal := strings.CutPrefix(dependency.Get("repository").Str(), "file://"); isLocal {
				needed = append(needed, filepath.Join(dir, within, helm.ChartFile))
			}
		}
	}
	return files.Unseen(r.at, needed...)
}

// faultIn returns the line of a layer that Helm refuses.
func (r *release) faultIn(index int) manifest.Location {
	layer, at := r.chart.Values[index], r.givenAt[index]
	line := 1
	_, err := new(document.Reader).Documents(document.File{Text: string(layer.Text)})
	if broken, isBroken := errors.AsType[*document.Error](err); isBroken {
		line = cmp.Or(broken.Location.Line, line)
	}
	switch isElsewhere := layer.Content != nil && layer.Content.IsElsewhere; {
	case layer.Path != "" && !isElsewhere:
		return manifest.Location{File: layer.Name, Line: line}
	case at.Path[len(at.Path)-1] == "values":
		lines := strings.SplitAfter(at.Str(), "\n")
		rest := strings.TrimLeft(strings.Join(lines[min(line, len(lines))-1:], ""), " \t")
		offset := utf8.RuneCountInString(strings.TrimSuffix(at.Str(), rest))
		return at.Object.Origin.Locate(manifest.Spot{Path: at.Path, Offset: offset, Length: 1})
	}
	return at.Locate()
}
