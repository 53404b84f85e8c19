package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/manifest-audit/audit/internal/document"
	"github.com/manifest-audit/audit/internal/terminal"
)

// silentPipeTime is how long a pipe that nobody asked to read may stay open before the user is told about it.
const silentPipeTime = 10 * time.Second

// ReadStdin reads standard input if the request names it. A request with no path and no target also takes whatever is
// piped in, and then has StdinPath as its path; an empty pipe leaves it as it is.
func (req *Request) ReadStdin(ctx context.Context, stdin io.Reader, warn func(string)) error {
	named := slices.Contains(req.Paths, StdinPath) || slices.Contains(req.Snapshots, StdinPath)
	switch {
	case named && terminal.Is(stdin):
		return errors.New("- stands for standard input, which is a terminal; pipe or redirect manifests into it")
	case named:
	case len(req.Paths) > 0 || len(req.Only) > 0 || !terminal.Piped(stdin):
		return nil
	default:
		// A slow renderer cannot be told from a parent process that merely left the pipe open.
		notice := time.AfterFunc(silentPipeTime, func() {
			warn("waiting for standard input; if nothing is coming, name a path or add < /dev/null")
		})
		defer notice.Stop()
	}
	text, err := ReadAll(ctx, stdin)
	if err != nil {
		return fmt.Errorf("read standard input: %w", err)
	}
	if req.Stdin = text; !named && len(text) > 0 {
		req.Paths = []string{StdinPath}
	}
	return nil
}

// ReadAll reads a stream of manifests, and gives up when ctx ends. It stops one byte past the size limit, which
// whoever parses the text reports.
func ReadAll(ctx context.Context, r io.Reader) ([]byte, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(io.LimitReader(r, document.MaxFileSize+1))
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
