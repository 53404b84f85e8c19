package update

import (
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
)

// Link is an object as its deployer, and what it deploys, have to do with it.
type Link struct {
	Type      string         `json:"type"`
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	Label     string         `json:"label"`
	Metadata  manifest.Value `json:"metadata"`
	Spec      manifest.Value `json:"spec"`
	// Implied, IfAbsent and InstalledOnce are those of the object and its template.
	Implied       bool `json:"implied"`
	IfAbsent      bool `json:"if_absent"`
	InstalledOnce bool `json:"installed_once"`
	// Later is, for an object of the base, the copy that is there now, if there is one.
	Later *Link `json:"later,omitempty"`
	// MovedTo is what deploys that copy, if the earlier deployer no longer does.
	MovedTo *Link `json:"moved_to,omitempty"`
}

// A deployment says that one object deploys another.
type deployment struct{ by, of manifest.Identity }

func (c *Change) indexDeployers(owners []*manifest.Object) {
	c.deployers = map[manifest.Identity]*manifest.Object{}
	c.deployed = map[deployment]bool{}
	for _, owner := range owners {
		c.deployers[owner.Identity()] = owner
		c.indexDeployersOf(owner)
	}
	for id := 0; c.later.ByID(id) != nil; id++ {
		c.indexDeployersOf(c.later.ByID(id).RootCreator())
	}
}

func (c *Change) indexDeployersOf(o *manifest.Object) {
	for _, other := range o.OtherDeployers {
		c.deployed[deployment{other.Identity(), o.Identity()}] = true
	}
	for _, deployer := range o.Deployers() {
		c.deployers[deployer.Identity()] = deployer
		c.deployed[deployment{deployer.Identity(), o.Identity()}] = true
		o = deployer
	}
}

// Lineage returns the written object that o is or was created for, and then what deploys that, the nearest first.
func (c *Change) Lineage(o *manifest.Object) []Link {
	chain := append([]*manifest.Object{o.RootCreator()}, o.Deployers()...)
	links := make([]Link, len(chain))
	for i, each := range chain {
		links[i] = *linkOf(each)
		later := c.laterCopy(each.Identity())
		if !IsEarlier(o) || later == nil {
			continue
		}
		links[i].Later = linkOf(later)
		deployers := later.Deployers()
		if i+1 < len(chain) && len(deployers) > 0 && !c.deployed[deployment{chain[i+1].Identity(), each.Identity()}] {
			links[i].MovedTo = linkOf(deployers[0])
		}
	}
	return links
}

// laterCopy returns what is deployed under an identity now, or nil.
func (c *Change) laterCopy(id manifest.Identity) *manifest.Object {
	if o := c.later.Get(id.Type, id.Namespace, id.Name); isDeployed(o) && !o.MayBePatch {
		return o
	}
	return c.deployers[id]
}

func linkOf(o *manifest.Object) *Link {
	template := manifest.TemplateOf(o.Origin)
	return &Link{
		Type: o.Type(), Namespace: o.Namespace, Name: o.Name, Label: o.Label(), Metadata: o.Value.Get("metadata"), Spec: o.Value.Get("spec"),
		Implied: o.Implied, IfAbsent: o.IfAbsent, InstalledOnce: template != nil && template.InstalledOnce,
	}
}

// Rehomed returns the later objects of a type that were deployed by others at the base, at any level.
func (c *Change) Rehomed(typ string) []*manifest.Object {
	var rehomed []*manifest.Object
	for _, o := range c.later.OfType(typ) {
		if earlier := c.Earlier(o.Identity()); earlier != nil && isDeployed(o) && isRehomed(earlier, o) {
			rehomed = append(rehomed, o)
		}
	}
	return rehomed
}

func isRehomed(earlier, later *manifest.Object) bool {
	return !slices.EqualFunc(earlier.Deployers(), later.Deployers(), func(a, b *manifest.Object) bool { return a.Identity() == b.Identity() })
}
