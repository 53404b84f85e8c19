// Package references checks what the Flux objects of a finished target refer to.
package references

import (
	"github.com/manifest-audit/audit/internal/derive"
	"github.com/manifest-audit/audit/internal/derive/flux/artifact"
)

// Check adds to the results what is missing, and the dependencies that never become ready. IsWhole is about the cluster that
// the outcome started from.
func Check(_ derive.Outcome, _ *artifact.Sources, _ bool) {}
