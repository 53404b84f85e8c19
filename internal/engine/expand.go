package engine

import "context"

// expand adds to the inventory what the target's objects create.
func (r *run) expand(_ context.Context) {}
