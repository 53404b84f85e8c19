package toolkit

import (
	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/manifest"
)

// NotFollowed is derive.NotFollowed for an object of Flux.
func NotFollowed(at manifest.Field, why string) *derive.Obstacle {
	return derive.NotFollowed(RuleNotFollowed, at, why)
}

// Stopped returns the result of an owner that met an obstacle. It marks the sums of one namespace, or for "" of all.
func Stopped(obstacle *derive.Obstacle, owner *manifest.Object, namespace string) derive.Result {
	return derive.Result{Input: obstacle.Input(owner, namespace), Destination: Destination(owner), NotFollowed: true}
}
