package finding

import "github.com/manifest-audit/audit/internal/manifest"

// Amounts maps a resource or quota key to a quantity in Kubernetes' canonical form. Equal ones in a report may
// be one map, so change only a copy.
type Amounts map[string]string

// Reservation is what one namespace reserves.
type Reservation struct {
	Target    string `json:"target"`
	Namespace string `json:"namespace"`
	// Complete is false when the figures are only a lower bound. Incomplete then says why.
	Complete bool    `json:"complete"`
	Total    Amounts `json:"total"`
	Ceiling  Amounts `json:"ceiling"`
	Peak     Amounts `json:"peak"`
	// Reserved is the part of Total that comes from declarations, and Sidecars the part that injection adds.
	Reserved     Amounts        `json:"reserved"`
	Sidecars     Amounts        `json:"sidecars"`
	Quotas       []Quota        `json:"quotas"`
	Contributors []Contributor  `json:"contributors"`
	Incomplete   []manifest.Gap `json:"incomplete"`
}

// Quota is one ResourceQuota and what is charged to it.
type Quota struct {
	Name string `json:"name"`
	// Scopes describes the scopes, if the quota sees only part of the namespace.
	Scopes []string `json:"scopes,omitempty"`
	// Sees names the contributors in those scopes.
	Sees     []string          `json:"sees,omitempty"`
	Usage    []Usage           `json:"usage"`
	Location manifest.Location `json:"location"`
}

// ClusterQuota is one of OpenShift's ClusterResourceQuotas and what its namespaces are charged together.
type ClusterQuota struct {
	Target string `json:"target"`
	Quota
	// Namespaces are those that it selects, sorted.
	Namespaces []string `json:"namespaces"`
	// Complete is false if any of their rows is incomplete, or for a reason in Incomplete: those that no such row gives.
	Complete   bool           `json:"complete"`
	Incomplete []manifest.Gap `json:"incomplete"`
}

// Usage holds the three figures of one canonical key against its limit.
type Usage struct {
	Key     string `json:"key"`
	Hard    string `json:"hard"`
	Total   string `json:"total"`
	Ceiling string `json:"ceiling"`
	Peak    string `json:"peak"`
	// InCluster is what the cluster has in use and what a change adds, if only that is over Hard.
	InCluster string `json:"inCluster,omitempty"`
	// Waiver is set if an overrun of this key was waived.
	Waiver *Waiver `json:"waiver,omitempty"`
	// Written is the key as the quota spells it.
	Written string `json:"-" rego:"written"`
	// Rooms are the two largest amounts that a rollout needs beyond Total. A key with room for all has none.
	Rooms []Share `json:"-" rego:"rooms"`
}

// Contributor is a workload, claim, Service or application and what it adds to its namespace.
// Objects that add only to an object count are not listed.
type Contributor struct {
	// Resource is Kind/namespace/name.
	Resource string  `json:"resource"`
	Total    Amounts `json:"total"`
	// Declared says that Total comes from a declaration: it counts against a tenant's budget, and no quota.
	Declared bool `json:"declared,omitempty"`
	// Part says that it is a workload of a custom resource.
	Part bool `json:"part,omitempty"`
	// Assumed names the containers of its pod whose size is only assumed.
	Assumed []string `json:"assumed,omitempty"`
	// Working shows, by key, how an application's amount comes about: 3 x 4 cpu.
	Working map[string]string `json:"working,omitempty"`
	// Pods is set for a workload.
	Pods *PodCounts `json:"pods,omitempty"`
	// Pod is the charge of one pod, and Sidecars the part of that which injection adds.
	Pod      Amounts           `json:"pod,omitempty"`
	Sidecars Amounts           `json:"sidecars,omitempty"`
	Location manifest.Location `json:"location"`
}

// PodCounts is how many pods a workload has in each of the three figures.
type PodCounts struct {
	Total   int64 `json:"total"`
	Ceiling int64 `json:"ceiling"`
	Peak    int64 `json:"peak"`
}
