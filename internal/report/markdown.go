package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/manifest-audit/audit/internal/finding"
)

// Each section of the summary has its own number of bytes, so that none can crowd out another. With the few lines
// outside them they stay under the 65,536 characters of a GitHub comment.
const (
	markdownChangesBytes  = 16_000
	markdownFindingsBytes = 32_000
	markdownFixedBytes    = 4_000
	markdownTableBytes    = 3_000 // for each of three, or of four where there are no changes
	markdownVerdictBytes  = 1_000

	markdownChanges = 50
	markdownRows    = 10
	markdownText    = 600 // code points of one message
	markdownShares  = 5   // findings shown with their contributors
)

type markdownWriter struct {
	w      *bufio.Writer
	report *finding.Report
}

func writeMarkdown(w *bufio.Writer, r *finding.Report, opts Options) error {
	m := markdownWriter{w, r}
	fmt.Fprintf(w, "## %s audit: %s\n\n", runTone(r, opts).emoji(), verdict(r))
	if advice := shortfallOf(r).advice(); advice != "" {
		fmt.Fprintf(w, "%s\n\n", markdown(advice))
	}
	m.changes()
	m.findings(opts)
	m.fixed()
	m.usage()
	m.nodePools()
	fmt.Fprintf(w, "<sub>%s</sub>\n", joinSet(" ", "Read "+scope(r)+".", markdown(undeployedNote(r, textSubrows))))
	return nil
}

func (t tone) emoji() string {
	switch t {
	case bad:
		return "❌"
	case doubt:
		return "⚠️"
	case good:
		return "✅"
	default:
		return "ℹ️"
	}
}

// markdown makes text from a manifest show as it is written: no formatting, HTML, link, mention, reference or emoji.
func markdown(s string) string {
	s = plain(clip(strings.TrimSpace(s), markdownText))
	var b strings.Builder
	for i, r := range s {
		next := s[min(i+1, len(s)):]
		switch {
		case r == '<':
			b.WriteString("&lt;")
		case r == '&':
			b.WriteString("&amp;")
		case r == '@', startsReference(s[:i], r, next), r == ':' && startsEmoji(s[:i], next):
			// GitHub finds these in the rendered text, where a backslash no longer protects them.
			b.WriteString(string(r) + "&#8203;")
		case strings.ContainsRune("\\`*_[]|~$#", r),
			r == ':' && strings.HasPrefix(next, "//"),
			r == '.' && strings.HasSuffix(strings.ToLower(s[max(0, i-3):i]), "www"),
			i == 0 && strings.ContainsRune("-+>=:", r),
			(r == '.' || r == ')') && i > 0 && strings.HasPrefix(next+" ", " ") && strings.TrimLeft(s[:i], "0123456789") == "":
			b.WriteString(`\` + string(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// startsReference says whether r, between before and after, makes a number a link: #12 or GH-12 on GitHub, and !12 or
// %12 on GitLab.
func startsReference(before string, r rune, after string) bool {
	numbered := after != "" && unicode.IsDigit(rune(after[0]))
	return numbered && (strings.ContainsRune("#!%", r) || r == '-' && strings.EqualFold(before[max(len(before)-2, 0):], "GH"))
}

// startsEmoji says whether the colon between before and after opens a name such as :tada:.
func startsEmoji(before, after string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789_+-"
	name, _, closed := strings.Cut(after, ":")
	return closed && name != "" && strings.Trim(name, letters) == "" && strings.TrimRight(before, letters) == before
}

// section writes as many of n entries as fit in budget bytes, and counts those that do not with the already omitted.
func (m markdownWriter) section(header string, budget, n, omitted int, noun string, entry func(i int) string) {
	if n+omitted == 0 {
		return
	}
	fmt.Fprint(m.w, header)
	for i := range n {
		text := entry(i)
		if budget -= len(text); budget < 0 {
			omitted += n - i
			break
		}
		fmt.Fprint(m.w, text)
	}
	if omitted > 0 {
		fmt.Fprintf(m.w, "\n_And %s, in the JSON and HTML reports._\n", more(omitted, noun))
	}
	fmt.Fprintln(m.w)
}

func (m markdownWriter) changes() {
	if m.report.Comparison == nil {
		return
	}
	base := markdown(clip(m.report.Base, 100))
	changes, rest := pickChanges(changesOf(m.report), markdownChanges)
	if len(changes)+rest == 0 {
		fmt.Fprintf(m.w, "%s.\n\n", asFarAsSeen(m.report, "No total, sidecar or constraint changed since "+base))
	}
	m.section("### Changes since "+base+"\n\n", markdownChangesBytes, len(changes), rest, "change", func(i int) string {
		if c := changes[i]; c.tone == bad || c.tone == doubt {
			return "- " + c.tone.emoji() + " " + markdown(c.text) + "\n"
		}
		return "- " + markdown(changes[i].text) + "\n"
	})
}

func (m markdownWriter) findings(opts Options) {
	list := severestFirst(opts.listed(m.report))
	m.section("### Findings\n\n", markdownFindingsBytes, len(list), 0, "finding", func(i int) string {
		f := list[i]
		lines := []string{fmt.Sprintf("- %s **%s** %s at %s<br>\n  %s", levelTone(f.Level).emoji(),
			markdown(joinSet(" ", string(f.Change), string(f.Level))), markdown(f.Rule),
			markdown(fileLine(anchored(f.Location))), markdown(standalone(m.report, f)))}
		if f.Edited != nil {
			lines = append(lines, markdown(fileLine(f.Edited.Location)+": "+f.Edited.Message))
		}
		if chain := ownerChain(f, 1); chain != "" {
			lines = append(lines, markdown("deployed by "+chain))
		}
		if i < markdownShares {
			shares, _ := head(sharesOf(f.Overrun), markdownRows)
			for _, s := range shares {
				lines = append(lines, markdown(clip(s.Amount+" from "+joinSet(", ", s.Resource, s.Working, fileLine(s.Location)), markdownText/3)))
			}
		}
		return strings.Join(lines, "\n  - ") + "\n"
	})
}

func (m markdownWriter) fixed() {
	if m.report.Comparison == nil {
		return
	}
	fixed, rest := head(m.report.Fixed, markdownRows)
	m.section("### Fixed\n\n", markdownFixedBytes, len(fixed), rest, "fixed finding", func(i int) string {
		return "- " + markdown(fixed[i].Rule+": "+standalone(m.report, &fixed[i])) + "\n"
	})
}

// usage gives one row to each namespace and pool: its fullest key, since a summary has no room for the others. A
// waived key gets one too.
func (m markdownWriter) usage() {
	r := clustersOf(m.report)
	row := func(target, name string, u urgency, sums *finding.Reservation) string {
		if u.worst.key == "" {
			return "| " + markdown(inTarget(r, target, name)) + " | | | |\n"
		}
		var rows strings.Builder
		for i, g := range append([]gauge{u.worst}, u.waived...) {
			if i == 0 || g != u.worst {
				fmt.Fprintf(&rows, "| %s | %s | `%s` | %s %s |\n", markdown(inTarget(r, target, name)), markdown(g.key),
					g.bar(), g.tone().emoji(), markdown(withAssumed(joinSet(", ", g.reading(), g.detail()), sums)))
			}
		}
		return rows.String()
	}
	const columns = " | Fullest key | Usage | |\n|---|---|---|---|\n"
	limited, open := rankNamespaces(r)
	limited, rest := head(limited, markdownRows)
	m.section("### Quotas\n\n| Namespace"+columns, markdownTableBytes, len(limited), rest, "namespace", func(i int) string {
		n := limited[i]
		if n.selectsNothing() { // its empty bar would read as room to spare
			return "| " + markdown(inTarget(r, n.Target, n.Namespace)) + " | | | " + markdown(n.quotaLabel(&n.Quotas[0])) + " |\n"
		}
		return row(n.Target, n.Namespace, n.urgency, n.Reservation)
	})
	_, pools := tenantTree(r)
	pools, rest = head(pools, markdownRows)
	m.section("### Tenant pools\n\n| Pool"+columns, markdownTableBytes, len(pools), rest, "pool", func(i int) string {
		return row(pools[i].Target, pools[i].Namespace, pools[i].urgency, &finding.Reservation{})
	})
	if r.Comparison != nil {
		return // sums that did not move and that nothing limits are no news to a reviewer
	}
	open, waiting := withoutUnfetched(slices.DeleteFunc(unselected(open), func(n namespace) bool { return reserves(n.Reservation) == "" }))
	open, rest = head(open, markdownRows)
	m.section("### Namespaces without a quota\n\n| Namespace | Reserves |\n|---|---|\n", markdownTableBytes, len(open), rest, "namespace", func(i int) string {
		return "| " + markdown(inTarget(r, open[i].Target, open[i].Namespace)) + " | " +
			markdown(withAssumed(reserves(open[i].Reservation), open[i].Reservation)) + " |\n"
	})
	if len(waiting) > 0 {
		fmt.Fprintf(m.w, "Unknown until remotes are fetched: %s.\n\n", markdown(names(waiting, markdownRows)))
	}
}
