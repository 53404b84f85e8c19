package advice

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A size is one request or limit of one container.
type size struct {
	// container leads to it in the workload.
	container     manifest.Path
	section, name string
}

func (s size) key() string         { return s.section + "." + s.name }
func (s size) path() manifest.Path { return s.container.With("resources", s.section, s.name) }

// step is the least by which people change such a size.
func (s size) step() resource.Quantity {
	switch s.name {
	case "cpu":
		return resource.MustParse("1m")
	case "memory", "ephemeral-storage":
		return resource.MustParse("1Mi")
	}
	return resource.MustParse("1")
}

// counterpart is the limit of a request, and the request of a limit.
func (s size) counterpart() size {
	if s.section == "limits" {
		return size{s.container, "requests", s.name}
	}
	return size{s.container, "limits", s.name}
}

// in returns a workload with this size. A request goes down with a limit that would be below it, and an extended
// resource's request and limit are equal.
func (s size) in(value manifest.Value, q resource.Quantity) manifest.Value {
	text := manifest.StringValue(quantity.Format(q))
	other := s.counterpart().path()
	if strings.Contains(s.name, "/") || s.section == "limits" && compare(amount(value.At(other).Text()), q) > 0 {
		value = value.With(other, text)
	}
	return value.With(s.path(), text)
}

// toWrite returns the sizes that a person must change, to get some other values of the workload.
func (w *workload) toWrite(sizes []size, values ...manifest.Value) []size {
	var all []size
	for _, s := range sizes {
		other := s.counterpart()
		written := w.object.Value.At(other.path())
		isMoved := written.IsSet() && slices.ContainsFunc(values, func(v manifest.Value) bool { return !v.At(other.path()).Equal(written) })
		// The request of an extended resource is most often left to follow its limit.
		if !isMoved || w.object.Value.At(s.path()).IsSet() {
			all = append(all, s)
		}
		if isMoved && !slices.ContainsFunc(sizes, func(named size) bool { return slices.Equal(named.path(), other.path()) }) {
			all = append(all, other)
		}
	}
	return all
}

// lowerRequests returns in words the largest sizes with which the workload fits as it is, or "" if there are none.
func (w *workload) lowerRequests() string {
	sizes, ok := w.sizesToLower()
	if !ok || w.prices == nil {
		return ""
	}
	fitting, ok := w.largestSizes(sizes, false)
	if !ok {
		return ""
	}
	if price, _ := w.price(fitting); w.fits(resizing{w.pods(), price}, true) {
		return w.sizeWords(w.toWrite(sizes, fitting), fitting)
	}
	rolling, ok := w.largestSizes(sizes, true)
	if !ok {
		return w.sizeWords(w.toWrite(sizes, fitting), fitting) + " (which leaves no room for a rollout)"
	}
	sizes = w.toWrite(sizes, fitting, rolling)
	var amounts []string
	for _, s := range sizes {
		amounts = append(amounts, rolling.At(s.path()).Text())
	}
	return fmt.Sprintf("%s (%s to leave room for a rollout)", w.sizeWords(sizes, fitting), list(amounts))
}

// sizesToLower returns the largest container's size for each key that is over, limits first. It fails for a key such as pods.
func (w *workload) sizesToLower() ([]size, bool) {
	containers := containersOf(w.object.Value, nil)
	var sizes []size
	for _, l := range w.limits {
		section, name, _ := strings.Cut(l.Key, ".")
		if !l.isOver() || slices.ContainsFunc(sizes, func(s size) bool { return s.key() == l.Key }) {
			continue
		}
		if len(containers) == 0 || w.Pod[l.Key] == "" || section != "requests" && section != "limits" {
			return nil, false
		}
		written := func(container manifest.Path) resource.Quantity {
			resources := w.object.Value.At(container).Get("resources")
			if own := resources.Get(section, name); own.IsSet() {
				return amount(own.Text())
			}
			return amount(resources.Get("limits", name).Text())
		}
		largest := slices.MaxFunc(containers, func(a, b manifest.Path) int { return compare(written(a), written(b)) })
		sizes = append(sizes, size{largest, section, name})
	}
	slices.SortStableFunc(sizes, func(a, b size) int { return strings.Compare(a.section, b.section) })
	return sizes, true
}

// containersOf returns the way to each container in a workload's pod template, wherever its kind keeps that.
func containersOf(value manifest.Value, path manifest.Path) []manifest.Path {
	var found []manifest.Path
	for i := range value.Get("containers").Items() {
		found = append(found, path.With("containers", i))
	}
	for key, child := range value.Entries() {
		if len(found) == 0 && key != "metadata" && key != "status" {
			found = containersOf(child, path.With(key))
		}
	}
	return found
}

// largestSizes returns the workload with each size as large as its own key allows, and whether it then fits and is admitted.
func (w *workload) largestSizes(sizes []size, withRollouts bool) (manifest.Value, bool) {
	value := w.object.Value
	for _, s := range sizes {
		ofKey := *w
		ofKey.limits = slices.DeleteFunc(slices.Clone(w.limits), func(l limit) bool { return l.Key != s.key() })
		steps := ofKey.largestSize(value, s, withRollouts)
		if steps == 0 {
			return value, false
		}
		value = s.in(value, quantity.Mul(s.step(), steps))
	}
	price, isPriced := w.price(value)
	if price.Errors > 0 {
		asWritten, _ := w.price(w.object.Value) // It was priced in the audit.
		price.Errors -= asWritten.Errors
	}
	return value, isPriced && price.Errors <= 0 && w.fits(resizing{w.pods(), price}, withRollouts)
}

// largestSize returns it in steps. Each try evaluates the pod again, since a sidecar may be sized from it.
func (w *workload) largestSize(value manifest.Value, s size, withRollouts bool) int64 {
	inSteps := func(q resource.Quantity) int64 { return int64(min(math.Ceil(quantity.Ratio(q, s.step())), 1<<50)) }
	most := inSteps(amount(w.Pod[s.key()]))
	if written := value.At(s.path()); written.IsSet() {
		most = inSteps(amount(written.Text()))
	}
	priceAt := func(steps int64) (finding.Price, bool) {
		return w.price(s.in(value, quantity.Mul(s.step(), steps)))
	}
	// A pod's charge nearly always lies on a straight line, so one evaluation gives a guess that needs only a few more.
	half := max(most/2, 1)
	estimate, _ := priceAt(half) // Without a price the guess is merely bad.
	whole := amount(w.Pod[s.key()])
	slope := quantity.Ratio(quantity.Sub(whole, amount(estimate.Pod[s.key()])), s.step()) / float64(max(most-half, 1))
	guess := largest(most, most, func(steps int64) bool {
		saved := quantity.Mul(s.step(), int64(math.Round(slope*float64(most-steps))))
		estimate.Pod = finding.Amounts{s.key(): quantity.Format(quantity.Sub(whole, saved))}
		return w.fits(resizing{w.pods(), estimate}, withRollouts)
	})
	return largest(most, guess, func(steps int64) bool {
		price, isPriced := priceAt(steps)
		return isPriced && w.fits(resizing{w.pods(), price}, withRollouts)
	})
}

// sizeWords names the container only where there are several.
func (w *workload) sizeWords(sizes []size, value manifest.Value) string {
	var words []string
	for _, s := range sizes {
		key := s.key()
		if value.At(s.container[:len(s.container)-1]).Len() > 1 {
			key += fmt.Sprintf(" of container %q", value.At(s.container).Get("name").Text())
		}
		words = append(words, key+" to "+value.At(s.path()).Text())
	}
	return list(words)
}
