package parquet

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// readCached fills as much of the start of p as the system has in memory. It never waits for a device, so it
// need not tell the scheduler, which would wake another thread for the core during every long copy.
func readCached(fd int, p []byte, offset int64) int {
	const mostBytes = 4 << 20 // The collector cannot stop the thread meanwhile.
	part := unix.Iovec{Base: unsafe.SliceData(p)}
	part.SetLen(min(len(p), mostBytes))
	n, _, errno := unix.RawSyscall6(unix.SYS_PREADV2, uintptr(fd), uintptr(unsafe.Pointer(&part)), 1, uintptr(offset), uintptr(offset>>32), unix.RWF_NOWAIT)
	if errno != 0 { // The read that follows tells what is wrong, if anything is.
		return 0
	}
	return int(n)
}
