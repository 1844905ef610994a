//go:build !amd64

package kernel

func selectRangeStart([]int64, int64, uint64, []int32) (done, kept int) { return 0, 0 }

func selectInBitmapStart([]int64, int64, uint64, []uint64, []int32) (done, kept int) { return 0, 0 }

func selectLessStart(_, _ []int64, _ bool, _ []int32) (done, kept int) { return 0, 0 }

func selectFlagsStart([]bool, bool, []int32) (done, kept int) { return 0, 0 }

func rangeOf(values []int64) (low, high int64) { return rangeOfPlain(values) }

// KeepMarked writes to out those of at most 64 rows whose bits are set, and counts them. Out has room for all of
// the rows, and may begin at or before them in the same storage.
func KeepMarked(out, rows []int32, marks uint64) int { return keepMarkedPlain(out, rows, marks) }

// MarkEqual has a bit set for each of at most 64 values that is the wanted one.
func MarkEqual(values []int32, wanted int32) uint64 { return markEqualPlain(values, wanted) }
