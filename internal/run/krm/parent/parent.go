// Package parent tells which program started this one.
package parent

import (
	"os"
	"strings"
)

// Name returns the file name of the parent process's program, without .exe, or "" if the system does not tell. It may
// be cut to 15 bytes.
func Name() string { return strings.TrimSuffix(nameOf(os.Getppid()), ".exe") }
