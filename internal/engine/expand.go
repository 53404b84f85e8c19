package engine

import (
	"context"

	"github.com/manifest-audit/audit/internal/domain/graph/expand"
)

// expand adds to the inventory what the target's objects create.
func (r *run) expand(ctx context.Context) {
	if inv := r.env.Inventory; expand.IsNeeded(inv) {
		r.env.Graphs = *expand.Run(ctx, inv, r.engine.workers)
		r.problems = append(r.problems, inv.Add(r.env.Graphs.Objects)...)
		r.env.Graphs.Objects = nil // The inventory has copies.
	}
}
