package download

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"go.yaml.in/yaml/v2"

	"github.com/manifest-audit/audit/internal/parallel"
)

// A release is what is needed of one version of a chart in an index.
type release struct {
	Version string   `json:"version" yaml:"version"`
	URLs    []string `json:"urls"    yaml:"urls"`
	Digest  string   `json:"digest"  yaml:"digest"`
}

// digest returns sha256:HEX, or "" if the index has none.
func (r release) digest() string {
	if r.Digest == "" {
		return ""
	}
	return "sha256:" + strings.TrimPrefix(strings.ToLower(r.Digest), "sha256:")
}

// Limits on the parts of an index, which keep its memory small whatever it holds.
const (
	maxCharts    = 100_000
	maxReleases  = 100_000
	maxChartName = 256
	// maxPart bounds a line, one release, and an index that is decoded whole.
	maxPart = 4 << 20
	// maxKept bounds the versions, URLs and digests of one chart.
	maxKept = 32 << 20
)

// A span is a range of bytes in an index.
type span struct{ start, end int64 }

// An outline says where the releases of each chart are.
type outline map[string]span

func (o outline) add(name string, where span) error {
	if len(name) <= maxChartName {
		o[name] = where
	}
	if len(o) > maxCharts {
		return errLayout
	}
	return nil
}

// An index is a repository's index.yaml in a temporary file. Decoded whole it would take some thirty times its size, so
// it is outlined once, and only the charts that are asked for are decoded.
type index struct {
	text    *io.SectionReader
	outline outline
	// decode reads a span of the outline, and calls add for each release.
	decode func(chart io.Reader, add func(release) error) error
	// whole serves where the outline does not: for YAML in flow style, or with aliases.
	whole func() (map[string][]release, error)
}

var (
	errLayout   = errors.New("its index.yaml is too large to be read in the form that it has; write it with helm repo index")
	errNotIndex = errors.New("its index.yaml is not the index of a Helm repository")
	errNoChart  = errors.New("the repository has no chart of that name")
)

func newIndex(text *io.SectionReader) *index {
	const byteOrderMark = "\ufeff"
	start := make([]byte, 512)
	n, _ := text.ReadAt(start, 0) // The readers below meet the same error.
	if bytes.HasPrefix(start, []byte(byteOrderMark)) {
		text = io.NewSectionReader(text, int64(len(byteOrderMark)), text.Size()-int64(len(byteOrderMark)))
	}
	x := &index{text: text, decode: decodeYAMLChart}
	x.whole = sync.OnceValues(x.decodeWhole)
	makeOutline := outlineYAML
	if bytes.HasPrefix(bytes.TrimLeft(start[:n], byteOrderMark+" \t\r\n"), []byte("{")) {
		makeOutline = outlineJSON
		x.decode = decodeJSONChart
	}
	if charts, err := makeOutline(x.section(span{0, text.Size()})); err == nil {
		x.outline = charts
	}
	return x
}

func (x *index) section(s span) io.Reader { return io.NewSectionReader(x.text, s.start, s.end-s.start) }

// releases returns those of a chart, in the order of the index. There is at least one.
func (x *index) releases(name string) (releases []release, err error) {
	parallel.Leaf(func() {
		releases, err = x.decodeChart(name)
		if err != nil && x.text.Size() <= maxPart {
			var charts map[string][]release
			charts, err = x.whole()
			releases = charts[name]
		}
	})
	if err == nil && len(releases) == 0 {
		return nil, errNoChart
	}
	return releases, err
}

func (x *index) decodeChart(name string) ([]release, error) {
	where, found := x.outline[name]
	switch {
	case x.outline == nil:
		return nil, errLayout
	case !found:
		return nil, errNoChart
	}
	var releases []release
	kept := 0
	err := x.decode(x.section(where), func(r release) error {
		r.URLs = append([]string(nil), r.URLs[:min(len(r.URLs), 1)]...)
		releases = append(releases, r)
		kept += len(r.Version) + len(r.Digest) + len(strings.Join(r.URLs, ""))
		if kept > maxKept || len(releases) > maxReleases {
			return errLayout
		}
		return nil
	})
	if err != nil {
		return nil, errLayout // A parser's words would quote the response.
	}
	return releases, nil
}

func (x *index) decodeWhole() (map[string][]release, error) {
	var whole struct {
		APIVersion string               `yaml:"apiVersion"`
		Entries    map[string][]release `yaml:"entries"`
	}
	if yaml.NewDecoder(x.section(span{0, x.text.Size()})).Decode(&whole) != nil || whole.APIVersion == "" && whole.Entries == nil {
		return nil, errNotIndex
	}
	return whole.Entries, nil
}

// getIndex downloads the index of a repository into a file that lasts as long as the run.
func (t *transfer) getIndex(ctx context.Context, repository *helmRepository) (*index, error) {
	r := repository.resource(repository.url.JoinPath("index.yaml"))
	r.header.Set("Accept-Encoding", "gzip")
	file, err := t.scratch.file(t.cache)
	if err != nil {
		return nil, err
	}
	var size int64
	err = t.get(ctx, r, func(_ *http.Response, body io.Reader) (err error) {
		size, err = copyIndex(io.NewOffsetWriter(file, 0), body, t.limits.IndexSize)
		return err
	})
	if err != nil {
		return nil, err
	}
	var x *index
	parallel.Leaf(func() { x = newIndex(io.NewSectionReader(file, 0, size)) })
	return x, nil
}

// copyIndex goes by the first bytes, since a bucket may serve a compressed index without saying so.
func copyIndex(file io.Writer, body io.Reader, limit int64) (size int64, err error) {
	sent := &io.LimitedReader{R: body, N: limit + 1}
	buffered := bufio.NewReader(sent)
	plain := io.Reader(buffered)
	magic, err := buffered.Peek(2)
	if string(magic) == "\x1f\x8b" {
		plain, err = gzip.NewReader(buffered)
	}
	if err == nil {
		size, err = io.Copy(file, io.LimitReader(plain, limit+1))
	}
	switch {
	case size > limit || sent.N == 0:
		return 0, fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	case err == io.EOF: //nolint:errorlint // Only Peek's own says that the body is empty.
		return 0, nil
	}
	return size, gzipError(err)
}
