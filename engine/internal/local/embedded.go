package local

import (
	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages"
)

// confine makes SQLite's own work draw on a query's memory limit and spill folder.
func confine(tables catalog.Catalog, account *memory.Account, createFile func() (exchange.File, error)) {
	if embedded, ok := tables.(catalog.Embedded); ok {
		create := func() (catalog.SpillFile, error) { return createFile() }
		embedded.Confine(catalog.Resources{Account: account, CreateFile: create})
	}
}

// Confine bounds SQLite's own work on tables that are opened outside of a run, to be explained or listed.
func Confine(tables catalog.Catalog, memoryLimit int64, spillDir string) {
	createFile := func() (exchange.File, error) { return exchange.CreateFile(spillDir) }
	confine(tables, memory.NewBudget(memoryLimit).NewAccount(), createFile)
}

// createSQLiteFile makes a temporary file for SQLite, which sorts on disk whatever the memory limit.
func (q *query) createSQLiteFile() (exchange.File, error) {
	q.recorder.sqliteSpilled.Store(true)
	return q.createSpillFile()
}

// releaseSources ends the read transactions that no scan needs any more, and notes whether one that remains keeps
// an application from writing. A re-plan adds no scan, so none is needed again.
func (x *stageRun) releaseSources() {
	if embedded, ok := x.query.tables.(catalog.Embedded); ok && !x.inRound {
		x.blocksWriters = embedded.KeepOnly(x.tablesToScan)
	}
}

// tablesToScan yields the table of each scan, in this stage and in later ones, that has not ended or may
// have to start again.
func (x *stageRun) tablesToScan(yield func(catalog.Table) bool) {
	for _, stage := range append([]*stages.Stage{x.stage}, x.query.planner.Remaining()...) {
		for _, scan := range scansOf(stage) {
			if (!x.scanned[scan] || x.watch.keepsInputs()) && !yield(scan.Table) {
				return
			}
		}
	}
}

// endScans notes that scans will read no more, and releases what only they needed.
func (x *stageRun) endScans(scans ...*stages.Scan) {
	if x.scanned == nil {
		x.scanned = map[*stages.Scan]bool{}
	}
	for _, scan := range scans {
		x.scanned[scan] = true
	}
	x.releaseSources()
}
