package finding

import "github.com/manifest-audit/audit/internal/manifest"

// Pool is a bounded tenant's budget and what is held against it.
type Pool struct {
	Target string `json:"target"`
	// Namespace is the one that the tenant owns, and names the pool. Parent names the enclosing pool, if any.
	Namespace string `json:"namespace"`
	Parent    string `json:"parent,omitempty"`
	Tenant    string `json:"tenant"`
	// Namespaces are those whose applications count in the pool.
	Namespaces []string `json:"namespaces"`
	Complete   bool     `json:"complete"`
	Budget     Amounts  `json:"budget"`
	Reserved   Amounts  `json:"reserved"`
	// Carved is the sum of the budgets of the pools whose Parent this is.
	Carved Amounts `json:"carved"`
	// Waivers holds, by key, the waiver of each overrun that was waived.
	Waivers  map[string]*Waiver `json:"waivers,omitempty"`
	Location manifest.Location  `json:"location"`
}
