package gitrev

import (
	"path/filepath"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/source"
)

// SubmodulesFile declares the submodules of the work tree that it lies at the top of.
const SubmodulesFile = ".gitmodules"

const maxSubmodulesFileSize = 1 << 20

// Submodules returns the line that declares each submodule of the work tree at top, by its real path.
func Submodules(tree *source.Tree, top string) map[string]int {
	text, _ := tree.ReadFile(filepath.Join(top, SubmodulesFile), maxSubmodulesFileSize) // Without the file there are none.
	lines := map[string]int{}
	for i, line := range strings.Split(string(text), "\n") {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" {
			lines[filepath.Join(top, strings.Trim(value, " \t\r\""))] = i + 1
		}
	}
	return lines
}
