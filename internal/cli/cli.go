// Package cli is the command line: it parses one, has package run do the job, and prints the result.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/manifest-audit/audit/internal/report"
	"github.com/manifest-audit/audit/internal/run"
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

// Main is the program. It does not return.
func Main() {
	run.ServeWorker()
	os.Exit(Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Run runs one command line, and returns its exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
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
	say(stderr, err.Error())
	return exitCannotRun
}

// say writes a message to standard error. It may quote a manifest, a policy or a file's name, all of which stay text.
func say(stderr io.Writer, message string) { fmt.Fprintln(stderr, logLines(message)) }

func logLines(message string) string {
	return "audit: " + strings.ReplaceAll(report.Lines(strings.TrimRight(message, "\n")), "\n", "\naudit: ")
}
