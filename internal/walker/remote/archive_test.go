package remote

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/walker/source"
	"github.com/manifest-audit/audit/test/testenv/servers"
)

// tarOf packs empty entries, with no compression.
func tarOf(tb testing.TB, headers ...tar.Header) []byte {
	tb.Helper()
	var packed bytes.Buffer
	entries := tar.NewWriter(&packed)
	for _, header := range headers {
		must(tb, entries.WriteHeader(&header))
	}
	must(tb, entries.Close())
	return packed.Bytes()
}

func gzipped(tb testing.TB, plain []byte) []byte {
	tb.Helper()
	var packed bytes.Buffer
	compressed, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, err := compressed.Write(plain)
	must(tb, err)
	must(tb, compressed.Close())
	return packed.Bytes()
}

// listed returns the text of each file that can be read below a directory, and for any other entry why not.
func listed(tree *source.Tree, top, dir string) map[string]string {
	found := map[string]string{}
	entries, _ := tree.ReadDir(filepath.Join(top, dir))
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		if entry.IsDir() {
			maps.Copy(found, listed(tree, top, name))
			continue
		}
		text, err := tree.ReadFile(filepath.Join(top, name), 1<<20)
		if err != nil {
			text = []byte("error: " + source.Explain(err))
		}
		found[filepath.ToSlash(name)] = string(text)
	}
	return found
}

func filesOf(tb testing.TB, unpacked archive) map[string]string {
	tb.Helper()
	tree, top := source.New(source.Options{Root: "."}).Attach("test", "label", unpacked.top)
	return listed(tree, top, ".")
}

func TestLinksStayWithinAnArchive(t *testing.T) {
	unpacked, err := unpack(bytes.NewReader(servers.Archive(t,
		servers.Entry{Name: "./a/file", Text: "old"}, servers.Entry{Name: "a//file", Text: "text"},
		servers.Entry{Name: "b/up", Link: "../a/file"}, servers.Entry{Name: "b/chain", Link: "up"},
		servers.Entry{Name: "absolute", Link: "/a/file"}, servers.Entry{Name: "b/out", Link: "../../a/file"},
		servers.Entry{Name: "circle", Link: "circle"}, servers.Entry{Name: "drive", Link: `C:\a`},
		// Each of these two looks harmless by its text.
		servers.Entry{Name: "b/c/top", Link: "../.."}, servers.Entry{Name: "b/c/above", Link: "top/.."},
	)), MaxUnpacked)
	must(t, err)
	got := filesOf(t, unpacked)
	delete(got, "b/c/top")
	if diff := cmp.Diff(map[string]string{"a/file": "text", "b/up": "text", "b/chain": "text"}, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestDevicesAndHardLinksAreDropped(t *testing.T) {
	unpacked, err := unpack(bytes.NewReader(gzipped(t, tarOf(t,
		tar.Header{Typeflag: tar.TypeReg, Name: "file"}, tar.Header{Typeflag: tar.TypeLink, Name: "hard", Linkname: "file"},
		tar.Header{Typeflag: tar.TypeChar, Name: "device"}, tar.Header{Typeflag: tar.TypeFifo, Name: "pipe"},
	))), MaxUnpacked)
	must(t, err)
	if diff := cmp.Diff(map[string]string{"file": ""}, filesOf(t, unpacked)); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestArchivesThatAreRefused(t *testing.T) {
	named := func(names ...string) []byte {
		var entries []servers.Entry
		for _, name := range names {
			entries = append(entries, servers.Entry{Name: name, Text: strings.Repeat("x", 600<<10)})
		}
		return servers.Archive(t, entries...)
	}
	many := make([]tar.Header, MaxFiles+1)
	for i := range many {
		many[i] = tar.Header{Typeflag: tar.TypeReg, Name: fmt.Sprint(i)}
	}
	whole := named("a")
	flipped := bytes.Clone(whole)
	flipped[len(flipped)-6] ^= 1
	for name, test := range map[string]struct {
		archive []byte
		want    string
	}{
		"parent":           {named("a/../b"), `unsafe name "a/../b"`},
		"absolute":         {named("/a"), "unsafe name"},
		"backslash":        {named(`a\b`), "unsafe name"},
		"drive":            {named("./C:a"), "unsafe name"},
		"through a link":   {servers.Archive(t, servers.Entry{Name: "a", Link: "."}, servers.Entry{Name: "a/b"}), "is both a directory and a file"},
		"bomb":             {servers.Bomb(t, 1<<40), "more than the limit of 1 MiB"},
		"large in the sum": {named("a", "b"), "more than the limit of 1 MiB"},
		"many files":       {gzipped(t, tarOf(t, many...)), "more than the limit of 100000 files"},
		"cut off":          {whole[:len(whole)/2], "damaged or cut off"},
		"wrong checksum":   {flipped, "damaged or cut off"},
		"a page":           {[]byte("<html>Sign in</html>"), "not a gzip archive"},
		"gzip of a page":   {gzipped(t, bytes.Repeat([]byte("<html>"), 200)), "damaged or cut off"},
	} {
		_, err := unpack(bytes.NewReader(test.archive), 1<<20)
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %s", name, err, test.want)
		}
		if checked := CheckArchive(bytes.NewReader(test.archive), 1<<20); fmt.Sprint(checked) != fmt.Sprint(err) {
			t.Errorf("%s: a fetch says %v, and an audit %v", name, checked, err)
		}
	}
}

// FuzzArchive checks that a fetch stores exactly what an audit can read, and that nothing in it leads outside.
func FuzzArchive(f *testing.F) {
	for _, entries := range [][]servers.Entry{
		{{Name: "a/b", Text: "text"}, {Name: "c", Link: "a/b"}},
		{{Name: "a/up", Link: ".."}, {Name: "b", Link: "a/up/a/up/c"}, {Name: "c", Text: "text"}},
		{{Name: strings.Repeat("long/", 30) + "name", Link: "x/../y"}},
	} {
		compressed, err := gzip.NewReader(bytes.NewReader(servers.Archive(f, entries...)))
		must(f, err)
		plain, err := io.ReadAll(compressed)
		must(f, err)
		f.Add(plain)
	}
	f.Fuzz(func(t *testing.T, plain []byte) {
		compressed := gzipped(t, plain)
		unpacked, err := unpack(bytes.NewReader(compressed), 1<<20)
		if checked := CheckArchive(bytes.NewReader(compressed), 1<<20); (checked == nil) != (err == nil) {
			t.Fatalf("a fetch says %v, and an audit %v", checked, err)
		}
		if err == nil {
			checkConfined(t, unpacked)
		}
	})
}

// FuzzArchiveNames is FuzzArchive for names and links, which a change of a header's bytes rarely gets past its checksum.
func FuzzArchiveNames(f *testing.F) {
	f.Add("a/b/top", "../..", "a/b/above", "top/..", "a/file")
	f.Add("a", "b/..", "b", "a/../c/d", "c/d/e")
	f.Fuzz(func(t *testing.T, first, firstTarget, second, secondTarget, file string) {
		var packed bytes.Buffer
		entries := tar.NewWriter(&packed)
		for _, header := range []tar.Header{
			{Typeflag: tar.TypeSymlink, Name: first, Linkname: firstTarget},
			{Typeflag: tar.TypeSymlink, Name: second, Linkname: secondTarget},
			{Typeflag: tar.TypeReg, Name: file},
		} {
			if entries.WriteHeader(&header) != nil {
				t.Skip()
			}
		}
		must(t, entries.Close())
		if unpacked, err := unpack(bytes.NewReader(gzipped(t, packed.Bytes())), 1<<20); err == nil {
			checkConfined(t, unpacked)
		}
	})
}

func checkConfined(t *testing.T, unpacked archive) {
	t.Helper()
	for name, text := range filesOf(t, unpacked) {
		if !fs.ValidPath(strings.ToValidUTF8(name, "x")) || strings.HasPrefix(text, "error: leads outside") {
			t.Errorf("%q: %s", name, text)
		}
	}
}
