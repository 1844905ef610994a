package window

// span is the rows from start up to end.
type span struct{ start, end int64 }

func (s span) size() int64 { return max(s.end-s.start, 0) }

// place is the current row, with its partition and its peers.
type place struct {
	rows *sequence
	// first is the row at which the task began.
	first, row       int64
	partition, peers span
	// group counts the groups of peers before this one in the partition.
	group                       int64
	partitionStarts, peerStarts *flagCursor
}

// newPlace stands on the row before a piece.
func newPlace(rows *sequence, from *piece) *place {
	p := &place{
		rows: rows, first: from.start, row: from.start - 1, partitionStarts: rows.flagCursor(beginsPartition),
		peerStarts: rows.flagCursor(beginsPeers),
	}
	if from.start > 0 {
		p.partition = span{from.before.partition, p.partitionStarts.nextSet(p.row)}
		p.peers, p.group = span{from.before.peers, p.peerStarts.nextSet(p.row)}, from.before.group
	}
	return p
}

func (p *place) advance() {
	if p.row++; p.row == p.partition.end {
		p.partition, p.group = span{p.row, p.partitionStarts.nextSet(p.row)}, -1
	}
	if p.row == p.peers.end {
		p.peers = span{p.row, p.peerStarts.nextSet(p.row)}
		p.group++
	}
}

// entersPartition reports whether the row is the first of its partition that the task sees.
func (p *place) entersPartition() bool { return p.row == p.partition.start || p.row == p.first }
