package catalog

import (
	"io"
	"iter"

	"github.com/daftui/daftui/internal/memory"
)

// Embedded is implemented by a Catalog whose tables may be read by another database engine in this process, as
// SQLite's are. Such an engine takes memory, writes temporary files and holds locks of its own.
type Embedded interface {
	// Confine makes the engine draw on the query's resources. It is called before any table is opened.
	Confine(Resources)
	// KeepOnly ends every read transaction that none of tables needs. No reader may be running. It reports
	// whether one that remains keeps other programs from writing.
	KeepOnly(tables iter.Seq[Table]) (blocksWriters bool)
}

// Resources is what a query lends to an embedded engine.
type Resources struct {
	// Account is charged for work outside of any reader, such as inferring a view's types.
	Account *memory.Account
	// CreateFile makes an empty file in the query's spill folder, which is gone once it is closed.
	CreateFile func() (SpillFile, error)
}

// SpillFile is a temporary file.
type SpillFile interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
}
