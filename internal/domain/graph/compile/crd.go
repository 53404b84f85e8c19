package compile

import (
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/plural"
)

// checkCRDHeader checks what kro copies from spec.schema into its CRD, apart from the fields. The API server's own
// package for this links gRPC, so test/differential holds these checks against the real server.
// https://github.com/kubernetes-sigs/kro/blob/v0.9.4/pkg/graph/crd/crd.go
// https://github.com/kubernetes/apiextensions-apiserver/blob/v0.37.2/pkg/apis/apiextensions/validation/validation.go
func (u *unit) checkCRDHeader(written graph.Written) {
	u.checkCRDName(written)
	for _, key := range []string{"shortNames", "categories"} {
		if names := written.Get(key); u.hasShape(names, schema.ListOf(schema.Of(schema.String))) {
			u.checkAliases(names)
		}
	}
	if columns := written.Get("additionalPrinterColumns"); u.hasShape(columns, schema.ListOf(columnType())) {
		for i, column := range columns.Value.Items() {
			u.checkColumn(graph.Written{Value: column, Path: columns.Path.With(i)})
		}
	}
	texts := schema.MapOf(schema.Of(schema.String))
	if metadata := written.Get("metadata"); u.hasShape(metadata, schema.StructOf(map[string]*schema.Type{"labels": texts, "annotations": texts})) {
		u.checkCRDMetadata(metadata)
		u.checkApproval(written)
	}
}

// addCRDProblem reports a fault outside SimpleSchema, for which the rule's own remedy is of no use.
func (d *Definition) addCRDProblem(spot manifest.Spot, format string, args ...any) *graph.Problem {
	problem := d.Add(graph.InvalidSchema, spot, format, args...)
	problem.Help = "Correct this value. kro copies it into the CRD, and until the API server accepts that, no instance can be created."
	return problem
}

// hasShape reports unknown keys and values of the wrong type.
func (u *unit) hasShape(w graph.Written, t *schema.Type) bool {
	faults := schema.Validator{ShapeOnly: true}.Validate(t, w.Value, w.Path)
	for _, fault := range faults {
		u.addCRDProblem(fault.Spot, "%s", fault.Message)
	}
	return len(faults) == 0
}

// refuse reports a value for the first of the reasons, unless there is none or a deployer has yet to fill it in.
func (u *unit) refuse(w graph.Written, reasons ...string) {
	if len(reasons) == 0 || manifest.IsPlaceholder(w.Value.Str()) {
		return
	}
	value := "missing"
	if w.Value.IsSet() {
		value = schema.Describe(w.Value)
	}
	reason := withoutExamples(reasons[0])
	u.addCRDProblem(w.Spot(), "the API server refuses the CRD: %s is %s; %s", w.Path, value, reason).Subject = w.Path.String()
}

// withoutExamples drops the examples and the pattern with which Kubernetes ends a reason.
func withoutExamples(reason string) string {
	reason, _, _ = strings.Cut(reason, " (e.g. ")
	return reason
}

func (u *unit) checkCRDName(written graph.Written) {
	kind, version := written.Get("kind"), written.Get("apiVersion")
	// A kind that is too long by itself has been reported.
	if length := len(kind.Value.Str()); length <= validation.DNS1035LabelMaxLength && length+len("List") > validation.DNS1035LabelMaxLength {
		u.refuse(kind, `with "List" after it, it must have at most 63 characters`)
	}
	if len(version.Value.Str()) > validation.DNS1035LabelMaxLength {
		u.refuse(version, "it must have at most 63 characters")
	}
	group := written.Get("group")
	if group.Value.IsSet() && len(plural.Of(strings.ToLower(kind.Value.Str()))+"."+group.Value.Str()) > validation.DNS1123SubdomainMaxLength {
		u.refuse(group, "with the kind's plural before it, it must have at most 253 characters")
	}
}

// checkAliases checks short names or categories. kro's own CRD makes each list a set of at most 32.
func (u *unit) checkAliases(list graph.Written) {
	const maxAliases = 32
	if list.Value.Len() > maxAliases {
		u.addCRDProblem(list.Spot(), "%s has %d names, and the limit is %d", list.Path, list.Value.Len(), maxAliases)
		return
	}
	var earlier []string
	for i, name := range list.Value.Items() {
		w := graph.Written{Value: name, Path: list.Path.With(i)}
		if slices.Contains(earlier, name.Str()) {
			u.addCRDProblem(w.Spot(), "%s has %.80q twice", list.Path, name.Str())
			continue
		}
		earlier = append(earlier, name.Str())
		u.refuse(w, validation.IsDNS1035Label(name.Str())...)
	}
}

func columnType() *schema.Type {
	text := schema.Of(schema.String)
	return schema.StructOf(map[string]*schema.Type{
		"name": text, "type": text, "format": text, "description": text, "jsonPath": text, "priority": schema.Of(schema.Int),
	})
}

func (u *unit) checkColumn(column graph.Written) {
	if name := column.Get("name"); name.Value.Str() == "" {
		u.refuse(name, "a column needs a name")
	}
	types := []string{"boolean", "date", "integer", "number", "string"}
	if typ := column.Get("type"); !slices.Contains(types, typ.Value.Str()) {
		u.refuse(typ, "it must be one of "+strings.Join(types, ", "))
	}
	formats := []string{"byte", "date", "date-time", "double", "float", "int32", "int64", "password"}
	if format := column.Get("format"); format.Value.Str() != "" && !slices.Contains(formats, format.Value.Str()) {
		u.refuse(format, "it must be one of "+strings.Join(formats, ", "))
	}
	if path := column.Get("jsonPath"); !strings.HasPrefix(path.Value.Str(), ".") {
		u.refuse(path, "it must begin with a dot, as in .spec.name")
	}
}

func (u *unit) checkCRDMetadata(metadata graph.Written) {
	labels, annotations := metadata.Get("labels"), metadata.Get("annotations")
	for key := range labels.Value.Entries() {
		label := labels.Get(key)
		u.checkMetadataKey(label, key)
		u.refuse(label, validation.IsValidLabelValue(label.Value.Str())...)
	}
	for key := range annotations.Value.Entries() {
		// Case does not matter in the key of an annotation.
		u.checkMetadataKey(annotations.Get(key), strings.ToLower(key))
	}
}

func (u *unit) checkMetadataKey(entry graph.Written, key string) {
	if len(validation.IsQualifiedName(key)) > 0 && !manifest.IsPlaceholder(key) {
		u.addCRDProblem(graph.KeyAt(entry.Path), "the API server refuses the CRD: the key of %s must be a name such as app or example.com/app", entry.Path)
	}
}

// checkApproval checks that a group of Kubernetes' own has the annotation that the API server asks of it.
func (u *unit) checkApproval(written graph.Written) {
	const key = apiextensionsv1.KubeAPIApprovedAnnotation
	group, approval := written.Get("group"), written.Get("metadata").Get("annotations").Get(key)
	if !apihelpers.IsProtectedCommunityGroup(group.Value.Str()) {
		return
	}
	switch state, _ := apihelpers.GetAPIApprovalState(map[string]string{key: approval.Value.Str()}); state {
	case apihelpers.APIApprovalMissing:
		u.refuse(group, "a group under k8s.io or kubernetes.io needs "+key+" in spec.schema.metadata.annotations")
	case apihelpers.APIApprovalInvalid:
		u.refuse(approval, `it must be a URL, or begin with "unapproved"`)
	default:
	}
}

// A claimedName is a name that only one CRD of a group can have. Those of kinds and of resources differ in case.
type claimedName struct{ group, name string }

// claimNames reports the first name of a definition's CRD that an earlier one has. The API server stores such a CRD,
// and never serves it.
// https://github.com/kubernetes/apiextensions-apiserver/blob/v0.37.2/pkg/controller/status/naming_controller.go
func (c *Compiler) claimNames(d *Definition) {
	written := schemaOf(d.Object)
	kind, singular := d.Instances.Kind, strings.ToLower(d.Instances.Kind)
	names := []string{kind, kind + "List", singular, plural.Of(singular)}
	spots := slices.Repeat([]manifest.Spot{written.Get("kind").Spot()}, len(names))
	for i, short := range written.Value.Get("shortNames").Items() {
		names = append(names, short.Str())
		spots = append(spots, graph.At(written.Path, "shortNames", i))
	}
	group := manifest.GroupOf(d.Instances.APIVersion)
	for i, name := range names {
		if earlier := c.claimed[claimedName{group, name}]; earlier != nil && name != "" {
			problem := d.addCRDProblem(spots[i], "the CRDs of definitions %q and %q both have the name %.80q in %.80s, so only one will be served",
				earlier.Object.Name, d.Object.Name, name, group)
			problem.Related = []graph.Related{{
				Place: graph.Place{Object: earlier.Object, Spot: schemaOf(earlier.Object).Get("kind").Spot()}, Message: "the earlier definition",
			}}
			return
		}
	}
	for _, name := range names {
		c.claimed[claimedName{group, name}] = d
	}
}
