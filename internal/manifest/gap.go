package manifest

import (
	"cmp"
	"regexp"
)

// The reasons of the gaps that a mistake leaves.
const (
	// GapRefused is for an object that the cluster refuses as it is written, and whose size was meant to be another.
	GapRefused = "refused"
	// GapBuildFailed is for a build or a render that failed, and whose objects would all be in one namespace.
	GapBuildFailed = "build-failed"
	// GapNotAudited is for what was found and not read, or read and not understood.
	GapNotAudited = "not-audited"
	// GapUnread is for what could not be read, and may hold anything.
	GapUnread = "unread-input"
)

// The reasons of the gaps that a healthy build leaves.
const (
	// GapNotFetched is for a remote that is not at hand.
	GapNotFetched = "not-fetched"
	// GapNotFollowed is for an object that deploys others, when what it needs cannot be seen.
	GapNotFollowed = "not-followed"
	// GapUnseenValues is for a chart that was rendered without some of its values.
	GapUnseenValues = "unseen-values"
	// GapUnrendered is for what only another program can render, such as a plugin of kustomize.
	GapUnrendered = "unrendered"
	// GapSecrets is for Secrets that are made from encrypted files. It counts only where a quota limits Secrets.
	GapSecrets = "generated-secrets"
)

// Gap is one reason why the sums of a namespace are only a lower bound.
type Gap struct {
	// Namespace is "" if it could be any. A report's row says it already.
	Namespace string `json:"-"`
	// Pattern, if set, stands in for Namespace. The gap is then one of each namespace that matches and has a row already.
	Pattern *regexp.Regexp `json:"-"`
	// Reason is a stable code, such as daemonset-without-nodes.
	Reason   string `json:"reason"`
	Message  string `json:"message"`
	Resource string `json:"resource,omitempty"`
	// Declared says that the gap is an application which could not be evaluated, and so is no contributor.
	Declared bool     `json:"declared,omitempty"`
	Location Location `json:"location"`
	// Reported says that a finding gives the cause, so that the gap needs none of its own.
	Reported bool `json:"-"`
	// Digest stands for what was to be built or rendered, so that a comparison notices an edit behind the gap.
	Digest string `json:"-"`
}

// Subject returns the label of the object that leaves the gap, or else its file.
func (g Gap) Subject() string { return cmp.Or(WithoutPart(g.Resource), g.Location.File) }
