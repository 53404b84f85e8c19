package manifest

// RuleBuildFailed reports a kustomization or a chart that could not be turned into objects.
const RuleBuildFailed = "input/build-failed"

// RenderedFrom is the Origin of an object that was made from the file with this report path, such as a Helm template,
// whose lines do not correspond to the object's.
type RenderedFrom string

// Start implements Origin.
func (file RenderedFrom) Start() Location { return Location{File: string(file), Line: 1} }

// Locate implements Origin.
func (file RenderedFrom) Locate(Spot) Location {
	return Location{File: string(file), Line: 1, Note: "rendered from this file, so the line is not known"}
}

// Templated is the Origin of an object that a template made from layers of values.
type Templated struct {
	RenderedFrom
	// Varies marks a Job or Pod whose template gives another text at each release. It is rendered here as at the first.
	Varies bool
	// InstalledOnce marks a file of a chart's crds, which Helm neither updates nor deletes.
	InstalledOnce bool
	// Owner, if set, returns what is reported in place of a template that is not in the repository.
	Owner func() Location
}

// Start implements Origin.
func (t *Templated) Start() Location {
	if t.Owner != nil {
		owner := t.Owner()
		return Location{File: owner.File, Line: owner.Line, Note: owner.Note, Source: owner.Source}
	}
	return t.RenderedFrom.Start()
}

// Locate implements Origin.
func (t *Templated) Locate(spot Spot) Location {
	if t.Owner != nil {
		return t.Owner()
	}
	return t.RenderedFrom.Locate(spot)
}

// TransformedOrigin is the Origin of an object that a build may have taken from a chart, and then changed.
type TransformedOrigin interface {
	// Template is nil if no chart gave the object.
	Template() *Templated
}

// Relayed is embedded by an Origin that locates some fields itself, and leaves all else to an earlier one.
type Relayed struct{ Origin }

// Earlier returns the Origin that it relays to.
func (r Relayed) Earlier() Origin { return r.Origin }

// Template implements TransformedOrigin.
func (r Relayed) Template() *Templated { return TemplateOf(r.Origin) }

// IsRemote implements MixedOrigin.
func (r Relayed) IsRemote(spot Spot) bool {
	mixed, isMixed := r.Origin.(MixedOrigin)
	return !isMixed || mixed.IsRemote(spot)
}

// TemplateOf returns the template that an object came from, or nil.
func TemplateOf(origin Origin) *Templated {
	if transformed, ok := origin.(TransformedOrigin); ok {
		return transformed.Template()
	}
	templated, _ := origin.(*Templated)
	return templated
}

// GeneratedOrigin is the Origin of an object that a generator of kustomize may have made.
type GeneratedOrigin interface {
	// HasNameHash reports whether the build put a hash of the content after the name.
	HasNameHash() bool
}

// HasNameHash implements GeneratedOrigin.
func (r Relayed) HasNameHash() bool {
	generated, isGenerated := r.Origin.(GeneratedOrigin)
	return isGenerated && generated.HasNameHash()
}

// HasNoLines reports whether an origin may know only the file that its object was made from.
func HasNoLines(origin Origin) bool {
	_, isRendered := origin.(RenderedFrom)
	return isRendered || TemplateOf(origin) != nil
}
