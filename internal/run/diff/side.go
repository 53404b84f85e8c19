package diff

import (
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A side is a target, with what is worked out only once one of its objects differs.
type side struct {
	*Target
	// all are the targets of the same revision, and relatives those of them that are of its family.
	all, relatives []*Target
	// generated holds the generated objects by name.
	generated func() map[string]*manifest.Object
	// blindSpots holds the keys of those of the relatives.
	blindSpots func() map[[3]string]bool
	// written holds each object of the relatives by kind, name and file.
	written func() map[[3]string]bool
}

func newSide(t *Target, all []*Target) *side {
	s := &side{Target: t, all: all}
	s.relatives = slices.DeleteFunc(slices.Clone(all), func(other *Target) bool { return other.Family != t.Family })
	s.blindSpots = sync.OnceValue(func() map[[3]string]bool {
		keys := map[[3]string]bool{}
		for _, relative := range s.relatives {
			for _, blind := range relative.BlindSpots {
				keys[keyOf(blind)] = true
			}
		}
		return keys
	})
	s.generated = sync.OnceValue(func() map[string]*manifest.Object { return generatedAmong(t.Objects) })
	s.written = sync.OnceValue(func() map[[3]string]bool {
		written := map[[3]string]bool{}
		for _, relative := range s.relatives {
			for _, o := range relative.Objects {
				written[sourceOf(o)] = true
			}
		}
		return written
	})
	return s
}

func sourceOf(o engine.Admitted) [3]string { return [3]string{o.Kind, o.Name, o.Origin.Start().File} }

// isFollowed reports whether the family is divided by its entries, and not by its files.
func (s *side) isFollowed() bool {
	return slices.ContainsFunc(s.relatives, func(t *Target) bool { return t.IsFollowed })
}

// isRegrouped reports whether the family is on both sides, and only one of them follows Flux or Argo CD.
func (s *side) isRegrouped(other *side) bool {
	return len(s.relatives) > 0 && len(other.relatives) > 0 && s.isFollowed() != other.isFollowed()
}

// isRegroupedWith reports whether an object of a side that follows nothing is only in another target on this one.
func (s *side) isRegroupedWith(other *side, o engine.Admitted) bool {
	return s.isRegrouped(other) && s.isFollowed() && s.written()[sourceOf(o)]
}
