package engine

import (
	"errors"
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/manifest-audit/audit/internal/engine/policy"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// The rules about the user's rules.
const (
	ruleEvaluationFailed = "policy/evaluation-failed"
	ruleEvaluationError  = "policy/evaluation-error"
	ruleIgnoredResult    = "policy/ignored-result"
)

// locationOf returns the kind line of the object evaluated, or the rule itself where there is no one object.
func locationOf(rule *policy.Rule, input *policy.Input) manifest.Location {
	if input.Object == nil {
		return rule.Location()
	}
	return input.Object.Origin.Locate(manifest.Spot{Path: manifest.Path{"kind"}})
}

func about(input *policy.Input) string {
	if input.Object == nil {
		return input.About
	}
	return input.Object.Label()
}

// failure reports an error of one rule on one input. It leaves our sums as they are.
func (u *userRun) failure(id string, rule *policy.Rule, input *policy.Input, verb string, err error) finding.Finding {
	at, cause := rule.Location(), err.Error()
	if opa, ok := errors.AsType[*topdown.Error](err); ok {
		if cause = opa.Message; opa.Location != nil && opa.Location.File != "" {
			at = manifest.Location{File: opa.Location.File, Line: opa.Location.Row}
		}
		cause = strings.Join(strings.Fields(u.withoutSecrets(cause, input.Object)), " ")
	} else {
		cause = u.redactFor(input.Object)(cause)
	}
	f := finding.Finding{
		Rule: id, Message: fmt.Sprintf("%s %s %s: %s: %.500s", rule.ID, verb, about(input), at, cause),
		Object: input.Object, Location: at, Subject: strings.TrimSpace(rule.ID + " " + input.About),
	}
	if input.Object != nil {
		f.Location, f.Related = locationOf(rule, input), []manifest.Related{{Message: "in this rule", Location: at}}
	}
	return u.complete(f)
}

// stopFindings reports each rule that has passed a limit, even on another target, since that kept it from this one.
func (u *userRun) stopFindings() []finding.Finding {
	var found []finding.Finding
	for i, stop := range u.policies.Stops() {
		rest := "it was not run on anything after that"
		if i+1 >= policy.MaxStops {
			rest = "no rule of yours was run after that"
		}
		found = append(found, u.complete(finding.Finding{
			Rule: finding.RuleLimitExceeded, Object: stop.Input.Object, Location: locationOf(stop.Rule, &stop.Input), Subject: stop.Rule.ID,
			Message: fmt.Sprintf("%s %v on %s; %s", stop.Rule.ID, stop.Err, about(&stop.Input), rest),
			Related: []manifest.Related{{Message: "the rule", Location: stop.Rule.Location()}},
		}))
	}
	return found
}
