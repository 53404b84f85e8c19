//go:build linux

package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/manifest-audit/audit/test/testenv/servers"
)

// process prepares the program, which TestMain has put on PATH, to run in a copy of testdata/shop.
func process(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "audit", args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "TERM=xterm", "NO_COLOR=")
	must(t, os.CopyFS(cmd.Dir, os.DirFS(filepath.Join("testdata", "shop"))))
	return cmd
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startOnTerminal connects the command's streams that are not set to a new terminal, and returns its screen.
func startOnTerminal(t *testing.T, cmd *exec.Cmd) io.Reader {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("this system has no terminals:", err)
	}
	t.Cleanup(func() { _ = screen.Close() })
	must(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	must(t, err)
	device, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	cmd.Stdout, cmd.Stderr = device, device
	if cmd.Stdin == nil {
		cmd.Stdin = device
	}
	must(t, cmd.Start())
	must(t, device.Close())
	return screen
}

func TestOnATerminal(t *testing.T) {
	for _, c := range []struct {
		args, env []string
		want      string
		coloured  bool
	}{
		{want: "4 objects", coloured: true},
		{env: []string{"NO_COLOR=1"}, want: "4 objects"},
		{args: []string{"-"}, want: "which is a terminal"},
	} {
		cmd := process(t, c.args...)
		cmd.Env = append(cmd.Env, c.env...)
		text, _ := io.ReadAll(startOnTerminal(t, cmd)) // A terminal ends with an error.
		_ = cmd.Wait()
		if !bytes.Contains(text, []byte(c.want)) || bytes.Contains(text, []byte("\x1b[0m")) != c.coloured {
			t.Errorf("%v %v printed %q", c.env, c.args, text)
		}
	}
}

func TestProgressShowsAndAnInterruptLeavesNothing(t *testing.T) {
	cmd := process(t, "--fail-on", "never", "--output", "json=report.json", "-")
	_, err := cmd.StdinPipe()
	must(t, err)
	screen := startOnTerminal(t, cmd)
	var seen strings.Builder
	for !strings.Contains(seen.String(), "s reading standard input") {
		_, err := io.CopyN(&seen, screen, 1)
		must(t, err)
	}
	must(t, cmd.Process.Signal(syscall.SIGINT))
	rest, _ := io.ReadAll(screen)
	_ = cmd.Wait()
	files, _ := os.ReadDir(cmd.Dir)
	if code := cmd.ProcessState.ExitCode(); code != exitCannotRun || len(files) != 4 || !bytes.Contains(rest, []byte("\r\x1b[Kaudit: interrupted")) {
		t.Errorf("exit code %d, files %v, screen %q", code, files, rest)
	}
}

func TestFetchShowsProgressBelowItsLines(t *testing.T) {
	servers.Isolate(t)
	files := servers.NewFiles(t, servers.HTTP)
	files.Misbehave("slow", servers.Always, servers.Stall())
	quick := files.Put("quick.yaml", []byte("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}"))
	cmd := process(t, "fetch", "--allow-host", "127.0.0.1", "--snapshot", quick, "--snapshot", files.URL+"/slow.yaml")
	screen := startOnTerminal(t, cmd)
	var seen strings.Builder
	for !strings.Contains(seen.String(), "s fetching: 1 of 2 remotes") {
		_, err := io.CopyN(&seen, screen, 1)
		must(t, err)
	}
	must(t, cmd.Process.Signal(syscall.SIGINT))
	_, _ = io.Copy(&seen, screen) // A terminal ends with an error.
	_ = cmd.Wait()
	if !strings.Contains(seen.String(), "audit: fetched the file "+quick) || !strings.HasSuffix(seen.String(), "\r\x1b[Kaudit: interrupted\r\n") {
		t.Errorf("the screen is %q", &seen)
	}
}

func TestClosedPipeIsNoPassAndFilesAreWhole(t *testing.T) {
	cmd := process(t, "--output", "json=report.json", ".")
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	cmd.Stdout = writer
	if err := cmd.Run(); err == nil {
		t.Error("exit code 0")
	}
	must(t, writer.Close())
	if text, err := os.ReadFile(filepath.Join(cmd.Dir, "report.json")); err != nil || !bytes.HasSuffix(text, []byte("\n}\n")) {
		t.Errorf("the report is %q: %v", text, err)
	}
}
