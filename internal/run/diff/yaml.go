package diff

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/manifest-audit/audit/internal/manifest"
)

// A YAML encoder puts a file that has a tab or a trailing blank on one quoted line, where no diff can be read, and
// cannot say which field a line is of. So the layout is done here, and only the quoting by an encoder.

// A line is one of an object's YAML.
type line struct {
	text string
	// within is the path of the collection or text that holds it, with the items of lists by name where they have one.
	within string
}

type layout struct{ lines []line }

// linesOf returns an object as YAML with sorted keys. An absent one has no lines.
func linesOf(v manifest.Value) []line {
	var l layout
	l.mapping(v, "", "", "")
	return l.lines
}

// mapping starts its first line with first, and the others with indent.
func (l *layout) mapping(v manifest.Value, first, indent, path string) {
	fields := maps.Collect(v.Entries())
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		field, start := fields[key], first+quoted(key)+":"
		inner := strings.TrimPrefix(path+"."+key, ".")
		first = indent
		switch {
		case field.Kind() < manifest.List || field.Len() == 0:
			l.scalar(field, start+" ", indent+"  ", path, inner)
		case field.Kind() == manifest.Map:
			l.lines = append(l.lines, line{start, path})
			l.mapping(field, indent+"  ", indent+"  ", inner)
		default:
			l.lines = append(l.lines, line{start, path})
			l.list(field, indent, indent, inner)
		}
	}
}

func (l *layout) list(v manifest.Value, first, indent, path string) {
	for _, item := range v.Items() {
		start, inner := first+"- ", path+"["+item.Get("name").Str()+"]"
		first = indent
		switch {
		case item.Kind() < manifest.List || item.Len() == 0:
			l.scalar(item, start, indent+"  ", path, inner)
		case item.Kind() == manifest.Map:
			l.mapping(item, start, indent+"  ", inner)
		default:
			l.list(item, start, indent+"  ", inner)
		}
	}
}

// scalar also takes an empty collection. Within is the path of what holds it, and path its own.
func (l *layout) scalar(v manifest.Value, start, indent, within, path string) {
	text := v.Str()
	switch {
	case v.Kind() != manifest.String:
		l.lines = append(l.lines, line{start + v.String(), within})
	case !strings.Contains(text, "\n") || strings.TrimSpace(text) == "":
		l.lines = append(l.lines, line{start + quoted(text), within})
	default:
		l.lines = append(l.lines, line{start + blockHeader(text), within})
		for each := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
			if each != "" {
				each = indent + each
			}
			l.lines = append(l.lines, line{each, path})
		}
	}
}

// https://yaml.org/spec/1.2.2/#811-block-scalar-headers
func blockHeader(text string) string {
	header := "|"
	if strings.HasPrefix(strings.TrimLeft(text, "\n"), " ") {
		header += "2"
	}
	switch {
	case strings.HasSuffix(text, "\n\n"):
		return header + "+"
	case !strings.HasSuffix(text, "\n"):
		return header + "-"
	}
	return header
}

// bareWord matches most texts that need no quotes. It is longer than the words for booleans and null.
var bareWord = regexp.MustCompile(`^[A-Za-z][\w./-]{5,}$`)

// quoted returns a text as a YAML scalar of one line.
func quoted(text string) string {
	if bareWord.MatchString(text) {
		return text
	}
	encoded, err := yaml.Marshal(text)
	if scalar := strings.TrimSuffix(string(encoded), "\n"); err == nil && !strings.Contains(scalar, "\n") {
		return scalar
	}
	return strconv.Quote(text)
}
