package finding

import "github.com/manifest-audit/audit/internal/manifest"

// Constraint is the result of one constraint against one snapshot.
type Constraint struct {
	Target   string `json:"target"`
	Name     string `json:"name"`
	Expected string `json:"expected"`
	// Status is pass, fail or error. An error could not be decided, and is never a pass.
	Status string `json:"status"`
	Actual string `json:"actual,omitempty"`
	// Document labels the object that holds the constraint, and Snapshot names what it was checked against.
	Document string            `json:"document"`
	Snapshot string            `json:"snapshot"`
	Location manifest.Location `json:"location"`
}
