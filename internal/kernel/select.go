package kernel

import (
	"math/bits"
	"slices"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// The loops of this file write the rows that pass to out, without a branch on
// the outcome, and count them. Out has room for every row that is tested.

// SelectRange keeps the values from low to low+span. The range may wrap
// around, so the values outside a range are a range too.
func SelectRange(values []int64, low int64, span uint64, out []int32) int {
	done, kept := selectRangeStart(values, low, span, out)
	for i, x := range values[done:] {
		out[kept] = int32(done + i)
		kept += types.BoolToInt(uint64(x-low) <= span)
	}
	return kept
}

// SelectRangeAmong is SelectRange over some rows, whose storage out may share. It tests 64 rows before it lists any,
// so that no load waits for the address of a store.
func SelectRangeAmong(values []int64, low int64, span uint64, rows, out []int32) (kept int) {
	for first := 0; first < len(rows); first += 64 {
		part, marks := rows[first:min(first+64, len(rows))], uint64(0)
		for i := len(part) - 1; i >= 0; i-- {
			marks = 2*marks + uint64(types.BoolToInt(uint64(values[part[i]]-low) <= span))
		}
		kept += KeepMarked(out[kept:], part, marks)
	}
	return kept
}

// SelectLess keeps the rows where a < b is want.
func SelectLess(a, b []int64, want bool, out []int32) int {
	done, kept := selectLessStart(a, b, want, out)
	for i := done; i < len(a); i++ {
		out[kept] = int32(i)
		kept += types.BoolToInt(a[i] < b[i] == want)
	}
	return kept
}

// SelectFlags keeps the rows whose flag is want.
func SelectFlags(flags []bool, want bool, out []int32) int {
	done, kept := selectFlagsStart(flags, want, out)
	for i, flag := range flags[done:] {
		out[kept] = int32(done + i)
		kept += types.BoolToInt(flag == want)
	}
	return kept
}

// SelectFlagsAmong is SelectFlags over some rows, whose storage out may share.
func SelectFlagsAmong(flags []bool, want bool, rows, out []int32) int {
	if len(rows) == len(flags) {
		return SelectFlags(flags, want, out)
	}
	kept := 0
	for _, row := range rows {
		out[kept] = row
		kept += types.BoolToInt(flags[row] == want)
	}
	return kept
}

// SelectEqual keeps the rows that have the wanted value.
func SelectEqual(values []int32, wanted int32, out []int32) (kept int) {
	rows := vector.AllRows(len(values))
	for first := 0; first < len(values); first += 64 {
		end := min(first+64, len(values))
		kept += KeepMarked(out[kept:], rows[first:end], MarkEqual(values[first:end], wanted))
	}
	return kept
}

func keepMarkedPlain(out, rows []int32, marks uint64) (kept int) {
	for ; marks != 0; marks &= marks - 1 {
		out[kept] = rows[bits.TrailingZeros64(marks)]
		kept++
	}
	return kept
}

func markEqualPlain(values []int32, wanted int32) (marks uint64) {
	for _, value := range slices.Backward(values) {
		marks = 2*marks + uint64(types.BoolToInt(value == wanted))
	}
	return marks
}
