package constraint

import (
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// MaxConstraints bounds the constraints of one document. Real ones have under 20.
const MaxConstraints = 1000

// The lists that a Constraint can be in.
const (
	MainList      = "constraints"
	ReadinessList = "readiness"
	ProfileList   = "profile"
)

// Document is an object that holds constraints: an AICR recipe, overlay or mixin, a Constraints, or a Chart.yaml.
type Document struct {
	ID         int    `json:"id"`
	APIVersion string `json:"api_version"`
	// Kind is Chart for a Chart.yaml.
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Label string `json:"label"`
	// Criteria is nil if the document has none, which differs from an empty mapping.
	Criteria *Criteria `json:"criteria,omitempty"`
	Base     string    `json:"base"`
	Mixins   []string  `json:"mixins"`
	// Profile is nil if the document has none.
	Profile     *Profile     `json:"profile,omitempty"`
	Constraints []Constraint `json:"constraints"`
	Faults      []Fault      `json:"faults"`
}

// Criteria say which clusters and uses a recipe is for. Each is as written, and empty if absent.
type Criteria struct {
	Service     string `json:"service"`
	Accelerator string `json:"accelerator"`
	OS          string `json:"os"`
	Intent      string `json:"intent"`
	Platform    string `json:"platform"`
	Nodes       string `json:"nodes"`
}

// Profile is an overlay's choice among named sets of constraints.
type Profile struct {
	Default string   `json:"default"`
	Values  []string `json:"values"`
}

// Constraint is one entry of a list of constraints, with each field as its author typed it.
type Constraint struct {
	// ID is unique among the constraints of a target, and Document is the ID of the one that holds it.
	ID          int    `json:"id"`
	Document    int    `json:"document"`
	Name        string `json:"name"`
	Value       string `json:"value"`
	Severity    string `json:"severity"`
	Remediation string `json:"remediation"`
	Unit        string `json:"unit"`
	// Tag is the YAML tag that an unquoted value such as != cos loses its start to.
	Tag string `json:"tag,omitempty"`
	// Rounded is what Helm reads in place of a kubeVersion that YAML takes for a number: 1.3 for 1.30.
	Rounded string `json:"rounded,omitempty"`
	// List is MainList, ReadinessList or ProfileList; ProfileValue is set for the last.
	List         string `json:"list"`
	ProfileValue string `json:"profile_value,omitempty"`
	// At is the entry, and NameAt and ValueAt are those fields. The last two are nil when a Fault already accounts for
	// the field.
	At      *manifest.Ref `json:"at"`
	NameAt  *manifest.Ref `json:"name_at,omitempty"`
	ValueAt *manifest.Ref `json:"value_at,omitempty"`
	// Malformed says that the document has a Fault within this entry.
	Malformed bool `json:"malformed"`
}

// DocumentTypes lists the types of object that Documents reads.
func DocumentTypes() []string {
	return append(aicrTypes("RecipeResult", "RecipeMetadata", "RecipeMixin"),
		"audit.k8s.local/Constraints", string(manifest.HelmChart))
}

func aicrTypes(kinds ...string) []string {
	var types []string
	for _, kind := range kinds {
		types = append(types, "aicr.run/"+kind, "aicr.nvidia.com/"+kind)
	}
	return types
}

type documentDecoder struct {
	decoder
	Document
	overLimit bool
}

// Documents reads objects of the DocumentTypes. What cannot be read is in each one's Faults.
func Documents(objects []*manifest.Object) []Document {
	documents := make([]Document, len(objects))
	next := 0
	for i, object := range objects {
		documents[i] = decodeDocument(object)
		for j := range documents[i].Constraints {
			c := &documents[i].Constraints[j]
			c.ID, c.Document = next, object.ID
			next++
		}
	}
	return documents
}

func decodeDocument(object *manifest.Object) Document {
	d := documentDecoder{Document: Document{
		ID: object.ID, APIVersion: object.APIVersion, Kind: object.KindName(), Name: object.Name, Label: object.Label(),
	}}
	switch root := top(object); object.Kind {
	case "Constraints":
		d.plain(root)
	case "RecipeResult":
		d.misplaced(root.field("spec").field("constraints"), "constraints")
		d.recipe(root)
	case "RecipeMetadata":
		d.misplaced(root.field("constraints"), "spec.constraints")
		d.overlay(d.mapping(root.field("spec")))
	case "RecipeMixin":
		d.misplaced(root.field("constraints"), "spec.constraints")
		d.list(d.mapping(root.field("spec")).field("constraints"), Constraint{List: MainList})
	default:
		d.chart(root)
	}
	d.Faults = d.faults
	return d.Document
}

// misplaced keeps a list that sits where another kind has it from passing unread.
func (d *documentDecoder) misplaced(list cursor, right string) {
	if list.Len() > 0 {
		d.fault(list, "is never read; a %s has its constraints at %s", d.Kind, right)
	}
}

func (d *documentDecoder) plain(root cursor) {
	d.only(root, "apiVersion", "kind", "metadata", "spec")
	spec := d.mapping(root.field("spec"))
	d.only(spec, "constraints")
	list := spec.field("constraints")
	if list.Kind() == manifest.Absent && d.count == 0 {
		d.fault(list, "is missing")
	}
	d.list(list, Constraint{List: MainList})
}

// recipe reads what a result has at its top and an overlay under spec.
func (d *documentDecoder) recipe(c cursor) {
	if criteria := d.mapping(c.field("criteria")); criteria.IsSet() {
		read := func(key string) string { return d.text(criteria.field(key)) }
		d.Criteria = &Criteria{
			Service: read("service"), Accelerator: read("accelerator"), OS: read("os"),
			Intent: read("intent"), Platform: read("platform"), Nodes: read("nodes"),
		}
	}
	d.list(c.field("constraints"), Constraint{List: MainList})
	// The other phases of validation are measured on a live cluster, and their names are not paths.
	readiness := d.mapping(d.mapping(c.field("validation")).field("readiness"))
	d.list(readiness.field("constraints"), Constraint{List: ReadinessList})
}

func (d *documentDecoder) overlay(spec cursor) {
	d.recipe(spec)
	d.Base = d.text(spec.field("base"))
	for mixin := range d.items(spec.field("mixins")) {
		d.Mixins = append(d.Mixins, d.required(mixin))
	}
	profile := d.mapping(spec.field("profile"))
	if !profile.IsSet() {
		return
	}
	before := d.count
	read := Profile{Default: d.text(profile.field("default"))}
	values := d.mapping(profile.field("values"))
	// Keys are read as kubectl reads them, so an unquoted on is true. The default may be the same word.
	if parsed := profile.Get("default").Text(); values.Get(read.Default).Kind() == manifest.Absent && values.Get(parsed).Kind() != manifest.Absent {
		read.Default = parsed
	}
	if d.count == before {
		d.Profile = &read
	}
	for name, value := range values.Entries() {
		read.Values = append(read.Values, name)
		lists := d.mapping(values.child(name, value))
		for _, key := range []string{"constraints", "readinessConstraints"} {
			d.list(lists.field(key), Constraint{List: ProfileList, ProfileValue: name})
		}
	}
}

func (d *documentDecoder) chart(root cursor) {
	field := root.field("kubeVersion")
	// Helm checks nothing when the field is empty.
	value := d.text(field)
	if value == "" {
		return
	}
	c := Constraint{Name: "K8s.server.version", Value: value, List: MainList, At: field.ref(), NameAt: field.ref(), ValueAt: field.ref()}
	if field.Text() != value {
		c.Rounded = field.Text()
	}
	d.Constraints = append(d.Constraints, c)
}

// list appends the entries of a list, each a filled-in copy of template.
func (d *documentDecoder) list(list cursor, template Constraint) {
	for entry := range d.mappings(list) {
		if len(d.Constraints) == MaxConstraints {
			if !d.overLimit {
				d.fault(entry, "is past the limit of %d constraints in one document", MaxConstraints)
			}
			d.overLimit = true
			return
		}
		d.Constraints = append(d.Constraints, d.constraint(entry, template))
	}
}

func (d *documentDecoder) constraint(entry cursor, c Constraint) Constraint {
	before := d.count
	if d.Kind == "Constraints" {
		d.only(entry, "name", "value", "severity", "remediation", "unit")
	}
	// Beside an unknown field, an absent one is most likely that field misspelt: one mistake, not two.
	misspelt := d.count > before
	read := func(key string) (string, *manifest.Ref) {
		field := entry.field(key)
		if text := d.text(field); field.Kind() < manifest.List && (field.IsSet() || !misspelt) {
			return text, field.ref()
		}
		return "", nil
	}
	c.At = entry.ref()
	c.Name, c.NameAt = read("name")
	c.Value, c.ValueAt = read("value")
	c.Tag = tagOf(entry.field("value"))
	c.Severity = d.text(entry.field("severity"))
	c.Remediation = strings.Join(strings.Fields(d.text(entry.field("remediation"))), " ")
	c.Unit = d.text(entry.field("unit"))
	c.Malformed = d.count > before
	return c
}

// tagOf finds a tag in the source line, since values do not keep theirs.
func tagOf(c cursor) string {
	// An ordering operator shows that the value was quoted, which spares most constraints the search.
	if c.Kind() != manifest.String || strings.HasPrefix(c.Text(), ">") {
		return ""
	}
	at := c.object.Origin.Locate(manifest.Spot{Path: c.path})
	line := []rune(at.Excerpt)
	before := strings.TrimRight(string(line[:max(0, min(at.Column-1, len(line)))]), " \t")
	word := before[strings.LastIndexAny(before, " \t")+1:]
	if !strings.HasPrefix(word, "!") || strings.HasPrefix(word, "!!") || strings.HasSuffix(word, ":") {
		return ""
	}
	return word
}
