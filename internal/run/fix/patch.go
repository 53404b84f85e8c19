package fix

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/walker/helm"
)

// minSecretLength is the shortest value of a Secret that lines are searched for. Shorter ones are in them by chance.
const minSecretLength = 8

// minSecretLineLength is the same for one line of a longer value, such as a key. A shorter one may be "kind: Config".
const minSecretLineLength = 32

// isValueOfSecret reports whether a secretGenerator takes a file whole.
func (x *fixer) isValueOfSecret(f *file) bool { return slices.Contains(x.Secrets(), string(f.raw)) }

// showsSecret reports whether a line has a Secret's value, or a long line of one.
func showsSecret(line, secret string) bool {
	trimmed := strings.TrimSpace(line)
	return len(secret) >= minSecretLength && strings.Contains(line, strings.TrimSuffix(secret, "\n")) ||
		len(trimmed) >= minSecretLineLength && strings.Contains(secret, trimmed)
}

// mayShowSecret reports whether a line could show a Secret's value, or a chart's value that looks like a credential.
func (x *fixer) mayShowSecret(f *file, line int) bool {
	text := f.Line(line)
	if f.MayShowSecret(line) {
		return true
	}
	if slices.ContainsFunc(x.Secrets(), func(secret string) bool { return showsSecret(text, secret) }) {
		return true
	}
	return slices.ContainsFunc(f.Values(line), func(document manifest.Value) bool {
		return holdsValues(document) && slices.ContainsFunc(helm.Credentials(document), func(secret string) bool { return showsValue(text, secret) })
	})
}

// holdsValues reports whether a document is a chart's values, or may have some. Elsewhere a key such as secretName is only a name.
func holdsValues(document manifest.Value) bool {
	return !document.Get("kind").IsSet() || slices.ContainsFunc([]string{"chart", "helm", "postBuild"}, document.MayContain)
}

// showsValue reports whether a line has a value, or one line of it. A short value counts only under a key that speaks of a credential.
func showsValue(line, value string) bool {
	for part := range strings.Lines(value) {
		part = strings.TrimSpace(part)
		if before, _, found := strings.Cut(line, part); found && (len(part) >= minSecretLength || part != "" && helm.NamesCredential(before)) {
			return true
		}
	}
	return false
}

// isUnfit reports whether a line must not be shown as context.
func (x *fixer) isUnfit(f *file, line int) bool {
	if !f.isYAML() && !strings.HasSuffix(f.name, ".tpl") {
		return true // Nothing tells which of its lines are secret.
	}
	// A tab and a letter of Latin-1 are harmless. What a terminal or a CI runner would act on is not.
	text := strings.ToValidUTF8(strings.ReplaceAll(f.Line(line), "\t", " "), "?")
	return x.mayShowSecret(f, line) || report.Lines(text) != text
}

// contextFor returns how many lines around the edits, up to most, can be shown.
func (x *fixer) contextFor(f *file, edits []finding.Edit, most int) int {
	for distance := 1; distance <= most; distance++ {
		if slices.ContainsFunc(edits, func(e finding.Edit) bool {
			return x.isUnfit(f, e.Region.Line-distance) || x.isUnfit(f, e.Region.Line+distance)
		}) {
			return distance - 1
		}
	}
	return most
}

// patch returns edits as a diff of the files' very bytes, and whether git apply needs --unidiff-zero for it.
func (x *fixer) patch(edits []finding.Edit) (patch string, isBare bool) {
	names, of := byFile(edits)
	for _, name := range names {
		if x.IsTopOfWorkTree {
			patch += "diff --git " + label("a/", name) + " " + label("b/", name) + "\n"
		}
		diff, hasContext := x.patchOf(x.files[name], of[name])
		patch += diff.String()
		isBare = isBare || !hasContext
	}
	return patch, isBare
}

// patchOf can do without the line above an edit. Only if none follows does git apply look for it at the end of the file.
func (x *fixer) patchOf(f *file, edits []finding.Edit) (diff udiff.UnifiedDiff, hasContext bool) {
	before, after := string(f.raw), string(f.with(edits))
	lines := x.contextFor(f, edits, udiff.DefaultContextLines)
	line := edits[0].Region.Line
	if lines > 0 || line != edits[len(edits)-1].Region.Line || x.isUnfit(f, line+1) {
		return unified(f.name, before, after, lines), lines > 0
	}
	diff = unified(f.name, before, after, 1)
	for _, hunk := range diff.Hunks {
		if hunk.Lines[0].Kind == udiff.Equal {
			hunk.Lines = hunk.Lines[1:]
			hunk.FromLine++
			hunk.ToLine++
		}
	}
	return diff, true
}

// readableDiff is a shorter patch for a report, in UTF-8 and with plain line ends.
func (x *fixer) readableDiff(edits []finding.Edit) string {
	var diff strings.Builder
	names, of := byFile(edits)
	for _, name := range names {
		f := x.files[name]
		edited := newFile(name, f.with(of[name]))
		diff.WriteString(unified(name, f.plainText(), edited.plainText(), x.contextFor(f, of[name], 1)).String())
	}
	return diff.String()
}

func (f *file) plainText() string {
	var text strings.Builder
	for line := 1; line <= f.Lines(); line++ {
		text.WriteString(f.Line(line) + "\n")
	}
	return text.String()
}

func unified(name, before, after string, contextLines int) udiff.UnifiedDiff {
	diff, _ := udiff.ToUnifiedDiff(label("a/", name), label("b/", name), before, udiff.Lines(before, after), contextLines) // Its own edits are valid.
	return diff
}

// label quotes a file's name where git would misread it.
func label(side, name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(` "\`, r) }) {
		return strconv.Quote(side + name)
	}
	return side + name
}
