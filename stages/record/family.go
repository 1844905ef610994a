package record

// Family gives the local kind of operator that does the same job, such as OpJoin for Spark's SortMergeJoin and
// OpAggregate for a PartialAggregate. Any other operator's family is its own kind.
func (o *Operator) Family() string {
	switch o.Kind {
	case "SortMergeJoin", "BroadcastHashJoin", "ShuffledHashJoin", "BroadcastNestedLoopJoin", "CartesianProduct":
		return OpJoin
	case OpPartialAggregate, "HashAggregate", "ObjectHashAggregate", "SortAggregate":
		return OpAggregate
	case "LocalLimit", "GlobalLimit", "CollectLimit", "WindowGroupLimit":
		return OpLimit
	case "TakeOrderedAndProject", OpTempBTree:
		return OpSort
	case "BatchScan", "LocalTableScan", "InMemoryTableScan", OpSearch:
		return OpScan
	}
	return o.Kind
}
