package document

import (
	"slices"
	"sort"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// lastApplied is the annotation in which kubectl keeps a copy of the whole object.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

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

// namesSecret reports whether text has the kind Secret or SecretList in it, in YAML or in JSON, however quoted.
func namesSecret(text string) bool {
	for rest := text; ; {
		before, after, found := strings.Cut(rest, "Secret")
		if !found {
			return strings.Contains(text, "stringData")
		}
		before = strings.TrimRight(before, " \t\r\n\"'\\:")
		if strings.HasSuffix(before, "kind") || strings.HasSuffix(before, "Kind") {
			return true
		}
		rest = after
	}
}

// hasKey reports whether name appears in text as a key of YAML or JSON.
func hasKey(text, name string) bool {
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
		if namesSecret(n.Value) && strings.Contains(n.Value, ":") {
			f.mark(n)
		}
	case yaml.MappingNode:
		if kinds := kindsOf(n); slices.ContainsFunc(kinds, maySpellSecret) || expectObject && len(kinds) == 0 {
			f.markData(n)
		}
		for i := 0; i+1 < len(n.Content); i += 2 {
			key, value := n.Content[i].Value, n.Content[i+1]
			if key == "stringData" || key == "literals" || key == lastApplied {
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

// kindsOf returns what a mapping says its kind is: several things if the key is repeated, and "<<" for a merge.
func kindsOf(mapping *yaml.Node) []string {
	var kinds []string
	merges := false
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if key := mapping.Content[i]; strings.EqualFold(key.Value, "kind") {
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
	return strings.EqualFold(kind, "Secret") || kind == "<<" || kind == "" || strings.Contains(kind, "${")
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
		case strings.EqualFold(child.Value, "data"), strings.EqualFold(child.Value, "stringData"):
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
