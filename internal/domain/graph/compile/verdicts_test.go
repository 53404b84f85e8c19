package compile_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/manifest-audit/audit/internal/domain/graph/compile"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
	"github.com/manifest-audit/audit/test/testenv"
)

// TestVerdicts holds the compiler against what kro's own compilers said of their examples.
func TestVerdicts(t *testing.T) {
	type verdict struct {
		Name         string
		Valid        bool
		Dependencies map[string][]string
	}
	root := testenv.Shared(t, "data", "kro")
	var verdicts map[string][]verdict
	if err := json.Unmarshal(read(t, filepath.Join(root, "verdicts.json")), &verdicts); err != nil || len(verdicts) == 0 {
		t.Fatalf("no verdicts: %v", err)
	}
	for file, want := range verdicts {
		// Definitions in one directory may use each other.
		neighbours, err := filepath.Glob(filepath.Join(root, filepath.Dir(file), "*.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		for _, paths := range [][]string{{filepath.Join(root, file)}, neighbours} {
			var input manifest.Input
			for _, path := range paths {
				input.Append(document.Read(path, read(t, path)))
			}
			inv, _ := inventory.New(input.Objects, "default")
			var got []verdict
			for _, d := range compile.New(inv).Definitions {
				if row := d.Row(); d.Object.Origin.Start().File == filepath.Join(root, file) {
					if !row.Valid {
						row.Dependencies = nil
					}
					got = append(got, verdict{row.Name, row.Valid, row.Dependencies})
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s, among %d files (-want +got):\n%s", file, len(paths), diff)
			}
		}
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
