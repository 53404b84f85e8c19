package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/manifest-audit/audit/internal/domain/quantity"
	"github.com/manifest-audit/audit/internal/manifest"
)

// Class says how a workload is placed.
type Class string

// The classes.
const (
	// Foreign is one pod that runs already, and stays where it is.
	Foreign Class = "foreign"
	// Daemon has a pod on each matching node.
	Daemon Class = "daemon"
	// Steady needs room for all its pods at once.
	Steady Class = "steady"
	// Batch may queue, so one pod must fit, and it takes no room.
	Batch Class = "batch"
	// Unplaced is only known to exist, with its labels.
	Unplaced Class = "unplaced"
)

// Workload is some pods that are alike.
type Workload struct {
	ID int
	// Name is Kind/namespace/name.
	Name, Namespace string
	Class           Class
	Pods            int64
	// IsManifest is false if only a snapshot has it.
	IsManifest bool
	Labels     manifest.Value
	// Stamps are the labels to which its controller gives a value that no other workload has, as pod-template-hash.
	Stamps   []string
	Template Template
	// Requests are one pod's, and Certain those without the containers of an assumed size.
	Requests, Certain manifest.Value
	Ports             []Port
	Priority          Priority
	// Node is where a foreign pod runs, and Moves says that its controller replaces it elsewhere if that is lost.
	Node  string
	Moves bool
}

// Priority decides whose place a pod may take.
type Priority struct {
	Class string `json:"class"`
	Value int64  `json:"value"`
	// Unknown says that the class is not among the inputs.
	Unknown bool `json:"unknown"`
	// Never is the preemptionPolicy of that name.
	Never bool `json:"never"`
}

func (p Priority) canPreempt(other Priority) bool {
	if p.Unknown || other.Unknown {
		return !p.Never && p.Class != other.Class
	}
	return !p.Never && p.Value > other.Value
}

// Scene is a cluster with its workloads. The residents, which are the foreign pods and those of the DaemonSets, have their
// places. It is not safe for concurrent use.
type Scene struct {
	*Cluster
	// pods are sorted by name.
	pods    []*pod
	byID    map[int]*pod
	columns map[corev1.ResourceName]*column
	// ranks are the distinct priorities, which pod.rank indexes.
	ranks   []Priority
	index   podIndex
	daemons Daemons
}

// pod stands for the pods of one workload.
type pod struct {
	*Workload
	order int
	rank  int
	// needs are for the packer, and certain for the bounds. Both are sorted by resource, and have only amounts above zero.
	needs, certain []need
	// spots are where it is resident.
	spots []spot
	// repellers are the anti-affinity terms that select it, its own included, and possibleRepellers those that may.
	repellers, possibleRepellers []*repeller
	// rules is nil until it is needed.
	rules *rules
}

type need struct {
	*column
	amount int64
}

func amountOf(needs []need, c *column) int64 {
	for _, n := range needs {
		if n.column == c {
			return n.amount
		}
	}
	return 0
}

// spot is some pods of one workload on one node.
type spot struct {
	node int
	pods int64
}

// NewScene gives the residents their places. The template of each workload that is to be placed must be one that
// Cluster.Read accepts. namespaceLabels returns the labels of a namespace, or nil if they are not known.
func NewScene(c *Cluster, workloads []*Workload, namespaceLabels func(name string) map[string]string) (*Scene, error) {
	s := &Scene{Cluster: c, byID: make(map[int]*pod, len(workloads)), columns: map[corev1.ResourceName]*column{}}
	known := map[manifest.Value][]need{}
	for _, w := range workloads {
		p := &pod{Workload: w}
		if err := s.prepare(p, known); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Name, err)
		}
		s.pods, s.byID[p.ID] = append(s.pods, p), p
	}
	slices.SortStableFunc(s.pods, func(a, b *pod) int { return strings.Compare(a.Name, b.Name) })
	for i, p := range s.pods {
		p.order = i
	}
	s.index = newPodIndex(s.pods, namespaceLabels)
	for _, p := range s.pods {
		if p.Class == Foreign {
			s.settle(p, []spot{{s.realNodes[p.Node], 1}})
		}
		if p.Class != Unplaced {
			s.addRepellers(p)
		}
	}
	s.daemons = s.placeDaemons()
	return s, nil
}

func (s *Scene) prepare(p *pod, known map[manifest.Value][]need) (err error) {
	switch p.Class {
	case Unplaced:
		return nil
	case Foreign:
		if !s.HasNode(p.Node) {
			return fmt.Errorf("there is no Node %q", p.Node)
		}
	case Daemon, Steady, Batch:
		if _, err := s.spec(p.Template); err != nil {
			return err
		}
	default:
		return fmt.Errorf("there is no class %q", p.Class)
	}
	if p.rank = slices.Index(s.ranks, p.Priority); p.rank < 0 {
		p.rank, s.ranks = len(s.ranks), append(s.ranks, p.Priority)
	}
	for _, requests := range []manifest.Value{p.Requests, p.Certain} {
		if known[requests] == nil {
			if known[requests], err = s.needsOf(requests); err != nil {
				return err
			}
		}
	}
	p.needs, p.certain = known[p.Requests], known[p.Certain]
	for _, port := range p.Ports {
		taken := need{s.column(corev1.ResourceName(portPrefix + port.Name)), 1}
		p.needs = withNeed(p.needs, taken)
		if !port.OneAddress {
			p.certain = withNeed(p.certain, taken)
		}
	}
	return nil
}

func (s *Scene) needsOf(requests manifest.Value) ([]need, error) {
	needs := []need{{s.column(corev1.ResourcePods), 1}}
	for key, written := range requests.Entries() {
		q, err := quantity.ParseAmount(written.Text())
		if err != nil {
			return nil, fmt.Errorf("request of %s: %w", key, err)
		}
		name := corev1.ResourceName(key)
		if amount := units(name, q); amount > 0 {
			needs = withNeed(needs, need{s.column(name), amount})
		}
	}
	return needs, nil
}

// withNeed leaves the list as it is, since pods share them.
func withNeed(needs []need, n need) []need {
	i, found := slices.BinarySearchFunc(needs, n, func(a, b need) int { return cmp.Compare(a.name, b.name) })
	if found {
		return needs
	}
	return slices.Insert(slices.Clip(needs), i, n)
}

// podsOf returns the workloads with these ids, which must be of the class, by name.
func (s *Scene) podsOf(ids []int, classes ...Class) ([]*pod, error) {
	pods := make([]*pod, len(ids))
	for i, id := range ids {
		if pods[i] = s.byID[id]; pods[i] == nil || !slices.Contains(classes, pods[i].Class) {
			return nil, fmt.Errorf("there is no workload of class %v with id %d", classes, id)
		}
	}
	slices.SortFunc(pods, func(a, b *pod) int { return a.order - b.order })
	return pods, nil
}

// column is one resource on every node.
type column struct {
	name        corev1.ResourceName
	allocatable []int64
	// residents are those that request it.
	residents []*pod
	// largestFirst has the foreign ones, once a proof needs them.
	largestFirst []*pod
	// frees has the result of Scene.free for each shelter.
	frees map[shelter][]int64
}

func (s *Scene) column(name corev1.ResourceName) *column {
	c := s.columns[name]
	if c == nil {
		c = &column{name: name, allocatable: make([]int64, len(s.nodes)), frees: map[shelter][]int64{}}
		for i, n := range s.nodes {
			c.allocatable[i] = allocatable(n, name)
		}
		s.columns[name] = c
	}
	return c
}

// columnsOf returns the resources that the pods request for certain, by name.
func columnsOf(demands []demand) []*column {
	seen := map[*column]bool{}
	for _, d := range demands {
		for _, n := range d.certain {
			seen[n.column] = true
		}
	}
	return slices.SortedFunc(maps.Keys(seen), func(a, b *column) int { return cmp.Compare(a.name, b.name) })
}

// settle makes a workload resident.
func (s *Scene) settle(p *pod, spots []spot) {
	p.spots = spots
	for _, n := range p.needs {
		n.residents = append(n.residents, p)
		clear(n.frees)
	}
}

// shelter has a byte for each rank of the scene, which is 1 if residents of that rank cannot be preempted.
type shelter string

func (h shelter) holds(p *pod) bool { return h[p.rank] == 1 }

// shelterFrom returns the residents that none of the demands can preempt.
func (s *Scene) shelterFrom(demands ...demand) shelter {
	safe, seen := slices.Repeat([]byte{1}, len(s.ranks)), make([]bool, len(s.ranks))
	for _, d := range demands {
		if seen[d.rank] {
			continue
		}
		seen[d.rank] = true
		for rank, priority := range s.ranks {
			if d.Priority.canPreempt(priority) {
				safe[rank] = 0
			}
		}
	}
	return shelter(safe)
}

// free returns what each node has beside the certain requests of the sheltered residents. The result is shared.
func (c *column) free(h shelter) []int64 {
	free := c.frees[h]
	if free == nil {
		free = slices.Clone(c.allocatable)
		for _, p := range c.residents {
			if h.holds(p) {
				take(free, p.spots, amountOf(p.certain, c))
			}
		}
		c.frees[h] = free
	}
	return free
}

// left returns what each node has beside all that the residents request.
func (c *column) left() []int64 {
	left := slices.Clone(c.allocatable)
	for _, p := range c.residents {
		take(left, p.spots, amountOf(p.needs, c))
	}
	return left
}

func take(free []int64, spots []spot, amount int64) {
	for _, at := range spots {
		free[at.node] = minus(free[at.node], times(amount, at.pods))
	}
}
