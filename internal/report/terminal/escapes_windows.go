package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes switches the console to interpreting escape sequences, which older ones cannot.
func enableEscapes(file *os.File) bool {
	var mode uint32
	console := windows.Handle(file.Fd())
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
