package atomicfile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/manifest-audit/audit/internal/walker/source"
)

func TestFailureLeavesTheOldFileAlone(t *testing.T) {
	long := strings.Repeat("x", 3*bufferSize)
	for name, failure := range map[string]error{"error": errors.New("no space left"), "interrupt": nil} {
		dir := t.TempDir()
		path := filepath.Join(dir, "report")
		if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		err := Write(ctx, path, source.Destination{Path: path}, func(w io.Writer) error {
			_, _ = io.WriteString(w, long)
			if failure == nil {
				cancel()
			}
			return failure
		})
		cancel()
		text, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(dir); err == nil || string(text) != "old" || len(files) != 1 {
			t.Errorf("%s: error %v, text %.10q, %d files", name, err, text, len(files))
		}
	}
}

func TestLinkAndModeAreKept(t *testing.T) {
	dir := t.TempDir()
	link, file := filepath.Join(dir, "link"), filepath.Join(dir, "file")
	if err := os.Symlink("file", link); err != nil {
		t.Skip("this system has no links:", err)
	}
	for _, text := range []string{"first", "second"} {
		err := Write(t.Context(), link, source.Destination{Path: source.RealPath(link)}, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		})
		if got, _ := os.ReadFile(file); err != nil || string(got) != text {
			t.Fatalf("got %q, %v", got, err)
		}
		if text == "first" {
			_ = os.Chmod(file, 0o640)
		}
	}
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("got %v, %v", info, err)
	}
}
