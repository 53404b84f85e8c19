package graph

import (
	"regexp"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/graph/scan"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// body checks the shape of a node's body, and that its modifiers go with it.
func (r *reader) body(n *Node, node Written) {
	whole := r.WholeBodies && (n.Body.Writes() || n.Body == Def) && scan.Standalone(r.Syntax.Split(n.Content.Value.Str()))
	if !whole && !r.isMapping(n.Content) {
		n.Malformed = !IsComputed(n.Content.Value)
		return
	}
	switch forEach := KeyAt(n.Path, "forEach"); {
	case n.Repeats && n.Body.Reads():
		r.Judge(r.ForEachRef, forEach, "forEach on "+string(n.Body))
	case n.Repeats && n.Body == Patch:
		r.Judge(r.ForEachPatch, forEach, "forEach on patch")
	}
	if n.Body == Patch && r.Strict {
		r.releasedPatch(n, node)
	}
	switch {
	case whole:
	case n.Body.Writes():
		r.manifest(n)
	case n.Body.Reads():
		r.reference(n)
	case n.Body == Metric:
		r.metric(n.Content)
	case n.Body == Inline:
		r.inline(n, node)
	case r.WholeBodies:
		for _, key := range []string{"apiVersion", "kind"} {
			if n.Content.Value.Get(key).Kind() != manifest.Absent {
				r.invalid(KeyAt(n.Content.Path, key), "def %q may not have the key %s; to create an object, use template", n.ID, key)
			}
		}
	}
}

// misspelt reports a key that stands in the place of one that the node needs, and is false if there is none.
func (r *reader) misspelt(n *Node, code Code, parent Written, key string) bool {
	meant := parent.Meant(key, key)
	written := meant.Path[len(meant.Path)-1]
	if written == key {
		return false
	}
	n.Misspelt = append(n.Misspelt, meant.Path)
	r.Add(code, KeyAt(meant.Path), "in node %q, %s has no field %.80q; did you mean %q?", n.ID, parent.Path[len(parent.Path)-1], written, key)
	return true
}

// hasMetadata checks that a manifest or a reference has a mapping there.
func (r *reader) hasMetadata(n *Node) bool {
	return !r.misspelt(n, InvalidStructure, n.Content, "metadata") && r.isMapping(n.Content.Get("metadata"))
}

// header checks what every manifest and reference begins with.
func (r *reader) header(n *Node) {
	for _, key := range []string{"apiVersion", "kind"} {
		w := n.Content.Get(key)
		if r.misspelt(n, InvalidStructure, n.Content, key) || !r.is(manifest.String, w) {
			continue
		}
		text := w.Value.Text()
		if text == "" || key == "apiVersion" && !scan.Has(text) && !IsComputed(w.Value) && (strings.Count(text, "/") > 1 || strings.HasSuffix(text, "/")) {
			r.invalid(w.Spot(), "%.80q is not a valid %s", text, key)
			n.Malformed = true
		}
	}
}

func (r *reader) manifest(n *Node) {
	r.header(n)
	metadata := n.Content.Get("metadata")
	if !r.Strict && r.HasExpression(metadata.Value) || !r.hasMetadata(n) {
		return
	}
	switch name := metadata.Get("name"); {
	case r.misspelt(n, UnknownField, metadata, "name"):
	case !name.Value.IsSet() || name.Value.Kind() == manifest.String && name.Value.Text() == "":
		r.invalid(name.Spot(), "the %s of node %q needs a metadata.name", n.Body, n.ID)
	case n.Finalizes != "" && !n.Repeats && r.HasExpression(name.Value):
		r.Judge(Unsettled, name.Spot(), "a computed name on a node with finalizes and no forEach")
	}
	if r.HasSchema {
		r.ownLabels(metadata)
	}
	if n.Body == Patch && r.Strict && n.Content.Value.Get("status").IsSet() {
		for key := range n.Content.Value.Entries() {
			if !slices.Contains([]string{"apiVersion", "kind", "metadata", "status", "subresource"}, key) {
				r.invalid(KeyAt(n.Content.Path, key), "patch %q writes both status and %s; use one patch for each", n.ID, key)
				break
			}
		}
	}
	sub := n.Content.Get("subresource")
	if text := sub.Value.Text(); n.Body == Patch && r.Strict && sub.Value.IsSet() && text != "" && text != "status" && !IsComputed(sub.Value) {
		r.invalid(sub.Spot(), "the subresource of a patch can only be status, not %s", schema.Describe(sub.Value))
	}
}

// ownLabels checks for the prefixes that kro keeps for itself: in labels always, and in annotations since 0.9.4.
// https://github.com/kubernetes-sigs/kro/blob/v0.9.4/pkg/graph/validation.go
func (r *reader) ownLabels(metadata Written) {
	for _, field := range []string{"labels", "annotations"} {
		for key := range metadata.Value.Get(field).Entries() {
			switch spot := KeyAt(metadata.Path, field, key); {
			case !strings.HasPrefix(key, "kro.run/") && !strings.HasPrefix(key, "internal.kro.run/"):
			case field == "labels":
				r.invalid(spot, "the key %.80q in %s has a prefix that kro keeps for itself", key, field)
			case key == "kro.run/deletion-policy":
				r.Add(VersionDependent, spot, "the annotation %q works in kro 0.10 and later, behind the DeletionPolicy feature gate; "+
					"0.9.4 refuses it, and 0.9.3 and earlier ignore it", key)
			default:
				r.Add(VersionDependent, spot, "kro 0.9.4, 0.10 and later refuse the annotation %.80q for its prefix; 0.9.3 and earlier accept it", key)
			}
		}
	}
}

// releasedPatch checks for what the commit that the dialect follows allows in a patch, and kro's first release of Graph
// does not.
// https://github.com/kubernetes-sigs/kro/blob/v0.10.0/api/v1alpha1/graph_types.go
func (r *reader) releasedPatch(n *Node, node Written) {
	for _, key := range []string{"body", "subresource"} {
		if n.Content.Value.Get(key).IsSet() {
			r.Add(VersionDependent, KeyAt(n.Content.Path, key), "a patch has %s only in commits before kro 0.10", key).
				Help = "Write the fields beside apiVersion and kind, as in a template. A status key selects that subresource."
		}
	}
	if node.Value.Get("readyWhen").Len() > 0 {
		r.Add(VersionDependent, KeyAt(n.Path, "readyWhen"), "kro 0.10 and later refuse readyWhen on a patch").
			Help = "Add a ref node for the patch's target, and put readyWhen on that."
	}
}

// reference checks which of a name and a selector there is. The compiler checks the keys, by type.
func (r *reader) reference(n *Node) {
	r.header(n)
	metadata := n.Content.Get("metadata")
	name, selector := metadata.Get("name"), n.Selector()
	named := name.Value.IsSet() && (name.Value.Kind() != manifest.String || name.Value.Text() != "")
	switch {
	case n.Body == Watch:
		if named {
			r.invalid(KeyAt(name.Path), "watch %q reads a list, so it has no metadata.name; to read one object, use ref", n.ID)
			n.Malformed = true
		}
		r.ignoredInWatch(n)
		return
	case !r.hasMetadata(n):
	case !named && !selector.Value.IsSet() &&
		(r.misspelt(n, InvalidStructure, metadata, "name") || r.Strict && r.misspelt(n, InvalidStructure, metadata, "selector")):
	case !r.Strict && selector.Value.IsSet():
		r.invalid(KeyAt(selector.Path), "ref %q reads one object by name; to read a list, use watch", n.ID)
	case !r.Strict && !named:
		r.invalid(name.Spot(), "ref %q needs a metadata.name", n.ID)
	case named == selector.Value.IsSet():
		r.invalid(metadata.Spot(), "%s %q needs exactly one of metadata.name and metadata.selector", n.Body, n.ID)
	default:
		return
	}
	n.Malformed = !IsComputed(metadata.Value)
}

// ignoredInWatch reports the keys that a watch does not have. With its selector misspelt, it reads every object.
func (r *reader) ignoredInWatch(n *Node) {
	check := func(w Written, known ...string) {
		for key := range w.Value.Entries() {
			// A key that holds an expression, or stands for a required one, has a finding of its own.
			if spot := KeyAt(w.Path, key); !slices.Contains(known, key) && !scan.Has(key) && !n.IsMisspelt(spot.Path) {
				r.Add(IgnoredKey, spot, "watch %q has the unknown key %.80q, which the controller ignores%s", n.ID, key, suggest.Hint(key, known))
			}
		}
	}
	check(n.Content, "apiVersion", "kind", "metadata", "selector")
	// So has a name, which is left out here so that it is not suggested.
	metadata := n.Content.Get("metadata")
	if metadata.Value.Get("name").Kind() != manifest.Absent {
		metadata.Value = metadata.Value.With(manifest.Path{"name"}, manifest.Value{})
	}
	check(metadata, "namespace", "selector")
}

func (r *reader) metric(w Written) {
	literal := func(w Written) bool { return w.Value.IsSet() && !IsComputed(w.Value) && !r.HasExpression(w.Value) }
	const pattern = `^[a-zA-Z_:][a-zA-Z0-9_:]*$`
	if name := w.Get("name"); r.is(manifest.String, name) && !IsComputed(name.Value) && !regexp.MustCompile(pattern).MatchString(name.Value.Text()) {
		r.invalid(name.Spot(), "the metric name %.80q does not match %s", name.Value.Text(), pattern)
	}
	if value := w.Get("value"); !value.Value.IsSet() {
		r.invalid(value.Spot(), "%s is required", value.Path)
	}
	if typ := w.Get("type"); literal(typ) && typ.Value.Str() != "gauge" {
		r.invalid(typ.Spot(), "the type of a metric can only be gauge, not %s", schema.Describe(typ.Value))
	}
	if labels := w.Get("labels"); labels.Value.IsSet() {
		r.isMapping(labels)
	}
}

func (r *reader) inline(n *Node, node Written) {
	for _, key := range r.Modifiers {
		if node.Value.Get(key).IsSet() {
			r.invalid(KeyAt(n.Path, key), "graph node %q takes no %s; put it on the nodes inside", n.ID, key)
		}
	}
	r.onlyKeys(n.Content, "nodes")
	n.Nodes = r.nodes(n.Content.Get("nodes"))
}

func (r *reader) checkFinalizers(nodes []*Node) {
	for _, n := range nodes {
		if n.Finalizes == "" || IsComputed(manifest.StringValue(n.Finalizes)) {
			continue
		}
		spot := At(n.Path, "finalizes")
		switch target := slices.IndexFunc(nodes, func(other *Node) bool { return other.ID == n.Finalizes }); {
		case n.Body == Def || n.Body == Metric:
			r.invalid(spot, "%s %q makes no object, so it cannot finalize another", n.Body, n.ID)
		case target < 0:
			ids := make([]string, len(nodes))
			for i, other := range nodes {
				ids[i] = other.ID
			}
			r.invalid(spot, "node %q finalizes %.80q, which is not a node%s", n.ID, n.Finalizes, suggest.Hint(n.Finalizes, ids))
		case nodes[target] == n:
			r.invalid(spot, "node %q cannot finalize itself", n.ID)
		case nodes[target].Body != "" && !nodes[target].Body.Writes():
			r.invalid(spot, "node %q finalizes %q, which is a %s; only a template or a patch can be finalized", n.ID, n.Finalizes, nodes[target].Body)
		}
	}
}
