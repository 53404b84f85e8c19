package constraint

import "slices"

// MaxChainLength bounds the overlays in one chain of bases. Real chains have under 10.
const MaxChainLength = 32

// Chain is an overlay and its ancestors.
type Chain struct {
	// Members has the overlay first and its furthest ancestor last, each once.
	Members []int `json:"members"`
	// Cycle says that the last member's parent is the first.
	Cycle bool `json:"cycle"`
	// Cut says that the chain goes on past MaxChainLength.
	Cut bool `json:"cut"`
}

// Chains returns the chain of each key of parents. A chain ends before a parent that is not itself a key.
func Chains(parents map[int]int) map[int]Chain {
	chains := make(map[int]Chain, len(parents))
	for start := range parents {
		chains[start] = follow(parents, start)
	}
	return chains
}

func follow(parents map[int]int, start int) Chain {
	var members []int
	for id := start; ; id = parents[id] {
		switch _, known := parents[id]; {
		case !known || slices.Contains(members, id):
			return Chain{Members: members, Cycle: id == start}
		case len(members) == MaxChainLength:
			return Chain{Members: members, Cut: true}
		}
		members = append(members, id)
	}
}
