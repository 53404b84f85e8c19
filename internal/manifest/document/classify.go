package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/manifest"
)

// classify adds the value at path in a piece as an object, as the objects that it lists, or as something else.
func (h *harvest) classify(d *draft, value manifest.Value, path manifest.Path, list *listHeader) {
	if list != nil {
		value = list.complete(value)
	}
	o := manifest.NewObject(value, d.origin(path))
	header, isList := headerOf(value)
	switch {
	case strings.HasPrefix(o.Kind, "ENC[") || strings.HasPrefix(o.APIVersion, "ENC["):
		h.skip(o, "encrypted with SOPS, its kind included")
	case header != nil && !value.Get("items").IsSet() && (strayItemsKey(value) != "" || isList && hasKeyOfNoList(value)):
		h.reject(d, o, path, list != nil)
	case isList:
		if value.Get("serverVersion").IsSet() {
			h.Problems = append(h.Problems, mergedVersion(d, path))
		}
		h.HasList = true
		header.paged = header.paged || list != nil && list.paged
		for i, item := range value.Get("items").Items() {
			h.classify(d, item, path.With("items", i), header)
		}
	case o.APIVersion != "" && o.Kind != "" && o.Kind != "List":
		o.Paged = list != nil && list.paged
		o.IdleHook = IsIdleHook(o) && isChartPath(d.sourceComment())
		h.Objects = append(h.Objects, o)
	case list == nil && kindless(value) != "":
		o.Kindless = kindless(value)
		if o.Kindless == manifest.HelmChart {
			o.Name = value.Get("name").Text()
		}
		h.Objects = append(h.Objects, o)
	case list == nil && isHelmPreamble(value):
	default:
		h.reject(d, o, path, list != nil)
	}
}

// hasKeyOfNoList reports whether a list has more than its header and items, as when they have lost their indentation.
func hasKeyOfNoList(list manifest.Value) bool {
	for key := range list.Entries() {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "items", "functionConfig", "results"}, key) {
			return true
		}
	}
	return false
}

// mergedVersion reports the output of kubectl version that a list was appended to.
func mergedVersion(d *draft, path manifest.Path) manifest.Problem {
	return manifest.Problem{
		Rule:     RuleDroppedContent,
		Message:  `the output of kubectl version has no "---" between it and the list, so the server's version is not read`,
		Help:     `Put a line with "---" between them.`,
		Location: d.tree().locate(manifest.Spot{Path: path.With("serverVersion"), Key: true}),
	}
}

func (h *harvest) skip(o *manifest.Object, reason string) {
	start := o.Origin.Start()
	h.Skipped = append(h.Skipped, manifest.Skip{File: start.File, Line: start.Line, Reason: reason})
}

// reject counts something that is not an object.
func (h *harvest) reject(d *draft, o *manifest.Object, path manifest.Path, isItem bool) {
	reason, help := whyNoObject(o.Value)
	h.skip(o, "not a manifest: "+reason)
	p := manifest.Problem{Rule: RuleNotAManifest, Help: help, Subject: reason, Location: o.Origin.Start()}
	p.Message = "the document is not a Kubernetes object and was not audited: " + reason
	if isItem {
		p.Message = "the list item is not a Kubernetes object and was not audited: " + reason
	}
	// Only what is nearly an object is quoted. Anything else may be a file of passwords, or the cut-off end of a Secret.
	halfHeader := o.Value.Get("apiVersion").IsSet() || o.Value.Get("kind").IsSet()
	if halfHeader {
		p.Location = d.tree().locate(manifest.Spot{Path: path})
	}
	if isItem || halfHeader && (o.Value.Get("metadata").Kind() != manifest.Absent || o.Value.Get("spec").Kind() != manifest.Absent) {
		h.Problems = append(h.Problems, stray{p, o.Value}.reported())
	} else {
		h.strays = append(h.strays, stray{p, o.Value})
	}
}

func whyNoObject(value manifest.Value) (reason, help string) {
	switch itemsKey := strayItemsKey(value); {
	case value.Kind() == manifest.List && (value.Index(0).Get("kind").IsSet() || listsObjects(value)):
		return "it is a list", `Put the objects under "items" in a document with "apiVersion: v1" and "kind: List".`
	case value.Kind() != manifest.Map:
		return fmt.Sprintf("it is %s", value.Kind()), ""
	case itemsKey == "items":
		help = `A list needs "apiVersion: v1" and "kind: List". kubectl writes the kind last, so this may be an export that was cut off.`
	case itemsKey != "":
		return fmt.Sprintf("it has objects under %q", itemsKey), `Write "items", in a document with "apiVersion: v1" and "kind: List".`
	}
	var missing, slips []string
	for _, name := range []string{"apiVersion", "kind"} {
		field := value.Get(name)
		if field.IsSet() && field.Kind() != manifest.String {
			return fmt.Sprintf("its %s is %s, not a string", name, field.Kind()), ""
		}
		if field.Str() != "" {
			continue
		}
		missing = append(missing, name)
		switch key, _ := keyNear(value, name); {
		case key == "" || key == name:
		case strings.EqualFold(key, name) && len(slips) == 0:
			slips = append(slips, fmt.Sprintf("Keys are case-sensitive: write %q, not %q.", name, key))
		default:
			slips = append(slips, fmt.Sprintf("Write %q, not %q.", name, key))
		}
	}
	help = cmp.Or(strings.Join(slips, " "), help)
	if len(missing) == 0 && !value.Get("items").IsSet() {
		return "it is a list with no items, and with keys that a list does not have", `Indent the objects under "items".`
	}
	if len(missing) == 0 {
		return fmt.Sprintf("its items are %s, not a list", value.Get("items").Kind()), ""
	}
	return "it has no " + strings.Join(missing, " and no "), help
}

// kindless recognises the documents that count as objects although they have no kind.
func kindless(value manifest.Value) manifest.Kindless {
	apiVersion := value.Get("apiVersion").Str()
	switch {
	case value.Get("kind").IsSet():
		return ""
	case value.Get("serverVersion").Kind() == manifest.Map:
		return manifest.KubectlVersion
	case value.Get("measurements").Kind() == manifest.List:
		return manifest.Measurements
	case (apiVersion == "v1" || apiVersion == "v2") &&
		value.Get("name").IsSet() && value.Get("version").IsSet() && value.Get("kubeVersion").IsSet():
		return manifest.HelmChart
	}
	return ""
}

// isHelmPreamble recognises what Helm prints before its output when it pulls a chart from an OCI registry.
func isHelmPreamble(value manifest.Value) bool {
	for key := range value.Entries() {
		if key != "Pulled" && key != "Pulling" && key != "Digest" {
			return false
		}
	}
	return value.Kind() == manifest.Map && value.Len() > 0
}

// IsIdleHook reports whether o is annotated as a hook that Helm runs only to test, delete or roll back a release.
// kubectl ignores the annotation.
// https://github.com/helm/helm/blob/v4.3.2/pkg/release/v1/util/manifest_sorter.go
func IsIdleHook(o *manifest.Object) bool {
	idle := []string{"test", "test-success", "test-failure", "pre-delete", "post-delete", "pre-rollback", "post-rollback"}
	for event := range strings.SplitSeq(HookEvents(o), ",") {
		if !slices.Contains(idle, strings.ToLower(strings.TrimSpace(event))) {
			return false
		}
	}
	return true
}

// HookEvents returns the events of a Helm hook as they are written, and "" for any other object.
func HookEvents(o *manifest.Object) string {
	return o.Value.Get("metadata", "annotations", "helm.sh/hook").Str()
}

// isChartPath tells Helm's "# Source:" comment from one that credits a web page.
func isChartPath(comment string) bool {
	return strings.Contains(comment, "/templates/") && !strings.Contains(comment, "://")
}
