//go:build unix

package walker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/source"
)

const aPod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n"

// enter makes a repository and moves into it. A text of "-> target" makes a link, and "|" a named pipe.
func enter(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	files[".git"] = "gitdir: elsewhere"
	for path, text := range files {
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			err = errors.Join(err, os.Symlink(target, path))
		} else if text == "|" {
			err = errors.Join(err, syscall.Mkfifo(path, 0o644))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(text), 0o644))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// expect reads paths, and compares the files of the objects, problems and skips with want.
func expect(t *testing.T, options Options, paths string, want ...string) manifest.Input {
	t.Helper()
	in, err := Read(t.Context(), strings.Fields(paths), options)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, o := range in.Objects {
		got = append(got, o.Origin.Start().File)
	}
	for _, p := range in.Problems {
		got = append(got, p.Rule+" "+p.Location.File)
	}
	for _, s := range in.Skipped {
		got = append(got, "skip "+s.File)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", paths, diff)
	}
	return in
}

func TestWalkFindsManifests(t *testing.T) {
	enter(t, map[string]string{
		"b.yml": aPod, "a/z.json": aPod, "c.yaml": aPod, "upper.YAML": aPod, "notes.txt": aPod,
		".hidden/a.yaml": aPod, ".a.yaml": aPod, "vendor/a.yaml": aPod, "a/node_modules/a.yaml": aPod,
		"argo.yaml": "# +argocd:skip-file-rendering\n" + aPod, "values.yaml": "replicas: 1\n", "pipe.yaml": "|",
	})
	in := expect(t, Options{Tree: source.New(source.Options{})}, ".", "a/z.json", "b.yml", "c.yaml",
		"input/not-audited .a.yaml", "input/not-audited upper.YAML",
		"skip .hidden", "skip a/node_modules", "skip pipe.yaml", "skip vendor", "skip .a.yaml", "skip upper.YAML", "skip argo.yaml", "skip values.yaml")
	if in.Files != 4 {
		t.Errorf("%d files read, want 4", in.Files)
	}
	expect(t, Options{Tree: source.New(source.Options{})}, "vendor .hidden notes.txt argo.yaml", "vendor/a.yaml", ".hidden/a.yaml", "notes.txt", "argo.yaml")
	expect(t, Options{Tree: source.New(source.Options{})}, "values.yaml", "input/not-a-manifest values.yaml", "skip values.yaml")
}

func TestWalkFollowsLinks(t *testing.T) {
	enter(t, map[string]string{
		"real/a.yaml": aPod, "real/b.yaml": aPod,
		"links/a.yaml": "-> ../real/a.yaml", "links/again.yaml": "-> a.yaml", "links/dir": "-> ../real",
		"links/broken.yaml": "-> nowhere", "links/broken.txt": "-> nowhere", "links/loop.yaml": "-> loop.yaml",
	})
	in := expect(t, Options{Tree: source.New(source.Options{})}, "links",
		"real/a.yaml", "input/unreadable links/broken.yaml", "input/unreadable links/loop.yaml", "input/not-audited links/dir", "skip links/dir")
	if !in.Problems[0].Lost {
		t.Error("a broken link leaves the sums complete")
	}
	expect(t, Options{Tree: source.New(source.Options{})}, "links/dir real ./real/b.yaml", "real/a.yaml", "real/b.yaml")
}

func TestFileThatCannotBeOpened(t *testing.T) {
	enter(t, map[string]string{"a.yaml": aPod, "b.yaml": aPod})
	l, err := list(t.Context(), []string{"."}, Options{Tree: source.New(source.Options{})})
	if err = errors.Join(err, os.Remove("a.yaml")); err != nil {
		t.Fatal(err)
	}
	inputs, err := l.readFiles(t.Context(), l.files)
	if err != nil {
		t.Fatal(err)
	}
	if got := inputs[0].Problems; len(got) != 1 || got[0].Rule != document.RuleUnreadable || len(inputs[1].Objects) != 1 {
		t.Errorf("got %+v", inputs)
	}
}

func TestWalkReadsOnlyThePlainPartsOfAChart(t *testing.T) {
	enter(t, map[string]string{
		"web/Chart.yaml":  "apiVersion: v2\nname: web\nversion: 1.0.0\nkubeVersion: '>=1.30.0'\n",
		"web/crds/a.yaml": aPod, "web/templates/a.yaml": aPod, "web/values.yaml": aPod,
	})
	expect(t, Options{Tree: source.New(source.Options{})}, ".",
		"web/Chart.yaml", "web/crds/a.yaml", "input/unrendered web/Chart.yaml", "skip web/templates", "skip web/values.yaml")
}

func TestReportPaths(t *testing.T) {
	enter(t, map[string]string{"apps/web/a.yaml": aPod, "other/a.yaml": aPod})
	t.Chdir("apps")
	expect(t, Options{Tree: source.New(source.Options{})}, "./web/", "apps/web/a.yaml")
	expect(t, Options{Tree: source.New(source.Options{Root: "."})}, "web ../other", "web/a.yaml", "../other/a.yaml")
}

func TestNamedPathMustExist(t *testing.T) {
	enter(t, map[string]string{"a.yaml": aPod})
	_, err := Read(t.Context(), []string{"a.yaml", "b.yaml"}, Options{Tree: source.New(source.Options{})})
	if !errors.Is(err, fs.ErrNotExist) || err.Error() != "read b.yaml: no such file or directory" {
		t.Errorf("got %v", err)
	}
}

func TestStreams(t *testing.T) {
	enter(t, map[string]string{"pipe": "|"})
	long := "# " + strings.Repeat("x", 2*bufferSize) + "\n" + aPod
	go func() {
		if err := os.WriteFile("pipe", []byte(long), 0); err != nil {
			t.Error(err)
		}
	}()
	in := expect(t, Options{Tree: source.New(source.Options{}), Stdin: iotest.HalfReader(strings.NewReader(long))}, "- pipe -", "stdin", "pipe")
	for _, o := range in.Objects {
		if got := o.Origin.Locate(manifest.Spot{Path: manifest.Path{"kind"}}); got.Line != 3 || got.Excerpt != "kind: Pod" {
			t.Errorf("got %+v", got)
		}
	}
	expect(t, Options{Tree: source.New(source.Options{}), Stdin: strings.NewReader(aPod), StdinName: "built.yaml"}, "-", "built.yaml")
	cut := io.MultiReader(strings.NewReader(aPod), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := Read(t.Context(), []string{StdinPath}, Options{Tree: source.New(source.Options{}), Stdin: cut}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a stream that broke off: got %v", err)
	}
}

func TestInterruptDoesNotWaitForAStream(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	r, w := io.Pipe()
	t.Cleanup(func() { _ = w.Close() })
	go func() {
		_, _ = io.WriteString(w, aPod)
		cancel()
	}()
	if _, err := Read(ctx, []string{StdinPath}, Options{Tree: source.New(source.Options{}), Stdin: r}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFileAboveTheLimit(t *testing.T) {
	enter(t, map[string]string{"a.yaml": aPod, "big.yaml": aPod, "data.json": `{"rows": [`})
	if err := errors.Join(os.Truncate("big.yaml", document.MaxFileSize+1), os.Truncate("data.json", document.MaxFileSize+1)); err != nil {
		t.Fatal(err)
	}
	expect(t, Options{Tree: source.New(source.Options{})}, ".", "a.yaml", "input/parse-error big.yaml", "skip data.json")
}

func TestFileIsReadAgainForAPlace(t *testing.T) {
	enter(t, map[string]string{"a.yaml": aPod, "b.yaml": "\n" + aPod})
	in := expect(t, Options{Tree: source.New(source.Options{})}, ".", "a.yaml", "b.yaml")
	if err := errors.Join(os.Remove("b.yaml"), syscall.Mkfifo("b.yaml", 0o644)); err != nil {
		t.Fatal(err)
	}
	kind := manifest.Spot{Path: manifest.Path{"kind"}}
	kept, gone := in.Objects[0].Origin.Locate(kind), in.Objects[1].Origin.Locate(kind)
	if text, err := kept.Source.Text(); kept.String() != "a.yaml:2:7" || text != aPod {
		t.Errorf("got %s in %q: %v", kept, text, err)
	}
	if gone.String() != "b.yaml:2" || gone.Note == "" {
		t.Errorf("got %+v", gone)
	}
}

func TestProgress(t *testing.T) {
	enter(t, map[string]string{"a.yaml": aPod, "b.yaml": aPod})
	var got []string
	expect(t, Options{Tree: source.New(source.Options{}), Progress: func(done, total int) { got = append(got, fmt.Sprint(done, "/", total)) }}, ".", "a.yaml", "b.yaml")
	if diff := cmp.Diff([]string{"1/2", "2/2"}, got); diff != "" {
		t.Error(diff)
	}
}
