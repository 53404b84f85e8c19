// Package terminal tells what the standard streams are connected to, and shows progress on one that is a terminal.
package terminal

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Piped reports whether reading r can end without someone typing: it is no terminal or other device, and is open.
func Piped(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return r != nil
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeDevice == 0 && !info.IsDir()
}

// Color reports whether text written to w may be coloured.
func Color(w io.Writer) bool { return os.Getenv("NO_COLOR") == "" && understandsEscapes(w) }

func understandsEscapes(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && Is(file) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
}

const (
	// progressDelay keeps the line from flashing by in the usual short run.
	progressDelay    = time.Second
	progressInterval = 200 * time.Millisecond
	eraseLine        = "\r\x1b[K"
	defaultWidth     = 80
)

// Progress is a status line that appears once a run has taken a second, and leaves no trace.
type Progress struct {
	w     io.Writer
	start time.Time

	mu     sync.Mutex
	status string
	shown  bool
	// timer is nil if w is no terminal, and after Stop.
	timer *time.Timer
}

// StartProgress starts the clock. Nothing is ever shown unless w is a terminal.
func StartProgress(w io.Writer) *Progress {
	p := &Progress{w: w, start: time.Now(), status: "starting"}
	if understandsEscapes(w) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.timer = time.AfterFunc(progressDelay, p.draw)
	}
	return p
}

// Set changes the status. It is safe for concurrent use.
func (p *Progress) Set(status string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status = status
}

// Println writes a line that stays.
func (p *Progress) Println(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	fmt.Fprintln(p.w, text)
}

// Stop removes the line.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	p.erase()
}

func (p *Progress) erase() {
	if p.shown {
		fmt.Fprint(p.w, eraseLine)
		p.shown = false
	}
}

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	width := defaultWidth
	if file, ok := p.w.(*os.File); ok {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			width = columns
		}
	}
	// A line that wrapped could not be erased.
	fmt.Fprintf(p.w, "%s%.*s", eraseLine, width-1, fmt.Sprintf("%.0fs %s", time.Since(p.start).Seconds(), p.status))
	p.shown = true
	p.timer.Reset(progressInterval)
}
