package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages/record"
)

// sequence summarizes one column's values in their order.
type sequence struct {
	hash uint64
	// floats is set for a floating-point column. The weight of each value comes from its place.
	floats []record.FloatDigest
}

func (s *sequence) addFloats(column arrow.Array, first uint64) {
	if !arrow.IsFloating(column.DataType().ID()) {
		return
	}
	if s.floats == nil {
		s.floats = make([]record.FloatDigest, 1)
	}
	add := floatAdder(column, s.floats)
	for i := range column.Len() {
		add(i, mix(0, first+uint64(i)))
	}
}

// orderHashes seals the sequences under a key that is made from the sum of all rows. So only who has guessed the
// whole result can test a guess at one column.
func (d *digester) orderHashes() (all [][]string) {
	if d.count < 2 {
		return nil
	}
	sums := record.Digest{Hash: fmt.Sprintf("order %016x", d.sum)}
	for _, s := range d.columns {
		sums.Floats = append(sums.Floats, s.floats...)
	}
	key := sums.Sealed()
	for c, s := range d.columns {
		cells := []string{""}
		if s.floats != nil {
			cells, key.FloatHashes = key.FloatHashes[0], key.FloatHashes[1:]
		}
		for i, cell := range cells {
			hash := sha256.Sum256(fmt.Appendf(nil, "%s %d %016x %s", key.Hash, c, s.hash, cell))
			cells[i] = hex.EncodeToString(hash[:8])
		}
		all = append(all, cells)
	}
	return all
}

// sortKeys completes a run's SortedBy. Other engines do not name their keys, and a key cannot be followed if its
// equal values may be spelt differently, as 1 and 1.0, or 1 month and 30 days are.
func sortKeys(run *record.Run, schema *arrow.Schema) []int {
	if run.Engine != record.EngineLocal && hasOrderBy(run.SQL) {
		return []int{0}
	}
	for i, number := range run.SortedBy {
		if number == 0 {
			break
		}
		kind := schema.Field(number - 1).Type
		if _, isNested := kind.(arrow.NestedType); isNested || kind.ID() == arrow.INTERVAL_MONTH_DAY_NANO {
			return append(slices.Clone(run.SortedBy[:i]), 0)
		}
	}
	return run.SortedBy
}

// hasOrderBy looks outside all parentheses. It needs no parser of the query's dialect.
func hasOrderBy(sql string) bool {
	depth, previous := 0, ""
	for _, token := range parse.Tokens(sql) {
		word := sql[token.Start:token.End]
		if depth == 0 && strings.EqualFold(previous, "order") && strings.EqualFold(word, "by") {
			return true
		}
		depth, previous = depth+map[string]int{"(": 1, ")": -1}[word], word
	}
	return false
}
