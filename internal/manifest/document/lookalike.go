package document

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
)

// ExcludeHelp ends the help of a finding about something that a walk could not take as it stands.
const ExcludeHelp = "If it is not deployed, list it under spec.exclude in .audit.yaml."

// lfsPointerStart is how the file begins that git checks out in place of one in LFS, if git-lfs has not run.
// https://github.com/git-lfs/git-lfs/blob/v3.7.0/docs/spec.md#the-pointer
const lfsPointerStart = "version https://git-lfs"

func lfsPointer(f File) manifest.Input {
	in := manifest.Input{Files: 1, Skipped: []manifest.Skip{{File: f.Name, Reason: "a Git LFS pointer"}}}
	if !f.MayBePatch {
		in.Problems = []manifest.Problem{{
			Rule:     manifest.RuleNotAudited,
			Message:  f.Name + " is a Git LFS pointer, so the file that it stands for was not audited",
			Help:     "Run git lfs pull first. " + ExcludeHelp,
			Location: manifest.Location{File: f.Name, Line: 1},
			Lost:     true,
			Digest:   manifest.Digest(f.Text),
		}}
	}
	return in
}

// A Glimpse is what a text shows of the manifests in it without being parsed. It may be a template, or Jsonnet or CUE.
type Glimpse struct {
	// HasObjects says that the text has the keys apiVersion and kind, in any letter case.
	HasObjects bool
	// Counted is the first kind in it that changes what a namespace reserves, or "".
	Counted string
	// IsKustomization says that it is one of kustomize's.
	IsKustomization bool
}

//nolint:gochecknoglobals // They are compiled once, and only if a walk meets such a file.
var (
	commentLines = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ \t]*(?:#[ \t#]|//).*`) })
	kindValues   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(?i:kind)["']?[ \t]*:[ \t]*["']?(\w+)`) })
)

// GlimpseOf looks at the start of a file.
func GlimpseOf(raw string) Glimpse {
	text := decode(raw).text
	if !hasHeaderKeys(text) {
		return Glimpse{}
	}
	text = commentLines().ReplaceAllLiteralString(text, "")
	glimpse := Glimpse{HasObjects: hasHeaderKeys(text)}
	if !glimpse.HasObjects {
		return glimpse
	}
	for _, match := range kindValues().FindAllStringSubmatch(text, -1) {
		switch kind := match[1]; {
		case kind == "Kustomization" && strings.Contains(text, manifest.KustomizeGroup+"/"):
			glimpse.IsKustomization = true
		case glimpse.Counted == "" && isCountedIn(text, kind):
			glimpse.Counted = kind
		}
	}
	return glimpse
}

// hasHeaderKeys reports whether a text has the keys apiVersion and kind, in any letter case.
func hasHeaderKeys(text string) bool {
	lower := strings.ToLower(text)
	return hasKey(lower, "apiversion") && hasKey(lower, "kind")
}

// isCountedIn asks for the group only of Cluster, which kind, k3d and Cluster API have too.
func isCountedIn(text, kind string) bool {
	return manifest.IsCounted(kind) && (kind != "Cluster" || strings.Contains(text, "postgresql.cnpg.io"))
}

// keyNear returns the first key of a mapping that is the name, or a slip for it, and its value.
func keyNear(mapping manifest.Value, name string) (string, manifest.Value) {
	for key, value := range mapping.Entries() {
		if manifest.Near(key, name) {
			return key, value
		}
	}
	return "", manifest.Value{}
}

// resemblesObject reports whether a value has an object's keys, be they misspelt. A reference to an object has no body.
func resemblesObject(value manifest.Value) bool {
	hasBody := false
	for key := range value.Entries() {
		hasBody = hasBody || strings.EqualFold(key, "metadata") || strings.EqualFold(key, "spec")
	}
	apiVersion, _ := keyNear(value, "apiVersion")
	kind, _ := keyNear(value, "kind")
	return hasBody && apiVersion != "" && kind != ""
}

func listsObjects(value manifest.Value) bool {
	for _, item := range value.Items() {
		if resemblesObject(item) {
			return true
		}
	}
	return false
}

// strayItemsKey returns the key, items or a slip for it, under which a mapping lists objects. It is "" if there is none.
func strayItemsKey(mapping manifest.Value) string {
	for key, value := range mapping.Entries() {
		if manifest.Near(key, "items") && listsObjects(value) {
			return key
		}
	}
	return ""
}

// holdsCounted reports whether something that is no object has a counted kind at any depth, or has lost a counted kind.
func holdsCounted(value manifest.Value) bool {
	key, kind := keyNear(value, "kind")
	_, apiVersion := keyNear(value, "apiVersion")
	isCountedField := func(name string) bool { return value.Get("spec", name).IsSet() }
	switch {
	case key != "" && isCountedIn(apiVersion.Str(), kind.Str()):
		return true
	case kind.Str() == "" && apiVersion.IsSet() && slices.ContainsFunc([]string{"template", "jobTemplate", "containers", "hard"}, isCountedField):
		return true
	}
	for _, item := range value.Items() {
		if holdsCounted(item) {
			return true
		}
	}
	for _, field := range value.Entries() {
		if holdsCounted(field) {
			return true
		}
	}
	return false
}
