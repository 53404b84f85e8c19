package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

// Decode reads a whole configuration document whose paths are relative to dir. Origin, which may be nil, gives the
// mistakes their lines. The error is an Errors. Names that only the caller knows are left to Check.
func Decode(value manifest.Value, origin manifest.Origin, dir string) (*Config, error) {
	d := decoder{origin: origin, config: &Config{Dir: dir, origin: origin}}
	d.fields(node{value: value}, []string{"apiVersion", "kind"}, fields{
		"apiVersion": func(n node) { d.oneOf(n, []string{APIVersion}) },
		"kind":       func(n node) { d.oneOf(n, []string{Kind}) },
		// Function runners put their own keys in metadata.
		"metadata": func(n node) { d.is(n, manifest.Map) },
		"spec":     d.spec,
	})
	if err := d.errs.Err(); err != nil {
		return nil, err
	}
	return d.config, nil
}

// Check refuses rule ids and output formats that do not exist. The error is an Errors.
func (c *Config) Check(rules []finding.Rule, formats []string) error {
	ids := make([]string, len(rules))
	for i, rule := range rules {
		ids[i] = rule.ID
	}
	var errs Errors
	checkRule := func(rule Glob, at Place) {
		// The user's own rules are known only when their policies are loaded, which a flag may decide.
		if len(errs) < maxErrors && !strings.HasPrefix(string(rule), "policy/") && !slices.ContainsFunc(ids, rule.Match) {
			errs.Add(at, "unknown rule %q%s", rule, suggest.Hint(string(rule), ids))
		}
	}
	for _, r := range c.Rules {
		checkRule(r.Rule, r.At)
	}
	for _, w := range c.Waivers {
		checkRule(w.Rule, w.Place("rule"))
	}
	for _, o := range c.Outputs {
		if !slices.Contains(formats, o.Format) {
			at := o.File.At
			at.spot.Key = true
			errs.Add(at, "unknown format %q%s", o.Format, suggest.Hint(o.Format, formats))
		}
	}
	return errs.Err()
}

// node is a value and the way to it.
type node struct {
	value manifest.Value
	path  manifest.Path
}

func (n node) String() string {
	if len(n.path) == 0 {
		return "the configuration"
	}
	return n.path.String()
}

// fields maps each key that a mapping may have to what reads it.
type fields map[string]func(node)

type decoder struct {
	origin manifest.Origin
	config *Config
	errs   Errors
}

func (d *decoder) spec(n node) {
	c := d.config
	names := map[string]bool{}
	d.fields(n, nil, fields{
		"failOn":    func(n node) { c.FailOn = finding.Level(d.oneOf(n, FailLevels())) },
		"exclude":   func(n node) { c.Exclude = d.exclusions(n) },
		"snapshots": func(n node) { c.Snapshots = d.snapshots(n) },
		"nodePools": func(n node) { c.NodePools = d.nodePools(n) },
		"sources":   func(n node) { c.Sources = d.sources(n) },
		"policies":  func(n node) { c.Policies = d.paths(n) },
		"data":      func(n node) { c.Data = d.paths(n) },
		"policyNamespaces": func(n node) {
			d.items(n, func(n node) { c.PolicyNamespaces = append(c.PolicyNamespaces, d.text(n)) })
		},
		"allNamespaces": func(n node) { c.AllNamespaces = d.boolean(n) },
		"combine":       func(n node) { c.Combine = d.boolean(n) },
		"policyTimeout": func(n node) { c.PolicyTimeout = d.duration(n) },
		"outputs": func(n node) {
			d.entries(n, func(format string, n node) { c.Outputs = append(c.Outputs, Output{format, d.path(n)}) })
		},
		"rules": func(n node) {
			d.entries(n, func(rule string, n node) {
				c.Rules = append(c.Rules, RuleLevel{Glob(rule), finding.Level(d.oneOf(n, ruleLevels())), d.key(n)})
			})
		},
		"targets": func(n node) { d.items(n, func(n node) { c.Targets = append(c.Targets, d.target(n, names)) }) },
		"waivers": func(n node) { d.items(n, func(n node) { c.Waivers = append(c.Waivers, d.waiver(n)) }) },
	})
}

func (d *decoder) target(n node, names map[string]bool) Target {
	var t Target
	before := len(d.errs)
	d.fields(n, []string{"name"}, fields{
		"name": func(n node) {
			if t.Name = d.text(n); t.Name != "" && names[t.Name] {
				d.errs.Add(d.at(n), "two targets are named %q", t.Name)
			}
			names[t.Name] = true
		},
		"namespace":   func(n node) { t.Namespace = d.namespace(n) },
		"paths":       func(n node) { t.Paths = d.paths(n) },
		"exclude":     func(n node) { t.Exclude = d.exclusions(n) },
		"snapshots":   func(n node) { t.Snapshots = d.snapshots(n) },
		"nodePools":   func(n node) { t.NodePools = d.nodePools(n) },
		"charts":      func(n node) { d.items(n, func(n node) { t.Charts = append(t.Charts, d.chart(n)) }) },
		"destination": func(n node) { t.Destination = d.destination(n) },
		"criteria": func(n node) {
			t.Criteria = map[string]string{}
			d.entries(n, func(key string, n node) {
				// nodes is a number, so any scalar will do for it.
				if t.Criteria[key] = n.value.Written(); key != "nodes" {
					t.Criteria[key] = d.text(n)
				}
				if err := CheckCriterion(key, t.Criteria[key]); err != nil {
					d.errs.Add(d.at(n), "%v", err)
				}
			})
		},
	})
	if len(d.errs) == before && len(t.Paths)+len(t.Charts) == 0 {
		d.errs.Add(d.at(n), "target %q needs paths or charts", t.Name)
	}
	return t
}

func (d *decoder) chart(n node) Chart {
	var c Chart
	d.fields(n, []string{"path"}, fields{
		"path":      func(n node) { c.Path = d.path(n) },
		"values":    func(n node) { c.Values = d.paths(n) },
		"namespace": func(n node) { c.Namespace = d.namespace(n) },
		"release":   func(n node) { c.Release = d.text(n) },
	})
	return c
}

func (d *decoder) waiver(n node) Waiver {
	w := Waiver{at: d.at(n)}
	d.fields(n, []string{"rule", "reason"}, fields{
		"rule":     func(n node) { w.Rule = d.glob(n) },
		"resource": func(n node) { w.Resource = d.glob(n) },
		"file":     func(n node) { w.File = d.glob(n) },
		"target":   func(n node) { w.Target = d.glob(n) },
		"key":      func(n node) { w.Key = d.glob(n) },
		"upTo":     func(n node) { w.UpTo = d.quantity(n) },
		"reason":   func(n node) { w.Reason = d.text(n) },
		"expires":  func(n node) { w.Expires = d.date(n) },
	})
	if w.UpTo != "" && !n.value.Get("key").IsSet() {
		d.errs.Add(w.Place("upTo"), `upTo needs a "key" that says what it is an amount of, such as requests.cpu`)
	}
	return w
}

func (d *decoder) quantity(n node) string {
	text := d.text(n)
	if amount, err := quantity.Parse(text); text != "" && (err != nil || amount.Sign() < 0) {
		d.errs.Add(d.at(n), "%s must be a quantity such as 500m, 12 or 64Gi, not %q", n, text)
	}
	return text
}

// fields reads a mapping with fixed keys. A null stands for a key that is not there, as it does in Kubernetes.
func (d *decoder) fields(n node, required []string, known fields) {
	meant := map[string]bool{}
	d.entries(n, func(key string, field node) {
		switch read := known[key]; {
		case read == nil:
			keys := slices.Sorted(maps.Keys(known))
			meant[suggest.Closest(key, keys)] = true
			hint := cmp.Or(suggest.Hint(key, keys), "; expected one of: "+strings.Join(keys, ", "))
			d.errs.Add(d.key(field), "unknown key %q in %s%s", key, n, hint)
		case field.value.IsSet():
			read(field)
		}
	})
	for _, key := range required {
		if n.value.Kind() == manifest.Map && !n.value.Get(key).IsSet() && !meant[key] {
			d.errs.Add(d.at(n), "%s needs %q", n, key)
		}
	}
}

func (d *decoder) entries(n node, read func(key string, n node)) {
	d.is(n, manifest.Map)
	for key, value := range n.value.Entries() {
		read(key, node{value, n.path.With(key)})
	}
}

func (d *decoder) items(n node, read func(node)) {
	d.is(n, manifest.List)
	for i, value := range n.value.Items() {
		read(node{value, n.path.With(i)})
	}
}

func (d *decoder) is(n node, kind manifest.Kind) bool {
	if n.value.Kind() != kind {
		d.errs.Add(d.at(n), "%s must be %s, not %s", n, kind, n.value.Kind())
	}
	return n.value.Kind() == kind
}

// text reads a scalar as it was typed, so that off and 2024 need no quotes. It returns "" after a mistake.
func (d *decoder) text(n node) string {
	if kind := n.value.Kind(); kind != manifest.Bool && kind != manifest.Number && !d.is(n, manifest.String) {
		return ""
	}
	if strings.TrimSpace(n.value.Written()) == "" {
		d.errs.Add(d.at(n), "%s is empty", n)
		return ""
	}
	return n.value.Written()
}

func (d *decoder) oneOf(n node, values []string) string {
	text := d.text(n)
	if text != "" && !slices.Contains(values, text) {
		d.errs.Add(d.at(n), "%s cannot be %q%s", n, text, suggest.Hint(text, values))
	}
	return text
}

func (d *decoder) namespace(n node) string {
	text := d.text(n)
	if text != "" && !ValidNamespace(text) {
		d.errs.Add(d.at(n), "%q is not a namespace name", text)
	}
	return text
}

// ValidNamespace reports whether Kubernetes accepts the name for a namespace.
func ValidNamespace(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }

func (d *decoder) glob(n node) Glob {
	glob := Glob(d.text(n))
	if !glob.valid() {
		d.errs.Add(d.at(n), "%q is not a valid glob", glob)
	}
	return glob
}

func (d *decoder) exclusions(n node) []Exclusion {
	var all []Exclusion
	d.items(n, func(n node) { all = append(all, exclusionOf(d.glob(n), d.config.Dir, d.at(n))) })
	return all
}

func (d *decoder) date(n node) string {
	// kustomize re-encodes a functionConfig's dates as timestamps.
	text := strings.TrimSuffix(d.text(n), "T00:00:00Z")
	if _, err := time.Parse(time.DateOnly, text); text != "" && err != nil {
		d.errs.Add(d.at(n), "%s must be a date like 2030-01-31, not %q", n, text)
	}
	return text
}

// boolean accepts the words too, since kpt passes only strings.
func (d *decoder) boolean(n node) bool {
	if n.value.Kind() == manifest.Bool {
		return n.value.IsTrue()
	}
	return d.oneOf(n, []string{"true", "false"}) == "true"
}

func (d *decoder) duration(n node) time.Duration {
	text := d.text(n)
	value, err := time.ParseDuration(text)
	if text != "" && (err != nil || value <= 0) {
		d.errs.Add(d.at(n), "%s must be a duration above zero, like 30s, not %q", n, text)
	}
	return value
}

func (d *decoder) path(n node) Path {
	name := filepath.FromSlash(d.text(n))
	if !filepath.IsAbs(name) {
		name = filepath.Join(d.config.Dir, name)
	}
	if name == "-" { // Only a command line can name stdin.
		name = "." + string(filepath.Separator) + name
	}
	return Path{Name: name, At: d.at(n)}
}

func (d *decoder) paths(n node) []Path {
	var paths []Path
	d.items(n, func(n node) { paths = append(paths, d.path(n)) })
	return paths
}

func (d *decoder) at(n node) Place  { return Place{d.origin, manifest.Spot{Path: n.path}} }
func (d *decoder) key(n node) Place { return Place{d.origin, manifest.Spot{Path: n.path, Key: true}} }
