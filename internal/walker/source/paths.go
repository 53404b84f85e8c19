package source

import (
	"os"
	"path/filepath"
	"slices"
)

// maxLinks is how many links one path may pass through, as on Linux.
const maxLinks = 40

// WorkTree returns the nearest real directory at or above dir that has a .git directory or file. If there is none, it
// returns dir's real path and false.
func WorkTree(dir string) (string, bool) {
	dir = RealPath(dir)
	for _, candidate := range slices.Backward(prefixes(dir)) {
		if hasGit(candidate) {
			return candidate, true
		}
	}
	return dir, false
}

func hasGit(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// RealPath returns the absolute path on disk with links resolved as far as it exists. A link that leads nowhere is
// followed too, since writing to it would create its target.
func RealPath(path string) string {
	budget := maxLinks
	return realPath(fromHere(path), &budget)
}

func realPath(path string, budget *int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	path = filepath.Clean(path)
	if path == filepath.Dir(path) {
		return path
	}
	dir := realPath(filepath.Dir(path), budget)
	path = filepath.Join(dir, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || *budget == 0 {
		return path
	}
	*budget--
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return realPath(target, budget)
}

// fromHere does not clean the path: that would cancel a ".." against the link that led to the working directory.
func fromHere(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	dir, _ := os.Getwd() // Without a working directory, no relative path can be opened either.
	return dir + string(filepath.Separator) + path
}

// absolute resolves the links that lead to the working directory, and no others.
func absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(RealPath("."), path)
}

// prefixes returns the ancestors of an absolute path from the top down, and then the path itself.
func prefixes(path string) []string {
	all := []string{path}
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		all = append(all, path)
	}
	slices.Reverse(all)
	return all
}
