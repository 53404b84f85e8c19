package kustomize

import (
	"bytes"
	"errors"
	"path/filepath"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/walker/remote"
	"github.com/manifest-audit/audit/internal/walker/source"
)

// maxFileBytes bounds one file that a build reads. kustomize needs some fifty times a file's size in memory.
const maxFileBytes = 32 << 20

// A file is read, scanned and parsed at most once, however many builds use it.
type file struct {
	// path is absolute, with links resolved if the file exists. name is its report path.
	path, name string
	// content is the remote that holds it, if any.
	content *remote.Content
	text    func() ([]byte, error)
	scanned func() scanned
	parsed  func() ([]node, error)
	// index holds the objects by type, and by type and label.
	index func() map[string][]namedNode
}

type namedNode struct {
	node
	name string
}

func (l *Loader) file(path string) *file {
	// A path that is out of bounds keeps its own name, and cannot be read.
	if resolved, err := l.source.Resolve(path); err == nil {
		path = resolved
	}
	path = filepath.Clean(path)
	l.filesMu.Lock()
	defer l.filesMu.Unlock()
	if f := l.files[path]; f != nil {
		return f
	}
	f := &file{path: path, name: l.name(path), content: l.contentOf(path)}
	f.text = sync.OnceValues(func() ([]byte, error) { return l.read(path) })
	f.scanned = sync.OnceValue(func() scanned {
		text, _ := f.text()
		return scan(text)
	})
	f.parsed = sync.OnceValues(func() ([]node, error) {
		if text, err := f.text(); err == nil && f.scanned().hazard == nil {
			return parse(&l.reader, f.name, string(text))
		}
		return nil, nil
	})
	f.index = sync.OnceValue(func() map[string][]namedNode {
		index := map[string][]namedNode{}
		for _, n := range objects(f.documents()) {
			o := manifest.NewObject(n.Value, nil)
			for _, key := range []string{o.Type(), o.Type() + " " + o.Label()} {
				index[key] = append(index[key], namedNode{n, o.Name})
			}
		}
		return index
	})
	l.files[path] = f
	return f
}

func (f *file) documents() []node {
	nodes, _ := f.parsed()
	return nodes
}

// flaw says why kustomize would refuse the file's YAML. Our own reader words and places a syntax error better.
func (f *file) flaw() *fault {
	r := f.scanned().flaw
	_, err := f.parsed()
	if broken, ok := errors.AsType[*document.Error](err); ok && (r != nil || f.scanned().dropped == nil) {
		return &fault{at: broken.Location, text: broken.Message}
	}
	if r == nil {
		return nil
	}
	return &fault{at: f.line(r.line), text: r.text}
}

// mergeWarnings returns the merges that kubectl and kustomize read differently.
func (f *file) mergeWarnings() []manifest.Problem {
	text, _ := f.text()
	if !bytes.Contains(text, []byte("<<")) {
		return nil
	}
	var warnings []manifest.Problem
	for _, p := range document.Read(f.name, text).Problems {
		if p.Rule == document.RuleMergeOrder {
			// The object as written is not one of the build's.
			if p.Object != nil {
				p.Subject, p.Object = p.Object.Label()+" "+p.Subject, nil
			}
			warnings = append(warnings, p)
		}
	}
	return warnings
}

// line locates a whole line, with no excerpt: nothing says that a line which does not parse holds no secret.
func (f *file) line(n int) manifest.Location { return manifest.Location{File: f.name, Line: n} }

// read returns a file's text. Its errors complete a sentence about the file, and hold no path.
func (l *Loader) read(path string) ([]byte, error) {
	text, err := l.source.ReadFile(path, maxFileBytes)
	if err != nil {
		return nil, errors.New(source.Explain(err))
	}
	return text, nil
}
