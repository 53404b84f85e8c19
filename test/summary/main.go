// Command summary runs `go test` with its arguments. It prints each package's result and the output of what fails, and
// ends with the tests that were skipped, and why.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
)

func main() {
	cmd := exec.Command("go", append([]string{"test", "-json"}, os.Args[1:]...)...)
	cmd.Stderr = os.Stderr
	events, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		summarise(events, os.Stdout)
		err = cmd.Wait()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "go test:", err)
		os.Exit(1)
	}
}

// An event is described by `go doc test2json`.
type event struct{ Action, Package, Test, Output string }

func summarise(events io.Reader, out io.Writer) {
	output := map[[2]string][]string{}
	counts := map[string]int{}
	skipped := map[string][]string{}
	for decoder := json.NewDecoder(events); ; {
		var e event
		if decoder.Decode(&e) != nil {
			break
		}
		test := [2]string{e.Package, e.Test}
		switch {
		case e.Test == "" && e.Output != "PASS\n" && !strings.Contains(e.Output, "[no test files]"):
			fmt.Fprint(out, e.Output)
		case e.Test == "":
		case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
			output[test] = append(output[test], e.Output)
		case e.Action == "fail":
			fmt.Fprint(out, strings.Join(output[test], ""))
		case e.Action == "skip":
			why := reason(output[test])
			skipped[why] = append(skipped[why], e.Test)
		}
		if e.Test != "" && slices.Contains([]string{"pass", "fail", "skip"}, e.Action) {
			counts[e.Action]++
			delete(output, test)
		}
	}
	// A test that hangs or crashes never ends.
	for _, lines := range output {
		fmt.Fprint(out, strings.Join(lines, ""))
	}
	for _, why := range slices.Sorted(maps.Keys(skipped)) {
		fmt.Fprintf(out, "skipped %d, such as %s: %s\n", len(skipped[why]), slices.Min(skipped[why]), why)
	}
	fmt.Fprintf(out, "%d passed, %d failed, %d skipped\n", counts["pass"], counts["fail"], counts["skip"])
}

// reason returns what a test said when it skipped.
func reason(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if _, said, found := strings.Cut(line, "skipped: "); found {
			return strings.TrimSpace(said)
		}
	}
	return strings.Join(strings.Fields(strings.Join(lines, "")), " ")
}
