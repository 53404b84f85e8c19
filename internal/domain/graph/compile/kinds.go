package compile

import (
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/graph"
	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// Kind is what the inputs and Kubernetes say about an apiVersion and kind.
type Kind struct {
	// Type is Dyn if there is no schema.
	Type *schema.Type
	// Known says that the kind exists, and so that its scope is known too.
	Known         bool
	ClusterScoped bool
	// Missing says why a kind of a built-in group cannot exist.
	Missing string
	// definition is the one that declares the kind, unless a CRD does.
	definition *Definition
}

// Kind resolves a kind: kro's own, a CRD's, a valid definition's, or a built-in one.
func (c *Compiler) Kind(apiVersion, kind string) Kind { return c.kindIn(0, apiVersion, kind) }

// kindIn is Kind for a definition of a loop. The kinds of that loop are dyn, since none can be compiled first.
func (c *Compiler) kindIn(loop int, apiVersion, kind string) Kind {
	found := Kind{Known: true, ClusterScoped: c.inventory.ClusterScoped(manifest.GroupOf(apiVersion), kind)}
	if c.DialectOf(apiVersion, kind) != nil {
		return found
	}
	if crd := c.crdKind(apiVersion, kind); crd.Known {
		found.Type = crd.Type
		return found
	}
	if found.definition = c.DefinitionOf(apiVersion, kind); found.definition != nil {
		if found.definition.loop == loop {
			return found
		}
		if c.compile(found.definition, 0, &Budget{}); !found.definition.Invalid {
			found.Type = found.definition.Instances.Resource
			return found
		}
	}
	if found.Type, found.Known = schema.Builtin(apiVersion, kind); found.Known {
		// The table describes only part of these two, which is not enough to type an expression.
		if kind == "CustomResourceDefinition" || kind == "APIService" {
			found.Type = nil
		}
		return found
	}
	if schema.IsBuiltinGroup(apiVersion) {
		found.Missing = missingKind(apiVersion, kind)
	}
	return found
}

// findLoops groups the definitions that need one another's types.
func (c *Compiler) findLoops() {
	index := make(map[*Definition]int, len(c.Definitions))
	for i, d := range c.Definitions {
		index[d] = i
	}
	uses := make([][]int, len(c.Definitions))
	for i, d := range c.Definitions {
		for _, node := range d.Dialect.Nodes(d.Object.Value).Value.Items() {
			for _, body := range node.Entries() {
				apiVersion, kind := body.Get("apiVersion").Str(), body.Get("kind").Str()
				if used := c.DefinitionOf(apiVersion, kind); used != nil && !c.crdKind(apiVersion, kind).Known {
					uses[i] = append(uses[i], index[used])
				}
			}
		}
	}
	for i, loop := range components(uses) {
		c.Definitions[i].loop = loop
	}
}

func (c *Compiler) crdKind(apiVersion, kind string) Kind {
	group := manifest.GroupOf(apiVersion)
	spec, ok := c.crds[manifest.TypeOf(group, kind)]
	if !ok {
		return Kind{}
	}
	return c.crdTypes.Get(typeName{apiVersion, kind}, func() Kind { return versionOf(spec, strings.TrimPrefix(apiVersion, group+"/")) })
}

// hides reports whether a path of an object leads to a type that the cluster knows and we do not: a field of the
// status that its definition takes from an unresolved kind.
func (k Kind) hides(path []string) bool {
	if k.definition == nil || k.Type == nil || len(path) > 0 && path[0] != "status" {
		return false
	}
	unresolved := k.definition.Instances.unresolved
	return len(path) < 2 && len(unresolved) > 0 || len(path) >= 2 && unresolved[path[1]]
}

func versionOf(spec manifest.Value, version string) Kind {
	for _, v := range spec.Get("versions").Items() {
		if v.Get("name").Str() == version {
			return Kind{Known: true, Type: schema.Resource(schema.FromOpenAPI(v.Get("schema", "openAPIV3Schema")))}
		}
	}
	return Kind{}
}

func missingKind(apiVersion, kind string) string {
	message := fmt.Sprintf("Kubernetes has no kind %.80q in %.80s", kind, apiVersion)
	if versions := schema.BuiltinVersions(kind); len(versions) > 0 {
		return message + "; it is in " + strings.Join(versions, ", ")
	}
	return message + suggest.Hint(kind, schema.BuiltinKinds(apiVersion))
}

// resolveKind types a node that names a kind.
func (u *unit) resolveKind(n *Node) {
	apiVersion, kind := n.Content.Get("apiVersion"), n.Content.Get("kind")
	verdict := u.Dialect.DynamicTemplate
	if n.Body.Reads() {
		verdict = u.Dialect.DynamicRef
	}
	for _, w := range []graph.Written{n.Content, apiVersion, kind} {
		computed := u.Dialect.HasExpression(w.Value)
		if n.Dynamic = computed || graph.IsComputed(w.Value); !n.Dynamic {
			continue
		}
		if computed {
			u.Judge(verdict, w.Spot(), fmt.Sprintf("an expression in the %s of a %s", w.Path[len(w.Path)-1], n.Body))
		}
		if verdict != graph.Refused {
			u.Add(graph.DynamicKind, w.Spot(), "the kind of node %q is computed, so its fields are checked only once it is rendered", n.ID)
		}
		return
	}
	if apiVersion.Value.Str() == "" || kind.Value.Str() == "" {
		return
	}
	n.Kind = u.kindIn(u.loop, apiVersion.Value.Str(), kind.Value.Str())
	switch name := apiVersion.Value.Str() + " " + kind.Value.Str(); {
	case n.Kind.Missing != "":
		u.Add(graph.NoSuchKind, kind.Spot(), "%s", n.Kind.Missing)
	case n.Kind.Known:
		u.checkNamespace(n)
	case !u.unknownKinds[name]:
		u.unknownKinds[name] = true
		problem := u.Add(graph.UnknownKind, kind.Spot(), "there is no schema for %.160s among the inputs, so its fields are not checked", name)
		if problem.Subject = name; n.Kind.definition != nil {
			problem.Message = fmt.Sprintf("the definition of %.160s is invalid, so its fields are not checked", name)
			problem.Help = "Correct " + n.Kind.definition.Object.Label() + "."
		}
	}
}

func (u *unit) checkNamespace(n *Node) {
	metadata, kind := n.Content.Get("metadata"), n.Content.Value.Get("kind").Str()
	namespace := metadata.Get("namespace")
	switch set := namespace.Value.IsSet() && namespace.Value.Text() != ""; {
	case !u.Dialect.Strict || metadata.Value.Kind() != manifest.Map:
	case set && n.Kind.ClusterScoped:
		u.Add(graph.InvalidStructure, graph.KeyAt(namespace.Path), "%s is cluster-scoped, so node %q must not set metadata.namespace", kind, n.ID)
	case !set && !n.Kind.ClusterScoped && !n.ReadsList() && u.Instances != nil && u.Instances.ClusterScoped:
		u.Add(graph.InvalidStructure, namespace.Spot(), "node %q must set metadata.namespace: %s is namespaced, and a cluster-scoped instance has none to give it", n.ID, kind)
	}
}

// bodyType returns the type against which a node's body is walked.
func (u *unit) bodyType(n *Node) *schema.Type {
	switch {
	case n.Body.Reads():
		return referenceType(n)
	case n.Body == graph.Patch:
		return PatchType(u.Dialect, n.Kind.Type)
	default:
		return n.Kind.Type
	}
}

// PatchType returns the type of a patch on a kind. kro's Graph may nest the fields under body.
func PatchType(dialect *graph.Dialect, kind *schema.Type) *schema.Type {
	if kind.IsDyn() || !dialect.Strict {
		return kind
	}
	return kind.With("body", kind).With("subresource", schema.Of(schema.String))
}

func referenceType(n *Node) *schema.Type {
	text, selector := schema.Of(schema.String), schema.LabelSelector()
	if n.Body == graph.Watch && IsFlatSelector(n.Selector().Value) {
		selector = schema.MapOf(text)
	}
	metadata := schema.StructOf(map[string]*schema.Type{"name": text, "namespace": text, "selector": selector})
	reference := schema.StructOf(map[string]*schema.Type{"apiVersion": text, "kind": text, "metadata": metadata})
	if n.Body == graph.Watch {
		reference.Fields["selector"] = selector
		ignoreOthers(reference, n.Content.Value)
		ignoreOthers(metadata, n.Content.Value.Get("metadata"))
	}
	return reference
}

// ignoreOthers adds to a new struct, as Dyn, the keys of a value that it lacks. The front end has reported them.
func ignoreOthers(t *schema.Type, v manifest.Value) {
	for key := range v.Entries() {
		if _, declared := t.Fields[key]; !declared {
			t.Fields[key] = nil
		}
	}
}

// IsFlatSelector tells a watch's plain map of labels from a LabelSelector.
func IsFlatSelector(selector manifest.Value) bool {
	return selector.Get("matchLabels").Kind() == manifest.Absent && selector.Get("matchExpressions").Kind() == manifest.Absent
}
