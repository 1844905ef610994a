package split

import "github.com/daftui/daftui/planner/logical"

// Identity names a subplan in every plan of a query. A pointer cannot, because re-planning copies nodes.
//
// A join is identified by the set of relations below it, as logical.Relations lists them. So A ⋈ B is B ⋈ A, and
// stays itself when A is replaced by the stage that computed it, but it is not A ⋈ C.
type Identity struct {
	// relations is the set as a sum of hashes, which takes constant time for each node of a plan.
	relations uint64
	// above counts the operators that are stacked on the topmost join, union or leaf.
	above int
	// partial marks the first half of an aggregate or a sort.
	partial bool
}

// Identify gives the identity of a subplan.
func (s *Splitter) Identify(node logical.Node) Identity {
	id, known := s.identities[node]
	if known {
		return id
	}
	switch n := node.(type) {
	case *logical.Finished:
		id = s.Identify(n.Replaces)
	case *logical.With:
		id = s.Identify(n.Body)
	default:
		switch children := node.Children(); len(children) {
		case 0:
			id.relations = scatter(uint64(logical.OriginOf(node)) + 1)
		case 1:
			id = s.Identify(children[0])
			id.above++
		default:
			for _, child := range children {
				id.relations += s.Identify(child).relations
			}
		}
	}
	s.identities[node] = id
	return id
}

// scatter is the finalizer of SplitMix64. It spreads small numbers so that different sets have different sums.
func scatter(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
