package store

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// readCached fills as much of the start of p as the page cache holds. It never waits for a disk, so it
// can be a raw system call. An ordinary one would make Go's scheduler wake another thread during each long copy.
func readCached(fd int, p []byte, offset int64) int {
	const mostBytes = 4 << 20 // The collector cannot stop the thread meanwhile.
	part := unix.Iovec{Base: unsafe.SliceData(p)}
	part.SetLen(min(len(p), mostBytes))
	n, _, errno := unix.RawSyscall6(unix.SYS_PREADV2, uintptr(fd), uintptr(unsafe.Pointer(&part)), 1,
		uintptr(offset), uintptr(offset>>32), unix.RWF_NOWAIT)
	if errno != 0 { // The read that follows tells what is wrong, if anything is.
		return 0
	}
	return int(n)
}
