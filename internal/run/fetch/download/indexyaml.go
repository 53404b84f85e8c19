package download

import (
	"bufio"
	"bytes"
	"io"
	"strings"

	"go.yaml.in/yaml/v2"
)

// No YAML library skips a part of a document without building it. In block style, which is how every program writes an
// index, indentation alone says where a chart, a release or a field ends.

// A line is one of a YAML text.
type line struct {
	// text has its line break, and content is what follows the indentation, without space at its end.
	text, content []byte
	indent        int
	offset        int64
}

// eachLine visits the lines that are neither empty nor comments. A line's bytes last only for the call.
func eachLine(text io.Reader, visit func(line) error) error {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 64<<10), maxPart)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		length, _, err := bufio.ScanLines(data, atEOF)
		if length == 0 {
			return 0, nil, err
		}
		return length, data[:length], err
	})
	var offset int64
	for lines.Scan() {
		l := line{text: lines.Bytes(), content: bytes.TrimSpace(lines.Bytes()), offset: offset}
		l.indent = len(l.text) - len(bytes.TrimLeft(l.text, " "))
		offset += int64(len(l.text))
		if len(l.content) == 0 || l.content[0] == '#' {
			continue
		}
		if err := visit(l); err != nil {
			return err
		}
	}
	return lines.Err()
}

// isItem reports whether the line starts an item of a list.
func (l line) isItem() bool {
	return string(l.content) == "-" || bytes.HasPrefix(l.content, []byte("- "))
}

// key returns the key that the line starts with, and what follows its colon. It reads no key with an escape in it.
func (l line) key() (key, rest string, found bool) {
	key, rest, found = strings.Cut(string(l.content)+" ", ": ")
	key = strings.TrimSpace(key)
	if len(key) >= 2 && strings.ContainsAny(key[:1], `"'`) && key[0] == key[len(key)-1] {
		key = key[1 : len(key)-1]
	}
	rest = strings.TrimSpace(rest)
	if strings.HasPrefix(rest, "#") {
		rest = ""
	}
	return key, rest, found && key != "" && !strings.ContainsAny(key, `"'\{[&*!?<`)
}

// A yamlOutliner finds the keys under `entries`.
type yamlOutliner struct {
	charts    outline
	inEntries bool
	// topIndent is that of `entries`, and chartIndent that of the keys under it. They are -1 until known.
	topIndent, chartIndent int
	// chart is the one being read.
	chart string
	where span
}

// outlineYAML gives each chart a span that starts with the line of its name.
func outlineYAML(text io.Reader) (outline, error) {
	o := &yamlOutliner{topIndent: -1, chartIndent: -1}
	if err := eachLine(text, o.read); err != nil {
		return nil, err
	}
	return o.charts, o.endChart()
}

func (o *yamlOutliner) read(l line) error {
	switch {
	case o.topIndent < 0 && (l.content[0] == '%' || bytes.HasPrefix(l.text, []byte("---"))):
		return nil
	case o.topIndent < 0 || l.indent <= o.topIndent:
		return o.readTop(l)
	case !o.inEntries:
		return nil
	case o.chartIndent < 0 || l.indent == o.chartIndent && !l.isItem():
		name, _, found := l.key()
		if err := o.endChart(); err != nil || !found {
			return errLayout
		}
		o.chartIndent = l.indent
		o.chart = name
		o.where.start = l.offset
	case l.indent < o.chartIndent:
		return errLayout
	}
	o.where.end = l.offset + int64(len(l.text))
	return nil
}

func (o *yamlOutliner) readTop(l line) error {
	key, rest, found := l.key()
	if o.inEntries && !found && string(l.content) != "..." {
		return errLayout
	}
	o.topIndent = l.indent
	o.inEntries = key == "entries"
	if !o.inEntries {
		return nil
	}
	if rest != "" || o.charts != nil {
		return errLayout
	}
	o.charts = outline{}
	return nil
}

func (o *yamlOutliner) endChart() error {
	if o.chart == "" {
		return nil
	}
	return o.charts.add(o.chart, o.where)
}

// A yamlChartDecoder gathers the lines of each release, without the fields that are not needed, and decodes those.
type yamlChartDecoder struct {
	add func(release) error
	// itemIndent is that of a release's dash, and fieldIndent that of its keys. They are -1 until known.
	itemIndent, fieldIndent int
	item                    []byte
	skipsField              bool
}

func decodeYAMLChart(chart io.Reader, add func(release) error) error {
	d := &yamlChartDecoder{add: add, itemIndent: -1}
	if err := eachLine(chart, d.read); err != nil {
		return err
	}
	return d.endItem()
}

func (d *yamlChartDecoder) read(l line) error {
	if l.offset == 0 {
		if _, rest, _ := l.key(); rest != "" && rest != "[]" {
			return errLayout
		}
		return nil
	}
	if d.itemIndent < 0 || l.indent <= d.itemIndent {
		if err := d.endItem(); err != nil || !l.isItem() {
			return errLayout
		}
		d.itemIndent = l.indent
		d.fieldIndent = -1
		d.skipsField = false
		// With a space for its dash, the first field is a line like the others.
		l.text[l.indent] = ' '
		l.content = bytes.TrimSpace(l.text)
		l.indent = len(l.text) - len(bytes.TrimLeft(l.text, " "))
	}
	if len(l.content) == 0 || l.content[0] == '#' {
		return nil
	}
	return d.readField(l)
}

func (d *yamlChartDecoder) readField(l line) error {
	isFirst := d.fieldIndent < 0
	if isFirst || l.indent == d.fieldIndent && !l.isItem() {
		key, _, found := l.key()
		d.skipsField = found && key != "version" && key != "urls" && key != "digest"
		// A release that does not start with a plain key, as in flow style, is kept whole.
		d.fieldIndent = 0
		if found || !isFirst {
			d.fieldIndent = l.indent
		}
	}
	if l.indent < d.fieldIndent || len(d.item) > maxPart {
		return errLayout
	}
	if !d.skipsField {
		d.item = append(d.item, l.text...)
	}
	return nil
}

func (d *yamlChartDecoder) endItem() error {
	if d.itemIndent < 0 {
		return nil
	}
	var r release
	if err := yaml.Unmarshal(d.item, &r); err != nil {
		return err
	}
	d.item = d.item[:0]
	return d.add(r)
}
