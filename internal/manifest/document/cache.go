package document

import (
	"slices"
	"sync"
)

// cache keeps the trees that were used last. Large ones have a shelf of their own, so that a stream of small
// documents does not push out one that is dear to parse again.
type cache struct {
	mu           sync.Mutex
	small, large []cached
}

const (
	// A shelf holds up to shelfLength trees of shelfSize bytes of text, and alwaysKept trees whatever their size.
	shelfLength = 32
	shelfSize   = 4 << 20
	alwaysKept  = 4
	largeSize   = 16 << 10
)

type cacheKey struct {
	source *source
	span   span
}

type cached struct {
	key  cacheKey
	tree func() *tree
}

// get returns the tree for key. Callers that ask at the same time share one call of load.
func (c *cache) get(key cacheKey, load func() *tree) *tree {
	c.mu.Lock()
	shelf := &c.small
	if key.span.length >= largeSize {
		shelf = &c.large
	}
	var wanted cached
	if i := slices.IndexFunc(*shelf, func(e cached) bool { return e.key == key }); i >= 0 {
		wanted = (*shelf)[i]
		*shelf = slices.Delete(*shelf, i, i+1)
	} else {
		wanted = cached{key, sync.OnceValue(load)}
	}
	*shelf = slices.Insert(*shelf, 0, wanted)
	size := 0
	for i, e := range *shelf {
		if size += int(e.key.span.length); i == shelfLength || i >= alwaysKept && size > shelfSize {
			*shelf = slices.Delete(*shelf, i, len(*shelf))
			break
		}
	}
	c.mu.Unlock()
	return wanted.tree()
}
