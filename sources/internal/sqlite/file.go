package sqlite

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/daftui/daftui/internal/filelock"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

const (
	magic      = "SQLite format 3\x00"
	headerSize = 100
	walSuffix  = "-wal"
	shmSuffix  = "-shm"
)

// header is the start of a database file.
type header [headerSize]byte

func (h *header) isSQLite() bool { return string(h[:len(magic)]) == magic }
func (h *header) isWAL() bool    { return h[19] == 2 }
func (h *header) reserved() int  { return int(h[20]) }

// pageSize is stored in two bytes, in which 1 stands for 65,536.
func (h *header) pageSize() int { return int(h[16])<<8 | int(h[17])<<16 }

var errWALIndex = errors.New("this is the -shm file of a SQLite database; name the database itself")

// IsFile reports whether a regular file is a SQLite database, by its content.
// Unlike opening the file by other means, it leaves this process's locks on it alone.
func IsFile(path string) (bool, error) {
	resolved, err := Resolve(path)
	if err != nil {
		return false, err
	}
	if isWALIndex(resolved) {
		return false, errWALIndex
	}
	h, err := readHeader(resolved)
	return err == nil && h.isSQLite(), err
}

// Owns reports whether a regular file is a SQLite database or its -shm file. Only SQLite should open those:
// a program that embeds daftui may have locks on them, which any other close would drop.
func Owns(path string) bool {
	is, err := IsFile(path)
	return is || errors.Is(err, errWALIndex)
}

// isWALIndex reports whether the file at a resolved path is a database's -shm file. It opens nothing, as not even
// SQLite keeps the locks on such a file if it is asked to open it as a database.
func isWALIndex(path string) bool {
	if database, named := strings.CutSuffix(path, shmSuffix); named && statOrNil(database+walSuffix) != nil {
		return true
	}
	// It may also be a hard link to that of a database which is being read.
	if !filelock.IsProtected(path) {
		return false
	}
	info := statOrNil(path)
	readers.Lock()
	defer readers.Unlock()
	for database := range readers.of {
		if shm := statOrNil(database + shmSuffix); shm != nil && info != nil && os.SameFile(info, shm) {
			return true
		}
	}
	return false
}

// Resolve gives the path by which SQLite knows a file: absolute, and without links.
func Resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Companions lists the files that belong to the database at a resolved path, whether they exist or not.
func Companions(path string) []string {
	return []string{path + walSuffix, path + shmSuffix, path + "-journal"}
}

func readHeader(path string) (*header, error) {
	if err := unix.Access(path, unix.R_OK); err != nil {
		return nil, err
	}
	conn, err := capi.Open(path, capi.Options{})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	var h header
	if err := conn.ReadAt(h[:], 0); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	return &h, nil
}

// access is how a snapshot's connections reach the file.
//
// Readers and writers of a WAL database coordinate through its -wal and -shm
// files, so SQLite creates those if they are missing. We remove what was created
// once no program uses it. If we could not remove the files, or they would belong
// to the wrong user, we create none, take no locks and watch for changes instead.
type access struct {
	path string
	// parameters and setup are for each connection.
	parameters, setup string
	// watched, if the access takes no locks, is the database and its log as they were found.
	watched map[string]os.FileInfo
	// frozen, in rollback mode, is the database as it was once locked. SQLite's
	// writers cannot change it from then on, but cp can.
	frozen os.FileInfo
	// checkpoints, in WAL mode, does the job of frozen.
	checkpoints *checkpointWatch
	// blocksWriters says that the read lock keeps other programs from committing.
	blocksWriters bool
	// guard keeps the rest of the process from dropping the connections' locks.
	guard *filelock.Guard
}

func (a *access) locks() bool { return a.watched == nil }

// readers has the usage of each database that this process is reading, by resolved path.
var readers struct {
	sync.Mutex
	of map[string]*usage
}

// usage counts the snapshots of a database, and says which of its companions they caused to be created.
type usage struct {
	snapshots  int
	createdWAL bool
	createdSHM bool
}

// enter chooses the access to the database at a resolved path. Each enter needs a leave.
func enter(path string, info os.FileInfo, h *header) *access {
	readers.Lock()
	defer readers.Unlock()
	if readers.of == nil {
		readers.of = map[string]*usage{}
	}
	if readers.of[path] == nil {
		readers.of[path] = &usage{}
	}
	v, a := readers.of[path], &access{path: path, guard: filelock.Protect(path, path+shmSuffix)}
	v.snapshots++
	wal, shm := statOrNil(path+walSuffix), statOrNil(path+shmSuffix)
	switch {
	case wal == nil && !h.isWAL(), wal != nil && shm != nil:
	case canRemoveCompanions(path, info):
		v.createdWAL, v.createdSHM = v.createdWAL || wal == nil, v.createdSHM || shm == nil
	case wal == nil:
		a.parameters, a.watched = "immutable=1", map[string]os.FileInfo{path: info}
	default:
		// In this locking mode SQLite indexes the log in its own memory.
		a.parameters, a.setup = capi.WithoutLocks, "PRAGMA locking_mode = EXCLUSIVE"
		a.watched = map[string]os.FileInfo{path: info, path + walSuffix: wal}
	}
	return a
}

func statOrNil(path string) os.FileInfo {
	info, _ := os.Stat(path) // Whatever the reason, the file is of no use.
	return info
}

// canRemoveCompanions is a variable because tests may run as root, for whom it is always true.
var canRemoveCompanions = func(path string, info os.FileInfo) bool {
	// Root gives the companions to the database's owner.
	stat, known := info.Sys().(*syscall.Stat_t)
	return known && (os.Geteuid() == 0 || os.Geteuid() == int(stat.Uid)) &&
		unix.Access(path, unix.W_OK) == nil && unix.Access(filepath.Dir(path), unix.W_OK) == nil
}

// leave follows the close of a snapshot's last connection.
func (a *access) leave() {
	defer a.guard.End()
	readers.Lock()
	defer readers.Unlock()
	v := readers.of[a.path]
	if v.snapshots--; v.snapshots > 0 {
		return
	}
	delete(readers.of, a.path)
	if !v.createdWAL && !v.createdSHM {
		return
	}
	// A companion that cannot be removed does no harm.
	capi.WhileUnused(a.path, func() {
		if wal := statOrNil(a.path + walSuffix); v.createdWAL && wal != nil && wal.Size() == 0 {
			_ = os.Remove(a.path + walSuffix)
		}
		if v.createdSHM {
			_ = os.Remove(a.path + shmSuffix)
		}
	})
}
