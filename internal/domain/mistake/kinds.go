package mistake

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// unserved says why the cluster answers "no matches for kind".
type unserved struct {
	// field is the one to correct: apiVersion or kind.
	field string
	// why is the rest of a sentence, and ends with what to write.
	why string
	// meant is zero if only the version is wrong. Otherwise counted says whether that kind changes the figures.
	meant   groupKind
	counted bool
	// apiVersion is the one to write, if that is known, and fieldsDiffer says that more must change with it.
	apiVersion   string
	fieldsDiffer bool
}

func noSuchKind(o *manifest.Object, u *unserved) Mistake {
	m := Mistake{
		Rule: RuleNoSuchKind, At: manifest.Spot{Path: manifest.Path{u.field}},
		Message:     fmt.Sprintf("%s is refused: %s", label(o), u.why),
		Uncounted:   u.meant != groupKind{},
		HidesLimit:  u.meant.isQuota(),
		Corrections: u.corrections(o),
	}
	switch {
	case touchesAll(u.meant), strings.HasSuffix(u.meant.kind, listKind) && o.Value.Get("items").IsSet():
		m.Marks = []string{EveryNamespace}
	case u.counted:
		m.Marks = ownNamespace(o)
	}
	return m
}

// wrongBuiltinVersion judges the version of a kind that its group has, or once had.
func (c *checker) wrongBuiltinVersion(t *objectType) *unserved {
	versions := c.catalog.versions[t.groupKind]
	u := &unserved{field: "apiVersion"}
	i := slices.IndexFunc(versions, func(api schema.API) bool { return api.APIVersion == t.apiVersion() })
	switch {
	case i >= 0 && c.isServed(versions[i]), i < 0 && c.mayExist(t, versions):
		return nil
	case i >= 0:
		u.why = fmt.Sprintf("Kubernetes 1.%d does not serve %s in %s, which was removed in 1.%d", c.Minor(), t.kind, t.apiVersion(), versions[i].Removed)
	default:
		u.why = fmt.Sprintf("Kubernetes has no %s in %s", t.kind, quote(t.apiVersion()))
	}
	successor, found := c.preferred(t.groupKind)
	if !found {
		u.why += "; no version replaces it"
		return u
	}
	u.why += "; write apiVersion: " + successor.APIVersion
	u.apiVersion = successor.APIVersion
	u.fieldsDiffer = i >= 0 && !keepsItsFields(t.apiVersion(), t.kind)
	if group := manifest.GroupOf(successor.APIVersion); group != t.group {
		u.meant = groupKind{group, t.kind}
		u.counted = c.catalog.counts(u.meant)
	}
	return u
}

func (c *checker) isServed(api schema.API) bool { return api.Removed == 0 || c.Minor() < api.Removed }

// mayExist reports whether a version that the table lacks may be served all the same. k8s.io/api forgets alpha
// versions, and does not know those of a later release.
func (c *checker) mayExist(t *objectType, known []schema.API) bool {
	if wellFormed, _ := regexp.MatchString(`^v[1-9]\d*((alpha|beta)[1-9]\d*)?$`, t.version); !wellFormed {
		return false
	}
	if strings.Contains(t.version, "alpha") && strings.HasSuffix(t.group, ".k8s.io") {
		return true
	}
	isAsMature := func(api schema.API) bool { return compareVersions(api.APIVersion, t.apiVersion()) > 0 }
	return c.Minor() > schema.NewestMinor && !slices.ContainsFunc(known, isAsMature)
}

// compareVersions puts the more mature of two apiVersions last.
func compareVersions(a, b string) int {
	return version.CompareKubeAwareVersionStrings(a[strings.IndexByte(a, '/')+1:], b[strings.IndexByte(b, '/')+1:])
}

// preferred returns the most mature version that the target serves of a built-in kind, in its group or else in another.
func (c *checker) preferred(name groupKind) (schema.API, bool) {
	isRemoved := func(api schema.API) bool { return !c.isServed(api) }
	served := slices.DeleteFunc(slices.Clone(c.catalog.versions[name]), isRemoved)
	if len(served) == 0 {
		served = slices.DeleteFunc(slices.Clone(schema.BuiltinAPIs()), func(api schema.API) bool { return api.Kind != name.kind || isRemoved(api) })
	}
	if len(served) == 0 {
		return schema.API{}, false
	}
	return slices.MaxFunc(served, func(a, b schema.API) int { return compareVersions(a.APIVersion, b.APIVersion) }), true
}

func wrongCustomVersion(t *objectType, crd *manifest.Object) *unserved {
	versions := crd.Value.Get("spec", "versions")
	var served []string
	for _, v := range versions.Items() {
		name := v.Get("name").Str()
		if name == "" || isTemplated(name) {
			return nil
		}
		if flag := v.Get("served"); flag.Kind() != manifest.Bool || flag.IsTrue() {
			served = append(served, name)
		}
	}
	if versions.Kind() != manifest.List || versions.Len() == 0 || slices.Contains(served, t.version) {
		return nil
	}
	why := fmt.Sprintf("%s does not serve the version %s", label(crd), quote(t.version))
	if len(served) == 0 {
		return &unserved{field: "apiVersion", why: why + ", nor any other"}
	}
	best := slices.MaxFunc(served, version.CompareKubeAwareVersionStrings)
	u := &unserved{field: "apiVersion", apiVersion: t.group + "/" + best}
	u.why = why + "; write apiVersion: " + shorten.To(u.apiVersion, longestQuoted)
	u.fieldsDiffer = isRetiredWithOtherFields(versions, t.version, best)
	return u
}

// wrongKind looks for the kind that was meant by one that its group does not have. It returns nil if there is none,
// since the kind may then be that of a CRD which is not among the inputs.
func (c *checker) wrongKind(t *objectType) *unserved {
	meant, found := c.kindMeant(t)
	if !found {
		return nil
	}
	u := &unserved{field: "apiVersion", meant: meant}
	apiVersion := meant.group + "/<version>"
	if api, isBuiltin := c.preferred(meant); isBuiltin && c.catalog.versions[meant] != nil {
		apiVersion = api.APIVersion
		u.meant.group = manifest.GroupOf(apiVersion)
		u.apiVersion = apiVersion
	} else if t.group != "" {
		u.apiVersion = meant.group + "/" + t.version
	}
	// Only what is wrong changes.
	if u.meant.group == t.group {
		u.apiVersion = t.apiVersion()
	}
	u.counted = c.catalog.counts(u.meant)
	var edits []string
	if u.meant.group != t.group {
		edits = append(edits, "apiVersion: "+shorten.To(apiVersion, longestQuoted))
	}
	if meant.kind != t.kind {
		u.field = "kind"
		edits = append(edits, "kind: "+shorten.To(meant.kind, longestQuoted))
	}
	u.why = fmt.Sprintf("there is no kind %s in %s; write %s", quote(t.kind), quote(t.apiVersion()), strings.Join(edits, " and "))
	return u
}

func (c *checker) kindMeant(t *objectType) (groupKind, bool) {
	// Any kind may be defined in Cozystack's group, and the reservation rules ask for its definition.
	if t.group == cozystackGroup || isOfAnotherProgram(t) {
		return groupKind{}, false
	}
	if kind := nearKind(t.kind, c.catalog.kindsIn(t.group), !isBuiltinGroup(t.group)); kind != "" {
		return groupKind{t.group, kind}, true
	}
	// An apiVersion that lost its version is taken for a version of the core group.
	written := t.group
	if written == "" && strings.Contains(t.version, ".") {
		written = t.version
	}
	if name := (groupKind{written, t.kind}); c.catalog.knows(name) {
		return name, true
	}
	for _, name := range c.catalog.kinds {
		if name.kind == t.kind && isSlipForGroup(written, name.group) {
			return name, true
		}
	}
	// The group of a CRD must have a dot.
	if isBuiltinGroup(t.group) || !strings.Contains(t.group, ".") {
		return c.builtinNear(t.kind)
	}
	return groupKind{}, false
}

// isOfAnotherProgram recognises the files of Datadog's catalog, OpenSLO and Nobl9. Each has a kind for a service, under
// an apiVersion that no CRD could have, and none is applied to a cluster.
func isOfAnotherProgram(t *objectType) bool {
	return t.group == "openslo" || t.group == "n9" || t.apiVersion() == "v3" && t.kind == "service"
}

// builtinNear returns the built-in kind, of any group, that is nearest to a name.
func (c *checker) builtinNear(written string) (groupKind, bool) {
	builtin := slices.DeleteFunc(slices.Clone(c.catalog.kinds), func(name groupKind) bool { return c.catalog.versions[name] == nil })
	kinds := make([]string, len(builtin))
	for i, name := range builtin {
		kinds[i] = name.kind
	}
	if i := slices.Index(kinds, nearKind(written, kinds, false)); i >= 0 {
		return builtin[i], true
	}
	return groupKind{}, false
}
