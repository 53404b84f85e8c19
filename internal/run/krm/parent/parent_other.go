//go:build !darwin && !windows

package parent

import (
	"fmt"
	"os"
	"strings"
)

func nameOf(pid int) string {
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)) // Without /proc there is no name.
	return strings.TrimSpace(string(name))
}
