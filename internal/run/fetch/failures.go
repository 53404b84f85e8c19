package fetch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/run"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// RuleFetchFailed is the rule for a remote that is not to be had.
const RuleFetchFailed = "source/fetch-failed"

// failures returns a problem for each place that asks for a remote which was not to be had. It only logs a remote that no
// place reports as missing: a chart's dependency that the values switch off, or a submodule beside one that is reported.
func (s *side) failures() []run.Place {
	var failures []run.Place
	explained := map[string]bool{}
	for _, a := range s.needs.Asked {
		err, subject := s.outcomes[keyOf(a)], a[0].ID().String()
		if err == nil || explained[subject] || s.wasHadOtherwise(a) {
			continue
		}
		explained[subject] = true
		message := fmt.Sprintf("%s could not be fetched: %v", describe(a), err)
		places := s.placesOf(subject)
		if len(places) == 0 {
			s.Log("warning: " + message)
		}
		for _, place := range places {
			failures = append(failures, failure(place, message))
		}
	}
	// Some remotes cannot even be asked for, and some that were downloaded cannot be read.
	for _, place := range s.needs.Missing {
		if !explained[place.Subject] {
			message, _, _ := strings.Cut(place.Message, "; run audit fetch")
			failures = append(failures, failure(place, message))
		}
	}
	return failures
}

func failure(place run.Place, message string) run.Place {
	place.Rule = RuleFetchFailed
	place.Message = message
	place.Help = ""
	return place
}

// describe names what an ask is for.
func describe(a ask) string {
	if len(a) > 1 {
		return remote.Printable(a[0].URL)
	}
	return a[0].String()
}

// wasHadOtherwise reports whether another spelling of the URL gave what an ask failed to get.
func (s *side) wasHadOtherwise(a ask) bool {
	i := slices.IndexFunc(a, s.isPinned)
	if i < 0 {
		return false
	}
	pin, _ := s.pin(a[i])
	_, wasHad := s.had[pinned{a[i].ID(), pin}]
	return wasHad && s.cache.Has(a[i], pin)
}

// placesOf returns the places that ask for a remote. One that fell back on its old pin was missing only in earlier readings.
func (s *side) placesOf(subject string) []run.Place {
	return slices.DeleteFunc(slices.Clone(s.places), func(p run.Place) bool { return p.Subject != subject })
}

// warnOfBase logs the failures that today's inputs do not share. As errors they would block the change that replaces a
// dead URL. Nothing passes for want of them: what the base lacks can only make a finding new.
func (r *Result) warnOfBase(base *side) {
	said := map[string]bool{}
	for _, f := range r.Failures {
		said[f.Subject] = true
	}
	for _, f := range base.failures() {
		if !said[f.Subject] {
			said[f.Subject] = true
			base.Log(fmt.Sprintf("warning: for the base, at its %s:%d, %s", f.Location.File, f.Location.Line, f.Message))
		}
	}
}
