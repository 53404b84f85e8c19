package fix

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
)

// A file is one that may be edited, as the accepted edits leave it.
type file struct {
	*document.Editable
	name string
	raw  []byte
}

func newFile(name string, raw []byte) *file { return &file{document.NewEditable(name, raw), name, raw} }

// SOPS signs all of a file's values, those that it leaves readable too.
// https://getsops.io/docs/#message-authentication-code
const encryptedMark = "ENC[AES256_GCM,"

// open returns the file of a place, if that may be edited.
func (x *fixer) open(at manifest.Location) (*file, error) {
	if x.files[at.File] == nil {
		raw, err := x.repo.Read(at.File)
		if err != nil {
			return nil, fmt.Errorf("%s %w", at.File, err)
		}
		x.originals[at.File] = raw
		x.files[at.File] = newFile(at.File, raw)
	}
	f := x.files[at.File]
	switch {
	case strings.Contains(string(f.raw), f.Encode(encryptedMark)):
		return nil, errors.New(at.File + " is encrypted, and is never edited")
	case x.edited[at.File] == nil && !f.IsAsRead(at):
		return nil, errors.New(at.File + " has changed since it was read")
	case x.isValueOfSecret(f):
		return nil, errors.New(at.File + " is the value of a Secret, which a diff would show")
	case at.Excerpt == "" && at.Column > 0 && !isChartDefault(at) && (!f.isYAML() || x.mayShowSecret(f, at.Line)):
		return nil, fmt.Errorf("%s:%d may hold a secret, which a diff would show", at.File, at.Line)
	}
	return f, nil
}

func (f *file) isYAML() bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ""}, strings.ToLower(path.Ext(f.name)))
}

// cutSpan returns the span of a place in the text of its line, and what comes before that.
func cutSpan(text string, at manifest.Location) (before, span string) {
	line := []rune(text)
	start := min(max(at.Column-1, 0), len(line))
	end := min(max(at.EndColumn-1, start), len(line))
	return string(line[:start]), string(line[start:end])
}

func (f *file) span(at manifest.Location) string {
	_, span := cutSpan(f.Line(at.Line), at)
	return span
}

func unquoted(span string) string {
	if len(span) >= 2 && span[0] == span[len(span)-1] && (span[0] == '"' || span[0] == '\'') {
		return span[1 : len(span)-1]
	}
	return span
}

// A replacement is one word for another. Key, if it is known, is that of the field in the object.
type replacement struct{ old, new, key string }

var errNotWritten = errors.New("it is not written there")

// replace returns the edit of the one word in a span that is to be replaced. Quotes around it stay.
func (f *file) replace(at manifest.Location, r replacement) (finding.Edit, error) {
	before, span := cutSpan(f.Line(at.Line), at)
	start, end, found := r.find(span)
	if !found {
		return finding.Edit{}, fmt.Errorf("%q comes from %s, but %w", r.old, at, errNotWritten)
	}
	column := at.Column + utf8.RuneCountInString(span[:start])
	if f.IsAliased(at.Line, column, span[start:end]) {
		return finding.Edit{}, fmt.Errorf("%s:%d is under an anchor that other fields use", at.File, at.Line)
	}
	if end-start == len(span) && f.needsQuotes(before, span, r) {
		r.new = strconv.Quote(r.new)
	}
	region := finding.Region{Line: at.Line, Column: column, EndColumn: column + utf8.RuneCountInString(span[start:end])}
	return finding.Edit{File: f.name, Region: region, Text: r.new}, nil
}

// find returns where in a span the old word is, if it is there once. A quantity may be written in another form.
func (r replacement) find(span string) (start, end int, found bool) {
	if inner := unquoted(span); inner != "" && (inner == r.old || isSameQuantity(inner, r.old)) {
		quote := (len(span) - len(inner)) / 2
		return quote, quote + len(inner), true
	}
	inWord := `\w-`
	if strings.IndexAny(r.old, "0123456789") == 0 {
		inWord = `\w.`
	}
	word, err := regexp.Compile(`(?:^|[^` + inWord + `])(` + regexp.QuoteMeta(r.old) + `)(?:$|[^` + inWord + `])`)
	if err != nil || r.old == "" {
		return 0, 0, false
	}
	matches := word.FindAllStringSubmatchIndex(span, 2)
	if len(matches) != 1 {
		return 0, 0, false
	}
	return matches[0][2], matches[0][3], true
}

func isSameQuantity(a, b string) bool {
	first, firstErr := quantity.Parse(a)
	second, secondErr := quantity.Parse(b)
	return firstErr == nil && secondErr == nil && first.Cmp(second) == 0
}

// maxExactDigits is the length of the longest number that survives being read as a float.
const maxExactDigits = 15

// needsQuotes reports whether a value without them would be another type than its place takes. A quantity's own field
// takes a number as well as a string, but a variable or parameter that fills it takes only a string.
func (f *file) needsQuotes(before, old string, r replacement) bool {
	key, isValue := strings.CutSuffix(strings.TrimRight(before, " \t"), ":")
	switch {
	case !isValue:
		return false
	case isNumber(r.new) && len(r.new) > maxExactDigits:
		return true
	case isNumber(r.new):
		return !isNumber(old) && (r.key == "" || !strings.HasSuffix(key, r.key))
	}
	return strings.EqualFold(path.Ext(f.name), ".json")
}

func isNumber(text string) bool { return strings.Trim(text, "0123456789.") == "" }

// search narrows a place that names only a chart's template to the line that has a key or value as it is, if just one has.
func (f *file) search(at manifest.Location, r replacement, isKey bool) manifest.Location {
	pattern := `^[\s-]*` + regexp.QuoteMeta(r.key) + `:\s+["']?(` + regexp.QuoteMeta(r.old) + `)["']?\s*(?:#.*)?$`
	if isKey {
		pattern = `^[\s-]*(` + regexp.QuoteMeta(r.old) + `):(?:\s|$)`
	}
	literal, err := regexp.Compile(pattern)
	if err != nil {
		return at
	}
	var found []manifest.Location
	for line := 1; line <= f.Lines(); line++ {
		text := f.Line(line)
		if match := literal.FindStringSubmatchIndex(text); match != nil {
			column := utf8.RuneCountInString(text[:match[2]]) + 1
			found = append(found, manifest.Location{File: at.File, Line: line, Column: column, EndColumn: column + utf8.RuneCountInString(r.old)})
		}
	}
	if len(found) != 1 {
		return at
	}
	return found[0]
}

// defaultedValue returns the chart's value in a template's line such as "replicas: {{ .Values.size | default 3 }}", or "".
func (f *file) defaultedValue(key, text string) string {
	fallback := `default "?` + regexp.QuoteMeta(text) + `"?`
	value := `\$?\.Values\.([\w.]+)`
	line, err := regexp.Compile(`\b` + regexp.QuoteMeta(key) + `: "?\{\{-? *(?:` + value + ` *\| *` + fallback + `|` + fallback + ` ` + value + `)[ |}]`)
	if err != nil {
		return ""
	}
	matches := line.FindAllStringSubmatch(f.plainText(), 2)
	if len(matches) != 1 {
		return ""
	}
	return cmp.Or(matches[0][1:]...)
}

// byFile groups edits, each file's in the order of its text.
func byFile(edits []finding.Edit) (names []string, of map[string][]finding.Edit) {
	of = map[string][]finding.Edit{}
	for _, e := range edits {
		of[e.File] = append(of[e.File], e)
	}
	for _, list := range of {
		slices.SortFunc(list, func(a, b finding.Edit) int {
			return cmp.Or(a.Region.Line-b.Region.Line, a.Region.Column-b.Region.Column)
		})
	}
	return slices.Sorted(maps.Keys(of)), of
}

// with returns the file's bytes after edits, which are in order.
func (f *file) with(edits []finding.Edit) []byte {
	var text []byte
	done := 0
	for _, e := range edits {
		text = append(text, f.raw[done:max(f.Offset(e.Region.Line, e.Region.Column), done)]...)
		text = append(text, f.Encode(e.Text)...)
		done = max(f.Offset(e.Region.Line, e.Region.EndColumn), done)
	}
	return append(text, f.raw[done:]...)
}

// textsWith returns the files that edits change.
func (x *fixer) textsWith(edits []finding.Edit) Texts {
	texts := Texts{}
	_, of := byFile(edits)
	for name, list := range of {
		texts[name] = x.files[name].with(list)
	}
	return texts
}

// allTextsWith returns those too that the accepted edits changed.
func (x *fixer) allTextsWith(edits []finding.Edit) Texts {
	texts := maps.Clone(x.edited)
	maps.Copy(texts, x.textsWith(edits))
	return texts
}
