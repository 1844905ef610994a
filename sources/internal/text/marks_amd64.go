package text

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

//go:noescape
func findMarksAVX2(marks *uint64, text *byte, words int, wanted *[4]byte)

// findMarksStart does the part of findMarks that goes 64 bytes at a time.
func findMarksStart(marks []uint64, text string, a, b byte) (done int) {
	words := len(text) / 64
	if words == 0 || !cpu.X86.HasAVX2 {
		return 0
	}
	findMarksAVX2(&marks[:words][0], unsafe.StringData(text), words, &[4]byte{a, b, '\n', '\r'})
	return 64 * words
}
