// Package artifact gives the files of a Flux source, as source-controller and source-watcher would pack them.
//
// Nothing is copied. A source is a tree of nodes over the directories that it comes from, and each step of the
// controllers (a filter, an include, a copy) is another such tree over the one before. A directory is listed when it is
// first asked for.
package artifact

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/toolkit"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel/once"
	"github.com/manifest-audit/audit/internal/walker/gitrev"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// Sources opens the sources of one target. It is safe for concurrent use.
type Sources struct {
	// Tree holds this repository, and Root is the real directory that its paths start at.
	Tree *source.Tree
	Root string
	// Entry is the source of the target's declared entry, which is this repository whatever it says. EntryURL and
	// EntryBranch are what it says, and count unless the target has a copy of it. All are zero if no entry is declared.
	Entry                 manifest.Identity
	EntryURL, EntryBranch string

	Remotes *remote.Resolver
	// Checkouts and Cache are shared with other targets. Either may be nil.
	Checkouts *gitrev.Checkouts
	Cache     *Cache

	ownCheckouts gitrev.Checkouts
	ownCache     Cache
}

// Cache holds the sources that were opened, so that all targets share their files. The zero value is ready.
type Cache struct {
	layouts once.Map[id, *layout]
}

// An id stands for all that decides what a layout holds.
type id [sha256.Size]byte

func idOf(parts ...any) id { return sha256.Sum256(fmt.Appendf(nil, "%#v", parts)) }

// A layout is the content of a source, or of one step towards it.
type layout struct {
	id  id
	top *node
	// dir is the absolute path of the top. An artifact that a generator made has none.
	dir string
	// checkouts are those that the files come from.
	checkouts []*checkout
	// isChart says that it is a packaged chart, or what stands in for one. It has no nodes.
	isChart bool
	// refusal says that a generator cannot make it.
	refusal *refusal
	files   func() *Files
}

// layout returns the one with an id, and makes it if this is the first time.
func (s *Sources) layout(key id, create func() *layout) *layout {
	return cmp.Or(s.Cache, &s.ownCache).layouts.Get(key, func() *layout {
		l := create()
		l.id = key
		l.files = sync.OnceValue(func() *Files { return newFiles(s.Tree, l) })
		return l
	})
}

func (s *Sources) git() *gitrev.Checkouts { return cmp.Or(s.Checkouts, &s.ownCheckouts) }

// Open returns the files of a GitRepository, OCIRepository, Bucket or ExternalArtifact. Asked is the path that the referrer
// wants of it. An obstacle is at the reference's name, unless the source itself has a mistake.
func (s *Sources) Open(ctx context.Context, seen *derive.Lookup, reference toolkit.Reference, asked string) (*Files, *derive.Obstacle) {
	o := &opening{Sources: s, seen: seen, at: reference.At.Field("name")}
	l, obstacle := o.open(ctx, reference, []string{asked})
	if obstacle != nil {
		return nil, obstacle
	}
	if cause := l.blindSpot(clean(asked)); cause != nil {
		return nil, toolkit.NotFollowed(o.at, cause.sentence())
	}
	return l.files(), nil
}

// maxParts bounds the includes and copies of one source. A few that each name the next one twice would never end.
const maxParts = 1000

// An opening is one call of Open.
type opening struct {
	*Sources
	seen *derive.Lookup
	// at is the name in the owner's reference.
	at manifest.Field
	// way holds the references that are being opened, the owner's first.
	way   []toolkit.Reference
	parts int
}

// open returns a source of which some paths are wanted.
func (o *opening) open(ctx context.Context, reference toolkit.Reference, asked []string) (*layout, *derive.Obstacle) {
	if i := slices.IndexFunc(o.way, func(r toolkit.Reference) bool { return r.Identity == reference.Identity }); i >= 0 {
		return nil, loopOf(append(slices.Clone(o.way[i+1:]), reference))
	}
	if o.parts++; o.parts > maxParts {
		return nil, derive.Mistake(manifest.RuleBuildFailed, o.at, "%s is made of more than %d includes and copies", o.way[0].Label(), maxParts)
	}
	o.way = append(o.way, reference)
	defer func() { o.way = o.way[:len(o.way)-1] }()
	switch {
	case isUnknown(reference):
		return nil, o.notFollowed("has a name that is not known")
	case reference.Type == toolkit.ExternalArtifact:
		return o.generate(ctx, reference)
	case !isStored(reference):
		return nil, o.notFollowed("is of a kind whose files are not read")
	}
	object := o.seen.Get(reference.Type, reference.Namespace, reference.Name)
	l, obstacle := o.choose(ctx, reference, object, asked)
	if obstacle != nil || l.isChart {
		return l, obstacle
	}
	return o.pack(ctx, l, reference.Type, object)
}

// notFollowed says what keeps the source that is being opened from being seen.
func (o *opening) notFollowed(predicate string) *derive.Obstacle {
	subject := "its source " + o.way[0].Label()
	if len(o.way) > 1 {
		subject += " needs " + o.way[len(o.way)-1].Label() + ", which"
	}
	return toolkit.NotFollowed(o.at, subject+" "+predicate)
}

// openEach opens the parts of a source. It goes on past one that is not fetched, so that one round of fetching gets them all.
func (o *opening) openEach(ctx context.Context, parts []part) ([]*layout, *derive.Obstacle) {
	var first *derive.Obstacle
	layouts := make([]*layout, len(parts))
	for i, p := range parts {
		l, obstacle := o.open(ctx, p.Reference, p.asked)
		if obstacle != nil && obstacle.Reason != manifest.GapNotFetched {
			return nil, obstacle
		}
		layouts[i] = l
		first = cmp.Or(first, obstacle)
	}
	return layouts, first
}

// A part is a source that another is made from, with the paths that are taken of it.
type part struct {
	toolkit.Reference
	asked []string
}

// checkoutsOf returns each that any of the layouts comes from, once.
func checkoutsOf(layouts ...*layout) []*checkout {
	var all []*checkout
	for _, l := range layouts {
		for _, c := range l.checkouts {
			if !slices.Contains(all, c) {
				all = append(all, c)
			}
		}
	}
	return all
}

func idsOf(layouts []*layout) []id {
	ids := make([]id, len(layouts))
	for i, l := range layouts {
		ids[i] = l.id
	}
	return ids
}
