//go:build !windows

package download

import (
	"os/exec"
	"syscall"
)

// detach gives git a session of its own. Nothing that it starts has a terminal to prompt on, and all of it is killed together.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
