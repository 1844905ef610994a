// Package join joins by keys, inequalities and ORs of them. It handles every kind of join, with either input as the
// build side.
//
// The build side is loaded into a Table and indexed. For each batch of the probe side, the index proposes pairs of
// rows. It may propose too many but never too few, because each pair is then tested against the keys and the residual
// condition. So the choice of index affects only speed. The kinds of join differ only in what they output: the pairs,
// and each side's matched or unmatched rows.
package join

import (
	"slices"

	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/engine/internal/operator/sorting"
	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/types"
)

// Rows says what a join does with the rows of one side, besides pairing them.
type Rows uint8

// A side's own rows come out with NULLs for the other side's columns.
const (
	None      Rows = iota
	Matched        // those with a match, once each
	Unmatched      // those without
	Marked         // all, with a column that says which
)

// Spec describes a join. Call Prepare before using it.
type Spec struct {
	Probe, Build, Output []expr.Column
	// ProbeKeys and BuildKeys are positions in Probe and Build.
	ProbeKeys, BuildKeys []int
	NullsMatch           []bool
	Residual             *expr.Expr

	// Pairs says that matching pairs are output.
	Pairs                bool
	ProbeRows, BuildRows Rows
	// Single makes a second match for a probe row an error.
	Single bool
	// Order, if set, makes an as-of join: a probe row is paired only with its first match in this order of build rows.
	Order []expr.SortKey
	Mark  expr.ColumnID
	// RepeatsBuildRows is a hint that each build row comes out several times.
	RepeatsBuildRows bool
	// In, if set, makes the mark follow SQL's IN.
	In *InList
	// Matches receives the join's counts. Prepare makes one if it is nil.
	Matches *Matches

	output, residual []origin
	residualColumns  []expr.Column
	order            *sorting.Spec
	// branches are what the residual is searched by. They read the columns in searched, and need a scale for each
	// of the values in ranked.
	branches []branch
	searched [2]searchedColumns
	ranked   []*expr.Expr
	// choices divides the branches. A pair that matches meets all the branches of at least one choice.
	choices []choice
	// isSearched says that a table's long chains get an index for each branch.
	isSearched bool
}

// InList describes the whole build side. IN needs that in every partition, to tell FALSE from NULL.
type InList struct{ Empty, HasNull bool }

// origin is the position of an output column in the probe side or the build side. The mark is in neither.
type origin struct {
	probe, build int
	typ          types.Type
}

// AddKey adds a pair of columns that must be equal.
func (s *Spec) AddKey(probe, build expr.ColumnID, nullsMatch bool) error {
	probeKey, err := operator.Positions(s.Probe, []expr.ColumnID{probe})
	if err != nil {
		return err
	}
	buildKey, err := operator.Positions(s.Build, []expr.ColumnID{build})
	s.ProbeKeys = append(s.ProbeKeys, probeKey...)
	s.BuildKeys = append(s.BuildKeys, buildKey...)
	s.NullsMatch = append(s.NullsMatch, nullsMatch)
	return err
}

// Prepare finds the columns that the join reads and gives.
func (s *Spec) Prepare() error {
	if s.Matches == nil {
		s.Matches = &Matches{}
	}
	all := slices.Concat(s.Probe, s.Build, []expr.Column{{ID: s.Mark, Type: types.Boolean}})
	origins := func(ids []expr.ColumnID) ([]origin, []expr.Column, error) {
		positions, err := operator.Positions(all, ids)
		list, columns := make([]origin, len(positions)), make([]expr.Column, len(positions))
		for i, p := range positions {
			columns[i] = all[p]
			list[i] = origin{expr.Position(s.Probe, ids[i]), expr.Position(s.Build, ids[i]), all[p].Type}
		}
		return list, columns, err
	}
	var err error
	if s.output, _, err = origins(expr.IDs(s.Output)); err != nil {
		return err
	}
	if s.residual, s.residualColumns, err = origins(s.Residual.Columns()); err != nil {
		return err
	}
	if len(s.Order) > 0 {
		s.order, err = sorting.NewSpec(s.Build, s.Build, s.Order, 0)
	}
	s.prepareSearch()
	return err
}

func (s *Spec) prepareSearch() {
	if s.branches, s.isSearched = s.findBranches(); len(s.Order) > 0 {
		only := branch{guards: s.branches[0].guards, bounds: orderedBounds(s.Order[0], s.branches[0].bounds)}
		s.branches, s.choices = []branch{only}, []choice{{0, 1}}
	} else {
		s.branches, s.choices = withAlternatives(s.branches)
	}
	for _, b := range s.branches {
		for _, bound := range b.bounds {
			if value := bound.ranked(); value != nil && indexOf(s.ranked, value) < 0 {
				s.ranked = append(s.ranked, value)
			}
		}
	}
	for own, columns := range [...][]expr.Column{probeSide: s.Probe, buildSide: s.Build} {
		searched := &s.searched[own]
		for i, column := range columns {
			if expr.Position(s.residualColumns, column.ID) >= 0 || len(s.Order) > 0 && s.Order[0].Column.ID == column.ID {
				searched.columns, searched.positions = append(searched.columns, column), append(searched.positions, i)
			}
		}
	}
}

// oneMatchIsEnough reports whether a probe row is done with once it has matched.
func (s *Spec) oneMatchIsEnough() bool { return !s.Pairs && s.BuildRows == None || s.order != nil }

// retiresBuildRows reports whether a build row is done with once it has met the residual.
func (s *Spec) retiresBuildRows() bool { return !s.Pairs && s.BuildRows != None && s.Residual != nil }

// onlyKeysMatter reports whether it is enough to know which keys the build side has.
func (s *Spec) onlyKeysMatter() bool { return !s.Pairs && s.BuildRows == None && s.Residual == nil }
