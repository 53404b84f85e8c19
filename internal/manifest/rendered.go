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
