//go:build !amd64

package kernel

func selectRangeStart([]int64, int64, uint64, []int32) (done, kept int) { return 0, 0 }

func selectInBitmapStart([]int64, int64, uint64, []uint64, []int32) (done, kept int) { return 0, 0 }

func selectLessStart(_, _ []int64, _ bool, _ []int32) (done, kept int) { return 0, 0 }

func selectFlagsStart([]bool, bool, []int32) (done, kept int) { return 0, 0 }

func rangeOf(values []int64) (low, high int64) { return rangeOfPlain(values) }
