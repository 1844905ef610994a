package local

import (
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/engine/internal/operator/join"
	"github.com/daftui/daftui/stages"
)

// A build side that ran before a recursion is the same in each round. So what a join makes of it is kept until the
// recursion ends, and a round takes time by its own rows, not by those of the steady side.

// buildSide is what a join makes of its build side.
type buildSide struct {
	spec   *join.Spec
	build  join.Side
	builds *exchange.Exchange
	// repartitioned says that builds is a copy, which the join must free.
	repartitioned bool
	table         *join.Table
	// tableBytes is the memory that was set aside for the table.
	tableBytes int64
	// paged stands in for a table that does not fit. pagedRows is the most rows of a round that it serves, and
	// smallRounds counts such rounds.
	paged       *join.Paged
	pagedRows   int64
	smallRounds int
}

func (b *buildSide) freeTable() {
	if b.table != nil {
		b.table.Free()
	}
	b.table, b.tableBytes = nil, 0
}

func (b *buildSide) freeCopy() {
	if b.repartitioned {
		b.builds.Free()
	}
}

func (b *buildSide) free() {
	b.freeTable()
	b.freeCopy()
	if b.paged != nil {
		b.paged.Free()
	}
}

// readyPages reports whether a round is to visit the sorted pages of the build side. Sorting costs a few times as much
// as joining the whole side, so it waits until a few rounds could have used it.
func (j *joinRun) readyPages(probe join.Side) (ready bool, err error) {
	const roundsBeforeSorting = 2
	if !j.steady.isSteady(j.node) {
		return false, nil
	}
	if j.paged == nil {
		j.pagedRows = j.spec.PagedRows(j.build)
	}
	if rows, _ := exchange.Size(probe.Pages); j.pagedRows == 0 || rows > j.pagedRows {
		return false, nil
	}
	if j.smallRounds++; j.smallRounds > roundsBeforeSorting && j.paged == nil {
		j.meter.note("sorted its build side once, so that a round reads few pages")
		j.paged, err = j.team().NewPaged(j.build)
	}
	return j.paged != nil, err
}

// steadySides has the steady build sides of one recursion. It is nil outside a round.
type steadySides struct {
	loop *stages.Recursive
	kept map[*stages.Join]*buildSide
}

func (s *steadySides) isSteady(n *stages.Join) bool {
	return s != nil && n.Build.Stage != s.loop.Working &&
		!slices.ContainsFunc(s.loop.Round, func(stage *stages.Stage) bool { return stage.ID == n.Build.Stage })
}

func (s *steadySides) hasTable(n *stages.Join) bool {
	return s != nil && s.kept[n] != nil && s.kept[n].table != nil
}

// isTooLarge reports whether an earlier round found no room for the join's table.
func (s *steadySides) isTooLarge(n *stages.Join) bool {
	return s != nil && s.kept[n] != nil && s.kept[n].paged != nil
}

func (s *steadySides) tableBytes() (total int64) {
	for _, side := range s.kept {
		total += side.tableBytes
	}
	return total
}

func (s *steadySides) free() {
	for _, side := range s.kept {
		side.free()
	}
}
