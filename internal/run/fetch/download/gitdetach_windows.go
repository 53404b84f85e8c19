package download

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach gives git no console to prompt on.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
