// Package formula tries an expression as one amount of a sidecar. It writes the expression into a copy of a SidecarSet, and
// tabulates the audits with and without that copy. All sizing is the audit's own. It does no I/O.
package formula

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/manifest-audit/audit/internal/domain/calc"
)

// Formula is an expression, and what the user says of its place. Only Expression is required.
type Formula struct {
	Expression string
	// Key is one of Keys. It defaults to the request of the expression's variable.
	Key string
	// SidecarSet and Container narrow the choice of the container that the expression is for.
	SidecarSet, Container string
	// Add asks for one more sidecar in every workload, which is also what inputs without a SidecarSet get.
	Add bool
	// Mode and Targets replace the container's targetContainersMode and targetContainersNameRegex.
	Mode, Targets string
}

// Keys returns the amounts that an expression can give.
func Keys() []string {
	return []string{"requests.cpu", "requests.memory", "limits.cpu", "limits.memory"}
}

// ErrRefused is wrapped by the error for an expression that OpenKruise does not accept.
var ErrRefused = errors.New("OpenKruise will refuse a SidecarSet with this expression")

// Checked returns the formula with its Key filled in, or says what is wrong with it on any input.
func (f Formula) Checked() (Formula, error) {
	if f.Add && f.SidecarSet+f.Container != "" {
		return f, errors.New("--add makes a new sidecar, so it takes no --sidecarset or --container")
	}
	if _, err := regexp.Compile(f.Targets); err != nil {
		return f, fmt.Errorf("--target-containers: %w", err)
	}
	variable := calc.Variable(f.Expression)
	if f.Key == "" && variable != "" {
		f.Key = "requests." + variable
	}
	_, resource, _ := strings.Cut(f.Key, ".")
	if variable != "" && variable != resource {
		return f, fmt.Errorf("an expression for %s has the variable %s, and this one reads %s", f.Key, resource, variable)
	}
	resource = cmp.Or(resource, "cpu")
	if _, err := calc.Trial(f.Expression, resource); err != nil {
		return f, fmt.Errorf("%w: it fails its trial run, with %s as the number 1: %w", ErrRefused, resource, err)
	}
	if f.Key == "" {
		return f, errors.New("the expression reads neither cpu nor memory, so say what it gives, as in --resource requests.cpu")
	}
	return f, nil
}
