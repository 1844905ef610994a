package engine_test

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/tpch"
)

// lockProbe gives a function that reports whether this process has any lock on a file. A lock that belongs to
// a descriptor conflicts with those of its own process too, so no second process is needed to ask.
func lockProbe(t *testing.T, path string) func() bool {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return func() bool {
		lock := unix.Flock_t{Type: unix.F_WRLCK, Whence: io.SeekStart}
		return unix.FcntlFlock(file.Fd(), unix.F_OFD_GETLK, &lock) == nil && lock.Type != unix.F_UNLCK
	}
}

func TestNothingInTheProcessDropsADatabasesLocks(t *testing.T) {
	folder, links := t.TempDir(), t.TempDir()
	if err := tpch.Generate(t.Context(), tpch.Options{Scale: 0.001, Path: folder}); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(folder, "app.db")
	application(t, path, "PRAGMA journal_mode = wal; CREATE TABLE t (id INTEGER PRIMARY KEY);"+
		countTo(200_000)+"INSERT INTO t SELECT i FROM n")
	databaseIsLocked, indexIsLocked := lockProbe(t, path), lockProbe(t, path+"-shm")
	read := func(sources ...string) {
		for _, source := range sources {
			// Most of these fail, and it does not matter how.
			if e, err := engine.Open(t.Context(), engine.Options{}, "p="+source); err == nil {
				_, _ = e.Tables(t.Context())
				_, _ = finish(t.Context(), e, engine.Query{SQL: "SELECT count(*) FROM p"})
				e.Reads(path + "-shm")
				_ = e.Close()
			}
			_, _ = finish(t.Context(), open(t), engine.Query{SQL: "FROM read_parquet('" + source + "') LIMIT 1"})
			if !databaseIsLocked() || !indexIsLocked() {
				t.Fatalf("reading %s dropped the locks on the database or on its -shm file", source)
			}
		}
	}
	// These locks are the application's, which embeds daftui.
	read(folder, folder+"/*", folder+"/app*", path, path+"-shm", path+"-wal")

	// Only in this dialect does a query wait for its reader, and so go on holding its locks.
	waiting := engine.Query{SQL: "SELECT * FROM t", Settings: engine.Settings{Dialect: "postgres"}}
	paused, err := open(t, path).Run(t.Context(), waiting)
	if err != nil {
		t.Fatal(err)
	}
	defer paused.Close()
	for name, link := range map[string]func(target, name string) error{"hard": os.Link, "symbolic": os.Symlink} {
		for _, suffix := range []string{"", "-shm"} {
			for _, extension := range []string{"", ".parquet"} {
				other := filepath.Join(links, name+suffix+"-link"+extension)
				if err := link(path+suffix, other); err != nil {
					t.Fatal(err)
				}
				read(other, links, other+"*")
			}
		}
	}
}
