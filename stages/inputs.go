package stages

import "slices"

// StageRead gives the stage whose exchange an operator reads.
func StageRead(node Node) (stage int, reads bool) {
	switch n := node.(type) {
	case *Read:
		return n.Stage, true
	case *FinalAggregate:
		return n.Stage, true
	case *Merge:
		return n.Stage, true
	}
	return 0, false
}

// Inputs lists the stages whose exchanges s reads, in ascending order. Those
// read by the rounds of a recursive query count; the rounds' own stages do not.
func Inputs(s *Stage) []int {
	inputs := []int{}
	Walk(s.Root, func(node Node) {
		if stage, reads := StageRead(node); reads {
			inputs = append(inputs, stage)
		}
		if loop, ok := node.(*Recursive); ok {
			own := []int{loop.Working}
			for _, round := range loop.Round {
				outer := slices.DeleteFunc(Inputs(round), func(id int) bool { return slices.Contains(own, id) })
				inputs = append(inputs, outer...)
				own = append(own, round.ID)
			}
		}
	})
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

// FilterSources lists the stages from which s takes runtime filters and no rows, in ascending order.
func FilterSources(s *Stage) []int {
	var sources []int
	inputs := Inputs(s)
	Walk(s.Root, func(node Node) {
		for _, filter := range runtimeFiltersOf(node) {
			if !slices.Contains(inputs, filter.Stage) {
				sources = append(sources, filter.Stage)
			}
		}
	})
	slices.Sort(sources)
	return slices.Compact(sources)
}

func runtimeFiltersOf(node Node) []RuntimeFilter {
	switch n := node.(type) {
	case *Scan:
		return n.RuntimeFilters
	case *Read:
		return n.RuntimeFilters
	}
	return nil
}
