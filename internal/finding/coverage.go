package finding

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Deployers counts a target's objects of one kind that deploy others, such as its HelmReleases.
type Deployers struct {
	Target string `json:"target"`
	Kind   string `json:"kind"`
	// Followed counts those whose own objects were audited too.
	Followed    int `json:"followed"`
	NotFollowed int `json:"notFollowed"`
	// Unseen gives the reason for each label whose objects were looked for, and were not all seen as they will be deployed.
	Unseen map[string]string `json:"unseen,omitempty"`
}

// Uncounted is a gap that no row of Reservations shows, as when a target's only chart could not be rendered.
type Uncounted struct {
	Target string `json:"target"`
	manifest.Gap
}

// Undeployed names the target of the files that no cluster deploys, or starts the name of a part of them.
const Undeployed = "undeployed"

// UndeployedTarget is a target that is no cluster, with the number of objects that were read for it.
type UndeployedTarget struct {
	Target  string `json:"target"`
	Objects int    `json:"objects"`
}

// IsUndeployed reports whether a target holds files that no cluster deploys.
func (r *Report) IsUndeployed(target string) bool {
	return slices.ContainsFunc(r.Undeployed, func(u UndeployedTarget) bool { return u.Target == target })
}
