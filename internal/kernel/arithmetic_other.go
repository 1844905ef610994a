//go:build !amd64

package kernel

func addStart(_, _, _ []int64, _ int64) (done int, bound uint64) { return 0, 0 }

func multiplyStart(_, _, _ []int64) (done int, aBound, bBound uint64) { return 0, 0, 0 }

func affineStart(_, _ []int64, _, _ int64) (done int, bound uint64) { return 0, 0 }

func sumStart([]int64) (done int, wrapped, highs int64) { return 0, 0, 0 }
