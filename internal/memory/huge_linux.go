package memory

import "golang.org/x/sys/unix"

// adviseHugePages asks for one fault per 2 MiB, not 512. The kernel may decline.
func adviseHugePages(block []byte) { _ = unix.Madvise(block, unix.MADV_HUGEPAGE) }
