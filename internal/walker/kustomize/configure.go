package kustomize

import (
	"encoding/json"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/manifest-audit/audit/internal/manifest"
)

// decode reads a part of kustomize's configuration into its own type. What does not fit is left for the build to refuse.
func decode[T any](n node) T {
	var t T
	_ = json.Unmarshal([]byte(n.String()), &t)
	return t
}

// readTransformers lists the steps of k's own fields, in the order in which kustomize runs them.
func (k *Kustomization) readTransformers() {
	for entry := range k.top.field("patchesStrategicMerge").items() {
		k.readMergePatches(entry)
	}
	for entry := range k.top.field("patches").items() {
		k.readPatch(entry, "patch")
	}
	if k.spec.Namespace != "" {
		k.steps = append(k.steps, &namespaceStep{value: k.top.field("namespace")})
	}
	if k.spec.NamePrefix+k.spec.NameSuffix != "" {
		k.steps = append(k.steps, &affixStep{prefix: k.spec.NamePrefix, suffix: k.spec.NameSuffix})
	}
	for entry := range k.top.field("labels").items() {
		label := decode[types.Label](entry)
		k.steps = append(k.steps, &pairsStep{
			field: "labels", pairs: entry.field("pairs"), selectors: label.IncludeSelectors,
			templates: label.IncludeSelectors || label.IncludeTemplates, specs: label.FieldSpecs,
		})
	}
	if pairs := k.top.field("commonLabels"); pairs.IsSet() {
		k.steps = append(k.steps, &pairsStep{field: "labels", pairs: pairs, selectors: true, templates: true})
	}
	if pairs := k.top.field("commonAnnotations"); pairs.IsSet() {
		k.steps = append(k.steps, &pairsStep{field: "annotations", pairs: pairs, templates: true})
	}
	for entry := range k.top.field("patchesJson6902").items() {
		k.readPatch(entry, "patch")
	}
	for entry := range k.top.field("replicas").items() {
		k.steps = append(k.steps, &replicasStep{entry: entry, name: entry.field("name").Text()})
	}
	for _, field := range []string{"images", "imageTags"} {
		for entry := range k.top.field(field).items() {
			k.steps = append(k.steps, &imageStep{entry: entry})
		}
	}
	k.readReplacements(k.top.field("replacements"))
}

// inlineDocuments returns the documents of a string that kustomize will parse. In a Draft, the one document may stand in
// place of the string.
func (k *Kustomization) inlineDocuments(text node) []node {
	if text.Kind() >= manifest.List && k.asker != nil {
		return []node{text}
	}
	s := scan([]byte(text.Str()))
	for _, r := range []*remark{s.hazard, s.flaw} {
		if r != nil {
			at := text.within(r.line, 1, 1)
			at.Column, at.EndColumn, at.Excerpt = 0, 0, ""
			k.faults = append(k.faults, fault{at: at, text: r.text, certain: r == s.hazard})
			return nil
		}
	}
	return text.inline()
}

// inlineOrPath returns the documents of an entry that may hold either them or a path. A path parses as a string.
func (k *Kustomization) inlineOrPath(entry node) (documents []node, isPath bool) {
	documents = k.inlineDocuments(entry)
	if len(documents) == 0 {
		return nil, !strings.Contains(entry.Str(), "\n")
	}
	return documents, documents[0].Kind() != manifest.Map
}

func (k *Kustomization) inputDocuments(path node) []node {
	if f := k.input(path, path.Text(), false); f != nil {
		return f.documents()
	}
	return nil
}

func (k *Kustomization) readMergePatches(entry node) {
	documents, isPath := k.inlineOrPath(entry)
	if isPath {
		documents = k.inputDocuments(entry)
	}
	k.addPatches(documents, node{}, types.PatchArgs{})
}

// readPatch reads an entry that has a path, or a patch of either kind under textField.
func (k *Kustomization) readPatch(entry node, textField string) {
	var documents []node
	if path := entry.field("path"); path.Text() != "" {
		documents = k.inputDocuments(path)
	}
	if k.omitsEncryptedPatch(entry, documents) {
		return
	}
	if text := entry.field(textField); text.Str() != "" || text.Kind() == manifest.List {
		documents = k.inlineDocuments(text)
	}
	k.addPatches(documents, entry.field("target"), decode[types.PatchArgs](entry.field("options")))
}

func (k *Kustomization) addPatches(documents []node, target node, options types.PatchArgs) {
	var selector *selector
	if target.IsSet() {
		selector = newSelector(decode[types.Selector](target))
	}
	for _, patch := range objects(documents) {
		if patch.Kind() == manifest.List {
			step := newJSONPatch(patch, selector)
			k.steps = append(k.steps, step)
			k.secrets = append(k.secrets, step.secrets()...)
			continue
		}
		k.steps = append(k.steps, &mergePatch{patch: patch, id: idOf(patch.Value), target: selector, options: options})
		k.secrets = append(k.secrets, secretValues(patch.Value)...)
		if r := notAnObject(patch); r != nil {
			k.faults = append(k.faults, *r)
		}
	}
}

// readPlugin reads the configuration of a built-in plugin.
func (k *Kustomization) readPlugin(config node) {
	kind := config.at("kind")
	if r := notAnObject(config); r != nil {
		k.faults = append(k.faults, *r)
		return
	}
	specs := decode[[]types.FieldSpec](config.field("fieldSpecs"))
	switch kind.Str() {
	case "ConfigMapGenerator", "SecretGenerator":
		k.readGenerator(strings.TrimSuffix(kind.Str(), "Generator"), config, config.at("metadata"))
	case "PatchTransformer":
		k.readPatch(config, "patch")
	case "PatchJson6902Transformer":
		k.readPatch(config, "jsonOp")
	case "PatchStrategicMergeTransformer":
		for entry := range config.field("paths").items() {
			k.readMergePatches(entry)
		}
		k.addPatches(k.inlineDocuments(config.field("patches")), node{}, types.PatchArgs{})
	case "NamespaceTransformer":
		k.steps = append(k.steps, &namespaceStep{config.at("metadata", "namespace"), config.field("unsetOnly").IsTrue()})
	case "PrefixTransformer", "SuffixTransformer", "PrefixSuffixTransformer":
		k.steps = append(k.steps, &affixStep{config.field("prefix").Text(), config.field("suffix").Text(), specs})
	case "LabelTransformer":
		k.steps = append(k.steps, &pairsStep{field: "labels", pairs: config.field("labels"), specs: specs, onlySpecs: true})
	case "AnnotationsTransformer":
		k.steps = append(k.steps, &pairsStep{field: "annotations", pairs: config.field("annotations"), specs: specs, onlySpecs: true})
	case "ReplicaCountTransformer":
		entry := config.field("replica")
		k.steps = append(k.steps, &replicasStep{entry: entry, name: entry.field("name").Text(), specs: specs})
	case "ImageTagTransformer":
		k.steps = append(k.steps, &imageStep{entry: config.field("imageTag")})
	case "ReplacementTransformer":
		k.readReplacements(config.field("replacements"))
	case "ValueAddTransformer":
		if path := config.field("targetFilePath"); path.Text() != "" {
			k.input(path, path.Text(), false)
		}
	}
}

// notAnObject says why kustomize refuses a document as a resource, a patch or a plugin's configuration.
func notAnObject(n node) *fault {
	var text string
	switch {
	case n.Kind() != manifest.Map:
		text = fmt.Sprintf("the document is %s, not an object", n.Kind())
	case n.Get("kind").Text() == "":
		text = "the document has no kind"
	case n.Get("metadata", "name").Text() == "":
		text = fmt.Sprintf("the %s has no metadata.name, which kustomize requires", n.Get("kind").Text())
	default:
		return nil
	}
	return &fault{at: n.start(), text: text}
}
