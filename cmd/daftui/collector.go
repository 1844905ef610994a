package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/daftui/daftui/cmd/daftui/internal/heap"
)

// A heap that has outgrown heap.Quiet grows by minGrowthPercent between collections.
const minGrowthPercent = 60

// tuneCollector goes on from where package heap left the runtime.
func tuneCollector() {
	if heap.IsOurs() {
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
	percent := int(100*heap.Quiet/max(liveBytes, 1)) - 100
	return min(max(percent, minGrowthPercent), heap.QuietPercent)
}

// backstop bounds the heap until retune runs again. The runtime applies the old percentage to the next live heap,
// so one that jumps from 4 to 15 MiB would otherwise be let grow to 60 MiB.
func backstop(liveBytes uint64) int64 {
	const runtimeBytes, bytesPerCore = 16 << 20, 1 << 20
	return max(2*int64(liveBytes), heap.Quiet) + runtimeBytes + bytesPerCore*int64(runtime.GOMAXPROCS(0))
}
