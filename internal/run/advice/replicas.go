package advice

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// rolloutTries is how many numbers of replicas, from the most that fit downwards, are tried for room for a rollout.
const rolloutTries = 8

func replicasPath() manifest.Path { return manifest.Path{"spec", "replicas"} }

// lowerReplicas returns the plans with fewer replicas, and the number that fits in words.
func (w *workload) lowerReplicas() (finding.Option, string) {
	switch {
	case w.figure == finding.FigurePeak:
		return finding.Option{WhyNot: "the sum is over only during rollouts"}, ""
	case len(w.replicaSettings(0, w.figure == finding.FigureCeiling)) == 0:
		return finding.Option{WhyNot: w.Resource + " has no replicas to lower"}, ""
	}
	most := w.mostFitting()
	if most == 0 {
		return finding.Option{WhyNot: "the sum is over even with 1 replica of " + w.Resource}, ""
	}
	if w.figure == finding.FigureCeiling && most < w.Pods.Total {
		return finding.Option{WhyNot: "the sum is over even if " + w.Resource + " never scales up"}, ""
	}
	words := w.replicaWords(most)
	counts := []int64{most}
	switch rolling := w.mostRolling(most); rolling {
	case most:
	case 0:
		words += " (which leaves no room for a rollout)"
	default:
		words += fmt.Sprintf(" (%d to leave room for a rollout)", rolling)
		counts = append(counts, rolling)
	}
	return w.replicaPlans(counts), words
}

// mostFitting returns the most replicas, fewer than now, with which every sum fits, or 0.
func (w *workload) mostFitting() int64 {
	return largest(w.pods()-1, w.pods()-1, func(n int64) bool { return w.fits(w.withPods(n), false) })
}

func (w *workload) replicaWords(n int64) string {
	if w.figure == finding.FigureCeiling {
		return "at most " + replicas(n)
	}
	return replicas(n)
}

func replicas(n int64) string {
	if n == 1 {
		return "1 replica"
	}
	return fmt.Sprintf("%d replicas", n)
}

func (w *workload) withPods(n int64) resizing {
	return resizing{pods: n, Price: finding.Price{Pod: w.Pod}}
}

// mostRolling returns the most replicas, up to a number, with which every rollout finishes, or 0. Fewer replicas can
// need more room, since a percentage of maxUnavailable is rounded down.
func (w *workload) mostRolling(most int64) int64 {
	if w.figure != finding.FigureTotal || w.prices == nil {
		return most
	}
	most = largest(most, most, func(n int64) bool { return w.fits(w.withPods(n), true) })
	for n := most; n > max(0, most-rolloutTries); n-- {
		count, _ := manifest.ValueOf(n) // A number always converts.
		price, isPriced := w.price(w.object.Value.With(replicasPath(), count))
		if isPriced && w.fits(resizing{n, price}, true) {
			return n
		}
	}
	return 0
}

// replicaPlans never goes below what the base had: to take away what ran before is no fix of a change.
func (w *workload) replicaPlans(counts []int64) finding.Option {
	floor := podsOf(w.was, w.figure)
	if counts[0] < floor {
		return finding.Option{WhyNot: fmt.Sprintf("%s fits only with %s, and it had %d before the change", w.Resource, w.replicaWords(counts[0]), floor)}
	}
	var option finding.Option
	for _, n := range slices.DeleteFunc(counts, func(n int64) bool { return n < floor }) {
		option.Plans = append(option.Plans, finding.Plan{
			Description: fmt.Sprintf("lower %s from %d to %s", w.Resource, w.pods(), w.replicaWords(n)),
			Settings:    w.replicaSettings(n, w.figure == finding.FigureCeiling),
		})
		// An overrun of the total hides that at full scale, which may fail the run as well.
		if capped := w.replicaSettings(n, true); w.figure == finding.FigureTotal && len(capped) > len(w.replicaSettings(n, false)) {
			description := fmt.Sprintf("lower %s from %d to at most %s", w.Resource, w.pods(), replicas(n))
			option.Plans = append(option.Plans, finding.Plan{Description: description, Settings: capped})
		}
	}
	return option
}

// replicaSettings returns the fields that keep the workload above a number of pods: its own, and its autoscalers'.
func (w *workload) replicaSettings(n int64, withMaximum bool) []finding.Setting {
	var settings []finding.Setting
	lower := func(o *manifest.Object, keys ...string) {
		for _, key := range keys {
			if written, isCount := o.Value.Get("spec", key).Int(); isCount && written > n {
				settings = append(settings, setting(o, manifest.Path{"spec", key}, strconv.FormatInt(n, 10)))
			}
		}
	}
	if !w.object.Value.Get("spec", "perNode").IsTrue() {
		lower(w.object, "replicas")
	}
	for _, scaler := range w.autoscalers() {
		lower(scaler, "minReplicas", "minReplicaCount")
		if withMaximum {
			lower(scaler, "maxReplicas", "maxReplicaCount")
		}
	}
	return settings
}

func (w *workload) autoscalers() []*manifest.Object {
	return w.scalers[manifest.WithoutPart(w.Resource)]
}
