package finding

import "github.com/manifest-audit/audit/internal/manifest"

// Owner is an object that deploys others, such as a HelmRelease, and what those reserve in one target.
type Owner struct {
	Target string `json:"target"`
	// Resource is Kind/namespace/name, and so is Parent, the owner that deploys this one.
	Resource string `json:"resource"`
	Parent   string `json:"parent,omitempty"`
	Followed bool   `json:"followed"`
	// Objects, Namespaces and Total are of all that it deploys, itself or through the owners below it.
	Objects    int      `json:"objects"`
	Namespaces []string `json:"namespaces"`
	Total      Amounts  `json:"total"`
	// Complete is false when Total is only a lower bound. Cause then gives one reason.
	Complete bool              `json:"complete"`
	Cause    string            `json:"cause,omitempty"`
	Location manifest.Location `json:"location"`
}
