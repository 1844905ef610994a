package tpch

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func useEmptyCache(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
}

func TestCacheIsFilledOnce(t *testing.T) {
	useEmptyCache(t)
	for _, format := range allFormats {
		var generations atomic.Int32
		var callers sync.WaitGroup
		for range 4 {
			callers.Go(func() {
				path, err := Cached(t.Context(), 0.001, format, func(done, _ int64) {
					if done == 0 {
						generations.Add(1)
					}
				})
				if _, missing := os.Stat(path); err != nil || missing != nil {
					t.Errorf("%s: %v, %v", format, err, missing)
				}
			})
		}
		if callers.Wait(); generations.Load() != 1 {
			t.Errorf("%s was generated %d times", format, generations.Load())
		}
	}
}

func TestUnfinishedCacheIsMadeAgain(t *testing.T) {
	useEmptyCache(t)
	want := contents(t, generate(t, Options{Scale: 0.001}))
	isMadeAgain := func(after string) string {
		folder, err := Cached(t.Context(), 0.001, FormatParquet, nil)
		if must(t, err); !maps.Equal(contents(t, folder), want) {
			t.Errorf("the data is not whole after %s", after)
		}
		return folder
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Cached(ctx, 0.001, FormatParquet, func(int64, int64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	folder := isMadeAgain("an interruption")

	must(t, os.Remove(filepath.Join(folder, "part.parquet")))
	isMadeAgain("a cleaner took a file")

	must(t, os.Truncate(filepath.Join(folder, "lineitem.parquet"), 100))
	must(t, os.Rename(folder, folder+".partial"))
	isMadeAgain("a process was killed")
}
