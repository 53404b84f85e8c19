package derive

import (
	"cmp"
	"fmt"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// Obstacle is why some or all of what a parent deploys is left out.
type Obstacle struct {
	// Problem is the finding. That of NotFollowed does not name the parent yet.
	Problem manifest.Problem
	// Reason is that of the gap which it leaves.
	Reason string
	// cause, if set, is the gap's message: the finding's without its cure.
	cause      string
	isFragment bool
}

// NotFollowed is the obstacle of a healthy object that needs what cannot be seen. Why completes "… is not followed: ".
func NotFollowed(rule string, at manifest.Field, why string) *Obstacle {
	return &Obstacle{Reason: manifest.GapNotFollowed, Problem: manifest.Problem{Rule: rule, Message: why, Location: at.Locate()}, isFragment: true}
}

// NotFetched is the obstacle of a remote that is not at hand. At is the field that asks for it.
func NotFetched(at manifest.Field, missing *remote.Missing) *Obstacle {
	return &Obstacle{Reason: manifest.GapNotFetched, Problem: missing.Problem(at.Locate()), cause: missing.Error()}
}

// LacksDependency is NotFetched for a dependency of a chart.
func LacksDependency(missing helm.Missing) *Obstacle {
	return &Obstacle{Reason: manifest.GapNotFetched, Problem: missing.Problem, cause: missing.Gap.Message}
}

// Mistake is the obstacle of what the deployer refuses too.
func Mistake(rule string, at manifest.Field, format string, args ...any) *Obstacle {
	return &Obstacle{Reason: manifest.GapBuildFailed, Problem: manifest.Problem{
		Rule: rule, Message: fmt.Sprintf(format, args...), Location: at.Locate(), Object: at.Object, Subject: at.Path.String(),
	}}
}

// Input returns the problem and the gap of a parent that met the obstacle. The gap is in one namespace, or for "" in all.
func (o *Obstacle) Input(parent *manifest.Object, namespace string) manifest.Input {
	problem := o.Problem
	if o.isFragment {
		problem.Message = parent.Label() + " is not followed: " + problem.Message
		problem.Object = parent
	}
	if concealer := manifest.Concealer(parent); concealer != nil {
		problem.Message = concealer.Replace(problem.Message)
	}
	if manifest.IsPlaceholder(namespace) {
		namespace = ""
	}
	gap := manifest.Gap{
		Namespace: namespace, Reason: o.Reason, Message: cmp.Or(o.cause, problem.Message), Resource: parent.Label(),
		Location: problem.Location, Reported: true,
	}
	return manifest.Input{Problems: []manifest.Problem{problem}, Gaps: []manifest.Gap{gap}}
}
