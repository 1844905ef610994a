package heap

import "syscall"

// A short query touches thousands of pages of the Go heap once each, and spends longer on those faults than on
// planning. With huge pages they are a handful. The kernel takes that advice only for memory that is mapped, and the
// runtime maps its heap as it grows. So a goroutine makes it grow at once, by asking for a large stack that it does not
// touch. When the goroutine ends, the stack is free heap again, and is the first to be used.

// stackBytes is the size of a stack that can hold the frame of largeFrame.
const stackBytes = 16 << 20

// largeFrame gives the address at which its frame ends, which is near the end of the stack.
func largeFrame() (end uintptr)

func useHugePages() {
	go func() {
		const pageBytes = 4 << 10
		start := (largeFrame() - stackBytes + pageBytes) &^ (pageBytes - 1)
		// It is only advice, and changes no content.
		_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, stackBytes, syscall.MADV_HUGEPAGE)
	}()
}
