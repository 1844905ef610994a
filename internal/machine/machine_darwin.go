package machine

import "golang.org/x/sys/unix"

func physicalMemory() int64 {
	size, _ := unix.SysctlUint64("hw.memsize")
	return int64(size)
}

// CPU is the processor's name, or empty if it is not known.
func CPU() string {
	name, _ := unix.Sysctl("machdep.cpu.brand_string")
	return name
}
