package sqlite

import "github.com/daftui/daftui/sources/internal/sqlite/capi"

// The bounds of a trial. Its result is small enough that the local engine cannot have begun to stream the same rows.
const (
	trialSteps  = 20_000
	trialPages  = 4_000
	trialValues = 6_000
	trialBytes  = 512 << 10
)

// EndsSoon runs the query in place of Plan and Fill, and reports whether it ends within the bounds of a trial.
func (s *Statement) EndsSoon() bool {
	if s.hasLongStep || s.bind(s.cursor) != nil {
		return false
	}
	columns := len(s.cursor.Columns())
	rows := trialValues / columns
	cells := &capi.Cells{
		Stride: rows, Kinds: make([]capi.Kind, rows*columns), Values: make([]int64, rows*columns),
		Bytes: make([]byte, trialBytes),
	}
	s.cursor.Bound(trialSteps, trialPages)
	_, done, err := s.cursor.Fill(cells, rows)
	return done && err == nil
}
