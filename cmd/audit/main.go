// Command audit tells, before merge and with no cluster, what Kubernetes manifests will really do.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The exit codes.
const (
	exitClean     = 0
	exitFindings  = 1
	exitCannotRun = 2
)

// errFindings ends a command that did its job and has already said what it found wrong.
var errFindings = errors.New("findings")

// cleanupTime is how long an interrupted command has to remove its temporary files.
const cleanupTime = 2 * time.Second

// streams are the standard streams of one run.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	// Listening for a signal that is being ignored would undo nohup.
	signals := slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored)
	ctx, stop := signal.NotifyContext(context.Background(), append(signals, syscall.SIGTERM)...)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- dispatch(ctx, streams{stdin, stdout, stderr}, args) }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		// The command may be stuck in a read, a write or a library that knows no context.
		select {
		case <-done:
		case <-time.After(cleanupTime):
		}
	}
	switch {
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	}
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(stderr, "audit:", strings.TrimRight(line, "\n"))
	}
	return exitCannotRun
}

// tuneGC lets the heap grow by a fixed amount and a small share between collections, unless the user has set GOGC.
// One percentage cannot suit both ends: a small run would collect all the time, or a large one take gigabytes. The
// ballast gives the fixed amount. It is never touched, so it takes no memory; keep it alive for as long as the run.
func tuneGC(withBase bool) (ballast []byte) {
	const percent = 40
	if os.Getenv("GOGC") != "" {
		return nil
	}
	fixed := 48 << 20
	if withBase {
		// Two audits at once make twice the garbage and hold twice as much, which would be four times the collecting.
		fixed *= 2
	}
	debug.SetGCPercent(percent)
	return make([]byte, fixed*100/percent)
}
