package mistake

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/manifest-audit/audit/internal/domain/schema"
	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/manifest/inventory"
)

const (
	ownGroup       = "audit.k8s.local"
	cozystackGroup = "apps.cozystack.io"
	kroGroup       = "kro.run"
	kruiseGroup    = "apps.kruise.io"
	listKind       = "List"
)

// groupKind names a kind whatever its version.
type groupKind struct{ group, kind string }

func (name groupKind) isQuota() bool { return manifest.IsQuota(manifest.TypeOf(name.group, name.kind)) }

// modelledKinds returns, by group, the custom kinds that audit knows without counting them.
func modelledKinds() map[string][]string {
	aicr := []string{"RecipeMetadata", "RecipeMixin", "RecipeResult", "Snapshot"}
	return map[string][]string{
		ownGroup:                      {"Audit", "Constraints", "Reservation"},
		"aicr.nvidia.com":             aicr,
		"aicr.run":                    aicr,
		"argoproj.io":                 {"AppProject", "Application", "ApplicationSet"},
		"autoscaling.k8s.io":          {"VerticalPodAutoscaler"},
		"cozystack.io":                {"ApplicationDefinition"},
		"experimental.kro.run":        {"Graph"},
		"hnc.x-k8s.io":                {"HierarchicalResourceQuota"},
		"instancetype.kubevirt.io":    {"VirtualMachineClusterInstancetype"},
		"integreatly.org":             {"Grafana"}, // grafana-operator 4 has it here, which is no slip for grafana.integreatly.org.
		kroGroup:                      {"Graph", "ResourceGraphDefinition"},
		"kustomize.toolkit.fluxcd.io": {"Kustomization"},
		"source.toolkit.fluxcd.io":    {"GitRepository", "HelmChart", "HelmRepository", "OCIRepository"},
		"template.openshift.io":       {"Template"},
		cozystackGroup: {
			"BootBox", "Bucket", "ClickHouse", "ComputePlane", "Etcd", "ExternalDNS", "FoundationDB", "Gateway", "HTTPCache",
			"Harbor", "Info", "Ingress", "Kafka", "Kubernetes", "KubernetesNodes", "MariaDB", "MongoDB", "Monitoring", "NATS",
			"OpenBAO", "OpenSearch", "Postgres", "Qdrant", "RabbitMQ", "Redis", "SeaweedFS", "TCPBalancer", "Tenant", "VMDisk",
			"VMInstance", "VPN", "VirtualPrivateCloud",
		},
	}
}

// standard holds the kinds that are known whatever the inputs.
type standard struct {
	// versions has the built-in kinds.
	versions map[groupKind][]schema.API
	// kinds has those, List and the modelled ones. They are sorted by kind, and then by group.
	kinds []groupKind
	has   map[groupKind]bool
}

var standardKinds = sync.OnceValue(readStandard) //nolint:gochecknoglobals // A cache of constant tables.

func readStandard() *standard {
	s := &standard{versions: map[groupKind][]schema.API{}, has: map[groupKind]bool{}}
	for _, api := range append([]schema.API{{APIVersion: "v1", Kind: listKind}}, schema.BuiltinAPIs()...) {
		name := groupKind{manifest.GroupOf(api.APIVersion), api.Kind}
		s.versions[name] = append(s.versions[name], api)
		s.has[name] = true
	}
	for _, table := range []map[string][]string{manifest.CountedKinds(), modelledKinds()} {
		for group, kinds := range table {
			for _, kind := range kinds {
				s.has[groupKind{group, kind}] = true
			}
		}
	}
	s.kinds = slices.SortedFunc(maps.Keys(s.has), compareKinds)
	return s
}

func compareKinds(a, b groupKind) int {
	return cmp.Or(strings.Compare(a.kind, b.kind), strings.Compare(a.group, b.group))
}

// catalog holds the kinds that one target knows.
type catalog struct {
	*standard
	// crds holds the last CustomResourceDefinition of each kind.
	crds map[groupKind]*manifest.Object
	// ofKro has the kinds that kro definitions declare, and reserved those whose cost a Reservation declares.
	ofKro, reserved map[groupKind]bool
	// defined lists the kinds of the CRDs and kro definitions by their group.
	defined map[string][]string
}

func newCatalog(inv *inventory.Inventory) *catalog {
	c := &catalog{
		standard: standardKinds(), crds: map[groupKind]*manifest.Object{},
		ofKro: map[groupKind]bool{}, reserved: map[groupKind]bool{}, defined: map[string][]string{},
	}
	for _, crd := range inv.OfType(manifest.CRDType) {
		spec := crd.Value.Get("spec")
		name := groupKind{spec.Get("group").Str(), spec.Get("names", "kind").Str()}
		// A snapshot shows the cluster before the change, and a file that no build reads is not part of the change.
		isAside := crd.Snapshot || crd.MayBePatch
		if earlier := c.crds[name]; name.group == "" || isAside && earlier != nil && !earlier.Snapshot && !earlier.MayBePatch {
			continue
		}
		c.crds[name] = crd
		c.defined[name.group] = append(c.defined[name.group], name.kind)
	}
	for _, definition := range inv.OfType(kroGroup + "/ResourceGraphDefinition") {
		declared := definition.Value.Get("spec", "schema")
		name := groupKind{cmp.Or(declared.Get("group").Str(), kroGroup), declared.Get("kind").Str()}
		c.ofKro[name] = true
		c.defined[name.group] = append(c.defined[name.group], name.kind)
	}
	for _, reservation := range inv.OfType(ownGroup + "/Reservation") {
		if spec := reservation.Value.Get("spec"); !spec.Get("exempt").IsTrue() {
			c.reserved[groupKind{spec.Get("group").Str(), spec.Get("kind").Str()}] = true
		}
	}
	return c
}

func (c *catalog) knows(name groupKind) bool {
	return c.has[name] || c.crds[name] != nil || c.ofKro[name]
}

// kindsIn returns the known kinds of a group, sorted.
func (c *catalog) kindsIn(group string) []string {
	kinds := slices.Clone(c.defined[group])
	for _, name := range c.kinds {
		if name.group == group {
			kinds = append(kinds, name.kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}

// counts reports whether objects of a kind change a namespace's figures. Cozystack takes any values for an application,
// and reserves the defaults in place of those that it does not know.
func (c *catalog) counts(name groupKind) bool {
	return manifest.IsCountedType(name.group, name.kind) || c.reserved[name] && name.group != cozystackGroup
}

func isBuiltinGroup(group string) bool { return schema.IsBuiltinGroup(group + "/") }
