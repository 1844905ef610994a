package stages

import "github.com/daftui/daftui/internal/expr"

// Watch says what adaptive planning wants to hear of a stage while it runs. The zero value asks for nothing.
type Watch struct {
	// RowLimits has, by the id of a join, the rows at which the planner is first asked whether to abandon the stage.
	// While there are any, the engine keeps the stage's inputs whole, so that another plan can read them.
	RowLimits map[int]int64
	// Movable has the ids of the joins that may be probed in any order with the movable joins next to them.
	Movable map[int]bool
	// TrialRows is how many rows such joins take before their order is first judged.
	TrialRows int64
}

// Overrun describes a running stage in which a join has passed its limit.
type Overrun struct {
	// Join is that join's id, and Rows what it has given so far.
	Join int
	Rows int64
	// Projected has, by the id of an operator, the rows that it will have given if it goes on as it began.
	Projected map[int]float64
}

// Probe is what one of a stage's joins did with some of its probe rows.
type Probe struct {
	Join    *Join
	In, Out int64
}

// Pipeline lists the operators through which a stage's rows stream, from its one source up to its root.
// It gives nil for a stage with a union, a limit, a shuffled join, a merge, a window or a recursion.
func Pipeline(root Node) []Node {
	switch n := root.(type) {
	case *Scan, *Read, *FinalAggregate:
		return []Node{root}
	case *Join:
		if n.Shuffled {
			return nil
		}
	case *Filter, *Project, *Expand, *Unnest, *PartialAggregate, *Sort:
	default:
		return nil
	}
	below := Pipeline(Children(root)[0])
	if below == nil {
		return nil
	}
	return append(below, root)
}

// Reads lists the columns that a join's condition needs, but for its build keys.
func (n *Join) Reads() []expr.ColumnID {
	ids := n.Residual.Columns()
	for _, key := range n.Keys {
		ids = append(ids, key.Probe)
	}
	return ids
}
