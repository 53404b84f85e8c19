package finding

// Diff is how the rendered objects differ from those of the base.
type Diff struct {
	Images  []ImageChange  `json:"images"`
	Objects []ObjectChange `json:"objects"`
	// Hidden counts the objects in which only chart version labels and checksum annotations changed.
	Hidden int `json:"hidden"`
}

// ImageChange is a container whose image changed. Before is empty for a new container, and After for a removed one.
type ImageChange struct {
	Targets   []string `json:"targets"`
	Resource  string   `json:"resource"`
	Container string   `json:"container"`
	Before    string   `json:"before"`
	After     string   `json:"after"`
}

// ObjectChange is an object that changes in the same way in each of Targets.
type ObjectChange struct {
	Targets []string `json:"targets"`
	// Resource is Kind/namespace/name, and so is Owner, the nearest object that deploys it.
	Resource string `json:"resource"`
	Owner    string `json:"owner,omitempty"`
	Change   Fate   `json:"change"`
	// Diff is the hunks of a unified diff.
	Diff string `json:"diff"`
}

// Fate is what a change does to an object.
type Fate string

// The fates.
const (
	Added   Fate = "added"
	Changed Fate = "changed"
	Removed Fate = "removed"
)
