// Package join joins by keys or by inequalities. It handles every kind of join, with either input as the build side.
//
// The build side is loaded into a Table and indexed. For each batch of the probe side, the index proposes pairs of
// rows. It may propose too many but never too few, because each pair is then tested against the keys and the residual
// condition. So the choice of index affects only speed. The kinds of join differ only in what they output: the pairs,
// and each side's matched or unmatched rows.
package join

import (
	"slices"

	"github.com/daftui/daftui/engine/internal/operator"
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
	Mark   expr.ColumnID
	// RepeatsBuildRows is a hint that each build row comes out several times.
	RepeatsBuildRows bool
	// In, if set, makes the mark follow SQL's IN.
	In *InList
	// Matches receives the join's counts. Prepare makes one if it is nil.
	Matches *Matches

	output, residual []origin
	residualColumns  []expr.Column
	// bounds are the inequalities by which a join without keys is indexed.
	bounds []bound
	// alternatives are the branches of an OR by which it is indexed instead.
	alternatives []alternative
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
	if len(s.BuildKeys) == 0 {
		if s.alternatives = s.findAlternatives(); s.alternatives == nil {
			s.bounds = s.findBounds()
		}
	}
	var err error
	if s.output, _, err = origins(expr.IDs(s.Output)); err != nil {
		return err
	}
	s.residual, s.residualColumns, err = origins(s.Residual.Columns())
	return err
}

// sidesOf gives a test's two arguments if each is over one side, and says whether the probe side's came first.
func (s *Spec) sidesOf(test *expr.Expr) (build, probe *expr.Expr, swapped bool) {
	isOver := func(e *expr.Expr, side []expr.Column) bool {
		ids := e.Columns()
		return len(ids) > 0 && !e.Volatile() && !slices.ContainsFunc(ids, func(id expr.ColumnID) bool {
			return expr.Position(side, id) < 0
		})
	}
	switch args := test.Args; {
	case len(args) != 2:
	case isOver(args[0], s.Build) && isOver(args[1], s.Probe):
		return args[0], args[1], false
	case isOver(args[1], s.Build) && isOver(args[0], s.Probe):
		return args[1], args[0], true
	}
	return nil, nil, false
}

// onlyKeysMatter reports whether it is enough to know which keys the build side has.
func (s *Spec) onlyKeysMatter() bool { return !s.Pairs && s.BuildRows == None && s.Residual == nil }
