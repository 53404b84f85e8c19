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

// mayShowSecret reports whether a line could show a Secret's value, or a chart's value that looks like a credential.
func (x *fixer) mayShowSecret(f *file, line int) bool {
	text := f.Line(line)
	if f.MayShowSecret(line) {
		return true
	}
	if slices.ContainsFunc(x.Secrets(), func(secret string) bool { return len(secret) >= minSecretLength && strings.Contains(text, secret) }) {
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

// contextFor returns how many lines around the edits, up to most, can be shown.
func (x *fixer) contextFor(f *file, edits []finding.Edit, most int) int {
	isUnfit := func(line int) bool {
		text := strings.ReplaceAll(f.Line(line), "\t", " ")
		return x.mayShowSecret(f, line) || report.Lines(text) != text
	}
	if !f.isYAML() && !strings.HasSuffix(f.name, ".tpl") {
		return 0 // Nothing tells which of its lines are secret.
	}
	for distance := 1; distance <= most; distance++ {
		if slices.ContainsFunc(edits, func(e finding.Edit) bool { return isUnfit(e.Region.Line-distance) || isUnfit(e.Region.Line+distance) }) {
			return distance - 1
		}
	}
	return most
}

// patch returns edits as a diff of the files' very bytes, and whether some of it has no context.
func (x *fixer) patch(edits []finding.Edit) (patch string, isBare bool) {
	names, of := byFile(edits)
	for _, name := range names {
		f := x.files[name]
		lines := x.contextFor(f, of[name], udiff.DefaultContextLines)
		isBare = isBare || lines == 0
		patch += "diff --git " + label("a/", name) + " " + label("b/", name) + "\n"
		patch += unified(name, string(f.raw), string(f.with(of[name])), lines)
	}
	return patch, isBare
}

// readableDiff is a shorter patch for a report, in UTF-8 and with plain line ends.
func (x *fixer) readableDiff(edits []finding.Edit) string {
	var diff string
	names, of := byFile(edits)
	for _, name := range names {
		f := x.files[name]
		diff += unified(name, f.plainText(), newFile(name, f.with(of[name])).plainText(), x.contextFor(f, of[name], 1))
	}
	return diff
}

func (f *file) plainText() string {
	var text strings.Builder
	for line := 1; line <= f.Lines(); line++ {
		text.WriteString(f.Line(line) + "\n")
	}
	return text.String()
}

func unified(name, before, after string, contextLines int) string {
	diff, _ := udiff.ToUnified(label("a/", name), label("b/", name), before, udiff.Lines(before, after), contextLines) // Its own edits are valid.
	return diff
}

// label quotes a file's name where git would misread it.
func label(side, name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || strings.ContainsRune(` "\`, r) }) {
		return strconv.Quote(side + name)
	}
	return side + name
}
