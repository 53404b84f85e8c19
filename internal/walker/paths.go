package walker

import (
	"cmp"
	"os"
	"path/filepath"
)

// FindRoot returns the repository that holds dir: its nearest ancestor with a .git directory or file, or else dir.
func FindRoot(dir string) string {
	dir = RealPath(dir)
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
		if at == filepath.Dir(at) {
			return dir
		}
	}
}

// ReportPath returns the name under which a file is reported: relative to root with links resolved, or as given if
// it is outside root. An empty root means that of the working directory.
func ReportPath(root, path string) string {
	return reportPath(resolveRoot(root), RealPath(path), path)
}

func resolveRoot(root string) string {
	if root == "" {
		return FindRoot(".")
	}
	return RealPath(root)
}

// reportPath is ReportPath for a root and a real path that are both resolved.
func reportPath(root, resolved, given string) string {
	if relative, err := filepath.Rel(root, resolved); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(filepath.Clean(given))
}

// RealPath returns the absolute path with links resolved as far as it exists, by which the walker knows a file.
func RealPath(path string) string {
	if !filepath.IsAbs(path) {
		// filepath.Abs would cancel a ".." against the link that led to the working directory.
		dir, _ := os.Getwd()
		path = cmp.Or(dir, ".") + string(filepath.Separator) + path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if path = filepath.Clean(path); path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path))
}
