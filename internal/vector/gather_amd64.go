package vector

import "golang.org/x/sys/cpu"

//go:noescape
func gatherWordAVX2(from *uint64, lastRow int, rows *int32, n int) (word uint64)

// gatherWord is gatherWordPlain, eight rows at a time.
func gatherWord(from []uint64, rows []int32) uint64 {
	done := len(rows) &^ 7
	if done == 0 || !cpu.X86.HasAVX2 {
		return gatherWordPlain(from, rows)
	}
	return gatherWordAVX2(&from[0], 64*len(from)-1, &rows[0], done) | gatherWordPlain(from, rows[done:])<<done
}
