package derive

import (
	"cmp"
	"context"
	"slices"

	"github.com/manifest-audit/audit/internal/manifest"
	"github.com/manifest-audit/audit/internal/walker/helm"
	"github.com/manifest-audit/audit/internal/walker/remote"
)

// Lookup finds the objects that are known so far on one cluster, the parent's own included. It remembers each question,
// and the parent is derived again when an answer changes, so the narrowest question is the best. It is for one
// goroutine, and serves only until Derive returns.
type Lookup struct {
	known   *index
	cluster string
	asker   *node
	// questions each report whether their answer is the same in a later index.
	questions []func(*index) bool
	// answers are the objects that were found.
	answers []*manifest.Object
	// opened are the remotes that the result needs.
	opened []remote.Request
}

// Cluster names the cluster that the parent is on. The one that Run started from is "".
func (l *Lookup) Cluster() string { return l.cluster }

// Get returns one object, or nil. A kind that is built in and has no namespace is found under "".
func (l *Lookup) Get(typ, namespace, name string) *manifest.Object {
	id := key{cluster: l.cluster, Identity: manifest.Identity{Type: typ, Namespace: namespace, Name: name}}
	found := l.known.winners()[id].Object
	l.questions = append(l.questions, func(later *index) bool {
		now := later.winners()[id].Object
		return now == found || now != nil && found != nil && haveOneValue(now, found)
	})
	if found == nil {
		return nil
	}
	l.answers = append(l.answers, found)
	return l.known.placed(found)
}

// Select returns the objects of a type that pass a test, which may be nil. Their namespaces are filled in.
func (l *Lookup) Select(typ string, test func(*manifest.Object) bool) []*manifest.Object {
	cluster := l.cluster
	selectIn := func(known *index) []*manifest.Object {
		var selected []*manifest.Object
		for _, o := range known.all(cluster, typ) {
			if placed := known.placed(o); test == nil || test(placed) {
				selected = append(selected, placed)
			}
		}
		return selected
	}
	found := selectIn(l.known)
	l.questions = append(l.questions, func(later *index) bool { return slices.EqualFunc(found, selectIn(later), haveOneValue) })
	l.answers = append(l.answers, found...)
	return slices.Clone(found)
}

// Template renders a chart for the version and the CRDs of a cluster, which for "" is the parent's.
func (l *Lookup) Template(ctx context.Context, chart helm.Chart, destination string) (*helm.Rendering, error) {
	cluster := l.Capabilities(destination)
	chart.Cluster = cluster
	rendering, err := chart.Template(ctx)
	if err != nil {
		return nil, err
	}
	asks := rendering.Asks
	l.Requires(destination, func(later helm.Cluster) bool { return !asks.TellApart(cluster, later) })
	return rendering, nil
}

// Capabilities returns what a chart can tell about a cluster, which for "" is the parent's. See Requires.
func (l *Lookup) Capabilities(destination string) helm.Cluster {
	return l.known.clusterFor(cmp.Or(destination, l.cluster), l.asker)
}

// Requires has the parent derived again if the Capabilities of a cluster come to fail a test.
func (l *Lookup) Requires(destination string, holdsFor func(helm.Cluster) bool) {
	cluster, asker := cmp.Or(destination, l.cluster), l.asker
	l.questions = append(l.questions, func(later *index) bool { return holdsFor(later.clusterFor(cluster, asker)) })
}

// Open returns a remote. It counts as asked for only if the result stands in the end: see Outcome.AskFor.
func (l *Lookup) Open(remotes *remote.Resolver, request remote.Request) (*remote.Content, *remote.Missing) {
	l.opened = append(l.opened, request)
	return remotes.Peek(request)
}

// AskFor has `audit fetch` download the remotes that were opened.
func (l *Lookup) AskFor(remotes *remote.Resolver) {
	for _, request := range l.opened {
		remotes.Ask(request)
	}
}

// closed returns what is left of a Lookup once it has served. It does not keep its index in memory.
func (l *Lookup) closed() *Lookup { return &Lookup{questions: l.questions, opened: l.opened} }

// holdsIn reports whether every question has the same answer in a later index. That of a nil Lookup has not.
func (l *Lookup) holdsIn(later *index) bool {
	return l != nil && !slices.ContainsFunc(l.questions, func(holds func(*index) bool) bool { return !holds(later) })
}
