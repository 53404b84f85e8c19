package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/manifest-audit/audit/internal/finding"
	"github.com/manifest-audit/audit/internal/manifest"
)

// writeJSON streams the report with one row of a table on each line. It takes the fields from the type, so that a new
// table needs no change here.
func writeJSON(w *bufio.Writer, r *finding.Report, _ Options) error {
	report := *r
	report.Version = finding.FormatVersion
	return writeFields(w, reflect.ValueOf(report))
}

func writeFields(w *bufio.Writer, value reflect.Value) error {
	out := newJSONWriter(w)
	separator := "{\n"
	for _, field := range reflect.VisibleFields(value.Type()) {
		name, flags, _ := strings.Cut(field.Tag.Get("json"), ",")
		member, err := value.FieldByIndexErr(field.Index) // an error means that there is no comparison
		if name == "" || name == "-" || err != nil || flags == "omitempty" && member.Len() == 0 {
			continue
		}
		fmt.Fprintf(w, "%s  %q: ", separator, name)
		separator = ",\n"
		if member.Kind() == reflect.Slice {
			out.rows("  ", member.Len(), func(i int) any { return withoutNulls(member.Index(i)) })
		} else {
			out.value(withoutNulls(member))
		}
	}
	fmt.Fprint(w, "\n}\n")
	return out.err
}

// withoutNulls returns a copy of v whose nil slices and maps, at any depth, are empty ones.
func withoutNulls(v reflect.Value) any {
	clone := reflect.New(v.Type())
	clone.Elem().Set(v)
	fill(clone.Elem())
	return clone.Interface()
}

// fill changes v itself, but copies whatever v only points to: that belongs to the caller's report.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		fields := v.NumField() // Value.Fields would describe each field too, which doubles the cost of the format
		for i := range fields {
			if field := v.Field(i); field.CanSet() && holdsCollections(field.Type()) {
				fill(field)
			}
		}
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(reflect.ValueOf(withoutNulls(v.Elem())))
		}
	case reflect.Slice:
		clone := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(clone, v)
		for i := range clone.Len() {
			fill(clone.Index(i))
		}
		v.Set(clone)
	case reflect.Map:
		if !v.IsNil() && !holdsCollections(v.Type().Elem()) {
			return
		}
		clone := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, element := range v.Seq2() {
			clone.SetMapIndex(key, reflect.ValueOf(withoutNulls(element)).Elem())
		}
		v.Set(clone)
	default:
	}
}

func holdsCollections(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct, reflect.Slice, reflect.Map:
		return true
	case reflect.Pointer:
		return t != reflect.TypeFor[*manifest.Object]() // never written
	default:
		return false
	}
}

// jsonWriter writes JSON that is safe to print in a terminal or a CI log. It keeps the first encoding error.
type jsonWriter struct {
	w       *bufio.Writer
	buffer  bytes.Buffer
	encoder *json.Encoder
	err     error
}

func newJSONWriter(w *bufio.Writer) *jsonWriter {
	j := &jsonWriter{w: w}
	j.encoder = json.NewEncoder(&j.buffer)
	j.encoder.SetEscapeHTML(false)
	return j
}

// rows writes an array with one element on each line.
func (j *jsonWriter) rows(indent string, n int, row func(i int) any) {
	if n == 0 {
		fmt.Fprint(j.w, "[]")
		return
	}
	separator := "["
	for i := range n {
		fmt.Fprint(j.w, separator, "\n", indent, "  ")
		j.value(row(i))
		separator = ","
	}
	fmt.Fprint(j.w, "\n", indent, "]")
}

func (j *jsonWriter) value(v any) {
	if j.err != nil {
		return
	}
	j.buffer.Reset()
	if j.err = j.encoder.Encode(v); j.err != nil {
		return
	}
	// What is escaped here can only stand inside a string, where the escape means the same.
	text := bytes.TrimSuffix(j.buffer.Bytes(), []byte("\n"))
	start := 0
	for i := 0; i < len(text); {
		if text[i] != '#' && text[i] < 0x7f {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if unsafeRune(r) || r == '#' && startsLogCommand(string(text[i:min(i+6, len(text))])) {
			fmt.Fprintf(j.w, `%s\u%04x`, text[start:i], r)
			start = i + size
		}
		i += size
	}
	_, j.err = j.w.Write(text[start:])
}
