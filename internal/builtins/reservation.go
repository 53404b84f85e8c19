package builtins

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/domain/operator"
	"github.com/manifest-audit/audit/internal/domain/reservation"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

const (
	instanceTypeKind     = "instancetype.kubevirt.io/VirtualMachineClusterInstancetype"
	applicationKindLabel = "apps.cozystack.io/application.kind"
)

// Declarations, schemas and values are passed as places. Each is then compiled once per target, and none is converted
// to Rego and back.
func reservationBuiltins() []*topdown.Builtin {
	return []*topdown.Builtin{
		define1("reservation.compile(declaration)",
			"`{\"exempt\", \"empty\", \"problems\"}` for the declaration at a place, which has `\"cluster\": true` if it is a "+
				"`spec.consumption`. `{\"builtin\": kind}` names a built-in one, and is undefined for a kind that has none.",
			func(env *Env, at declarationPlace) (*compiledDeclaration, error) { return at.compile(env) }),
		define1("reservation.check_schema(schema)",
			"Why the OpenAPI schema at a place cannot be read, or undefined. With `\"text\": true` the place holds JSON text.",
			func(env *Env, at schemaPlace) (*string, error) {
				if _, err := at.read(env); err != nil {
					return new(err.Error()), nil //nolint:nilerr // Bad input is data.
				}
				return nil, nil
			}),
		define3("reservation.evaluate(declaration, schema, values)",
			"What the values at a place reserve: `{\"amounts\"}` or `{\"failure\"}`, with any `remarks`. `null` is no schema, or empty values.",
			evaluateReservation),
		define1("reservation.instance_type(object)",
			"What a KubeVirt instance type reserves: `{\"amounts\", \"problems\"}`.",
			func(_ *Env, o *manifest.Object) (classifiedType, error) {
				amounts, problems := reservation.ClassifyInstanceType(o.Value.Get("spec"))
				return classifiedType{amounts, problems}, nil
			}),
	}
}

type classifiedType struct {
	Amounts  reservation.Amounts   `json:"amounts"`
	Problems []reservation.Problem `json:"problems"`
}

// fieldPlace is a field of an object. Without an object, it holds nothing.
type fieldPlace struct {
	Object *manifest.Object `json:"object"`
	Path   manifest.Path    `json:"path"`
}

func (p fieldPlace) value() manifest.Value {
	if p.Object == nil {
		return manifest.Value{}
	}
	return p.Object.Value.At(p.Path)
}

type schemaPlace struct {
	fieldPlace
	Text bool `json:"text"`
}

func (p schemaPlace) read(env *Env) (*reservation.Schema, error) {
	type key struct {
		object *manifest.Object
		path   string
		text   bool
	}
	return memoOrError(env, key{p.Object, p.Path.String(), p.Text}, func() (*reservation.Schema, error) {
		switch value := p.value(); {
		case !p.Text || !value.IsSet():
			return reservation.NewSchema(value)
		case value.Kind() != manifest.String:
			return nil, fmt.Errorf("it is %s, not a string that holds JSON", value.Kind())
		default:
			return reservation.ParseSchema(value.Str())
		}
	})
}

type declarationPlace struct {
	fieldPlace
	Cluster bool   `json:"cluster"`
	Builtin string `json:"builtin"`
}

type compiledDeclaration struct {
	Exempt   bool                  `json:"exempt"`
	Empty    bool                  `json:"empty"`
	Problems []reservation.Problem `json:"problems"`
	program  *reservation.Program
}

func (p declarationPlace) compile(env *Env) (*compiledDeclaration, error) {
	type key struct {
		object        *manifest.Object
		path, builtin string
		cluster       bool
	}
	return memoOrError(env, key{p.Object, p.Path.String(), p.Builtin, p.Cluster}, func() (*compiledDeclaration, error) {
		value, dialect := p.value(), reservation.Extended
		if p.Cluster {
			dialect = reservation.Cluster
		}
		if p.Object == nil {
			builtin, err := builtinDeclaration(env, p.Builtin)
			if err != nil || !builtin.IsSet() {
				return nil, err
			}
			value = builtin
		}
		if !p.Cluster && operator.HasWorkloads(value) {
			return &compiledDeclaration{Problems: env.Declarations.Compile(value).Problems}, nil
		}
		compiler, err := reservationCompiler(env)
		if err != nil {
			return nil, err
		}
		program, problems := compiler.Compile(value, dialect)
		if program == nil {
			return &compiledDeclaration{Problems: problems}, nil
		}
		return &compiledDeclaration{Exempt: program.Exempt(), Empty: program.Empty(), program: program}, nil
	})
}

// builtinDeclaration returns the spec of the embedded Reservation for a kind, which is absent if there is none.
func builtinDeclaration(env *Env, kind string) (manifest.Value, error) {
	value, err := readReservationCatalog(env, "declarations/"+strings.ToLower(kind))
	if errors.Is(err, fs.ErrNotExist) || err == nil && value.Get("spec", "kind").Str() != kind {
		return manifest.Value{}, nil
	}
	return value.Get("spec"), err
}

func readReservationCatalog(env *Env, name string) (manifest.Value, error) {
	name = "reservation/" + name + ".yaml"
	text, err := fs.ReadFile(env.Catalogs, name)
	if err != nil {
		return manifest.Value{}, err
	}
	return document.ParseValue(name, text)
}

func reservationCompiler(env *Env) (*reservation.Compiler, error) {
	type key struct{}
	return memoOrError(env, key{}, func() (*reservation.Compiler, error) {
		tables, err := readReservationCatalog(env, "presets")
		if err != nil {
			return nil, err
		}
		catalog := reservation.Catalog{InstanceTypes: map[string]reservation.Amounts{}}
		for _, o := range env.Inventory.OfType(instanceTypeKind) {
			if amounts, problems := reservation.ClassifyInstanceType(o.Value.Get("spec")); problems == nil && o.Name != "" {
				catalog.InstanceTypes[o.Name] = amounts
			}
		}
		catalog.Presets, err = reservation.ReadPresets(tables)
		return reservation.NewCompiler(catalog), err
	})
}

func evaluateReservation(env *Env, declaration declarationPlace, schema schemaPlace, values fieldPlace) (*reservation.Outcome, error) {
	compiled, err := declaration.compile(env)
	if err != nil {
		return nil, err
	}
	if compiled == nil || compiled.program == nil {
		return nil, errors.New("the declaration is missing or invalid")
	}
	s, err := schema.read(env)
	if err != nil {
		return nil, fmt.Errorf("the schema is invalid: %w", err)
	}
	cheap, ok := compiled.program.EvaluateCheap(values.value(), s)
	if ok {
		return cheap, nil
	}
	return cmp.Or(evaluateCostly(env, compiled.program, s, values), cheap), nil
}

// evaluateCostly evaluates the applications of a kind one after another, by namespace and name, so that where their
// joint cost limit runs out depends neither on scheduling nor on the order of the input. It returns nil for one that
// comes after that point.
func evaluateCostly(env *Env, program *reservation.Program, schema *reservation.Schema, values fieldPlace) *reservation.Outcome {
	type key struct {
		program         *reservation.Program
		schema          *reservation.Schema
		typ, kind, path string
	}
	type batch struct {
		outcomes map[manifest.Value]*reservation.Outcome
		all      bool
	}
	own := key{program: program, schema: schema}
	if values.Object != nil {
		own.typ, own.kind, own.path = values.Object.Type(), storedKind(values.Object), values.Path.String()
	}
	done := memo(env, own, func() (b batch) {
		b.outcomes, b.all = program.EvaluateAll(peerValues(env, values), schema)
		return b
	})
	outcome := done.outcomes[values.value()]
	if outcome == nil && done.all {
		return program.Evaluate(values.value(), schema) // The object was replaced by a later copy.
	}
	return outcome
}

// peerValues returns what is at the same place in each object of the same kind, by namespace and name.
func peerValues(env *Env, values fieldPlace) []manifest.Value {
	if values.Object == nil {
		return []manifest.Value{{}}
	}
	kind := storedKind(values.Object)
	peers := slices.DeleteFunc(slices.Clone(env.Inventory.OfType(values.Object.Type())), func(o *manifest.Object) bool {
		return storedKind(o) != kind
	})
	slices.SortStableFunc(peers, func(a, b *manifest.Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	all := make([]manifest.Value, len(peers))
	for i, peer := range peers {
		all[i] = peer.Value.At(values.Path)
	}
	return all
}

// storedKind returns the kind of application that a HelmRelease stores, and "" for any other object.
func storedKind(o *manifest.Object) string {
	if o.Kind != "HelmRelease" {
		return ""
	}
	return o.Value.Get("metadata", "labels", applicationKindLabel).Str()
}
