package source

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Memory is a directory that is held in memory, or a file or link within one. It is an FS once it has been filled.
type Memory struct {
	// children is nil unless this is a directory.
	children map[string]*Memory
	text     []byte
	target   string
}

// MemoryDir returns an empty directory.
func MemoryDir() *Memory { return &Memory{children: map[string]*Memory{}} }

// MemoryFile returns a regular file.
func MemoryFile(text []byte) *Memory { return &Memory{text: text} }

// MemoryLink returns a symbolic link.
func MemoryLink(target string) *Memory { return &Memory{target: target} }

// ErrClash is the error of Put for a name that would be a directory and something else at once.
var ErrClash = errors.New("is both a directory and a file")

// Put adds an entry under a name for which fs.ValidPath holds, and returns how many entries that made, counting the
// directories above it. A file replaces an earlier file, and a directory an empty one.
func (m *Memory) Put(name string, entry *Memory) (made int, err error) {
	first, rest, deeper := strings.Cut(name, "/")
	old := m.children[first]
	if old == nil {
		made = 1
	}
	if old != nil && old.isDir() != (deeper || entry.isDir()) {
		return 0, ErrClash
	}
	if !deeper {
		if old == nil || len(old.children) == 0 {
			m.children[first] = entry
		}
		return made, nil
	}
	if old == nil {
		m.children[first] = MemoryDir()
	}
	below, err := m.children[first].Put(rest, entry)
	return made + below, err
}

func (m *Memory) isDir() bool { return m.children != nil }

// DropStrayLinks removes the links that lead out of m, or in a circle.
func (m *Memory) DropStrayLinks() { dropStrayLinks([]*Memory{m}) }

func dropStrayLinks(way []*Memory) {
	dir := way[len(way)-1]
	for _, name := range slices.Sorted(maps.Keys(dir.children)) {
		switch entry, budget := dir.children[name], maxLinks; {
		case entry.isDir():
			dropStrayLinks(append(way, entry))
		case entry.target != "" && followInMemory(slices.Clone(way), entry.target, &budget) == nil:
			delete(dir.children, name)
		}
	}
}

// followInMemory extends a way down from the top by a link's target. It returns nil if that leaves the top.
func followInMemory(way []*Memory, target string, budget *int) []*Memory {
	*budget--
	if *budget < 0 || strings.HasPrefix(target, "/") || strings.ContainsAny(target, `\:`) {
		return nil
	}
	for name := range strings.SplitSeq(target, "/") {
		switch next := way[len(way)-1].children[name]; {
		case name == "" || name == ".":
		case name == "..":
			way = way[:len(way)-1]
		case next == nil:
			way = append(way, &Memory{})
		case next.target != "":
			way = followInMemory(way, next.target, budget)
		default:
			way = append(way, next)
		}
		if len(way) == 0 {
			return nil
		}
	}
	return way
}

func (m *Memory) find(name string) (*Memory, error) {
	if name == "." {
		return m, nil
	}
	for step := range strings.SplitSeq(name, "/") {
		if m = m.children[step]; m == nil {
			return nil, syscall.ENOENT
		}
	}
	return m, nil
}

func (m *Memory) describe(name string) fs.FileInfo {
	switch {
	case m.isDir():
		return Describe(name, fs.ModeDir, 0)
	case m.target != "":
		return Describe(name, fs.ModeSymlink, 0)
	}
	return Describe(name, 0, int64(len(m.text)))
}

// Lstat implements fs.ReadLinkFS.
func (m *Memory) Lstat(name string) (fs.FileInfo, error) {
	entry, err := m.find(name)
	if err != nil {
		return nil, err
	}
	return entry.describe(name), nil
}

// ReadLink implements fs.ReadLinkFS.
func (m *Memory) ReadLink(name string) (string, error) {
	entry, err := m.find(name)
	if err != nil || entry.target == "" {
		return "", fs.ErrInvalid
	}
	return entry.target, nil
}

// Open implements fs.FS, for regular files.
func (m *Memory) Open(name string) (fs.File, error) {
	entry, err := m.find(name)
	if err != nil {
		return nil, err
	}
	return OpenText(name, entry.text), nil
}

// ReadDir implements fs.ReadDirFS.
func (m *Memory) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, err := m.find(name)
	if err != nil {
		return nil, err
	}
	if !dir.isDir() {
		return nil, syscall.ENOTDIR
	}
	var entries []fs.DirEntry
	for _, name := range slices.Sorted(maps.Keys(dir.children)) {
		entries = append(entries, fs.FileInfoToDirEntry(dir.children[name].describe(name)))
	}
	return entries, nil
}

// Describe describes an entry of an FS that is not on disk.
func Describe(name string, mode fs.FileMode, size int64) fs.FileInfo {
	return info{name: name[strings.LastIndex(name, "/")+1:], mode: mode, size: size}
}

type info struct {
	name string
	mode fs.FileMode
	size int64
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.size }
func (i info) Mode() fs.FileMode  { return i.mode }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) IsDir() bool        { return i.mode.IsDir() }
func (i info) Sys() any           { return nil }

// OpenText returns an open file of an FS that is not on disk.
func OpenText(name string, text []byte) File {
	return openText{bytes.NewReader(text), Describe(name, 0, int64(len(text)))}
}

type openText struct {
	*bytes.Reader
	info fs.FileInfo
}

func (t openText) Stat() (fs.FileInfo, error) { return t.info, nil }
func (t openText) Close() error               { return nil }
