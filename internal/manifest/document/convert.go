package document

import (
	"cmp"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
)

// converter turns a node tree into a value. kyaml's own conversions are not used: they resolve scalars and merges
// unlike kubectl, and have no guard against aliases that loop or multiply.
type converter struct {
	out     manifest.Builder
	path    manifest.Path
	remarks []remark
	// aliases are those being expanded, outermost first.
	aliases []*yaml.Node
	// budget is the bytes that aliases may still add.
	budget int
	depth  int
	// discarding is set within a value that another replaces.
	discarding bool
}

// remark is a key whose value kubectl silently replaces.
type remark struct {
	rule string
	// path leads to the key.
	path manifest.Path
	// earlier is the key that loses, and later the key or merge that wins.
	earlier, later *yaml.Node
}

// entry is a key of a mapping with the value that kubectl ends up with.
type entry struct {
	name       string
	key, value *yaml.Node
	merged     bool
	// via is the alias through which a merge brought the entry in.
	via *yaml.Node
}

// convert returns the value of root, which was parsed from size bytes.
func convert(root *yaml.Node, size int) (manifest.Value, []remark, *fault) {
	c := converter{budget: min(maxAliasGrowth*max(size, 1<<10), maxDocumentSize)}
	if f := c.node(root); f != nil {
		return manifest.Value{}, nil, f
	}
	return c.out.Finish(), c.remarks, nil
}

func (c *converter) node(n *yaml.Node) *fault {
	if f := c.spend(n); f != nil {
		return f
	}
	switch n.Kind {
	case yaml.AliasNode:
		return c.through(n, func() *fault { return c.node(n.Alias) })
	case yaml.MappingNode:
		return c.nested(n, c.mapping)
	case yaml.SequenceNode:
		return c.nested(n, c.sequence)
	default:
		s, f := resolveNode(n)
		if f == nil && !s.finite() && !c.discarding {
			f = &fault{message: fmt.Sprintf("JSON has no value for %s", s.text), help: "Put it in quotes if it is text.", node: n}
		}
		s.write(&c.out, n.Value)
		return f
	}
}

// spend charges a node to the budget if an alias led to it.
func (c *converter) spend(n *yaml.Node) *fault {
	const perNode = 8
	if len(c.aliases) == 0 {
		return nil
	}
	if c.budget -= perNode + len(n.Value); c.budget >= 0 {
		return nil
	}
	return &fault{
		message: fmt.Sprintf("the document contains excessive aliasing: aliases may add at most %d times its size, and %d MiB",
			maxAliasGrowth, maxDocumentSize>>20),
		help: "Use fewer aliases inside anchored values.", node: c.aliases[0], limit: true,
	}
}

// through runs visit as part of the expansion of alias, which may be nil.
func (c *converter) through(alias *yaml.Node, visit func() *fault) *fault {
	if alias == nil {
		return visit()
	}
	if slices.Contains(c.aliases, alias) {
		return &fault{message: fmt.Sprintf("anchor %q contains itself", alias.Value), discreet: "an anchor contains itself", node: alias}
	}
	c.aliases = append(c.aliases, alias)
	f := visit()
	c.aliases = c.aliases[:len(c.aliases)-1]
	return f
}

func (c *converter) nested(n *yaml.Node, visit func(*yaml.Node) *fault) *fault {
	if c.depth == maxDepth {
		return tooDeep(n)
	}
	c.depth++
	f := visit(n)
	c.depth--
	return f
}

func tooDeep(n *yaml.Node) *fault {
	return &fault{message: fmt.Sprintf("the document is nested deeper than the limit of %d levels", maxDepth), node: n, limit: true}
}

func (c *converter) child(step any, n *yaml.Node) *fault {
	c.path = append(c.path, step)
	f := c.node(n)
	c.path = c.path[:len(c.path)-1]
	return f
}

func (c *converter) sequence(n *yaml.Node) *fault {
	mark := c.out.Open(manifest.List)
	for i, item := range n.Content {
		if f := c.child(i, item); f != nil {
			return f
		}
	}
	c.out.Close(mark)
	return nil
}

func (c *converter) mapping(n *yaml.Node) *fault {
	entries, f := c.entries(n)
	if f != nil {
		return f
	}
	mark := c.out.Open(manifest.Map)
	for _, e := range entries.list {
		c.out.Key(e.name)
		if f := c.through(e.via, func() *fault { return c.child(e.name, e.value) }); f != nil {
			return f
		}
	}
	c.out.Close(mark)
	return c.discard(entries.replaced)
}

// discard converts values that do not reach the result, because kubectl refuses a bad alias or tag even there.
func (c *converter) discard(entries []entry) *fault {
	out, discarding := c.out, c.discarding
	defer func() { c.out, c.discarding = out, discarding }()
	c.out, c.discarding = manifest.Builder{}, true
	for _, e := range entries {
		if f := c.through(e.via, func() *fault { return c.node(e.value) }); f != nil {
			return f
		}
	}
	return nil
}

// entries applies a mapping's keys and merges in written order, each replacing what came before.
func (c *converter) entries(n *yaml.Node) (entrySet, *fault) {
	set := entrySet{list: make([]entry, 0, len(n.Content)/2)}
	var lastMerge *yaml.Node
	for i := 0; i+1 < len(n.Content); i += 2 {
		key, value := n.Content[i], n.Content[i+1]
		if isMerge(key) {
			if lastMerge != nil {
				c.remark(RuleDuplicateKey, key.Value, lastMerge, key)
			}
			lastMerge = key
			if f := c.merge(&set, key, value); f != nil {
				return set, f
			}
			continue
		}
		name, f := c.keyName(key)
		if f != nil {
			return set, f
		}
		if old := set.put(entry{name: name, key: key, value: value}); old.key != nil && !old.merged {
			c.remark(RuleDuplicateKey, name, old.key, key)
		}
	}
	return set, nil
}

func isMerge(key *yaml.Node) bool {
	return key.Kind == yaml.ScalarNode && key.Value == "<<" && key.Tag == yaml.MergeTag
}

func (c *converter) keyName(key *yaml.Node) (string, *fault) {
	n, alias := dealias(key)
	if f := c.through(alias, func() *fault { return c.spend(n) }); f != nil {
		return "", f
	}
	if n.Kind != yaml.ScalarNode {
		return "", &fault{message: "invalid map key: a mapping or a list cannot be a key", node: key}
	}
	s, f := resolveNode(n)
	name, ok := s.key()
	if f == nil && !ok && !c.discarding {
		f = &fault{message: "unsupported map key: null and integers above 2^63 cannot be keys", help: "Put the key in quotes.", node: key}
	}
	return name, f
}

// dealias returns the node that n stands for, and n itself if it is an alias.
func dealias(n *yaml.Node) (target, alias *yaml.Node) {
	if n.Kind == yaml.AliasNode {
		return n.Alias, n
	}
	return n, nil
}

func (c *converter) merge(set *entrySet, key, value *yaml.Node) *fault {
	sources := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		sources = value.Content
	}
	for _, source := range slices.Backward(sources) {
		mapping, alias := dealias(source)
		if mapping.Kind != yaml.MappingNode {
			return &fault{message: "a merge needs a mapping or a list of mappings as its value", node: source}
		}
		var merged entrySet
		collect := func(n *yaml.Node) (f *fault) {
			if f = c.spend(n); f == nil {
				merged, f = c.entries(n)
			}
			return f
		}
		if f := c.through(alias, func() *fault { return c.nested(mapping, collect) }); f != nil {
			return f
		}
		for _, e := range merged.replaced {
			e.via = cmp.Or(alias, e.via)
			set.replaced = append(set.replaced, e)
		}
		for _, e := range merged.list {
			e.merged, e.via = true, cmp.Or(alias, e.via)
			if old := set.put(e); old.key != nil && !old.merged && !sameScalar(old.value, e.value) {
				c.remark(RuleMergeOrder, e.name, old.key, key)
			}
		}
	}
	return nil
}

func sameScalar(a, b *yaml.Node) bool {
	return a.Kind == yaml.ScalarNode && b.Kind == yaml.ScalarNode && a.Value == b.Value && a.Tag == b.Tag
}

// remark notes a mistake where it is written, and not again wherever an alias copies it.
func (c *converter) remark(rule, name string, earlier, later *yaml.Node) {
	// Each remark holds a path, so a deep document gets fewer.
	const maxRemarks, usualDepth = 100_000, 10
	if len(c.aliases) == 0 && !c.discarding && len(c.remarks)*(1+len(c.path)/usualDepth) < maxRemarks {
		c.remarks = append(c.remarks, remark{rule, c.path.With(name), earlier, later})
	}
}

// entrySet holds the entries of one mapping in order.
type entrySet struct {
	list []entry
	// replaced holds the entries that later ones have put out of the list.
	replaced []entry
	// index exists once the list is too long to search.
	index map[string]int
}

// searchLimit is the most keys that are compared one by one.
const searchLimit = 24

func (s *entrySet) find(name string) (int, bool) {
	if s.index != nil {
		i, found := s.index[name]
		return i, found
	}
	i := slices.IndexFunc(s.list, func(e entry) bool { return e.name == name })
	return i, i >= 0
}

// put adds e, and returns the entry that it replaces, if any.
func (s *entrySet) put(e entry) (old entry) {
	if i, found := s.find(e.name); found {
		old, s.list[i] = s.list[i], e
		s.replaced = append(s.replaced, old)
		return old
	}
	s.list = append(s.list, e)
	if s.index == nil && len(s.list) > searchLimit {
		s.index = make(map[string]int, cap(s.list))
	}
	for i := len(s.index); s.index != nil && i < len(s.list); i++ {
		s.index[s.list[i].name] = i
	}
	return entry{}
}
