package local

import (
	"errors"
	"fmt"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages"
)

const (
	// leastAllowance is what an operator needs to work well. Below it, a stage runs fewer workers.
	leastAllowance = 1 << 20
	// forcedAllowance makes even the tables of a test overflow.
	forcedAllowance = 8 << 10
)

func newBudget(settings backend.Query, tuning Tuning) *memory.Budget {
	budget := memory.NewBudget(settings.MemoryLimit)
	if tuning.Poison {
		budget.Poison()
	}
	return budget
}

// prepare opens the stage's scans and divides the memory that cannot be spilled. Runtime filters get up to an eighth,
// and the tables of broadcast joins up to three eighths. The workers share the rest, less a sixteenth. Pages in
// exchanges use whatever is free, and are spilled when it is needed.
func (x *stageRun) prepare() error {
	threads := max(x.query.settings.Threads, 1)
	x.scans, x.filters = map[*stages.Scan]catalog.Scan{}, map[filterSource]*builtFilter{}
	x.tableRoom, x.reads = map[*stages.Join]int64{}, map[int]int{}
	for i := range threads {
		x.workers = append(x.workers, &worker{index: i})
	}
	var nodes []stages.Node
	stages.Walk(x.stage.Root, func(node stages.Node) { nodes = append(nodes, node) })
	walkStage(x.stage, x.countRead)
	x.shareThreshold()
	x.shareExtremes()

	holders := 1
	for _, node := range nodes {
		var err error
		switch n := node.(type) {
		case *stages.Scan:
			if err = x.openScan(n); err == nil {
				x.readerBytes = max(x.readerBytes, x.scans[n].Summary().ReaderBytes)
			}
		case *stages.Read:
			_, err = x.runtimeFilters(n, n.RuntimeFilters, nil)
		case *stages.FinalAggregate, *stages.Merge, *stages.Window:
			holders = 2
		case *stages.Recursive:
			x.limit /= 2 // The rounds have the other half.
		}
		if err != nil {
			return err
		}
	}
	tableBytes, allShared, err := x.chooseSharedTables(nodes)
	if err != nil {
		return err
	}
	if x.settleWatch(allShared); !allShared {
		holders = 2
	}

	x.readerBytes += x.longRowBytes()
	room := x.limit - x.limit/16 - x.filterBytes() - tableBytes
	least, vectors := x.readerBytes+int64(holders)*leastAllowance, x.shareScratch(threads)
	workers := int(max(min(room/least, (room+freeVectorBytes)/(least+vectors), int64(threads)), 1))
	if x.workers = x.workers[:workers]; workers < threads {
		x.log.root.note(fmt.Sprintf("ran %d of %d workers, to fit the memory limit", workers, threads))
	}
	if err := x.reserveVectors(int64(workers)*vectors - freeVectorBytes); err != nil {
		return err
	}
	room -= x.reserved
	// A table that doubles holds its old and new blocks at once, hence the margin.
	x.allowance = max((room/int64(workers)-x.readerBytes)/int64(holders)*2/3, leastAllowance/4)
	if x.query.tuning.ForceSpill {
		x.allowance = forcedAllowance
	}
	x.phases = x.countPhases(x.stage.Root)
	return nil
}

// longRowBytes is what a worker needs, beyond its allowance, for the longest row of the stage's inputs. Such a row
// has a page of its own, and a worker holds a few copies at once: as read, in a table, and as written.
func (x *stageRun) longRowBytes() int64 {
	const copies = 6
	largest := 0
	for stage := range x.reads {
		if out := x.query.outputs[stage]; out != nil {
			largest = max(largest, out.largestPage())
		}
	}
	if largest <= exchange.MaxPageBytes {
		return 0
	}
	return copies * int64(largest)
}

// withFullNeed raises the need that a LimitError reports to all of a scan's buffers, so that the limit which it
// suggests is enough.
func (x *stageRun) withFullNeed(err error) error {
	var refusal *memory.LimitError
	if !errors.As(err, &refusal) || refusal.Needed >= x.readerBytes {
		return err
	}
	return &memory.LimitError{Limit: refusal.Limit, Needed: max(refusal.Needed, x.readerBytes)}
}

func (x *stageRun) countRead(node stages.Node) {
	switch n := node.(type) {
	case *stages.Read:
		x.reads[n.Stage]++
	case *stages.FinalAggregate:
		x.reads[n.Stage]++
	case *stages.Merge:
		x.reads[n.Stage]++
	}
}

// chooseSharedTables gives a table to each broadcast join that fits, the first in the pipeline first.
func (x *stageRun) chooseSharedTables(nodes []stages.Node) (bytes int64, all bool, err error) {
	room := x.limit / 8 * 3
	if x.query.tuning.ForceSpill {
		room = forcedAllowance / 8
	}
	all = true
	for i := len(nodes) - 1; i >= 0; i-- {
		n, ok := nodes[i].(*stages.Join)
		if !ok {
			continue
		}
		if x.steady.hasTable(n) { // The stage's limit is lower by its bytes.
			x.tableRoom[n] = 0
			continue
		}
		if x.steady.isTooLarge(n) {
			all = false
			continue
		}
		build, _, err := x.side(n.Build)
		if err != nil {
			return 0, false, err
		}
		spec, err := joinSpec(n)
		if err != nil {
			return 0, false, err
		}
		if size := spec.TableBytes(build); n.Shuffled || bytes+size > room {
			all = false
		} else {
			x.tableRoom[n] = 0
			bytes += size
		}
	}
	const mostSpare = 64 << 20
	spare := min((room-bytes)/int64(2*len(x.tableRoom)+1), mostSpare)
	for n := range x.tableRoom {
		if !x.steady.hasTable(n) {
			x.tableRoom[n] = spare
			bytes += spare
		}
	}
	return bytes, all, nil
}

// countPhases counts the sources that will drive the stage, for its progress.
func (x *stageRun) countPhases(node stages.Node) int {
	switch n := node.(type) {
	case *stages.Join:
		if _, shared := x.tableRoom[n]; shared {
			return x.countPhases(n.Probe)
		}
		if _, stored := n.Probe.(*stages.Read); stored {
			return 1
		}
		return x.countPhases(n.Probe) + 1
	case *stages.Window, *stages.Recursive:
		return 1
	}
	phases := 0
	for _, child := range stages.Children(node) {
		phases += x.countPhases(child)
	}
	return max(phases, 1)
}
