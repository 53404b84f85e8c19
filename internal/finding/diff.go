package finding

import "github.com/manifest-audit/audit/internal/manifest"

// Diff is how the rendered objects differ from those of the base.
type Diff struct {
	Base string `json:"base"`
	// Targets names those that were compared.
	Targets []string       `json:"targets"`
	Images  []ImageChange  `json:"images"`
	Objects []ObjectChange `json:"objects"`
	// Hidden counts the objects in which only chart version labels, checksum annotations and the hashes of generated
	// names changed. HiddenFields counts such fields, in all objects.
	Hidden       int `json:"hidden"`
	HiddenFields int `json:"hiddenFields"`
	// Unseen lists what could not be read or followed. While there is any, an empty diff proves nothing.
	Unseen []Unseen `json:"unseen"`
	// Withheld counts the objects that differ between the sides, and may do so only because of what is unseen.
	Withheld int `json:"withheld"`
}

// Unseen is one reason why a diff may lack objects.
type Unseen struct {
	Targets []string `json:"targets"`
	Side    Side     `json:"side"`
	// Reason is that of the gap which it leaves in the sums, if it leaves one.
	Reason string `json:"reason,omitempty"`
	// Resource is the object whose own objects are affected, if there is one.
	Resource string            `json:"resource,omitempty"`
	Message  string            `json:"message"`
	Location manifest.Location `json:"location"`
}

// Side says when something is unseen: at the base, after the change, or both.
type Side string

// The sides.
const (
	BaseSide  Side = "base"
	HeadSide  Side = "head"
	BothSides Side = "both"
)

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
	// Owners lists every owner, when the targets have different ones. Owner is then the first.
	Owners []string `json:"owners,omitempty"`
	Change Fate     `json:"change"`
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
