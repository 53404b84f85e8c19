//go:build unix

package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/manifest-audit/audit/test/testenv"
)

// browserPatience only ends a test that hangs.
const browserPatience = 2 * time.Minute

// A browser is one tab of a headless Chromium, driven through the DevTools protocol over a pipe.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *os.File
	reader   *bufio.Reader
	session  string
	id       int
	loaded   bool
	// requests are the URLs that the page asked for, and complaints what it logged or threw.
	requests, complaints []string
}

type object = map[string]any

func startBrowser(t *testing.T) *browser {
	t.Helper()
	program := testenv.Tool(t, "chromium")
	b := &browser{t: t}
	profile, err := os.MkdirTemp("", "chromium") //nolint:usetesting // t.TempDir fails the test if a child process is slow to leave it
	b.must(err)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-back-forward-cache",
		"--remote-debugging-pipe", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root otherwise
	}
	cmd := exec.Command(program, append(args, "about:blank")...)
	cmd.ExtraFiles = make([]*os.File, 2)
	cmd.ExtraFiles[0], b.commands, err = os.Pipe()
	b.must(err)
	b.replies, cmd.ExtraFiles[1], err = os.Pipe()
	b.must(err)
	b.must(cmd.Start())
	for _, end := range cmd.ExtraFiles {
		b.must(end.Close())
	}
	t.Cleanup(func() {
		_ = b.commands.Close() // which makes it quit
		kill := time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() })
		defer kill.Stop()
		_, _, _ = cmd.Wait(), b.replies.Close(), os.RemoveAll(profile)
	})
	b.reader = bufio.NewReader(b.replies)

	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Network", "Log", "Runtime"} {
		b.call(domain+".enable", object{}, nil)
	}
	return b
}

func (b *browser) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// receive reads one message and notes it if it is an event. It returns the id and result of a reply.
func (b *browser) receive() (int, json.RawMessage) {
	b.t.Helper()
	b.must(b.replies.SetReadDeadline(time.Now().Add(browserPatience)))
	text, err := b.reader.ReadBytes(0)
	b.must(err)
	var message struct {
		ID            int
		Method        string
		Result, Error json.RawMessage
		Params        struct{ Request struct{ URL string } }
	}
	b.must(json.Unmarshal(text[:len(text)-1], &message))
	switch message.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Network.requestWillBeSent":
		b.requests = append(b.requests, message.Params.Request.URL)
	case "Log.entryAdded", "Runtime.exceptionThrown":
		b.complaints = append(b.complaints, string(text))
	}
	if message.Error != nil {
		b.t.Fatalf("Chromium: %s", message.Error)
	}
	return message.ID, message.Result
}

func (b *browser) call(method string, params object, result any) {
	b.t.Helper()
	b.id++
	text, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Method  string `json:"method"`
		Params  object `json:"params"`
		Session string `json:"sessionId,omitempty"`
	}{b.id, method, params, b.session})
	b.must(err)
	_, err = b.commands.Write(append(text, 0))
	b.must(err)
	for {
		if id, reply := b.receive(); id == b.id {
			if result != nil {
				b.must(json.Unmarshal(reply, result))
			}
			return
		}
	}
}

// open loads a page from a file, and fails if the page then asks for anything else or complains.
func (b *browser) open(page string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "report.html")
	b.must(os.WriteFile(path, []byte(page), 0o600))
	b.loaded, b.requests, b.complaints = false, nil, nil
	b.call("Page.navigate", object{"url": "file://" + path}, nil)
	for !b.loaded {
		b.receive()
	}
	b.expect("location.protocol", "file:")
	if len(b.requests) != 1 || len(b.complaints) > 0 {
		b.t.Errorf("requests %q, complaints %q", b.requests, b.complaints)
	}
}

func (b *browser) expect(expression string, want any) {
	b.t.Helper()
	var reply struct {
		Result struct {
			Value       any
			Description string
		}
	}
	b.call("Runtime.evaluate", object{"expression": expression, "returnByValue": true, "awaitPromise": true}, &reply)
	if fmt.Sprint(reply.Result.Value) != fmt.Sprint(want) {
		b.t.Errorf("%s = %v, want %v", expression, reply.Result, want)
	}
}

// press sends real key events: a character, or the name of a key.
func (b *browser) press(keys ...string) {
	b.t.Helper()
	codes := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "ArrowRight": 39, "ArrowDown": 40}
	for _, key := range keys {
		event := object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": codes[key]}
		if len(key) == 1 {
			event["text"] = key
		} else if key == "Enter" {
			event["text"] = "\r"
		}
		b.call("Input.dispatchKeyEvent", event, nil)
		b.call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key}, nil)
	}
}

// resize makes the window that many pixels wide.
func (b *browser) resize(width int) {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false}, nil)
}

// leaveAndReturn goes to another page, and presses Back.
func (b *browser) leaveAndReturn() {
	b.t.Helper()
	var history struct {
		CurrentIndex int
		Entries      []struct{ ID int }
	}
	b.call("Page.getNavigationHistory", object{}, &history)
	b.open("<!DOCTYPE html><title>elsewhere</title>")
	b.loaded = false
	b.call("Page.navigateToHistoryEntry", object{"entryId": history.Entries[history.CurrentIndex].ID}, nil)
	for !b.loaded {
		b.receive()
	}
	b.expect("new Promise(done => requestAnimationFrame(() => setTimeout(done, 0, true)))", true)
}

func (b *browser) prefer(scheme string) {
	b.t.Helper()
	b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}
