package record

// Join says what a join combined, and how the rows met.
type Join struct {
	// Probe and Build name the two inputs as the query does, by an alias, a CTE or a table. Either may be empty.
	Probe string `json:"probe"`
	Build string `json:"build"`
	// Cross says that the join has no condition, so that it gives every pair.
	Cross bool `json:"cross,omitempty"`

	// PairsTested counts the pairs of rows on which the condition was tested, and Pairs those that met it.
	PairsTested *int64 `json:"pairs_tested"`
	Pairs       *int64 `json:"pairs"`
	// ProbeRowsMatched and BuildRowsMatched count the rows that are in at least one pair. Where Pairs is larger, the
	// join repeated rows of that side. They are nil for a join that only filters, and until the stage has ended.
	ProbeRowsMatched *int64 `json:"probe_rows_matched"`
	BuildRowsMatched *int64 `json:"build_rows_matched"`
	// HotKey is the key of a large share of the tested pairs. The share is from a sample of them.
	HotKey *HotKey `json:"hot_key,omitempty"`
	// HeavyPartitions counts the partitions of a shuffle that were so large that all workers joined each together.
	HeavyPartitions int `json:"heavy_partitions,omitempty"`
	// Moved is set for a join whose stage changed the order of its probes.
	Moved *MovedJoin `json:"moved,omitempty"`
}

// MovedJoin has the rows that a join took and gave. The tree of operators keeps the planned order, so it cannot show
// them: the input was not always the operator below, and the topmost such join counts the rows that left them all.
type MovedJoin struct {
	ProbeRows int64 `json:"probe_rows"`
	Rows      int64 `json:"rows"`
}

// JoinRows gives the rows that a join took from its two sides, and those that it gave.
func (o *Operator) JoinRows() (probe, build, given int64, known bool) {
	if o.Rows == nil || len(o.Children) != 2 {
		return 0, 0, 0, false
	}
	first, second := o.Children[0], o.Children[1]
	switch {
	case first == nil || second == nil || first.Rows == nil || second.Rows == nil:
		return 0, 0, 0, false
	case o.Join != nil && o.Join.Moved != nil:
		return o.Join.Moved.ProbeRows, *second.Rows, o.Join.Moved.Rows, true
	}
	return *first.Rows, *second.Rows, *o.Rows, true
}

// JoinGroup is three or more relations that could be joined in other orders. Each order is as --join-order takes it.
type JoinGroup struct {
	// Order is that in which they were joined, or would be by a plan that has not run.
	Order string `json:"order"`
	// Others are worth a trial. The first plan's own comes first, and then those that are estimated to cost least.
	Others []string `json:"others"`
}

// FanOut is a sum, an average or a count of values that a join or an unnest repeated.
type FanOut struct {
	// Call is the aggregate in the SQL.
	// Grouping and Join are the ids of its operator, and of the join or unnest at fault.
	Call     TextSpan `json:"call"`
	Grouping int      `json:"grouping"`
	Join     int      `json:"join"`
	// Table names the rows that were repeated, and Other those that they were joined to. Either may be empty.
	Table string `json:"table"`
	Other string `json:"other"`
	// The join made so many Copies of so many Rows.
	Rows   *int64 `json:"rows"`
	Copies *int64 `json:"copies"`
	// AcrossGroups says that the copies of a row may be in different groups.
	AcrossGroups bool `json:"across_groups,omitempty"`
}

// Unjoined is a table in a FROM list that no condition joins to the others.
type Unjoined struct {
	Table string   `json:"table"`
	At    TextSpan `json:"at"`
	Rows  int64    `json:"rows"`
	// Join is the id of the join that paired each of its rows with all the others.
	Join int `json:"join"`
}
