// Package mistake finds the slips for which a cluster refuses an object: a field, kind or version that it does not
// have, and a name that it cannot take. It says what was meant, and which sums are in doubt. It corrects nothing, so an
// object still counts as it was written.
package mistake

import (
	"errors"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/manifest/shape"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

// The rules that only this package raises.
const (
	RuleMisspeltField = "input/misspelt-field"
	RuleUnknownField  = "input/unknown-field"
	RuleNoSuchKind    = "input/no-such-kind"
)

// EveryNamespace stands, among the marks of a Mistake, for all of them.
const EveryNamespace = ""

// Mistake is one thing wrong with an object, or one reason why it is not understood.
type Mistake struct {
	Rule   string
	Object *manifest.Object
	At     manifest.Spot
	// Message stands alone. Help, if it is set, replaces the rule's remedy.
	Message, Help string
	// Meant is the field that is missing, or that an unknown key stands for. Hint asks whether that key meant it.
	Meant manifest.Path
	Hint  string
	// Corrections are set if another word or two would put it right.
	Corrections []Correction
	// Marks are the namespaces whose sums would be others if the object were read as it was meant.
	Marks []string
	// HidesLimit says that a quota may not limit what it was meant to.
	HidesLimit bool
	// Uncounted says that the object is of no kind that the sums should take in.
	Uncounted bool
}

// Target is what the checks need to know of a cluster.
type Target struct {
	Inventory *inventory.Inventory
	// Minor returns its minor version of Kubernetes 1.
	Minor func() int
	// Shape returns the fields that the policies read of a type.
	Shape func(typ string) (*shape.Shape, error)
}

// checker judges the objects of one target. It is safe for concurrent use.
type checker struct {
	Target
	catalog *catalog
	types   once.Results[typeName, *objectType]
}

// typeName is an apiVersion and a kind as they were written.
type typeName struct{ apiVersion, kind string }

// batchSize is the number of objects that are worth a goroutine's turn.
const batchSize = 512

// Find returns the mistakes of the user's objects, in their order. A copy that a later one replaces is judged too,
// since kubectl sends both. An error means that the program's own tables could not be read.
func Find(target Target, workers int) ([]Mistake, error) {
	c := &checker{Target: target, catalog: newCatalog(target.Inventory)}
	var objects []*manifest.Object
	for id := 0; c.Inventory.ByID(id) != nil; id++ {
		if o := c.Inventory.ByID(id); isWritten(o) {
			objects = append(objects, o)
		}
	}
	batches := slices.Collect(slices.Chunk(objects, batchSize))
	found := make([][]Mistake, len(batches))
	errs := make([]error, len(batches))
	parallel.For(workers, len(batches), func(i int) { found[i], errs[i] = c.checkAll(batches[i]) })
	return slices.Concat(found...), errors.Join(errs...)
}

// isWritten reports whether someone wrote o to be deployed, and it has a type to be judged by.
func isWritten(o *manifest.Object) bool {
	if o.Kindless != "" || o.Snapshot || o.LocalConfig || o.Merged || o.Implied || o.Creator() != nil {
		return false
	}
	return !isTemplated(o.APIVersion) && !isTemplated(o.Kind)
}

func isTemplated(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "{{") || strings.Contains(text, "ENC[")
}

func (c *checker) checkAll(objects []*manifest.Object) ([]Mistake, error) {
	var all []Mistake
	var walk walker
	for _, o := range objects {
		t, err := c.types.Get(typeName{o.APIVersion, o.Kind}, func() (*objectType, error) { return c.resolve(o.APIVersion, o.Kind) })
		if err != nil {
			return nil, err
		}
		for _, m := range c.check(o, t, &walk) {
			m.Object = o
			if !c.isInForce(o) {
				m.Marks = nil
			}
			all = append(all, m)
		}
	}
	return all, nil
}

func (c *checker) check(o *manifest.Object, t *objectType, walk *walker) []Mistake {
	var found []Mistake
	if t.unserved == nil {
		found = notUnderstood(o, t)
	}
	if o.MayBePatch {
		return found
	}
	if t.unserved != nil {
		// Other programs have files with an apiVersion and a kind too.
		if !hasBody(o) {
			return nil
		}
		found = append(found, noSuchKind(o, t.unserved))
	}
	found = append(found, c.unknownFields(o, t, walk)...)
	found = withMissingName(found, o, t)
	return append(found, c.invalidNamespace(o, t)...)
}

func hasBody(o *manifest.Object) bool {
	return slices.ContainsFunc([]string{"metadata", "spec", "items"}, func(key string) bool {
		return o.Value.Get(key).Kind() != manifest.Absent
	})
}

// isInForce reports whether deploying the input leaves o in the cluster.
func (c *checker) isInForce(o *manifest.Object) bool {
	last := c.Inventory.Get(o.Type(), o.Namespace, o.Name)
	return inventory.Applied(o) && (last == nil || last == o)
}
