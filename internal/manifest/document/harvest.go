package document

import (
	"cmp"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
)

// harvest is what some pieces of a file gave.
type harvest struct {
	manifest.Input
	// strays are the documents that are not manifests, which is a problem only where manifests are expected.
	strays []stray
}

// A stray is a value that is no object.
type stray struct {
	problem manifest.Problem
	value   manifest.Value
}

// reported searches the value for what may be lost with it. Most strays are never reported, and some are large.
func (s stray) reported() manifest.Problem {
	p := s.problem
	p.Lost = holdsCounted(s.value)
	p.HidesNoNode = !s.value.MayContain("Node")
	return p
}

// isLookalike reports whether the value has an object's keys, misspelt, or is meant as a list of objects.
func (s stray) isLookalike() bool {
	return s.value.Get("kind").Str() == "List" || resemblesObject(s.value) || listsObjects(s.value) || strayItemsKey(s.value) != ""
}

func (h *harvest) add(other harvest) {
	h.Append(other.Input)
	h.strays = append(h.strays, other.strays...)
}

// batchSize is the bytes of text that are worth a goroutine's turn.
const batchSize = 128 << 10

// readAll reads pieces, in parallel if there is enough of them, and returns the results in order.
func (s *source) readAll(pieces []piece, read func(*source, piece, *harvest)) harvest {
	var batches [][]piece
	for start, size, i := 0, 0, 0; i < len(pieces); i++ {
		if size += len(pieces[i].text); size >= batchSize || i == len(pieces)-1 {
			batches = append(batches, pieces[start:i+1])
			start, size = i+1, 0
		}
	}
	results := make([]harvest, max(len(batches), 1))
	parallel.For(runtime.GOMAXPROCS(0), len(batches), func(i int) {
		for _, p := range batches[i] {
			read(s, p, &results[i])
		}
	})
	for _, result := range results[1:] {
		results[0].add(result)
	}
	return results[0]
}

func (s *source) readDocument(p piece, h *harvest) {
	if p.doubtful {
		// The separator above is already an error. Keep what follows if it makes sense, and say no more if not.
		var trial harvest
		p.doubtful = false
		if s.readDocument(p, &trial); len(trial.Objects) > 0 {
			h.add(trial)
		}
		return
	}
	if !s.readList(p, h) {
		h.read(&draft{source: s, piece: p}, nil)
	}
}

// read adds the objects of a piece, which is an item of list if that is not nil.
func (h *harvest) read(d *draft, list *listHeader) {
	value, problems := d.value()
	objects, strays := len(h.Objects), len(h.strays)
	if value.IsSet() || list != nil && value.Kind() == manifest.Null {
		h.classify(d, value, nil, list)
	}
	if len(problems) > 0 && d.tree().root != nil && overridesSecret(d.tree().root) {
		for _, o := range h.Objects[objects:] {
			o.Sensitive = true
		}
	}
	for _, p := range problems {
		if len(h.Objects) == objects+1 && p.Rule != RuleDroppedContent {
			p.Object = h.Objects[objects]
		}
		if len(h.Objects) == objects+1 && joinsObjects(p) {
			h.Objects[objects].Merged = true
		}
		// How a document that is no manifest repeats its keys is not our business.
		if len(h.strays) == strays || len(h.Objects) > objects || p.Rule == RuleDroppedContent {
			h.Problems = append(h.Problems, p)
		}
	}
}

// settle decides, for the whole file, which of its flaws are problems.
func (h *harvest) settle(f File, text string) manifest.Input {
	h.Files = 1
	if !f.Walked || len(h.Objects) > 0 {
		for _, s := range h.strays {
			h.Problems = append(h.Problems, s.reported())
		}
	} else {
		h.keepIfMeantAsManifest(f, text)
	}
	digest := sync.OnceValue(func() string { return manifest.Digest(text) })
	lostQuota := sync.OnceValue(func() bool {
		read := slices.DeleteFunc(slices.Clone(h.Objects), func(o *manifest.Object) bool { return !manifest.IsQuota(o.Type()) })
		return len(regexp.MustCompile(`(?m)^[^#\n]*kind"?: *"?(Cluster)?ResourceQuota\b`).FindAllStringIndex(text, -1)) > len(read)
	})
	for i, p := range h.Problems {
		if p.Rule == RuleNotAManifest && f.MayBePatch {
			p.Lost = false
			h.Problems[i] = p
		}
		if p.Lost || p.Rule == RuleDroppedContent || p.Rule == RuleNotAManifest {
			h.Problems[i].Digest = cmp.Or(p.Digest, digest())
			h.Problems[i].HidesLimit = p.Lost && lostQuota()
		}
	}
	slices.SortStableFunc(h.Problems, func(a, b manifest.Problem) int { return a.Location.Line - b.Location.Line })
	return h.Input
}

// keepIfMeantAsManifest judges a walked file that has no object. A directory holds all sorts of YAML and JSON.
func (h *harvest) keepIfMeantAsManifest(f File, text string) {
	if len(h.Problems) > 0 && !hasHeaderKeys(text) {
		if slices.ContainsFunc(h.Problems, isUnparsed) {
			h.Skipped = []manifest.Skip{{File: f.Name, Reason: manifest.SkipUnparsed}}
		}
		h.Problems = slices.DeleteFunc(h.Problems, func(p manifest.Problem) bool { return p.Rule != RuleNotAManifest })
	}
	if f.MayBePatch {
		return
	}
	for _, s := range h.strays {
		if s.isLookalike() {
			h.Problems = append(h.Problems, s.reported())
		}
	}
	for i, p := range h.Problems {
		if p.Rule == RuleNotAManifest {
			h.Problems[i].Help = cmp.Or(p.Help, "Give it an apiVersion and a kind.") + " " + ExcludeHelp
		}
	}
}

// isUnparsed reports whether a problem is about a text that gave no value.
func isUnparsed(p manifest.Problem) bool { return p.Lost && p.Rule != RuleNotAManifest }
