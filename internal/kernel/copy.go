package kernel

import "unsafe"

// CopyText copies text to the start of room, and may overwrite more of room. A short text is moved in one piece of
// fixed size, with no call and no branch on its length, unless the bytes past its end could lie in another page of
// memory. Those bytes mean nothing, so the checks that would object to reading them are off.
//
//go:nocheckptr
//go:norace
func CopyText(room []byte, text string) {
	const piece, leastPage = 32, 4096
	from := unsafe.Pointer(unsafe.StringData(text))
	if uint(len(text)-1) < piece && len(room) >= piece && uintptr(from)%leastPage <= leastPage-piece {
		to, halves := (*[2][16]byte)(unsafe.Pointer(unsafe.SliceData(room))), (*[2][16]byte)(from)
		to[0], to[1] = halves[0], halves[1]
	} else {
		copy(room, text)
	}
}
