//go:build !amd64

package vector

func gatherWord(from []uint64, rows []int32) uint64 { return gatherWordPlain(from, rows) }
