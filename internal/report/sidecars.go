package report

import (
	"fmt"
	"strings"

	"github.com/manifest-audit/audit/internal/finding"
)

// sidecarWorking returns a line for each amount of a sidecar that an expression gives. They are not yet escaped.
func sidecarWorking(s finding.Sidecar) []string {
	var lines []string
	for _, w := range s.Working {
		lines = append(lines, fmt.Sprintf("%s: %s of %s is %s; %s gives %s", w.Key, w.Mode, strings.Join(w.Containers, ", "), w.Aggregate, w.Expression, w.Result))
	}
	return lines
}
