package fileset

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/sources/internal/store"
)

// Each calls visit for every file, in parallel, until one call fails. Of several faults it gives that of the first
// file, so that the error is the same on every run.
//
// A few goroutines share the files. One for each file would spend longer growing its stack than reading a small footer.
func Each(ctx context.Context, files []File, visit func(ctx context.Context, i int) error) error {
	const mostOpenFiles = 32
	workers := min(4*runtime.GOMAXPROCS(0), mostOpenFiles)
	if len(files) > 0 && store.IsURL(files[0].Path) {
		workers = store.MostRequests
	}
	faults := make([]error, len(files))
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < len(files) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			if faults[i] = visit(ctx, i); faults[i] != nil {
				next.Store(int64(len(files)))
			}
		}
	}
	var others sync.WaitGroup
	for range min(workers, len(files)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return cmp.Or(ctx.Err(), cmp.Or(faults...))
}
