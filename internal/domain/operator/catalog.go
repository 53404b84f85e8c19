package operator

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/internal/parallel/once"
)

const (
	reservationType = "audit.k8s.local/Reservation"
	cozystackGroup  = "apps.cozystack.io"
	// assumedHelpAnnotation, on a Reservation, says what to add to the inputs so that no size need be assumed.
	assumedHelpAnnotation = "audit.k8s.local/assumed-help"
)

// Catalog compiles each declaration once, and only when it is asked for. It is safe for concurrent use.
type Catalog struct {
	texts    func() (map[string]string, error)
	env      func() *cel.Env
	builtins once.Results[string, manifest.Value]
	compiled once.Map[manifest.Value, *Declaration]
}

// NewCatalog takes the built-in policies. Each file of operator/declarations is a Reservation whose spec has a line with
// the group, and then one with the kind.
func NewCatalog(policies fs.FS) *Catalog {
	return &Catalog{
		texts: sync.OnceValues(func() (map[string]string, error) { return readDeclarations(policies) }),
		env:   sync.OnceValue(func() *cel.Env { return cel.NewEnv(cel.Library{Declaration: true}) }),
	}
}

// Compile compiles the spec of a Reservation that has workloads.
func (c *Catalog) Compile(spec manifest.Value) *Declaration {
	return c.compiled.Get(spec, func() *Declaration { return compile(c.env(), spec) })
}

// builtin returns the built-in Reservation for an object's type, which is absent if there is none. It goes by the text,
// so that no other is parsed.
func (c *Catalog) builtin(o *manifest.Object) (manifest.Value, error) {
	if !strings.Contains(o.Group(), ".") || strings.HasSuffix(o.Group(), ".k8s.io") {
		return manifest.Value{}, nil
	}
	return c.builtins.Get(o.Type(), func() (manifest.Value, error) {
		texts, err := c.texts()
		for name, text := range texts {
			if strings.Contains(text, "\n  group: "+o.Group()+"\n  kind: "+o.Kind+"\n") {
				return document.ParseValue(name, []byte(text))
			}
		}
		return manifest.Value{}, err
	})
}

func readDeclarations(policies fs.FS) (map[string]string, error) {
	names, err := fs.Glob(policies, "operator/declarations/*.yaml")
	texts := make(map[string]string, len(names))
	for _, name := range names {
		text, err := fs.ReadFile(policies, name)
		if err != nil {
			return nil, err
		}
		texts[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return texts, err
}

var version = regexp.MustCompile(`/.*|^v\d+((alpha|beta)\d+)?$`)

// writtenType is the type that a Reservation's spec names, letter for letter.
func writtenType(spec manifest.Value) string {
	return manifest.TypeOf(spec.Get("group").Str(), spec.Get("kind").Str())
}

// declaredType is the type that a Reservation was meant for, even if its group has a version and so is invalid.
func declaredType(reservation manifest.Value) string {
	spec := reservation.Get("spec")
	return manifest.TypeOf(version.ReplaceAllString(spec.Get("group").Str(), ""), spec.Get("kind").Str())
}

// asSpelt returns a type as the objects spell it, which may be in another case.
func asSpelt(inv *inventory.Inventory, typ string) string {
	if len(inv.OfType(typ)) > 0 {
		return typ
	}
	for _, other := range inv.Types() {
		if strings.EqualFold(other, typ) {
			return other
		}
	}
	return typ
}

// isCounted reports whether the policies count the pods of a type themselves, as owners.modelled in rego/core/quota says.
func isCounted(typ string) bool {
	return slices.Contains([]string{
		"Pod", "ReplicationController", "apps/DaemonSet", "apps/Deployment", "apps/ReplicaSet", "apps/StatefulSet",
		"apps.kruise.io/CloneSet", "apps.kruise.io/DaemonSet", "apps.kruise.io/StatefulSet",
		"argoproj.io/Rollout", "batch/CronJob", "batch/Job", "keda.sh/ScaledJob",
	}, typ)
}

// kindsIn returns the kinds of the target that have a declaration of workloads, by type.
func (c *Catalog) kindsIn(inv *inventory.Inventory) ([]*kind, error) {
	written := map[string][]*manifest.Object{}
	for _, o := range inv.OfType(reservationType) {
		typ := asSpelt(inv, declaredType(o.Value))
		written[typ] = append(written[typ], o)
	}
	var kinds []*kind
	for _, typ := range inv.Types() {
		sample := inv.OfType(typ)[0]
		if documents := written[typ]; len(documents) > 0 {
			hasWorkloads := func(o *manifest.Object) bool { return HasWorkloads(o.Value.Get("spec")) }
			if slices.ContainsFunc(documents, hasWorkloads) && sample.Group() != cozystackGroup && !isCounted(typ) {
				kinds = append(kinds, c.usersKind(inv, typ, documents))
			}
			continue
		}
		builtin, err := c.builtin(sample)
		if err != nil {
			return nil, err
		}
		if !builtin.IsSet() {
			continue
		}
		k := newKind(inv, typ, builtin, c.Compile(builtin.Get("spec")))
		if problems := k.declaration.Problems; len(problems) > 0 {
			return nil, fmt.Errorf("the built-in declaration of %s is invalid at %s: %s", typ, problems[0].Spot.Path, problems[0].Detail)
		}
		// Charts often render `resources:` with nothing after it, which these operators read as omitted.
		k.state.Target.PrunesNulls = true
		kinds = append(kinds, k)
	}
	return kinds, nil
}

// usersKind is invalid where reservation/invalid-declaration says so.
func (c *Catalog) usersKind(inv *inventory.Inventory, typ string, documents []*manifest.Object) *kind {
	first := slices.MinFunc(documents, func(a, b *manifest.Object) int { return strings.Compare(a.Name, b.Name) })
	spec := first.Value.Get("spec")
	k := newKind(inv, typ, first.Value, c.Compile(spec))
	k.document = first
	k.invalid = len(k.declaration.Problems) > 0 || writtenType(spec) != typ ||
		slices.ContainsFunc(documents, func(other *manifest.Object) bool { return !other.Value.Get("spec").Equal(spec) })
	return k
}
