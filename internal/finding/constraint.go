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

// Recipe is an AICR recipe, overlay or mixin that applies to a snapshot, in its own right or through another.
type Recipe struct {
	Target   string            `json:"target"`
	Document string            `json:"document"`
	Snapshot string            `json:"snapshot"`
	Location manifest.Location `json:"location"`
}

// Unmet is a constraint that fails on a reading. With it a report can show all that fail on one reading together.
type Unmet struct {
	// Name, Expected, Document and Snapshot are as in the constraint's row.
	Name        string `json:"name"`
	Expected    string `json:"expected"`
	Document    string `json:"document"`
	Snapshot    string `json:"snapshot"`
	Remediation string `json:"remediation"`
	// Readings are the values that fail. There are several only if nodes differ.
	Readings []Reading `json:"readings"`
}

// Reading is a value that Count nodes have. Nodes names the first few, and is empty for a value of the whole cluster.
type Reading struct {
	Value string   `json:"value"`
	Nodes []string `json:"nodes"`
	Count int      `json:"count"`
}
