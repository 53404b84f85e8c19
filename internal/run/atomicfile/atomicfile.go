// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/manifest-audit/audit/internal/walker/source"
)

const bufferSize = 64 << 10

// Write replaces the file at path with what fill writes. After any failure, or once ctx ends, the old file is as it
// was and nothing else is left behind. The path is as the user wrote it, and to is where that leads. A device or pipe
// is written to directly.
func Write(ctx context.Context, path string, to source.Destination, fill func(io.Writer) error) error {
	err := write(ctx, path, to, fill)
	if err == nil {
		return nil
	}
	// The system's errors name the temporary file, which means nothing to the user.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("write %s: %w", path, err)
}

func write(ctx context.Context, path string, to source.Destination, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && (!old.Mode().IsRegular() || isDescriptor(path)) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return cmp.Or(Stream(ctx, file, fill), file.Close())
	}
	root, err := os.OpenRoot(cmp.Or(to.Bound, filepath.Dir(to.Path)))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // It is only a directory.
	name, err := filepath.Rel(root.Name(), to.Path)
	if err != nil {
		return err
	}
	// The leading dot keeps another run's walk away from it.
	tempName := filepath.Join(filepath.Dir(name), ".audit-"+rand.Text())
	temp, err := root.OpenFile(tempName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		_ = temp.Chmod(old.Mode().Perm()) // Some file systems have no modes.
	}
	err = cmp.Or(Stream(ctx, temp, fill), temp.Close(), context.Cause(ctx))
	if err == nil {
		err = root.Rename(tempName, name)
	}
	if err != nil {
		_ = root.Remove(tempName) // The first error is the one that explains.
	}
	return err
}

// isDescriptor recognises names like /dev/stdout. The file behind one is open already and must not be replaced.
func isDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/std") || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

// Stream gives fill a buffered writer to w that fails once ctx ends. It reports a failed write even if fill does not.
func Stream(ctx context.Context, w io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(writerFunc(func(p []byte) (int, error) {
		if err := context.Cause(ctx); err != nil {
			return 0, err
		}
		return w.Write(p)
	}), bufferSize)
	if err := fill(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
