package sqlite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// Copy writes one committed state of a database to a new file. It copies page by page, so the copy is as fragmented
// as the original, and a query takes as long on it.
func Copy(ctx context.Context, from, to string) error {
	snapshot, err := Open(ctx, from, Options{})
	if err != nil {
		return err
	}
	defer snapshot.Close()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	conn, err := openCopy(ctx, to)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := snapshot.conns[0].CopyTo(ctx, conn); err != nil {
		return snapshot.fail(fmt.Errorf("cannot copy it to %s: %w", to, err))
	}
	return snapshot.access.checkUnchanged(snapshot.conns[0])
}

// AlterCopy runs a statement on a file that Copy has made, and gives the bytes by which the pages in use have grown.
func AlterCopy(ctx context.Context, path, statement string) (grown int64, err error) {
	conn, err := openCopy(ctx, path)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	const inUse = "SELECT (page_count - freelist_count) * page_size " +
		"FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
	before, err := conn.Query(ctx, inUse)
	if err == nil {
		err = conn.Exec(ctx, statement)
	}
	if err != nil {
		return 0, err
	}
	after, err := conn.Query(ctx, inUse)
	if err != nil {
		return 0, err
	}
	return after[0][0].Int - before[0][0].Int, nil
}

// openCopy keeps SQLite's temporary files beside the copy. An unfinished copy is thrown away, so it needs no journal.
func openCopy(ctx context.Context, path string) (*capi.Conn, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	resources := withDefaults(Options{}).Resources
	resources.CreateFile = func() (catalog.SpillFile, error) { return createTemporaryIn(filepath.Dir(path)) }
	conn, err := capi.OpenCopy(path, capi.Options{Resources: capi.Resources{Resources: resources}})
	if err != nil {
		return nil, err
	}
	if err := conn.Exec(ctx, "PRAGMA journal_mode = OFF"); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
