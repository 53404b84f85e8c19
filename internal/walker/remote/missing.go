package remote

import (
	"cmp"
	"fmt"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Missing says that a remote is not to be had, and why.
type Missing struct {
	Request Request
	// Cause completes a sentence about the request.
	Cause   error
	command string
}

func (m *Missing) Error() string { return m.Request.String() + " " + m.Cause.Error() }

// Problem reports the remote at the line that asks for it. Its subject is the request's ID, by which `audit fetch` finds
// the line of a download that failed. It marks no sum: see Gap.
func (m *Missing) Problem(at manifest.Location) manifest.Problem {
	at.Excerpt = "" // A URL may hold a token.
	return manifest.Problem{
		Rule: manifest.RuleNotFetched, Location: at, Subject: m.Request.ID().String(),
		Message: fmt.Sprintf("%v; run %s, or name a copy with --source", m, cmp.Or(m.command, "audit fetch")),
		Help:    fmt.Sprintf("An audit opens no connection. To use a copy instead: --source %s=PATH", Printable(m.Request.URL)),
	}
}

// Gap marks the sums of the namespace that the remote deploys to, or for "" of all.
func (m *Missing) Gap(namespace string, at manifest.Location) manifest.Gap {
	at.Excerpt = ""
	return manifest.Gap{Namespace: namespace, Reason: manifest.GapNotFetched, Message: m.Error(), Location: at, Reported: true}
}

// Through returns the place to report for a line that is not in the repository: the line of the repository that brings
// it in, with a note that names it.
func Through(owner, elsewhere manifest.Location) manifest.Location {
	owner.Excerpt = ""
	owner.Note = fmt.Sprintf("in %s:%d", elsewhere.File, elsewhere.Line)
	if elsewhere.Note != "" {
		owner.Note = fmt.Sprintf("in %s; %s", elsewhere.File, elsewhere.Note)
	}
	return owner
}
