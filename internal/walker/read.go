package walker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/manifest-audit/audit/internal/document"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/parallel"
)

const (
	// argoSkip makes Argo CD pass over a file.
	argoSkip = "+argocd:skip-file-rendering"
	// bufferSize is how much is read at a time, and how much is looked at of a file that is too large.
	bufferSize = 256 << 10
	// openRegular does not hang if a pipe has taken a file's place, and spares the runtime four system calls.
	openRegular = os.O_RDONLY | syscall.O_NONBLOCK
)

// readFiles reads files in parallel, and returns what each holds.
func (l *listing) readFiles(ctx context.Context, files []*file, options Options) ([]manifest.Input, error) {
	inputs, errs := make([]manifest.Input, len(files)), make([]error, len(files))
	buffers := sync.Pool{New: func() any { return new([bufferSize]byte) }}
	var mu sync.Mutex
	done := 0
	read := func(i int) {
		if ctx.Err() != nil {
			return
		}
		buffer := buffers.Get().(*[bufferSize]byte)
		inputs[i], errs[i] = l.readFile(files[i], options.Stdin, buffer[:])
		buffers.Put(buffer)
		mu.Lock()
		defer mu.Unlock()
		if done++; options.Progress != nil && ctx.Err() == nil {
			options.Progress(done, len(files))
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

func (l *listing) readFile(f *file, stdin io.Reader, buffer []byte) (manifest.Input, error) {
	content, err := f.load(stdin, buffer)
	switch {
	case errors.Is(err, errTooLarge):
		return document.TooLarge(content), nil
	case err != nil && f.named:
		return manifest.Input{}, fmt.Errorf("read %s: %w", f.name, cause(err))
	case err != nil:
		return unreadable(f.name, err), nil
	case !f.named && strings.Contains(content.Text, "# "+argoSkip):
		return manifest.Input{Skipped: []manifest.Skip{{File: f.name, Reason: "marked " + argoSkip}}}, nil
	}
	return l.reader.Read(content), nil
}

var errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", document.MaxFileSize>>20)

// load reads the file through buffer. With errTooLarge it returns the start of the text.
func (f *file) load(stdin io.Reader, buffer []byte) (document.File, error) {
	content := document.File{Name: f.name, Walked: !f.named}
	var err error
	if f.path == StdinPath {
		if sized, ok := stdin.(interface{ Size() int64 }); ok {
			content.Text, err = readText(stdin, sized.Size(), buffer)
		} else if stdin != nil {
			content.Text, err = readText(stdin, 0, buffer)
		}
		return content, err
	}
	flags := openRegular
	if f.named {
		flags = os.O_RDONLY // It may be a pipe, whose writer we must wait for.
	}
	path := cmp.Or(f.lentFrom, f.path)
	handle, err := os.OpenFile(path, flags, 0)
	if err != nil {
		return content, err
	}
	defer func() { _ = handle.Close() }() // Nothing was written.
	var size int64
	if info, err := handle.Stat(); err == nil && info.Mode().IsRegular() {
		size, content.Again = info.Size(), onDisk(path)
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

// onDisk reads parts of the regular file at a path, without keeping it open in between.
type onDisk string

func (path onDisk) ReadAt(p []byte, offset int64) (int, error) {
	handle, err := os.OpenFile(string(path), openRegular, 0)
	if err != nil {
		return 0, err
	}
	defer func() { _ = handle.Close() }() // Nothing was written.
	return handle.ReadAt(p, offset)
}
