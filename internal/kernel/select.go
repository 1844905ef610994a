package kernel

import "github.com/daftui/daftui/internal/types"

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

// SelectRangeAmong is SelectRange over some rows, whose storage out may share.
func SelectRangeAmong(values []int64, low int64, span uint64, rows, out []int32) int {
	kept := 0
	for _, row := range rows {
		out[kept] = row
		kept += types.BoolToInt(uint64(values[row]-low) <= span)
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
