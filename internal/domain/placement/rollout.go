package placement

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Squeeze is the proof that the other workloads leave no room for one more pod of a workload.
type Squeeze struct {
	Workload int               `json:"workload"`
	Resource string            `json:"resource"`
	Request  resource.Quantity `json:"request"`
	// Size is zero if the nodes have only Left to spare in all. Otherwise they hold Hold pods that request Size or above,
	// and there are as many.
	Size   resource.Quantity `json:"size"`
	Left   resource.Quantity `json:"left"`
	Hold   int64             `json:"hold"`
	Nodes  int               `json:"nodes"`
	Pools  []string          `json:"pools"`
	Growth *Growth           `json:"growth,omitempty"`
}

// Squeezes returns a proof for each of the growing workloads with whose next pod the steady ones would be a group.
func (s *Scene) Squeezes(steady, growing []int) ([]Squeeze, error) {
	demands, err := s.steadyDemands(steady)
	if err != nil || len(growing) == 0 {
		return nil, err
	}
	isOpen := map[int]bool{}
	for _, id := range growing {
		isOpen[id] = true
	}
	var proofs []Squeeze
	for _, a := range s.arenas(demands, s.whole()) {
		slack := s.newSlack(a)
		for _, d := range a.candidates {
			if !isOpen[d.ID] || slices.ContainsFunc(slack.priorities, d.Priority.canPreempt) {
				continue
			}
			if proof, found := slack.squeeze(d.pod); found {
				proof.Growth = s.growthForOne(d.pod)
				proofs, isOpen[d.ID] = append(proofs, proof), false
			}
		}
	}
	return proofs, nil
}

// slack is what an arena has to spare, so that the test of one more pod is a look-up.
type slack struct {
	nodes      int
	pools      []string
	priorities []Priority
	left       map[*column]int64
	// full has the smallest size of which the nodes hold no further pod.
	full map[*column]crowding
}

func (s *Scene) newSlack(a arena) slack {
	k := slack{nodes: a.nodes.size(), pools: s.poolsOf(a.nodes), left: map[*column]int64{}, full: map[*column]crowding{}}
	for _, d := range a.candidates {
		if !slices.Contains(k.priorities, d.Priority) {
			k.priorities = append(k.priorities, d.Priority)
		}
	}
	h := s.shelterFrom(a.candidates...)
	for _, c := range columnsOf(a.candidates) {
		l := a.ledger(c, h)
		k.left[c] = minus(l.supply, l.used)
		for _, each := range l.crowded() {
			k.full[c] = each
		}
	}
	return k
}

func (k slack) squeeze(p *pod) (Squeeze, bool) {
	for _, n := range p.certain {
		full, isFull := k.full[n.column]
		if n.amount <= k.left[n.column] && (!isFull || n.amount < full.size) {
			continue
		}
		proof := Squeeze{
			Workload: p.ID, Resource: string(n.name), Request: quantityOf(n.name, n.amount),
			Left: quantityOf(n.name, k.left[n.column]), Nodes: k.nodes, Pools: k.pools,
		}
		if n.amount <= k.left[n.column] {
			proof.Size, proof.Hold = quantityOf(n.name, full.size), full.hold
		}
		return proof, true
	}
	return Squeeze{}, false
}

// growthForOne returns the size of a pool at which it has a new node with room for the pod.
func (s *Scene) growthForOne(p *pod) *Growth {
	b := s.newBound(demand{p, 1}, s.whole(), true)
	return s.growth(b.view, s.remedies(1, b.gain), 1, func(v view) bool {
		for spare := range v.copies {
			if b.gain(spare) > 0 {
				return true
			}
		}
		return false
	})
}
