package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// No garbage collection runs until the Go heap reaches quietHeap, so a short query has none. That is safe because rows
// live off the heap, and quietHeap fits in what the process may use beyond the memory limit.
// A larger heap grows by minGrowthPercent between collections.
const (
	quietHeap        = 32 << 20
	minGrowthPercent = 60
	// runtimeMinHeap is the runtime's least heap goal at GOGC=100, which scales with GOGC.
	runtimeMinHeap = 4 << 20
)

// tuneCollector leaves the runtime alone if the user has set GOGC or GOMEMLIMIT.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retune(0)
	}
}

// retune sets the heap goal, and arranges to be called again after the next collection.
func retune(liveBytes uint64) {
	debug.SetGCPercent(growthPercent(liveBytes))
	debug.SetMemoryLimit(backstop(liveBytes))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		retune(live[0].Value.Uint64())
	}, struct{}{})
}

func growthPercent(liveBytes uint64) int {
	percent := int(100*quietHeap/max(liveBytes, 1)) - 100
	return min(max(percent, minGrowthPercent), 100*quietHeap/runtimeMinHeap)
}

// backstop bounds the heap until retune runs again. The runtime applies the old percentage to the next live heap,
// so one that jumps from 4 to 30 MiB would otherwise be let grow to 240 MiB.
func backstop(liveBytes uint64) int64 {
	const runtimeBytes, bytesPerCore = 16 << 20, 1 << 20
	return max(2*int64(liveBytes), quietHeap) + runtimeBytes + bytesPerCore*int64(runtime.GOMAXPROCS(0))
}
