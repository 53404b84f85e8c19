package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// maxTargetsNamed is how many of the targets that share a finding are named with it.
const maxTargetsNamed = 20

// selectFindings returns those that keep accepts, in the report's order.
func selectFindings(r *finding.Report, keep func(*finding.Finding) bool) []*finding.Finding {
	var list []*finding.Finding
	for i := range r.Findings {
		if keep(&r.Findings[i]) {
			list = append(list, &r.Findings[i])
		}
	}
	return list
}

func anyFinding(*finding.Finding) bool { return true }

// fresh leaves out what the base or the baseline already had.
func fresh(f *finding.Finding) bool { return f.Change != finding.Unchanged }

// shows reports whether a format for people lists a finding. Input that cannot be read is listed even if the base had
// the same fault, since it leaves every sum in doubt.
func (o Options) shows(f *finding.Finding) bool {
	if f.Rule == finding.RuleLoosened {
		return true
	}
	unread := slices.Contains([]string{"input/parse-error", "input/unreadable", "input/unrendered", manifest.RuleBuildFailed, manifest.RuleNotFetched}, f.Rule)
	return o.Verbose || o.fails(f) || f.Level != finding.Note && (fresh(f) || unread)
}

// listed returns the findings for text and Markdown. One command cures every missing remote, so without -v the first such warning
// stands for them all.
func (o Options) listed(r *finding.Report) []*finding.Finding {
	list := clustersFirst(r, selectFindings(r, o.shows), func(f *finding.Finding) string { return f.Target })
	list = oncePerReading(r, list)
	if !o.Verbose {
		list = oncePerCause(list)
	}
	isMissing := func(f *finding.Finding) bool { return f.Rule == manifest.RuleNotFetched && f.Level != finding.Error }
	first := slices.IndexFunc(list, isMissing)
	others := slices.DeleteFunc(slices.Clone(list), isMissing)
	missing := len(list) - len(others)
	if o.Verbose || missing < 2 {
		return list
	}
	// One that the change brought stands for them, if there is one.
	folded := *list[max(first, slices.IndexFunc(list, func(f *finding.Finding) bool { return isMissing(f) && fresh(f) }))]
	folded.Message = fmt.Sprintf("%d places ask for a remote that is not fetched%s; the first: %s", missing, verboseTrail, folded.Message)
	folded.Related = relatedOf(&folded) // The owners are those of the first alone.
	return slices.Insert(others, first, &folded)
}

// oncePerCause lets the first of the Applications that fail alike on one line stand for them all. A fleet has one for each cluster.
func oncePerCause(list []*finding.Finding) []*finding.Finding {
	type cause struct {
		rule, message, file string
		line, column        int
		level               finding.Level
		change              finding.Change
	}
	var kept []*finding.Finding
	first, repeats := map[cause]int{}, map[int]int{}
	for _, f := range list {
		if f.Resource != nil && f.Resource.Kind == "Application" && strings.Contains(f.Message, f.Resource.String()) {
			message := strings.ReplaceAll(f.Message, f.Resource.String(), "")
			key := cause{f.Rule, message, f.Location.File, f.Location.Line, f.Location.Column, f.Level, f.Change}
			if i, isRepeat := first[key]; isRepeat {
				repeats[i]++
				continue
			}
			first[key] = len(kept)
		}
		kept = append(kept, f)
	}
	for i, others := range repeats {
		folded := *kept[i]
		folded.Message = fmt.Sprintf("%d Applications have this%s; the first: %s", others+1, verboseTrail, folded.Message)
		kept[i] = &folded
	}
	return kept
}

// severestFirst sorts for a format that may have to stop early: new and worse before unchanged, then by level.
func severestFirst(list []*finding.Finding) []*finding.Finding {
	weight := func(f *finding.Finding) int {
		if fresh(f) {
			return finding.Error.Rank() + f.Level.Rank()
		}
		return f.Level.Rank()
	}
	slices.SortStableFunc(list, func(a, b *finding.Finding) int { return cmp.Compare(weight(b), weight(a)) })
	return list
}

func levelTone(level finding.Level) tone {
	switch level {
	case finding.Error:
		return bad
	case finding.Warning:
		return doubt
	default:
		return neutral
	}
}

// targetsOf returns "target prod" or "targets prod, staging", and nothing if the report has only one.
func targetsOf(r *finding.Report, f *finding.Finding) string {
	switch {
	case len(f.Targets) > 1:
		return nameTargets(r, f.Targets)
	case needsName(r, f.Target):
		return "target " + f.Target
	}
	return ""
}

// aboutOf returns what a finding is about: its object, its targets, and how it compares with the base.
func aboutOf(r *finding.Report, f *finding.Finding) string {
	var resource string
	if f.Resource != nil {
		resource = f.Resource.String()
	}
	return joinSet(", ", resource, targetsOf(r, f), string(f.Change))
}

// standalone returns the message for a format that shows little else, with whatever it needs to be understood alone.
func standalone(r *finding.Report, f *finding.Finding) string {
	var resource, field string
	if f.Resource != nil && !mentions(f.Message, f.Resource.Name) {
		resource = f.Resource.String()
	}
	message := cmp.Or(f.Message, f.Rule)
	if onEditedLine(f) {
		message += "; " + f.Edited.Message
	} else if f.Location.Note != "" && !strings.Contains(f.Message, f.Field) {
		field = f.Field // the line does not show it
	}
	message = clip(strings.TrimSpace(message), maxMessage)
	if extra := joinSet("; ", resource, field, f.Location.Note, targetsOf(r, f)); extra != "" {
		message += " (" + clip(extra, maxMessage/2) + ")"
	}
	return message
}

// mentions reports whether a message has a name in it, and not merely as part of a longer word: "db" is not in "sandbox".
func mentions(message, name string) bool {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' }
	for start := 0; name != ""; start++ {
		i := strings.Index(message[start:], name)
		if i < 0 {
			return false
		}
		start += i
		before, _ := utf8.DecodeLastRuneInString(message[:start])
		after, _ := utf8.DecodeRuneInString(message[start+len(name):])
		if !inWord(before) && !inWord(after) {
			break
		}
	}
	return true
}

// joinSet joins the parts that are not empty.
func joinSet(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), separator)
}

// anchored gives a location the file and line without which GitHub and GitLab refuse a whole report.
func anchored(l manifest.Location) manifest.Location {
	l.File, l.Line = cmp.Or(l.File, "stdin"), max(l.Line, 1)
	return l
}

// fileLine returns file:line, or nothing for no location.
func fileLine(l manifest.Location) string {
	if l.File == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", l.File, max(l.Line, 1))
}

// sharesOf returns an overrun's rows with their amounts in one unit. With the last, which stands for those not listed,
// they add up to the sum.
func sharesOf(o *finding.Overrun) []finding.Share {
	if o == nil || len(o.Shares) == 0 {
		return nil
	}
	shares := slices.Clone(o.Shares)
	if o.RestCount > 0 {
		shares = append(shares, finding.Share{Amount: o.Rest, Resource: more(o.RestCount, "contributor")})
	}
	for i, amount := range inOneUnit(o.Key, amountsOf(shares)) {
		shares[i].Amount, shares[i].Working = amount, inUnitOf(amount, shares[i].Working)
	}
	return shares
}

// inUnitOf rewrites the sizes in a share's working, those after "x" and "+", in the unit of its amount where they are
// whole in it.
func inUnitOf(amount, working string) string {
	suffix := strings.TrimLeft(amount, "0123456789")
	one, ok := exact("1" + suffix)
	if !ok || amount == "0" {
		return working
	}
	words := strings.Split(working, " ")
	for i := 1; i < len(words); i++ {
		if words[i-1] != "x" && words[i-1] != "+" {
			continue
		}
		size := strings.Trim(words[i], "()")
		if value, ok := exact(size); ok && value.Sign() > 0 && value.Quo(value, one).IsInt() {
			words[i] = strings.Replace(words[i], size, value.FloatString(0)+suffix, 1)
		}
	}
	return strings.Join(words, " ")
}

func amountsOf(shares []finding.Share) []string {
	amounts := make([]string, len(shares))
	for i, share := range shares {
		amounts[i] = share.Amount
	}
	return amounts
}

// explanation returns the lines that follow the message where there is no room for excerpts. They are not yet escaped.
func explanation(f *finding.Finding) []string {
	var lines []string
	for _, share := range sharesOf(f.Overrun) {
		lines = append(lines, joinSet("  ", share.Amount, share.Resource, share.Working, fileLine(share.Location)))
	}
	related, _ := head(relatedOf(f), maxRelated)
	for _, rel := range related {
		lines = append(lines, joinSet(": ", fileLine(rel.Location), rel.Message))
	}
	for _, owner := range ownersOf(f) {
		lines = append(lines, joinSet(": ", fileLine(owner.Location), owner.Message))
	}
	notes, _ := head(f.Notes, maxNotes)
	lines = append(lines, notes...)
	if help := strings.TrimSpace(f.Help); help != "" {
		lines = append(lines, "help: "+help)
	}
	for _, fix := range f.Fixes {
		lines = append(lines, "fix: "+fix.Description)
	}
	return lines
}

// Limits on what is shown with one finding.
const (
	maxRelated = 10
	maxNotes   = 20
)

// relatedOf returns the edit behind a finding and its related places, less its owners and those that the table of an
// overrun's shares already gives.
func relatedOf(f *finding.Finding) []manifest.Related {
	var places []manifest.Related
	if f.Edited != nil && !onEditedLine(f) {
		places = append(places, *f.Edited)
	}
	for _, rel := range f.Related {
		if rel.Owner != "" {
			continue
		}
		if f.Overrun == nil || !slices.ContainsFunc(f.Overrun.Shares, func(s finding.Share) bool {
			return s.Location.File == rel.Location.File && s.Location.Line == rel.Location.Line
		}) {
			places = append(places, rel)
		}
	}
	return places
}

// ownersOf returns the places of the objects that deploy what a finding is about, the nearest first.
func ownersOf(f *finding.Finding) []manifest.Related {
	return slices.DeleteFunc(slices.Clone(f.Related), func(rel manifest.Related) bool { return rel.Owner == "" })
}

// ownerChain returns them in one line, with the places of the first few: "HelmRelease/shop/web (web.yaml:4), under
// Kustomization/flux-system/apps".
func ownerChain(f *finding.Finding, placed int) string {
	var links []string
	for i, owner := range ownersOf(f) {
		link := owner.Owner
		if i < placed {
			link += " (" + fileLine(anchored(owner.Location)) + ")"
		}
		links = append(links, link)
	}
	return strings.Join(links, ", under ")
}

// onEditedLine says that the finding was moved from its limit to the edit that caused it.
func onEditedLine(f *finding.Finding) bool { return f.Edited != nil && f.Edited.Location == f.Location }

// alerts returns the findings to raise on a pull request's lines, the most severe first.
func alerts(r *finding.Report) []*finding.Finding { return severestFirst(selectFindings(r, fresh)) }

// distinct hands out keys that no earlier call returned, by numbering the repeats.
type distinct map[string]int

func (d distinct) of(key string) string {
	for d[key]++; d[key] > 1; d[key]++ {
		key = fmt.Sprintf("%s-%d", key, d[key])
	}
	return key
}
