package operator

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/cel"
	"github.com/manifest-audit/audit/internal/domain/reservation"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

const (
	maxParts = 1000
	// maxName leaves room for what an operator adds to the longest name that an instance can have.
	maxName = 512
	// maxPieces bounds the containers and claims of one part, and maxKindPieces those of a kind together with their parts.
	// They cost an expression little to make, and the policies much to judge.
	maxPieces, maxKindPieces = 200, 60_000
	// partCost stands for the work that the policies do for each part.
	partCost = 500
	// maxInstanceCost bounds all the expressions of one instance together.
	maxInstanceCost = 5_000_000
	// maxKindCost bounds the instances of one kind together, counting what each costs beyond freeCost.
	maxKindCost = 10_000_000
	freeCost    = 20_000
	// maxOverdraft is what instances may waste in passing freeCost once maxKindCost is spent. After that none is tried.
	maxOverdraft = 100 * freeCost
)

var (
	errInstanceCost = fmt.Errorf("the expressions together cost more than the limit of %d", maxInstanceCost)
	errKindCost     = fmt.Errorf("the instances of its kind cost more than their limit of %d together", maxKindCost)
	errKindPieces   = fmt.Errorf("the instances of its kind have more than %d parts, containers and claims together", maxKindPieces)
)

// slot identifies a part among those of its instance, whatever it is named.
type slot struct{ entry, item int }

// part is what one entry gives for one item.
type part struct {
	slot
	name                  string
	replicas, maxReplicas int64
	perNode               bool
	// These are absent where the entry leaves them to their default.
	surge, unavailable, template, claims, assumed manifest.Value
	incomplete                                    string
}

// typeError is a result of the wrong type.
type typeError struct {
	found manifest.Value
	want  string
}

func (e *typeError) Error() string {
	return "it gives " + reservation.Describe(e.found) + ", not " + e.want
}

// evaluation is one pass over a declaration. After an error, its methods evaluate nothing.
type evaluation struct {
	*kind
	instance *manifest.Object
	vars     map[string]cel.Value
	parts    []part
	names    map[string]bool
	cost     int64
	// made counts the parts, and their containers and claims.
	made int

	// at and step are where it is, and so where it stopped if there is an err.
	at   slot
	step *expression
	err  error
}

// Variable implements cel.Variables.
func (e *evaluation) Variable(name string) (cel.Value, bool) {
	value, ok := e.vars[name]
	return value, ok
}

// Dependencies implements cel.Variables.
func (e *evaluation) Dependencies() []cel.Value { return nil }

// charged evaluates an instance within what is left of its kind's limit.
func (k *kind) charged(instance *manifest.Object, value manifest.Value) *evaluation {
	if k.budget < -maxOverdraft {
		return &evaluation{kind: k, instance: instance, err: errKindCost}
	}
	if k.pieces > maxKindPieces {
		return &evaluation{kind: k, instance: instance, err: errKindPieces}
	}
	allowance := min(freeCost+max(k.budget, 0), maxInstanceCost)
	e := k.evaluate(instance, value, allowance)
	if e.cost < allowance {
		k.budget -= max(e.cost-freeCost, 0)
		if e.err == nil {
			k.pieces += e.made
		}
		if k.pieces > maxKindPieces {
			e.step, e.err = nil, errKindPieces
		}
		return e
	}
	k.budget -= e.cost
	if e.err = errInstanceCost; allowance < maxInstanceCost {
		e.err = errKindCost
	}
	return e
}

// evaluate runs the declaration on value, which is the instance as visible gives it, perhaps with a field changed.
func (k *kind) evaluate(instance *manifest.Object, value manifest.Value, allowance int64) *evaluation {
	e := &evaluation{kind: k, instance: instance, names: map[string]bool{}}
	spec, fits := k.withDefaults(instance, value.Get("spec"))
	if !fits {
		e.err = fmt.Errorf("its spec is larger than %d MiB once its defaults are filled in", schema.MaxObjectSize>>20)
		return e
	}
	k.state.Spent, k.state.Allowance = 0, allowance
	k.state.Target.StandsIn = func(text string) bool { return isWholeStandIn(text) && value.MayContain(text) }
	e.vars = map[string]cel.Value{
		valuesVariable:   k.state.Wrap(cel.Document{Value: orEmpty(spec)}),
		metadataVariable: k.state.Wrap(cel.Document{Value: value.Get("metadata")}),
		statusVariable:   k.state.Wrap(cel.Document{Value: orEmpty(value.Get("status"))}),
	}
	for _, binding := range k.declaration.bindings {
		e.bind(binding)
	}
	for i, entry := range k.declaration.entries {
		if e.err == nil {
			e.at = slot{entry: i}
			e.expand(entry)
		}
	}
	e.cost = k.state.Spent
	return e
}

// isWholeStandIn is manifest.IsUnknown for a string that could turn out to be any other.
func isWholeStandIn(text string) bool {
	return strings.HasPrefix(text, "${") && strings.HasSuffix(text, "}") ||
		strings.HasPrefix(text, "ENC[") || strings.HasPrefix(text, manifest.PendingPrefix) && strings.HasSuffix(text, ">")
}

func (e *evaluation) bind(binding *expression) {
	value, known := e.constants[binding]
	if !known {
		value = e.run(binding)
	}
	if binding.constant && e.err == nil {
		e.constants[binding] = value
	}
	e.vars[binding.Name] = value
}

func (e *evaluation) run(x *expression) (value cel.Value) {
	if e.err == nil {
		e.step = x
		value, e.err = e.state.Eval(x.Expression, e)
	}
	if e.err == nil && e.state.Spent >= e.state.Allowance {
		e.err = cel.ErrTooCostly
	}
	return value
}

func (e *evaluation) expand(entry entry) {
	if entry[forEachField] == nil {
		e.add(entry)
		return
	}
	result := e.run(entry[forEachField])
	if e.err != nil {
		return
	}
	items, present := result.Unwrapped()
	n, isList := items.Len()
	if present && !isList {
		e.err = &typeError{e.pack(items), "a list"}
	}
	for i := 0; i < n && e.err == nil; i++ {
		e.at.item, e.vars[eachVariable] = i, items.Index(i)
		e.add(entry)
	}
}

func (e *evaluation) add(entry entry) {
	if when := e.field(entry[whenField], isKind(manifest.Bool), "a boolean"); entry[whenField] != nil && !when.IsTrue() {
		return
	}
	p := part{slot: e.at, name: e.instance.Name, replicas: 1}
	if name := e.field(entry[nameField], isName, "a name"); name.IsSet() {
		p.name = name.Str()
	}
	if replicas, written := e.field(entry[replicasField], isCount, wantCount).Int(); written {
		p.replicas = replicas
	}
	p.maxReplicas, _ = e.field(entry[maxReplicasField], isCount, wantCount).Int()
	p.maxReplicas = max(p.maxReplicas, p.replicas)
	p.perNode = e.field(entry[perNodeField], isKind(manifest.Bool), "a boolean").IsTrue()
	p.surge = e.field(entry[surgeField], isCountOrPercent, wantCountOrPercent)
	p.unavailable = e.field(entry[unavailableField], isCountOrPercent, wantCountOrPercent)
	p.template = e.field(entry[templateField], isKind(manifest.Map), "a pod template")
	p.claims = e.field(entry[claimsField], isKind(manifest.List), "a list of claims")
	p.assumed = e.field(entry[assumedField], isNames, "a list of names")
	p.incomplete = e.field(entry[incompleteField], isKind(manifest.String), "a string").Str()
	switch {
	case e.err != nil:
	case len(e.parts) == maxParts:
		e.step, e.err = entry[forEachField], fmt.Errorf("it has more than %d parts", maxParts)
	case len(p.name) > maxName:
		e.step, e.err = entry[nameField], fmt.Errorf("the name of a part is longer than %d bytes", maxName)
	case p.pieces() > maxPieces:
		e.step, e.err = nil, fmt.Errorf("its part %q has more than %d containers and claims", shorten.To(p.name, maxQuotedName), maxPieces)
	case p.isWorkload() && e.names[p.name]:
		e.step, e.err = entry[nameField], fmt.Errorf("two of its parts are named %q", shorten.To(p.name, maxQuotedName))
	default:
		e.state.Spent += partCost
		e.made += 1 + p.pieces()
		e.names[p.name] = e.names[p.name] || p.isWorkload()
		e.parts = append(e.parts, p)
	}
}

// isWorkload is false for a part that at most says that something is not counted.
func (p part) isWorkload() bool { return p.template.IsSet() || p.claims.Len() > 0 }

// pieces counts the containers and claims.
func (p part) pieces() int {
	pod := p.template.Get("spec")
	return pod.Get("containers").Len() + pod.Get("initContainers").Len() + p.claims.Len()
}

// field evaluates one field of an entry. It is absent if the entry lacks it, or if it gives null or optional.none().
func (e *evaluation) field(x *expression, accepts func(manifest.Value) bool, want string) manifest.Value {
	if x == nil {
		return manifest.Value{}
	}
	value := e.pack(e.run(x))
	if value.IsSet() && !accepts(value) {
		e.err = &typeError{value, want}
	}
	if e.err != nil || !value.IsSet() {
		return manifest.Value{}
	}
	return value
}

func (e *evaluation) pack(result cel.Value) (value manifest.Value) {
	if e.err == nil {
		value, e.err = e.state.Pack(result)
		e.state.ChargeBytes(value.Size())
	}
	return value
}

// passedLimit reports whether the evaluation was stopped for its cost.
func (e *evaluation) passedLimit() bool {
	return errors.Is(e.err, cel.ErrTooCostly) || errors.Is(e.err, errInstanceCost) || errors.Is(e.err, errKindCost)
}

const (
	wantCount          = "a whole number from 0 to 2147483647"
	wantCountOrPercent = "a whole number or a percentage such as 25%"
)

func isKind(kind manifest.Kind) func(manifest.Value) bool {
	return func(v manifest.Value) bool { return v.Kind() == kind }
}

func isName(v manifest.Value) bool { return v.Str() != "" }

func isNames(v manifest.Value) bool {
	for _, item := range v.Items() {
		if !isName(item) {
			return false
		}
	}
	return v.Kind() == manifest.List
}

func isCount(v manifest.Value) bool {
	n, whole := v.Int()
	return whole && 0 <= n && n <= math.MaxInt32
}

func isCountOrPercent(v manifest.Value) bool {
	digits, isPercent := strings.CutSuffix(v.Str(), "%")
	_, err := strconv.ParseUint(digits, 10, 31)
	return isCount(v) || isPercent && err == nil
}
