package policy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker/dirs"
)

// The limits on what is read, in bytes.
const (
	MaxFileSize  = 1 << 20
	MaxTotalSize = 8 << 20
	// MaxDataSize bounds all of --data together, and each file that a policy reads.
	MaxDataSize = 32 << 20
)

// File is one Rego file.
type File struct {
	// Name is the report path.
	Name   string
	Text   string
	Module *ast.Module
	source
}

// source is a file that was found under a named path.
type source struct {
	// named is the path as the user gave it, and path the file's under it.
	named, path string
	// real is path with links resolved, and home the directory that it may not leave.
	real, home string
}

// find lists the files with one of the extensions under a named path. A link may not lead out of it.
func find(named string, extensions ...string) ([]source, error) {
	top, err := realPath(named)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", named, cause(err))
	}
	if info, err := os.Stat(top); err == nil && !info.IsDir() {
		if !slices.Contains(extensions, filepath.Ext(named)) {
			return nil, nil
		}
		return []source{{named, named, top, filepath.Dir(top)}}, nil
	}
	var found []source
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		s := source{named, filepath.Join(named, strings.TrimPrefix(path, top)), path, top}
		wanted := slices.Contains(extensions, filepath.Ext(path))
		switch {
		case err != nil:
			return fmt.Errorf("cannot read %s: %w", s.path, cause(err))
		case entry.IsDir() && (entry.Name() == ".git" || strings.HasPrefix(entry.Name(), "..")) && path != top:
			return filepath.SkipDir // A mounted ConfigMap keeps its files in ..data, and links to them.
		case entry.IsDir():
			return nil
		case entry.Type()&fs.ModeSymlink != 0:
			if wanted, err = s.follow(wanted); err != nil {
				return err
			}
		}
		if wanted {
			found = append(found, s)
		}
		return nil
	})
	return found, err
}

// follow resolves a link, and reports whether it is a file to read. A directory within home is walked by its own name.
func (s *source) follow(wanted bool) (bool, error) {
	info, err := os.Stat(s.real)
	if isDir := err == nil && info.IsDir(); !wanted && !isDir {
		return false, nil
	}
	if s.real, err = realPath(s.real); err != nil {
		return false, fmt.Errorf("cannot read %s: %w", s.path, cause(err))
	}
	if !isWithin(s.home, s.real) {
		return false, fmt.Errorf("%s is a link that leads out of %s; name what it leads to as a path of its own", s.path, s.named)
	}
	return info != nil && !info.IsDir(), nil
}

// isWithin leaves out .git, which may hold a token and is no part of the policies.
func isWithin(home, path string) bool {
	return dirs.Contains(home, path) && !slices.Contains(strings.Split(strings.ToLower(path[len(home):]), string(filepath.Separator)), ".git")
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// cause drops the absolute path from an error of the file system.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// read refuses anything but a regular file, since a pipe or a device may never end.
func (s *Set) read(path string, limit int) ([]byte, error) {
	if s.OnRead != nil {
		s.OnRead(path)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, cause(err)
	}
	defer func() { _ = file.Close() }() // Nothing was written.
	text, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(text) > limit {
		return nil, fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	return text, cause(err)
}

func (s *Set) readFiles() error {
	seen, total := map[string]bool{}, 0
	for _, named := range s.Paths {
		sources, err := find(named, ".rego")
		if err != nil {
			return err
		}
		if len(sources) == 0 {
			return fmt.Errorf("%s holds no .rego file", named)
		}
		for _, src := range sources {
			if seen[src.real] || s.host.Own && !strings.HasSuffix(src.path, "_test.rego") {
				continue
			}
			seen[src.real] = true
			text, err := s.read(src.real, MaxFileSize)
			if total += len(text); total > MaxTotalSize {
				err = fmt.Errorf("the policies are larger than %d MiB together", MaxTotalSize>>20)
			}
			if err != nil {
				return fmt.Errorf("cannot read %s: %w", src.path, err)
			}
			s.Files = append(s.Files, &File{Name: s.Name(src.path), Text: string(text), source: src})
		}
	}
	errs := make([]error, len(s.Files))
	parallel.For(runtime.GOMAXPROCS(0), len(s.Files), func(i int) {
		f := s.Files[i]
		f.Module, errs[i] = parse(f.Name, f.Text, s.host.Capabilities)
	})
	return errors.Join(errs...)
}

// parse reads a file as Rego v1, or else as v0.
func parse(name, text string, capabilities *ast.Capabilities) (*ast.Module, error) {
	module, err := ast.ParseModuleWithOpts(name, text, ast.ParserOptions{RegoVersion: ast.RegoV1, Capabilities: capabilities, ProcessAnnotation: true})
	if err == nil {
		return module, nil
	}
	module, oldErr := ast.ParseModuleWithOpts(name, text, ast.ParserOptions{RegoVersion: ast.RegoV0, ProcessAnnotation: true})
	if oldErr == nil {
		return module, nil
	}
	// The version that the file is written in is the one that reads further.
	if firstRow(oldErr) > firstRow(err) {
		err = oldErr
	}
	if firstRow(err) == 0 {
		return nil, fmt.Errorf("%s:1: %w", name, err)
	}
	return nil, explain(err)
}

func firstRow(err error) int {
	if list, ok := errors.AsType[ast.Errors](err); ok && len(list) > 0 && list[0].Location != nil {
		return list[0].Location.Row
	}
	return 0
}

// ReadBeside reads a file for the policy file called caller. The name is relative to that file, and neither it nor a
// link may lead out of the path under which the policy was found.
func (s *Set) ReadBeside(caller, name string) ([]byte, error) {
	i := slices.IndexFunc(s.Files, func(f *File) bool { return f.Name == caller })
	if i < 0 {
		return nil, errors.New("only a file of a policy directory can read files")
	}
	home, path := s.Files[i].home, filepath.Join(filepath.Dir(s.Files[i].real), filepath.FromSlash(name))
	// The name is judged first, so that the error does not tell which files exist outside.
	outside := fmt.Errorf("%.200s is outside the policy directory", name)
	if filepath.IsAbs(name) || !isWithin(home, path) {
		return nil, outside
	}
	path, err := realPath(path)
	if err == nil && !isWithin(home, path) {
		return nil, outside
	}
	var text []byte
	if err == nil {
		text, err = s.read(path, MaxDataSize)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %.200s: %w", name, cause(err))
	}
	return text, nil
}
