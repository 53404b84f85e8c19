// Package constraint holds the primitives under cluster constraints: versions, the expressions of NVIDIA's AI Cluster
// Runtime (AICR), semver ranges, measurement paths, snapshots and node sets. Which constraints apply, and what a
// result means, is decided in Rego.
package constraint

import (
	"fmt"
	"strconv"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/shorten"
)

// Code says why a snapshot cannot answer a question.
type Code string

// The codes of a Problem.
const (
	MissingReading Code = "missing-reading"
	SeveralItems   Code = "several-items"
	NoNodes        Code = "no-nodes"
	TruncatedNodes Code = "truncated-nodes"
	CorruptLabels  Code = "corrupt-labels"
	// Malformed means that the answer would be in a part of the snapshot that has a Fault.
	Malformed Code = "malformed"
	// BadQuestion means that the path or predicate does not parse.
	BadQuestion Code = "bad-question"
)

// Problem is the reason why a snapshot cannot answer a question.
type Problem struct {
	Code   Code   `json:"code"`
	Detail string `json:"detail"`
	// At is the part of the snapshot to look at, if there is one.
	At *manifest.Ref `json:"at,omitempty"`
}

func problemf(code Code, at *manifest.Ref, format string, args ...any) *Problem {
	return &Problem{Code: code, Detail: fmt.Sprintf(format, args...), At: at}
}

// maxQuoted keeps a message to one line when a reading lists thousands of nodes.
const maxQuoted = 120

func quote(text string) string { return strconv.Quote(shorten.To(text, maxQuoted)) }

func ref(object int, path manifest.Path) *manifest.Ref {
	return &manifest.Ref{Object: object, Spot: manifest.Spot{Path: path}}
}
