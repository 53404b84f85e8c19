package toolkit

import (
	"cmp"
	"fmt"

	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// Obstacle is why an owner yields nothing.
type Obstacle struct {
	// Problem is the finding. That of NotFollowed does not name the owner yet.
	Problem manifest.Problem
	// Reason is that of the gap which it leaves.
	Reason string
	// cause, if set, is the gap's message: the finding's without its cure.
	cause string
}

// NotFollowed is the obstacle of a healthy object that needs what cannot be seen. Why completes "… is not followed: ".
func NotFollowed(at Field, why string) *Obstacle {
	return &Obstacle{Reason: manifest.GapNotFollowed, Problem: manifest.Problem{Rule: RuleNotFollowed, Message: why, Location: at.Locate()}}
}

// NotFetched is the obstacle of a remote that is not at hand. At is the field that asks for it.
func NotFetched(at Field, missing *remote.Missing) *Obstacle {
	return &Obstacle{Reason: manifest.GapNotFetched, Problem: missing.Problem(at.Locate()), cause: missing.Error()}
}

// Mistake is the obstacle of what Flux refuses too.
func Mistake(rule string, at Field, format string, args ...any) *Obstacle {
	return &Obstacle{Reason: manifest.GapBuildFailed, Problem: manifest.Problem{
		Rule: rule, Message: fmt.Sprintf(format, args...), Location: at.Locate(), Object: at.Object, Subject: at.Path.String(),
	}}
}

// Result returns that of an owner which met the obstacle. It marks the sums of one namespace, or for "" of all.
func (o *Obstacle) Result(owner *manifest.Object, namespace string) derive.Result {
	problem := o.Problem
	if problem.Rule == RuleNotFollowed {
		problem.Message = owner.Label() + " is not followed: " + problem.Message
		problem.Object = owner
	}
	if concealer := manifest.Concealer(owner); concealer != nil {
		problem.Message = concealer.Replace(problem.Message)
	}
	if manifest.IsPlaceholder(namespace) {
		namespace = ""
	}
	gap := manifest.Gap{
		Namespace: namespace, Reason: o.Reason, Message: cmp.Or(o.cause, problem.Message), Resource: owner.Label(),
		Location: problem.Location, Reported: true,
	}
	return derive.Result{
		Input:       manifest.Input{Problems: []manifest.Problem{problem}, Gaps: []manifest.Gap{gap}},
		Destination: Destination(owner), NotFollowed: true,
	}
}
