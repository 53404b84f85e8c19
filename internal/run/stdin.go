package run

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/manifest-audit/audit/internal/manifest/document"
	"github.com/manifest-audit/audit/internal/report/terminal"
	"github.com/manifest-audit/audit/internal/run/krm"
)

// silentPipeTime is how long a pipe that nobody asked to read may stay open before the user is told about it.
const silentPipeTime = 10 * time.Second

// ReadStdin reads standard input if the request names it. A request with no path and no target also takes whatever is
// piped in, and then has StdinPath as its path; an empty pipe leaves it as it is. One whose arguments may come from
// kustomize or kpt reads it too, and keeps its paths.
func (req *Request) ReadStdin(ctx context.Context, stdin io.Reader, warn func(string)) error {
	named := slices.Contains(req.Paths, StdinPath) || slices.Contains(req.Snapshots, StdinPath)
	switch {
	case named && terminal.Is(stdin):
		return errors.New("- stands for standard input, which is a terminal; pipe or redirect manifests into it")
	case named:
	case !terminal.Piped(stdin):
		return nil
	case len(req.Paths) > 0 || len(req.Only) > 0:
		// Standard input is not ours to take, unless a runner may be sending items that it needs back.
		if named = krm.Passes(slices.Concat(req.Paths, req.Only)[0]); !named {
			return nil
		}
	default:
		// A slow renderer cannot be told from a parent process that merely left the pipe open.
		notice := time.AfterFunc(silentPipeTime, func() {
			warn("waiting for standard input; if nothing is coming, name a path or add < /dev/null")
		})
		defer notice.Stop()
	}
	text, err := ReadAll(ctx, stdin)
	if req.stdinTooLarge = errors.Is(err, errTooLarge); err != nil && !req.stdinTooLarge {
		return fmt.Errorf("read standard input: %w", err)
	}
	if req.Stdin = text; !named && (len(text) > 0 || req.stdinTooLarge) {
		req.Paths = []string{StdinPath}
	}
	return nil
}

// stdin returns standard input again. The walker takes its size from it, and reports one that is too large.
func (req *Request) stdin() io.Reader {
	size := int64(len(req.Stdin))
	if req.stdinTooLarge {
		size = document.MaxFileSize + 1
	}
	return io.NewSectionReader(bytes.NewReader(req.Stdin), 0, size)
}

var errTooLarge = errors.New("it is larger than the limit for one file")

// ReadAll reads a stream of at most document.MaxFileSize bytes, and gives up when ctx ends.
func ReadAll(ctx context.Context, r io.Reader) ([]byte, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = readBounded(r)
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// readBounded joins what it has read only once that is known to fit, so that an endless stream is held just once.
func readBounded(r io.Reader) ([]byte, error) {
	const chunkSize = 256 << 10
	var chunks [][]byte
	for total := 0; ; {
		chunk := make([]byte, chunkSize)
		n, err := io.ReadFull(r, chunk)
		chunks, total = append(chunks, chunk[:n]), total+n
		switch {
		case total > document.MaxFileSize:
			return nil, fmt.Errorf("%w, %d MiB", errTooLarge, document.MaxFileSize>>20)
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return slices.Concat(chunks...), nil
		case err != nil:
			return nil, err
		}
	}
}
