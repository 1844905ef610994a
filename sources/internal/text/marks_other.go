//go:build !amd64

package text

func findMarksStart([]uint64, string, byte, byte) (done int) { return 0 }
