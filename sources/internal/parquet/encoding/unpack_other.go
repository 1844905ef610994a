//go:build !amd64

package encoding

func unpack(out []uint32, packed []byte, index, width int) (largest uint32) {
	return unpackGo(out, packed, index, width)
}

func unpackGroups(out []uint32, packed []byte, width int) (largest uint32) {
	return unpackGo(out, packed, 0, width)
}
