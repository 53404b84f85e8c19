package walker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/parallel"
	"github.com/manifest-audit/audit/internal/walker/source"
)

const (
	// ArgoSkip makes Argo CD pass over a file.
	// https://argo-cd.readthedocs.io/en/release-3.1/user-guide/directory/#skipping-file-rendering
	ArgoSkip = "+argocd:skip-file-rendering"
	// bufferSize is how much is read at a time, and how much is looked at of a file that is too large.
	bufferSize = 256 << 10
)

// readFiles reads files in parallel, and returns what each holds.
func (l *Listing) readFiles(ctx context.Context, files []*file) ([]manifest.Input, error) {
	inputs, errs := make([]manifest.Input, len(files)), make([]error, len(files))
	buffers := sync.Pool{New: func() any { return new([bufferSize]byte) }}
	var mu sync.Mutex
	done := 0
	read := func(i int) {
		if ctx.Err() != nil {
			return
		}
		buffer := buffers.Get().(*[bufferSize]byte)
		inputs[i], errs[i] = l.readFile(files[i], l.options.Stdin, buffer[:])
		buffers.Put(buffer)
		mu.Lock()
		defer mu.Unlock()
		if done++; l.options.Progress != nil && ctx.Err() == nil {
			l.options.Progress(done, len(files))
		}
	}
	// A read from a pipe cannot be interrupted, so an ended context does not wait for the workers.
	finished := make(chan struct{})
	go func() {
		parallel.For(runtime.GOMAXPROCS(0), len(files), read)
		close(finished)
	}()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-finished:
		return inputs, errors.Join(append(errs, ctx.Err())...)
	}
}

func (l *Listing) readFile(f *file, stdin io.Reader, buffer []byte) (manifest.Input, error) {
	content, err := f.load(stdin, buffer)
	switch {
	case errors.Is(err, errTooLarge):
		return document.TooLarge(content, f.digest()), nil
	case err != nil && f.named:
		return manifest.Input{}, fmt.Errorf("read %s: %w", f.name, source.Cause(err))
	case err != nil:
		return unreadable(f.name, err), nil
	case !f.named && document.HasComment(content.Text, ArgoSkip):
		return manifest.Input{Skipped: []manifest.Skip{{File: f.name, Reason: "marked " + ArgoSkip}}}, nil
	}
	in := l.reader.Read(content)
	if len(in.Objects) == 0 && f.tree != nil && isHelmfile(f.path, content.Text) {
		return f.asHelmfile(content.Text), nil
	}
	for _, o := range in.Objects {
		o.MayBePatch = f.mayBePatch
	}
	if f.mayBePatch {
		in.Unbuilt = []string{f.name}
	}
	if f.named {
		return in, nil
	}
	return f.withoutKustomizations(in, content.Text), nil
}

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", document.MaxFileSize>>20)

// load reads the file through buffer. With errTooLarge it returns the start of the text.
func (f *file) load(stdin io.Reader, buffer []byte) (document.File, error) {
	content := document.File{Name: f.name, Walked: !f.named, MayBePatch: f.mayBePatch && !f.named}
	var err error
	if f.path == StdinPath {
		if sized, ok := stdin.(interface{ Size() int64 }); ok {
			content.Text, err = readText(stdin, sized.Size(), buffer)
		} else if stdin != nil {
			content.Text, err = readText(stdin, 0, buffer)
		}
		return content, err
	}
	handle, err := f.open()
	if err != nil {
		return content, err
	}
	defer func() { _ = handle.Close() }() // Nothing was written.
	var size int64
	if info, err := handle.Stat(); err == nil && info.Mode().IsRegular() {
		size, content.Again = info.Size(), f
	}
	content.Text, err = readText(handle, size, buffer)
	return content, err
}

// readText reads to the end without the copies that a growing buffer leaves behind. Size is 0 if it is unknown.
func readText(r io.Reader, size int64, buffer []byte) (string, error) {
	var parts []string
	var part strings.Builder
	for total := 0; ; {
		n, err := io.ReadFull(r, buffer)
		if total += n; size > document.MaxFileSize || total > document.MaxFileSize {
			return append(parts, string(buffer[:n]))[0], errTooLarge
		}
		if n > part.Cap()-part.Len() {
			if part.Len() > 0 {
				parts = append(parts, part.String())
			}
			part.Reset()
			part.Grow(max(n, int(size)-total+n))
		}
		part.Write(buffer[:n])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return strings.Join(append(parts, part.String()), ""), nil
		}
		if err != nil {
			return "", err
		}
	}
}

func (f *file) open() (source.File, error) {
	if f.tree == nil {
		return os.Open(f.path) // For a pipe this waits for the writer.
	}
	return f.tree.Open(f.path)
}

// ReadAt reads a part of a regular file again, without keeping it open in between.
func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	handle, err := f.open()
	if err != nil {
		return 0, err
	}
	defer func() { _ = handle.Close() }() // Nothing was written.
	return handle.ReadAt(p, offset)
}

// digest stands for a file that is too large to hold. A pipe cannot be read twice, and has none.
func (f *file) digest() string {
	if f.tree == nil {
		return ""
	}
	handle, err := f.open()
	if err != nil {
		return ""
	}
	defer func() { _ = handle.Close() }() // Nothing was written.
	hash := sha256.New()
	_, _ = io.Copy(hash, handle) // What could be read has to do.
	return manifest.Digest(string(hash.Sum(nil)))
}
