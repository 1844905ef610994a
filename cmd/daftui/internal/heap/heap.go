// Package heap readies Go's heap for a short query, before the other packages of the program start.
//
// As they start, those allocate enough to set off a collection, which takes as long as all of their own work.
// Packages start in the order of their names, each as soon as its imports have. So this one must import next to
// nothing, and not runtime/debug, which starts after most libraries.
package heap

import (
	"syscall"
	_ "unsafe" // for go:linkname
)

// No garbage collection runs until the Go heap reaches Quiet, so a short query has none. That is safe because rows
// live off the heap, and Quiet fits in what the process may use beyond the memory limit.
const Quiet = 16 << 20

// QuietPercent is the GOGC at which the runtime's least heap goal, which is 4 MiB at 100, is Quiet.
const QuietPercent = 100 * Quiet / (4 << 20)

//go:linkname setGCPercent runtime/debug.setGCPercent
func setGCPercent(int32) int32

func init() {
	if IsOurs() {
		setGCPercent(QuietPercent)
	}
}

// IsOurs is false if the user has set GOGC or GOMEMLIMIT. The runtime is then left alone.
func IsOurs() bool {
	percent, _ := syscall.Getenv("GOGC")
	limit, _ := syscall.Getenv("GOMEMLIMIT")
	return percent == "" && limit == ""
}
