package encoding

import "golang.org/x/sys/cpu"

// widestVector is the widest value that 4 bytes hold wherever in a byte it begins.
const widestVector = 25

// unpackPlan tells the vector loop where each of eight values lies. The first four
// are taken from 16 bytes at the group's start, and the others from 16 bytes at its middle.
type unpackPlan struct {
	bytes  [8]uint32
	shifts [8]uint32
}

var unpackPlans = func() (plans [widestVector + 1]unpackPlan) {
	for width := range plans {
		for i := range 8 {
			bit := uint32(i*width - i/4*(width/2)*8)
			plans[width].bytes[i] = 0x03020100 + bit/8*0x01010101
			plans[width].shifts[i] = bit % 8
		}
	}
	return plans
}()

//go:noescape
func unpackAVX2(out *uint32, packed *byte, groups, width int, plan *unpackPlan) (largest uint32)

// unpack is unpackGo, eight values at a time.
func unpack(out []uint32, packed []byte, index, width int) (largest uint32) {
	if !cpu.X86.HasAVX2 || width > widestVector || width == 0 {
		return unpackGo(out, packed, index, width)
	}
	if head := min(-index&7, len(out)); head > 0 {
		largest = unpackGo(out[:head], packed, index, width)
		out, index = out[head:], index+head
	}
	const reach = 32 // No group reads more bytes than this.
	start, groups := index/8*width, len(out)/8
	if room := len(packed) - start - reach; groups*width > room {
		groups = room / width
	}
	if groups > 0 {
		largest = max(largest, unpackAVX2(&out[0], &packed[start], groups, width, &unpackPlans[width]))
		out, index = out[groups*8:], index+groups*8
	}
	if len(out) > 0 {
		largest = max(largest, unpackGo(out, packed, index, width))
	}
	return largest
}

// unpackGroups is unpack for whole groups of eight, with 32 more bytes after them.
func unpackGroups(out []uint32, packed []byte, width int) (largest uint32) {
	if !cpu.X86.HasAVX2 || width > widestVector || width == 0 {
		return unpackGo(out, packed, 0, width)
	}
	return unpackAVX2(&out[0], &packed[0], len(out)/8, width, &unpackPlans[width])
}
