package diff

import (
	"strings"

	"github.com/manifest-audit/audit/internal/engine"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// changeOf compares an object with its earlier copy.
func (p *pair) changeOf(m match) change {
	o := m.latest()
	c := change{ObjectChange: finding.ObjectChange{
		Targets: []string{p.name}, Resource: manifest.Label(o.Kind, o.Namespace, stemOf(o)), Owner: ownerOf(o), Change: m.fate(),
	}}
	before, after := inCluster(m.before), inCluster(m.after)
	if before.Equal(after) {
		return c
	}
	if !p.in.Verbose {
		quietBefore, quietAfter := p.before.withoutNoise(m.before.Object, before), p.after.withoutNoise(m.after.Object, after)
		if m.fate() == finding.Changed {
			c.hidden = max(len(changedFields(before, after))-len(changedFields(quietBefore, quietAfter)), 0)
		}
		before, after = quietBefore, quietAfter
		if before.Equal(after) {
			c.hidden = max(c.hidden, 1)
			return c
		}
	}
	shownBefore, shownAfter := p.withoutSecrets(m, before), p.withoutSecrets(m, after)
	if m.fate() == finding.Changed {
		shownAfter = marked(view{before, shownBefore}, view{after, shownAfter})
	}
	earlier, later := linesOf(shownBefore), linesOf(shownAfter)
	if shownBefore.Equal(shownAfter) {
		later = append(later, line{text: "# A field that is not shown has changed."})
	}
	c.Diff, c.signature = unified(earlier, later)
	c.images = c.imagesOf(o, shownBefore, shownAfter)
	return c
}

// inCluster is absent for the side that lacks the object.
func inCluster(a engine.Admitted) manifest.Value {
	if a.Object == nil {
		return manifest.Value{}
	}
	return a.InCluster()
}

// ownerOf returns the label of what creates or deploys an object. A cluster's first Kustomization deploys itself.
func ownerOf(o *manifest.Object) string {
	for owner := o.Derivation.Parent; owner != nil; owner = owner.Derivation.Parent {
		if owner.APIVersion != "" && !owner.Implied && owner.Identity() != o.Identity() {
			return owner.Label()
		}
	}
	return ""
}

// changedFields returns the paths of the scalars that differ, or that only one value has.
func changedFields(before, after manifest.Value) map[string]bool {
	changed := map[string]bool{}
	earlier, later := scalarsOf(before), scalarsOf(after)
	for path, value := range earlier {
		if later[path] != value {
			changed[path] = true
		}
	}
	for path, value := range later {
		if earlier[path] != value {
			changed[path] = true
		}
	}
	return changed
}

// scalarsOf returns the JSON of each scalar by its path.
func scalarsOf(v manifest.Value) map[string]string {
	scalars := map[string]string{}
	rewrite(v, nil, func(path manifest.Path, field manifest.Value) (manifest.Value, bool) {
		if field.Kind() < manifest.List {
			scalars[path.String()] = field.String()
		}
		return field, false
	})
	return scalars
}

// An editor is shown each field from the top down. If it is done with one, its value stands for the field, and an absent
// one removes it. The path is only valid during the call.
type editor func(path manifest.Path, field manifest.Value) (value manifest.Value, isDone bool)

// rewrite returns a value with an editor's changes. A mapping that loses all its entries goes too.
func rewrite(v manifest.Value, path manifest.Path, edit editor) manifest.Value {
	v, isDone := edit(path, v)
	if isDone || v.Kind() < manifest.List {
		return v
	}
	var b manifest.Builder
	collection := b.Open(v.Kind())
	empty := b.Size()
	for i, item := range v.Items() {
		b.Value(rewrite(item, append(path, i), edit))
	}
	for key, field := range v.Entries() {
		if field = rewrite(field, append(path, key), edit); field.Kind() != manifest.Absent {
			b.Key(key)
			b.Value(field)
		}
	}
	if b.Size() == empty && v.Len() > 0 {
		return manifest.Value{}
	}
	b.Close(collection)
	return b.Finish()
}

// keyAt returns the key that is n steps from the end of a path, or "" if that step is an index or there is none.
func keyAt(path manifest.Path, n int) string {
	if n >= len(path) {
		return ""
	}
	key, _ := path[len(path)-1-n].(string)
	return key
}

// replaceWord replaces a text wherever it is not part of a longer run of letters and digits.
func replaceWord(text, word, by string) string {
	isAlphanumeric := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] >= '0' && text[i] <= '9' || text[i]|0x20 >= 'a' && text[i]|0x20 <= 'z')
	}
	var b strings.Builder
	written := 0
	for from := 0; ; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			return b.String() + text[written:]
		}
		start, end := from+i, from+i+len(word)
		from = start + 1
		if isAlphanumeric(start) && isAlphanumeric(start-1) || isAlphanumeric(end-1) && isAlphanumeric(end) {
			continue
		}
		b.WriteString(text[written:start] + by)
		written = end
		from = end
	}
}
