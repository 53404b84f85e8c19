package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/manifest-audit/audit/internal/finding"
)

var update = flag.Bool("update", false, "rewrite the files in testdata") //nolint:gochecknoglobals // a flag must exist before the tests start

func TestGolden(t *testing.T) {
	for _, test := range []struct {
		file, format string
		report       *finding.Report
		opts         Options
	}{
		{"sample.txt", "text", sample(), Options{}},
		{"verbose.txt", "text", sample(), Options{Verbose: true}},
		{"compared.txt", "text", compared(), Options{}},
		{"compared.md", "markdown", compared(), Options{}},
		{"sample.sarif", "sarif", sample(), Options{Version: "v1.2.3", Category: "prod"}},
		{"sample.github", "github", sample(), Options{}},
		{"sample.gitlab", "gitlab", sample(), Options{}},
		{"compared.xml", "junit", compared(), Options{}},
	} {
		t.Run(test.file, func(t *testing.T) {
			got, path := render(t, test.format, test.report, test.opts), filepath.Join("testdata", test.file)
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("(-want +got; -update accepts it):\n%s", diff)
			}
		})
	}
}

func TestFormatsRepeatAndLeaveTheReportAlone(t *testing.T) {
	for _, format := range Formats() {
		r := compared()
		if first, second := render(t, format, r, Options{Verbose: true}), render(t, format, r, Options{Verbose: true}); first != second {
			t.Errorf("%s differs from one call to the next", format)
		}
		if diff := cmp.Diff(compared(), r); diff != "" {
			t.Errorf("%s changed the report:\n%s", format, diff)
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteErrorsAreReturned(t *testing.T) {
	for _, format := range Formats() {
		for _, r := range []*finding.Report{{}, fleet(50)} {
			if err := Write(fullDisk{}, format, r, Options{}); !errors.Is(err, errFull) {
				t.Errorf("%s: got %v", format, err)
			}
		}
	}
	if err := WriteBrief(fullDisk{}, sample(), Options{}); !errors.Is(err, errFull) {
		t.Errorf("brief: got %v", err)
	}
}

func TestUnknownFormatListsTheKnown(t *testing.T) {
	err := Write(io.Discard, "yaml", sample(), Options{})
	if want := `unknown format "yaml": use text, json, sarif, github, gitlab, junit, markdown, html`; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestJSONHasNoNullCollections(t *testing.T) {
	for _, r := range []*finding.Report{{}, {Comparison: &finding.Comparison{}}, compared()} {
		text := render(t, "json", r, Options{})
		if strings.Contains(text, "null") {
			t.Errorf("a null in:\n%s", text)
		}
		var fields map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &fields); err != nil {
			t.Fatal(err)
		}
		for _, table := range []string{"findings", "waived", "sidecars", "constraints", "reservations", "pools", "graphs", "skipped"} {
			if !bytes.HasPrefix(fields[table], []byte("[")) {
				t.Errorf("%s is %q", table, fields[table])
			}
		}
		if _, has := fields["changes"]; has != (r.Comparison != nil) {
			t.Errorf("has changes: %v, with comparison %v", has, r.Comparison)
		}
	}
}

// A report read back, as a baseline is, must hold what encoding/json would have written.
func TestJSONReadsBack(t *testing.T) {
	var want, got finding.Report
	direct, err := json.Marshal(compared())
	if err := errors.Join(err, json.Unmarshal(direct, &want), json.Unmarshal([]byte(render(t, "json", compared(), Options{})), &got)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkWrite(b *testing.B) {
	r := fleet(2000)
	for _, format := range Formats() {
		b.Run(format, func(b *testing.B) {
			size := len(render(b, format, r, Options{}))
			for b.Loop() {
				if err := Write(io.Discard, format, r, Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(size)/1e6, "MB")
		})
	}
}
