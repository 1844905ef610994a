//go:build !linux && !darwin

package machine

func physicalMemory() int64 { return 0 }

// CPU is the processor's name, or empty if it is not known.
func CPU() string { return "" }
