package config

import (
	"strings"
	"time"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
)

// Waiver takes the findings that match all of its globs out of the results. An empty glob is not given.
type Waiver struct {
	Rule     Glob
	Resource Glob
	// File is relative to the configuration's directory.
	File   Glob
	Target Glob
	// Key is a glob of a quota's or budget's key, and UpTo the largest figure for it that is covered, or empty.
	Key    Glob
	UpTo   string
	Reason string
	// Expires is the last day on which the waiver applies, as 2030-01-31, or empty.
	Expires string
	at      Place
}

// Place returns one of the waiver's fields.
func (w Waiver) Place(key string) Place {
	at := w.at
	at.spot.Path = at.spot.Path.With(key)
	return at
}

// Expired reports whether the waiver's last day has ended in UTC, so that every machine agrees.
func (w Waiver) Expired(now time.Time) bool {
	return w.Expires != "" && now.UTC().Format(time.DateOnly) > w.Expires
}

// String describes what the waiver covers.
func (w Waiver) String() string {
	words := []string{string(w.Rule)}
	for _, part := range [][2]Glob{{" on ", w.Resource}, {" in ", w.File}, {" for target ", w.Target}, {" for key ", w.Key}} {
		if part[1] != "" {
			words = append(words, string(part[0]+part[1]))
		}
	}
	return strings.Join(words, "")
}

// Subject is a finding as a waiver sees it.
type Subject struct {
	*finding.Finding
	// File is the finding's, relative to the configuration's directory. Family is the configured target that the
	// finding's is, or was split from.
	File, Family string
}

// Matches reports whether all of the waiver's globs match.
func (w Waiver) Matches(s Subject) bool {
	return s.Rule != finding.RuleLoosened && w.Rule.Match(s.Rule) &&
		(w.Target == "" || w.Target.Match(s.Target) || w.Target.Match(s.Family)) &&
		(w.Resource == "" || s.Resource != nil && w.Resource.Match(s.Resource.String())) &&
		(w.File == "" || w.File.MatchFile(s.File)) &&
		(w.Key == "" || s.Overrun != nil && (w.Key.Match(s.Overrun.Key) || !s.IsOfPlacement() && w.Key.Match(writtenKey(s.Field))))
}

// writtenKey returns a quota's key as its author spelled it, such as cpu for requests.cpu.
func writtenKey(field string) string {
	key := strings.TrimPrefix(strings.TrimPrefix(field, "spec.hard"), "spec.quota.hard")
	return strings.Trim(key, ".[]")
}

// Allows reports whether a figure is within the waiver's size. One that is no quantity is not.
func (w Waiver) Allows(figure string) bool {
	if w.UpTo == "" {
		return true
	}
	most, _ := quantity.Parse(w.UpTo) // Decoding has checked it.
	amount, err := quantity.ParseAmount(figure)
	return err == nil && amount.Cmp(most) <= 0
}

// Spans reports whether w is sure to match every finding that other does.
func (w Waiver) Spans(other Waiver) bool {
	return w.Rule.covers(other.Rule, Glob.Match) && w.Resource.covers(other.Resource, Glob.Match) &&
		w.File.covers(other.File, Glob.MatchFile) && w.Target.covers(other.Target, Glob.Match) && w.Key.covers(other.Key, Glob.Match)
}

// Outlasts reports whether w applies for at least as long as other.
func (w Waiver) Outlasts(other Waiver) bool {
	return w.Expires == "" || other.Expires != "" && other.Expires <= w.Expires
}
