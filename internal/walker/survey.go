package walker

import (
	"context"
	"slices"
)

// Layout is all that a directory holds, for one who has to decide on its targets.
type Layout struct {
	// Parts can each be named in a target's paths.
	Parts []Part
	// Unread is what a walk only reports, such as a template or a link to a directory.
	Unread []Part
	// Charts are the directories of the charts, which are not rendered. Those that a helmfile names are left out.
	Charts []string
	// Hierarchies are the top directories of Config Sync's hierarchical repositories.
	Hierarchies []string
}

// Survey walks dir, even if it has a kustomization.
func Survey(ctx context.Context, dir string, options Options) (Layout, error) {
	l, err := list(ctx, nil, options)
	if err == nil {
		l.tree = options.Tree.From(dir)
		err = l.directory(ctx, l.tree.RealPath(dir), dir)
	}
	if err != nil {
		return Layout{}, err
	}
	p, err := l.Read(ctx)
	if err != nil {
		return Layout{}, err
	}
	layout := Layout{Parts: slices.Concat(p.loose, p.roots, p.helmfiles), Hierarchies: p.hierarchies}
	for _, part := range append(slices.Clip(p.unread), Part{Path: l.tree.RealPath(dir), Input: p.remarks}) {
		if len(part.Input.Problems) > 0 {
			layout.Unread = append(layout.Unread, part)
		}
	}
	for _, chart := range p.charts {
		if len(chart.Input.Problems) > 0 {
			layout.Charts = append(layout.Charts, chart.Path)
		}
	}
	return layout, nil
}
