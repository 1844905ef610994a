package stages

import "slices"

// WithTasks copies a stage, and gives its joins and final aggregates the tasks listed for their ids.
// The stage itself stays as it is, because another goroutine may be describing it.
func (s *Stage) WithTasks(tasks map[int][]PartitionTask) *Stage {
	return &Stage{ID: s.ID, Root: withTasks(s.Root, tasks), Exchange: s.Exchange}
}

func withTasks(node Node, tasks map[int][]PartitionTask) Node {
	var input *Node
	switch n := node.(type) {
	case *FinalAggregate:
		n = copyOf(n)
		n.Tasks = tasks[n.ID]
		return n
	case *Union:
		n = copyOf(n)
		n.Inputs = slices.Clone(n.Inputs)
		for i := range n.Inputs {
			n.Inputs[i] = withTasks(n.Inputs[i], tasks)
		}
		return n
	case *Join:
		n = copyOf(n)
		n.Tasks, node, input = tasks[n.ID], n, &n.Probe
	case *Filter:
		n = copyOf(n)
		node, input = n, &n.Input
	case *Project:
		n = copyOf(n)
		node, input = n, &n.Input
	case *Expand:
		n = copyOf(n)
		node, input = n, &n.Input
	case *Unnest:
		n = copyOf(n)
		node, input = n, &n.Input
	case *Limit:
		n = copyOf(n)
		node, input = n, &n.Input
	case *Sort:
		n = copyOf(n)
		node, input = n, &n.Input
	case *PartialAggregate:
		n = copyOf(n)
		node, input = n, &n.Input
	default:
		return node
	}
	*input = withTasks(*input, tasks)
	return node
}

func copyOf[T any](original *T) *T {
	copied := *original
	return &copied
}
