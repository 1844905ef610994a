package kernel

import "golang.org/x/sys/cpu"

//go:noescape
func addAVX2(out, a, b *int64, n int, negate int64) (bound uint64)

//go:noescape
func multiplyAVX2(out, a, b *int64, n int) (aBound, bBound uint64)

//go:noescape
func affineAVX2(out, a *int64, n int, factor, offset int64) (bound uint64)

//go:noescape
func sumAVX2(values *int64, n int) (wrapped, highs int64)

// inFours is how many of n rows go four at a time.
func inFours(n int) int {
	if !cpu.X86.HasAVX2 {
		return 0
	}
	return n &^ 3
}

// addStart does the first rows of Add, or if negate is -1 of Subtract. The slices are equally long.
func addStart(out, a, b []int64, negate int64) (done int, bound uint64) {
	if done = inFours(len(a)); done > 0 {
		bound = addAVX2(&out[0], &a[0], &b[0], done, negate)
	}
	return done, bound
}

func multiplyStart(out, a, b []int64) (done int, aBound, bBound uint64) {
	if done = inFours(len(a)); done > 0 {
		aBound, bBound = multiplyAVX2(&out[0], &a[0], &b[0], done)
	}
	return done, aBound, bBound
}

func affineStart(out, a []int64, factor, offset int64) (done int, bound uint64) {
	if done = inFours(len(a)); done > 0 {
		bound = affineAVX2(&out[0], &a[0], done, factor, offset)
	}
	return done, bound
}

func sumStart(values []int64) (done int, wrapped, highs int64) {
	if done = inFours(len(values)); done > 0 {
		wrapped, highs = sumAVX2(&values[0], done)
	}
	return done, wrapped, highs
}
