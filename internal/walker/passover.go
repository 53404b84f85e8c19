package walker

import (
	"slices"

	"github.com/manifest-audit/audit/internal/walker/dirs"
	"github.com/manifest-audit/audit/internal/walker/kustomize"
)

// passOverStandIns takes off the listing what a walk found in a directory that stands for another repository. Only the
// part of that repository which a build asks for is deployed. It returns the kustomizations that are left.
func (l *Listing) passOverStandIns(all []*kustomize.Kustomization, build map[*kustomize.Kustomization]bool) []*kustomize.Kustomization {
	if l.options.Remotes == nil || len(l.options.Remotes.StandIns) == 0 {
		return all
	}
	var tops []string
	for _, k := range all {
		if !build[k] {
			continue
		}
		for _, top := range k.StandIns() {
			if l.seenDirs[top] && !dirs.Contains(top, k.Dir) && !slices.Contains(tops, top) && !l.namesAnyIn(top) {
				tops = append(tops, top)
				l.skip(l.nameOf(top), "a stand-in for another repository, of which only builds read")
			}
		}
	}
	return l.passOver(tops, all)
}

// passOverOldCharts takes off the listing the charts that kustomize downloaded for a version which nothing asks for any more.
func (l *Listing) passOverOldCharts(all []*kustomize.Kustomization) []*kustomize.Kustomization {
	var downloaded, old []string
	for _, k := range all {
		downloaded = append(downloaded, k.DownloadedCharts()...)
	}
	if len(downloaded) == 0 {
		return all
	}
	var rendered []string
	for _, k := range all {
		rendered = append(rendered, k.Charts()...)
	}
	for _, chart := range l.charts {
		if slices.Contains(downloaded, chart.Path) && !slices.Contains(rendered, chart.Path) && !l.namesAnyIn(chart.Path) {
			old = append(old, chart.Path)
			l.skip(l.nameOf(chart.Path), "a version of a chart that its kustomization does not ask for")
		}
	}
	return l.passOver(old, all)
}

// passOver takes all that is in some directories off the listing, and returns the kustomizations that are elsewhere.
func (l *Listing) passOver(tops []string, all []*kustomize.Kustomization) []*kustomize.Kustomization {
	isWithin := func(path string) bool {
		return slices.ContainsFunc(tops, func(top string) bool { return dirs.Contains(top, path) })
	}
	l.files = slices.DeleteFunc(l.files, func(f *file) bool { return isWithin(f.path) })
	l.others = slices.DeleteFunc(l.others, func(f *file) bool { return isWithin(f.path) })
	l.links = slices.DeleteFunc(l.links, func(to link) bool { return isWithin(to.path) })
	l.charts = slices.DeleteFunc(l.charts, func(chart Part) bool { return isWithin(chart.Path) })
	return slices.DeleteFunc(all, func(k *kustomize.Kustomization) bool { return isWithin(k.Dir) })
}

// namesAnyIn reports whether the user named a directory, or anything in it.
func (l *Listing) namesAnyIn(dir string) bool {
	isNamed := func(f *file) bool { return f.named && dirs.Contains(dir, f.path) }
	return slices.ContainsFunc(l.walked, func(walked string) bool { return dirs.Contains(dir, walked) }) ||
		slices.ContainsFunc(l.files, isNamed) || slices.ContainsFunc(l.kustomizations, isNamed)
}
