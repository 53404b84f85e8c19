package placement

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/suggest"
)

const (
	// longestPoolName leaves room for a node's number in the 63 characters of its hostname label.
	longestPoolName = validation.LabelValueMaxLength - len("-19999")
	// mostAllocatable still fits an int64 when it is counted in thousandths.
	mostAllocatable = "1P"
)

// PoolFault is one mistake in a declaration of pools.
type PoolFault struct {
	Spot    manifest.Spot
	Message string
}

// ReadPools reads the pools of one target from a list that stands at a path. The pools are of use only without faults.
func ReadPools(list manifest.Value, path manifest.Path) ([]Pool, []PoolFault) {
	var r poolReader
	var pools []Pool
	all := poolField{list, path}
	named := map[string]bool{}
	nodes := 0
	r.items(all, func(f poolField) {
		pool := r.pool(f)
		if pool.Name != "" && named[pool.Name] {
			r.fault(f.child("name"), "two node pools are named %q", pool.Name)
		}
		named[pool.Name] = true
		nodes += pool.Max
		pools = append(pools, pool)
	})
	if nodes > MostNodes {
		r.keyFault(all, "%s has up to %d nodes, and a target may have at most %d", path, nodes, MostNodes)
	}
	return pools, r.faults
}

// poolField is a value and the way to it.
type poolField struct {
	value manifest.Value
	path  manifest.Path
}

func (f poolField) child(key string) poolField { return poolField{f.value.Get(key), f.path.With(key)} }

type poolReader struct{ faults []PoolFault }

func (r *poolReader) pool(f poolField) Pool {
	var pool Pool
	before := len(r.faults)
	r.fields(f, []string{"name", "allocatable"}, map[string]func(poolField){
		"name": func(f poolField) { pool.Name = r.name(f) },
		"count": func(f poolField) {
			pool.Min = r.count(f)
			pool.Max = pool.Min
		},
		"min":         func(f poolField) { pool.Min = r.count(f) },
		"max":         func(f poolField) { pool.Max = r.count(f) },
		"allocatable": func(f poolField) { pool.Allocatable = r.allocatable(f) },
		"labels":      func(f poolField) { pool.Labels = r.labels(f) },
		"taints":      func(f poolField) { pool.Taints = r.taints(f) },
		"zones":       func(f poolField) { pool.Zones = r.zones(f) },
	})
	// A misspelt key or a bad count would be reported twice.
	if len(r.faults) == before {
		r.checkSize(f, pool)
	}
	if _, labelled := pool.Labels[corev1.LabelTopologyZone]; labelled && len(pool.Zones) > 0 {
		r.keyFault(f.child("zones"), `%s has both "zones" and the label %s; keep one`, f.path, corev1.LabelTopologyZone)
	}
	return pool
}

func (r *poolReader) checkSize(f poolField, pool Pool) {
	has := func(key string) bool { return f.value.Get(key).IsSet() }
	switch {
	case has("count") && (has("min") || has("max")):
		r.keyFault(f.child("count"), `%s takes either "count" or "min" and "max", not both`, f.path)
	case !has("count") && (!has("min") || !has("max")):
		r.fault(f, `%s needs "count", or both "min" and "max"`, f.path)
	case pool.Min > pool.Max:
		r.fault(f.child("min"), "%s has a min of %d, above its max of %d", f.path, pool.Min, pool.Max)
	}
}

// name reads a scalar as it was typed, like the name of a target.
func (r *poolReader) name(f poolField) string {
	if kind := f.value.Kind(); kind != manifest.Bool && kind != manifest.Number && !r.is(f, manifest.String) {
		return ""
	}
	name := f.value.Written()
	switch {
	case name == "":
		r.fault(f, "%s is empty", f.path)
	case len(name) > longestPoolName:
		r.fault(f, "%s may have at most %d characters, since it starts its nodes' hostnames", f.path, longestPoolName)
	default:
		r.check(manifest.Spot{Path: f.path}, name, "a pool's name, which starts its nodes' hostname labels", validation.IsValidLabelValue)
	}
	return name
}

func (r *poolReader) count(f poolField) int {
	if !r.is(f, manifest.Number) {
		return 0
	}
	n, isWhole := f.value.Int()
	if !isWhole || n < 0 || n > MostNodes {
		r.fault(f, "%s must be a whole number from 0 to %d, not %s", f.path, MostNodes, f.value.Written())
		return 0
	}
	return int(n)
}

func (r *poolReader) allocatable(f poolField) corev1.ResourceList {
	amounts := corev1.ResourceList{}
	meant := map[string]bool{}
	r.entries(f, func(name string, f poolField) {
		meant[r.resourceName(name, f)] = true
		amounts[corev1.ResourceName(name)] = r.amount(name, f)
	})
	for _, name := range []string{"cpu", "memory"} {
		if f.value.Kind() == manifest.Map && !meant[name] {
			r.fault(f, "%s needs %q", f.path, name)
		}
	}
	return amounts
}

// resourceName refuses a name that no pod can request. It returns the name that was probably meant.
func (r *poolReader) resourceName(name string, f poolField) string {
	standard := []string{"cpu", "memory", "pods", "ephemeral-storage"}
	pageSize, isHugePages := strings.CutPrefix(name, corev1.ResourceHugePagesPrefix)
	switch {
	case slices.Contains(standard, name):
	case isHugePages && !strings.Contains(name, "/"):
		if size, err := quantity.Parse(pageSize); err != nil || size.Sign() <= 0 {
			r.keyFault(f, "%q names no page size, as hugepages-2Mi does", name)
		}
	case strings.HasPrefix(name, corev1.DefaultResourceRequestsPrefix):
		r.keyFault(f, "%q is a key of a quota; a node has %q", name, strings.TrimPrefix(name, corev1.DefaultResourceRequestsPrefix))
		return strings.TrimPrefix(name, corev1.DefaultResourceRequestsPrefix)
	case strings.Contains(name, "/"):
		r.check(manifest.Spot{Path: f.path, Key: true}, name, "a resource name", validation.IsQualifiedName)
	default:
		meant := suggest.Closest(name, standard)
		hint := "; expected " + strings.Join(standard, ", ") + ", hugepages-<size> or a name with a domain, such as nvidia.com/gpu"
		if meant != "" {
			hint = suggest.Hint(name, standard)
		}
		r.keyFault(f, "unknown resource %q%s", name, hint)
		return meant
	}
	return name
}

func (r *poolReader) amount(name string, f poolField) resource.Quantity {
	if kind := f.value.Kind(); kind != manifest.Number && kind != manifest.String {
		r.fault(f, "%s must be a quantity, not %s", f.path, kind)
		return resource.Quantity{}
	}
	amount, err := quantity.Parse(f.value.Text())
	isCounted := name == string(corev1.ResourcePods) || strings.Contains(name, "/")
	switch {
	case err != nil:
		r.fault(f, "%s cannot be %q: %v", f.path, f.value.Written(), err)
	case amount.Sign() <= 0:
		r.fault(f, "%s must be above zero, not %s", f.path, f.value.Written())
	case amount.Cmp(resource.MustParse(mostAllocatable)) > 0:
		r.fault(f, "%s may be at most %s, not %s", f.path, mostAllocatable, f.value.Written())
	case isCounted && !quantity.IsWhole(amount):
		r.fault(f, "%s must be a whole number, not %s", f.path, f.value.Written())
	}
	return amount
}

func (r *poolReader) labels(f poolField) map[string]string {
	labels := map[string]string{}
	r.entries(f, func(key string, f poolField) {
		if key == corev1.LabelHostname {
			r.keyFault(f, "a pool cannot set %s, since each of its nodes has its own", key)
		}
		r.check(manifest.Spot{Path: f.path, Key: true}, key, "a label key", validation.IsQualifiedName)
		labels[key] = r.text(f, "a label value", validation.IsValidLabelValue)
	})
	return labels
}

func (r *poolReader) taints(f poolField) []corev1.Taint {
	var taints []corev1.Taint
	seen := map[corev1.Taint]bool{}
	r.items(f, func(f poolField) {
		before := len(r.faults)
		taint := r.taint(f)
		identity := corev1.Taint{Key: taint.Key, Effect: taint.Effect}
		if len(r.faults) == before && seen[identity] {
			r.fault(f, "two taints have the key %q and the effect %s", taint.Key, taint.Effect)
		}
		seen[identity] = true
		taints = append(taints, taint)
	})
	return taints
}

func (r *poolReader) taint(f poolField) corev1.Taint {
	var taint corev1.Taint
	effects := []string{string(corev1.TaintEffectNoSchedule), string(corev1.TaintEffectPreferNoSchedule), string(corev1.TaintEffectNoExecute)}
	r.fields(f, []string{"key", "effect"}, map[string]func(poolField){
		"key":   func(f poolField) { taint.Key = r.text(f, "a taint's key", validation.IsQualifiedName) },
		"value": func(f poolField) { taint.Value = r.text(f, "a taint's value", validation.IsValidLabelValue) },
		"effect": func(f poolField) {
			effect := f.value.Str()
			if r.is(f, manifest.String) && !slices.Contains(effects, effect) {
				r.fault(f, "%s cannot be %q%s", f.path, effect, suggest.Hint(effect, effects))
			}
			taint.Effect = corev1.TaintEffect(effect)
		},
	})
	return taint
}

func (r *poolReader) zones(f poolField) []string {
	if f.value.Kind() == manifest.List && f.value.Len() == 0 {
		r.fault(f, "%s is empty; name a zone, or leave it out", f.path)
	}
	var zones []string
	seen := map[string]bool{}
	r.items(f, func(f poolField) {
		zone := r.text(f, "a zone, which is a label value", validation.IsValidLabelValue)
		switch {
		case f.value.Kind() != manifest.String:
		case zone == "":
			r.fault(f, "%s is empty", f.path)
		case seen[zone]:
			r.fault(f, "the zone %q is listed twice", zone)
		}
		seen[zone] = true
		zones = append(zones, zone)
	})
	return zones
}

// text reads a string of a Node, which the API server would not take as a boolean or a number either.
func (r *poolReader) text(f poolField, what string, validate func(string) []string) string {
	switch kind := f.value.Kind(); {
	case kind == manifest.Bool || kind == manifest.Number:
		r.fault(f, "%s must be a string, not %s; write %q", f.path, kind, f.value.Written())
	case r.is(f, manifest.String):
		r.check(manifest.Spot{Path: f.path}, f.value.Str(), what, validate)
	}
	return f.value.Str()
}

// check holds a text to one of Kubernetes' validations, and gives its first reason.
func (r *poolReader) check(at manifest.Spot, text, what string, validate func(string) []string) {
	if reasons := validate(text); len(reasons) > 0 {
		reason, _, _ := strings.Cut(reasons[0], " (e.g. ")
		r.faults = append(r.faults, PoolFault{at, fmt.Sprintf("%q is not valid as %s: %s", text, what, reason)})
	}
}

// fields reads a mapping with fixed keys. A null stands for a key that is not there, as it does in Kubernetes.
func (r *poolReader) fields(f poolField, required []string, known map[string]func(poolField)) {
	meant := map[string]bool{}
	r.entries(f, func(key string, field poolField) {
		switch read := known[key]; {
		case read == nil:
			keys := slices.Sorted(maps.Keys(known))
			meant[suggest.Closest(key, keys)] = true
			r.keyFault(field, "unknown key %q in %s%s", key, f.path, suggest.Hint(key, keys))
		case field.value.IsSet():
			read(field)
		}
	})
	for _, key := range required {
		if f.value.Kind() == manifest.Map && !f.value.Get(key).IsSet() && !meant[key] {
			r.fault(f, "%s needs %q", f.path, key)
		}
	}
}

func (r *poolReader) entries(f poolField, read func(key string, f poolField)) {
	r.is(f, manifest.Map)
	for key, value := range f.value.Entries() {
		read(key, poolField{value, f.path.With(key)})
	}
}

func (r *poolReader) items(f poolField, read func(poolField)) {
	r.is(f, manifest.List)
	for i, value := range f.value.Items() {
		read(poolField{value, f.path.With(i)})
	}
}

func (r *poolReader) is(f poolField, kind manifest.Kind) bool {
	if f.value.Kind() != kind {
		r.fault(f, "%s must be %s, not %s", f.path, kind, f.value.Kind())
	}
	return f.value.Kind() == kind
}

func (r *poolReader) fault(f poolField, format string, args ...any) {
	r.faults = append(r.faults, PoolFault{manifest.Spot{Path: f.path}, fmt.Sprintf(format, args...)})
}

func (r *poolReader) keyFault(f poolField, format string, args ...any) {
	r.faults = append(r.faults, PoolFault{manifest.Spot{Path: f.path, Key: true}, fmt.Sprintf(format, args...)})
}
