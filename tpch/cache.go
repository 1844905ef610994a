package tpch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// cacheVersion names the cache's folder. It changes whenever the generated data does.
const cacheVersion = "v1"

// Cached returns the folder of tables, or the SQLite file, in the user's cache
// folder, and generates it first if it is not there. Only then is progress called.
// A data set takes its name when it is whole, and one process generates at a time.
func Cached(ctx context.Context, scale float64, format string, progress func(done, total int64)) (string, error) {
	return cached(ctx, Options{Scale: scale, Format: cmp.Or(format, FormatParquet), Progress: progress})
}

// CachedSkewed is Cached for Parquet tables with hot keys.
func CachedSkewed(ctx context.Context, scale float64, progress func(done, total int64)) (string, error) {
	return cached(ctx, Options{Scale: scale, Skew: true, Format: FormatParquet, Progress: progress})
}

func cached(ctx context.Context, options Options) (string, error) {
	scale, format := options.Scale, options.Format
	root, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder for the TPC-H tables (%w): "+
			"set XDG_CACHE_HOME, or use daftui tpch gen", err)
	}
	root = filepath.Join(root, "daftui", "tpch", cacheVersion)
	options.Path, options.Part, options.Parts = root, 1, 1
	if err := options.check(); err != nil {
		return "", err
	}
	name := "sf" + strconv.FormatFloat(float64(sizeOf(scale).thousandths)/1000, 'f', -1, 64) + "-" + format
	if options.Skew {
		name += "-skewed"
	}
	folder := filepath.Join(root, name)
	if !isWhole(folder, format) {
		if err := fillCache(ctx, folder, options); err != nil {
			return "", fmt.Errorf("generating TPC-H at scale %v: %w", scale, err)
		}
	}
	return dataPath(folder, format), nil
}

func dataPath(folder, format string) string {
	if format == FormatSQLite {
		return filepath.Join(folder, "tpch.db")
	}
	return folder
}

// isWhole looks for every file, since cache cleaners remove files one by one.
func isWhole(folder, format string) bool {
	present := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0
	}
	if format == FormatSQLite {
		return present(dataPath(folder, format))
	}
	for _, name := range Tables() {
		if !present(filepath.Join(folder, name+"."+format)) {
			return false
		}
	}
	return true
}

func fillCache(ctx context.Context, folder string, options Options) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o777); err != nil {
		return err
	}
	unlock, err := lock(ctx, folder+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if isWhole(folder, options.Format) {
		return nil
	}
	// Under the lock, whatever is at either path was left by a process that has ended.
	partial := folder + ".partial"
	for _, stale := range []string{partial, folder} {
		if err := os.RemoveAll(stale); err != nil {
			return err
		}
	}
	defer func() { _ = os.RemoveAll(partial) }()
	options.Path = dataPath(partial, options.Format)
	if err := Generate(ctx, options); err != nil {
		return err
	}
	return os.Rename(partial, folder)
}

// lock takes a file lock, which the system frees if the process dies.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	type outcome struct {
		unlock func()
		err    error
	}
	locked := make(chan outcome)
	go func() {
		unlock, err := lockedfile.MutexAt(path).Lock()
		select {
		case locked <- outcome{unlock, err}:
		case <-ctx.Done():
			if err == nil {
				unlock()
			}
		}
	}()
	select {
	case result := <-locked:
		return result.unlock, result.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
