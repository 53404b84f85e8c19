package finding

import "github.com/manifest-audit/audit/internal/manifest"

// Deployers counts a target's objects of one kind that deploy others, such as its HelmReleases.
type Deployers struct {
	Target string `json:"target"`
	Kind   string `json:"kind"`
	// Followed counts those whose own objects were audited too.
	Followed    int `json:"followed"`
	NotFollowed int `json:"notFollowed"`
}

// Uncounted is a gap that no row of Reservations shows, as when a target's only chart could not be rendered.
type Uncounted struct {
	Target string `json:"target"`
	manifest.Gap
}

// Undeployed names the target of the files that no cluster deploys, or starts the name of a part of them.
const Undeployed = "undeployed"
