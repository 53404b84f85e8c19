package document

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
)

// isSecret reports whether a line could show part of a Secret's value.
func (t *tree) isSecret(line interval) bool {
	if t.root == nil || t.dropped > 0 {
		return t.maybeSecret()
	}
	secrets := t.secrets()
	i := sort.Search(len(secrets), func(i int) bool { return secrets[i].end > line.start })
	return i < len(secrets) && secrets[i].start < line.end
}

// mayHoldSecret judges a text that has no tree. One with no kind could be the second half of a Secret.
func mayHoldSecret(text string) bool {
	return namesSecret(text) || !hasKey(text, "kind") || strings.Contains(text, "secretGenerator") ||
		hasKey(text, "data") && !strings.Contains(text, "ConfigMap")
}

// namesSecret reports whether text, in YAML or in JSON and however quoted, has a kind that starts with Secret or is a
// slip for it, or a key like stringData.
func namesSecret(text string) bool {
	notInName := func(r rune) bool { return r != '-' && r != '_' && !unicode.IsLetter(r) }
	previous := ""
	for word := range strings.FieldsFuncSeq(text, notInName) {
		afterKind := strings.EqualFold(previous, "kind")
		if manifest.Near(word, "stringData") || afterKind && (strings.HasPrefix(word, "Secret") || manifest.IsSecretKind(word)) {
			return true
		}
		previous = word
	}
	return strings.Contains(text, "stringData") || strings.Contains(text, "kind: Secret")
}

// hasKey reports whether name appears in text as a key of YAML or JSON.
func hasKey(text, name string) bool {
	text = strings.ReplaceAll(text, "\x00", "") // A manifest in an encoding that cannot be read is still one.
	for i := 0; ; i += len(name) {
		n := strings.Index(text[i:], name)
		if n < 0 {
			return false
		}
		i += n
		// A key in colour ends in the code that turns the colour off.
		after := strings.TrimLeft(text[i+len(name):], "\"' \t")
		if strings.HasPrefix(after, "\x1b[") ||
			strings.HasPrefix(after, ":") && (i == 0 || text[i-1] >= 0x80 || strings.IndexByte(" \t\r\n\"'{,-", text[i-1]) >= 0) {
			return true
		}
	}
}

// findSecrets returns, in order, the parts of the text that hold the values of Secrets, at any depth.
func (t *tree) findSecrets() []interval {
	f := secretFinder{secret: map[*yaml.Node]bool{}, merged: map[*yaml.Node]bool{}}
	f.search(t.root, true)
	if len(f.secret) == 0 {
		return nil
	}
	// A value reaches to the start of the next node, which takes in its comments and its further lines.
	var found []interval
	open := false
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		if open {
			last := &found[len(found)-1]
			last.end = max(last.start, len(strings.TrimRight(t.text[:t.offsetOf(n)], " \t-")))
		}
		if open = f.secret[n]; open {
			found = append(found, interval{t.offsetOf(n), len(t.text)})
			return
		}
		for _, child := range n.Content {
			visit(child)
		}
	}
	visit(t.root)
	return found
}

type secretFinder struct {
	secret map[*yaml.Node]bool
	// merged holds the mappings that were searched as part of a Secret.
	merged map[*yaml.Node]bool
}

// search looks for Secrets in n. Where an object is expected, a mapping without a kind may be one.
func (f *secretFinder) search(n *yaml.Node, expectObject bool) {
	switch n.Kind {
	case yaml.ScalarNode:
		if strings.Contains(n.Value, ":") && namesSecret(n.Value) {
			f.mark(n)
		}
	case yaml.MappingNode:
		switch kinds := valuesOf(n, "kind"); {
		case resemblesSecret(n, expectObject):
			f.markAllButIdentity(n)
		case slices.ContainsFunc(kinds, maySpellSecret) || expectObject && len(kinds) == 0:
			f.markData(n)
		}
		for i := 0; i+1 < len(n.Content); i += 2 {
			key, value := n.Content[i].Value, n.Content[i+1]
			if manifest.Near(key, "stringData") || key == "literals" || key == manifest.LastApplied {
				f.mark(value)
			}
			f.search(value, key == "items")
		}
	default:
		for _, item := range n.Content {
			f.search(item, expectObject)
		}
	}
}

// valuesOf returns what a mapping has at a key in any letter case: several things if it is repeated, and "<<" if only a
// merge could give it.
func valuesOf(mapping *yaml.Node, name string) []string {
	var kinds []string
	merges := false
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if key := mapping.Content[i]; strings.EqualFold(key.Value, name) {
			value, _ := dealias(mapping.Content[i+1])
			kinds = append(kinds, value.Value)
		} else if isMerge(key) {
			merges = true
		}
	}
	if merges && len(kinds) == 0 {
		return []string{"<<"}
	}
	return kinds
}

func maySpellSecret(kind string) bool {
	return manifest.IsSecretKind(kind) || kind == "<<" || kind == "" || strings.Contains(kind, "${")
}

// resemblesSecret is manifest.Value.ResemblesSecret for a mapping as it was written, with its repeated keys.
func resemblesSecret(mapping *yaml.Node, isObject bool) bool {
	has := func(test func(key string) bool) bool {
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if test(mapping.Content[i].Value) {
				return true
			}
		}
		return false
	}
	kinds := valuesOf(mapping, "kind")
	if slices.ContainsFunc(kinds, manifest.IsSecretKind) {
		return isObject || has(func(key string) bool { return key == "metadata" || manifest.IsSecretData(key) })
	}
	coreWithData := slices.Contains(valuesOf(mapping, "apiVersion"), "v1") && !slices.Contains(kinds, "ConfigMap") &&
		has(func(key string) bool { return key == "data" })
	return isObject && (coreWithData || has(func(key string) bool { return manifest.Near(key, "stringData") }))
}

// overridesSecret reports whether a repeated key takes the kind Secret away from some mapping in n.
func overridesSecret(n *yaml.Node) bool {
	if n.Kind == yaml.MappingNode {
		if kinds := valuesOf(n, "kind"); len(kinds) > 1 && slices.ContainsFunc(kinds, manifest.IsSecretKind) {
			return true
		}
	}
	return slices.ContainsFunc(n.Content, overridesSecret)
}

func (f *secretFinder) markAllButIdentity(secret *yaml.Node) {
	for i := 0; i+1 < len(secret.Content); i += 2 {
		switch key, value := secret.Content[i].Value, secret.Content[i+1]; {
		case (key == "apiVersion" || key == "kind") && value.Kind == yaml.ScalarNode:
		case key == "metadata" && value.Kind == yaml.MappingNode:
			for j := 0; j+1 < len(value.Content); j += 2 {
				if field := value.Content[j+1]; !manifest.IsSecretIdentity(value.Content[j].Value) || len(field.Content) > 0 {
					f.mark(field)
				}
			}
		default:
			f.mark(value)
		}
	}
}

// markData marks the data of a Secret, also where a merge brings it in.
func (f *secretFinder) markData(n *yaml.Node) {
	if n, _ = dealias(n); f.merged[n] {
		return
	}
	f.merged[n] = true
	for i, child := range n.Content {
		switch {
		case n.Kind == yaml.SequenceNode:
			f.markData(child)
		case i%2 == 1:
		case isMerge(child):
			f.markData(n.Content[i+1])
		case manifest.IsSecretData(child.Value):
			f.mark(n.Content[i+1])
		}
	}
}

// mark marks a value, and the anchors that it copies.
func (f *secretFinder) mark(n *yaml.Node) {
	if n == nil || f.secret[n] {
		return
	}
	f.secret[n] = true
	f.mark(n.Alias)
	for _, child := range n.Content {
		f.mark(child)
	}
}
