package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// A merged result gives the messages of its first maxMergedMessages findings, and then names up to maxMergedNames objects.
const (
	maxMergedMessages = 20
	maxMergedNames    = 200
)

type sarifResult struct {
	RuleID              string            `json:"ruleId"`
	RuleIndex           int               `json:"ruleIndex"`
	Level               finding.Level     `json:"level"`
	Message             sarifText         `json:"message"`
	Locations           []sarifLocation   `json:"locations"`
	RelatedLocations    []sarifLocation   `json:"relatedLocations,omitempty"`
	PartialFingerprints map[string]string `json:"partialFingerprints,omitempty"`
	Fixes               []sarifFix        `json:"fixes,omitempty"`
}

type sarifLocation struct {
	ID               int `json:"id,omitempty"`
	PhysicalLocation struct {
		ArtifactLocation struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	} `json:"physicalLocation"`
	Message *sarifText `json:"message,omitempty"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn,omitempty"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn,omitempty"`
}

// mergeByLine groups the findings of one rule on one line, which GitHub would collapse into one alert and show one of.
func mergeByLine(list []*finding.Finding) [][]*finding.Finding {
	type alert struct {
		rule, file string
		line       int
	}
	var groups [][]*finding.Finding
	index := map[alert]int{}
	for _, f := range list {
		at := anchored(f.Location)
		key := alert{f.Rule, at.File, at.Line}
		if i, ok := index[key]; ok {
			groups[i] = append(groups[i], f)
			continue
		}
		index[key] = len(groups)
		groups = append(groups, []*finding.Finding{f})
	}
	return groups
}

// newSARIFResult also says whether it had to leave out related locations.
func newSARIFResult(r *finding.Report, group []*finding.Finding, rules map[string]int, hashes lineHashes) (sarifResult, bool) {
	first := group[0]
	result := sarifResult{
		RuleID: first.Rule, RuleIndex: rules[first.Rule], Level: first.Level,
		Locations:           []sarifLocation{newSARIFLocation(first.Location)},
		PartialFingerprints: map[string]string{},
		Fixes:               sarifFixes(group),
	}
	if hash := hashes.at(first.Location); hash != "" {
		result.PartialFingerprints["primaryLocationLineHash"] = hash
	}
	if first.ID != "" {
		result.PartialFingerprints["auditFindingId/v1"] = first.ID
	}

	var lines []string
	cut := false
	told, others := head(group, maxMergedMessages)
	for _, f := range told {
		message := standalone(r, f)
		if len(group) > 1 && f.Resource != nil && !strings.Contains(message, f.Resource.String()) {
			message = f.Resource.String() + ": " + message
		}
		line := endSentence(sarifEscape(plain(message)))
		var links []string
		for _, rel := range sarifRelated(f) {
			if link := result.link(rel); link != "" {
				links = append(links, link)
			} else {
				cut = true
			}
		}
		// Owners take only the room that is left, and are not missed.
		for _, owner := range ownersOf(f) {
			if link := result.link(owner); link != "" {
				links = append(links, link)
			}
		}
		if len(links) > 0 {
			line += " See " + strings.Join(links, ", ") + "."
		}
		lines = append(lines, line)
	}
	if others > 0 {
		var objects []string
		for _, f := range group[len(told):] {
			objects = append(objects, short(cmp.Or(aboutOf(r, f), f.ID)))
		}
		lines = append(lines, sarifEscape("Also: "+names(objects, maxMergedNames)+"."))
	}
	hasOtherHelp := func(f *finding.Finding) bool { return f.Help != first.Help }
	if help := strings.TrimSpace(first.Help); help != "" && (len(group) == 1 || first.Overrun != nil && !slices.ContainsFunc(group, hasOtherHelp)) {
		lines = append(lines, sarifEscape("Help: "+sentence(help)))
	}
	result.Message.Text = strings.Join(lines, "\n")
	return result, cut
}

// sarifRelated returns a finding's related places and the shares of its overrun.
func sarifRelated(f *finding.Finding) []manifest.Related {
	places := slices.Clone(relatedOf(f))
	for _, share := range sharesOf(f.Overrun) {
		places = append(places, manifest.Related{Message: joinSet(" ", share.Resource, "("+share.Amount+")"), Location: share.Location})
	}
	return slices.DeleteFunc(places, func(rel manifest.Related) bool { return rel.Location.File == "" })
}

// link adds a related location and returns the text that refers to it, without which GitHub does not show it. It
// returns nothing if the result has no room.
func (s *sarifResult) link(rel manifest.Related) string {
	text := short(cmp.Or(rel.Message, fileLine(rel.Location)))
	location := newSARIFLocation(rel.Location)
	location.Message = &sarifText{sarifEscape(text)}
	i := slices.IndexFunc(s.RelatedLocations, func(l sarifLocation) bool {
		return l.PhysicalLocation == location.PhysicalLocation && *l.Message == *location.Message
	})
	if i < 0 {
		if i = len(s.RelatedLocations); i == maxRelated {
			return ""
		}
		location.ID = i + 1
		s.RelatedLocations = append(s.RelatedLocations, location)
	}
	return fmt.Sprintf("[%s](%d)", replaceInTurn(location.Message.Text, `\`, `\\`, "[", `\[`, "]", `\]`), i+1)
}

// sarifEscape guards a message: braces would be placeholders, "](" would end a link, and GitHub drops backquotes.
func sarifEscape(s string) string {
	return replaceInTurn(s, "{", "{{", "}", "}}", "](", "] (", "`", "'")
}

// replaceInTurn takes pairs of old and new text. For short strings it is far cheaper than making a strings.Replacer.
func replaceInTurn(s string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		s = strings.ReplaceAll(s, pair[0], pair[1])
	}
	return s
}

func endSentence(s string) string {
	if strings.HasSuffix(s, ".") || strings.HasSuffix(s, "?") {
		return s
	}
	return s + "."
}

func newSARIFLocation(l manifest.Location) sarifLocation {
	l = anchored(l)
	var s sarifLocation
	s.PhysicalLocation.ArtifactLocation.URI = uri(l.File)
	s.PhysicalLocation.Region = sarifRegion{StartLine: l.Line, EndLine: l.Line, StartColumn: max(l.Column, 0)}
	if l.Column > 0 && l.EndColumn > l.Column {
		s.PhysicalLocation.Region.EndColumn = l.EndColumn
	}
	return s
}

// uri percent-encodes a report path. url.PathEscape would leave a colon, which makes the first segment a scheme.
func uri(path string) string {
	var b strings.Builder
	for _, c := range []byte(strings.TrimPrefix(filepath.ToSlash(path), "./")) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("-._~/", c) >= 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}
