// Package dirs relates paths by their text alone.
package dirs

import "path/filepath"

// Contains reports whether path is dir or lies below it. It follows no link, so give it real paths.
func Contains(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
