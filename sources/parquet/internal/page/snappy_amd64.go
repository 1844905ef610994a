package page

import (
	"sync"

	"golang.org/x/sys/cpu"
)

var hasVBMI = cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VBMI && cpu.X86.HasBMI2

// snappyTables are the vector loop's constants.
type snappyTables struct {
	// period[n] repeats 0, 1, ... n-1, to spread a copy that overlaps its source.
	period [65][64]byte
	// The 64 bytes from slide[n][length] on turn the last 64 bytes of output into what
	// they are after a copy from n bytes back. Entries with the top bit set pick from
	// that output; the others, in slide[0], from a literal or a farther copy.
	slide [65][128]byte
	// hop[b] has the bytes of the 16-bit lanes whose number has bit b set; odd has the high bytes.
	hop [5]uint64
	odd uint64
}

var vectorTables = sync.OnceValue(func() *snappyTables {
	t := &snappyTables{odd: 0xaaaaaaaaaaaaaaaa}
	for i := range 64 {
		for n := 1; n <= 64; n++ {
			t.period[n][i] = uint8(i) % uint8(n)
			t.slide[n][i], t.slide[n][64+i] = 0x80|uint8(i), 0x80|(uint8(64-n)+t.period[n][i])
		}
		t.slide[0][i], t.slide[0][64+i] = 0x80|uint8(i), uint8(i)
		for b := range t.hop {
			t.hop[b] |= uint64(i>>1>>b&1) << i
		}
	}
	return t
})

//go:noescape
func snappyAVX512(dst []byte, at, goal int, src []byte, tables *snappyTables) (end, used int)

//go:noescape
func snappyScalar(dst []byte, at, goal int, src []byte) (end, used int)

// snappyRun is snappyRunGo, but for stopping at other places.
func snappyRun(dst []byte, at, goal int, src []byte) (end, used int) {
	if hasVBMI && len(src) >= 256 {
		return snappyAVX512(dst, at, goal, src, vectorTables())
	}
	return snappyScalar(dst, at, goal, src)
}
