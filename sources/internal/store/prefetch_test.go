package store

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/planner/catalog"
)

var errInjected = errors.New("injected")

// faulty is a store of one remote file. It counts the reads, and fails one of them.
type faulty struct {
	Store
	File
	failAt       int64
	reads, bytes atomic.Int64
}

var content = sync.OnceValue(func() []byte {
	content := make([]byte, 6<<20)
	must(rand.NewChaCha8([32]byte{}).Read(content))
	return content
})

var remoteFile = Info{Path: "s3://lake/f", Size: 6 << 20}

func newFaulty(failAt int64) *faulty {
	return &faulty{File: InMemory(remoteFile, content()), failAt: failAt}
}

func (f *faulty) Open(context.Context, Info) (File, error) { return f, nil }

func (f *faulty) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if f.bytes.Add(int64(len(p))); f.reads.Add(1) == f.failAt {
		return errInjected
	}
	return f.File.ReadAt(ctx, p, offset)
}

func randomNeeds(random *rand.Rand) (needs []Need) {
	for at := int64(0); at < remoteFile.Size-1<<20; {
		need := Need{File: &remoteFile, Partly: random.IntN(8) == 0}
		for n := random.IntN(5); n > 0 && at < remoteFile.Size-1<<20; n-- {
			r := Range{at + random.Int64N(2)*random.Int64N(150_000), 1 + random.Int64N(1<<random.IntN(20))}
			need.Ranges, at = append(need.Ranges, r), r.end()
		}
		needs = append(needs, need)
	}
	return needs
}

// readSideBySide reads a need's ranges as a scan does. If strays is set, it also skips, and goes back.
func readSideBySide(t *testing.T, c *Cursor, need *Need, random *rand.Rand, strays bool) error {
	left := slices.Clone(need.Ranges)
	for len(left) > 0 {
		r := &left[random.IntN(len(left))]
		got, at := make([]byte, min(r.Length, 1+random.Int64N(100_000))), r.Offset
		if strays {
			at = max(at+random.Int64N(200_000)-100_000, 0)
		}
		if err := c.ReadAt(t.Context(), got, at); err != nil {
			return err
		}
		if !bytes.Equal(got, content()[at:][:len(got)]) {
			t.Errorf("other bytes at %d", at)
		}
		r.Offset, r.Length = r.Offset+int64(len(got)), r.Length-int64(len(got))
		left = slices.DeleteFunc(left, func(r Range) bool { return r.Length == 0 })
	}
	return nil
}

// scan runs the needs on three workers, and checks that all memory comes back.
func scan(t *testing.T, from Store, needs []Need, seed uint64, limit int64, strays bool) (peak, allowed int64, _ error) {
	const workers = 3
	budget := memory.NewBudget(limit)
	budget.Poison()
	defer budget.Close()
	p := NewPrefetcher(t.Context(), from, &catalog.ScanRequest{Workers: workers, AheadBytes: 3 << 20}, needs)
	var next atomic.Int64
	var running sync.WaitGroup
	cursors, faults := make([]*Cursor, workers), make([]error, workers)
	for w := range workers {
		running.Go(func() {
			cursors[w] = p.NewCursor(budget.NewAccount())
			random := rand.New(rand.NewPCG(seed, uint64(w)))
			for i := int(next.Add(1) - 1); i < len(needs) && faults[w] == nil; i = int(next.Add(1) - 1) {
				cursors[w].Start(i)
				faults[w] = readSideBySide(t, cursors[w], &needs[i], random, strays)
				cursors[w].Drop(i)
			}
		})
	}
	running.Wait()
	for _, c := range cursors {
		c.Close()
	}
	if budget.Used() != 0 {
		t.Errorf("seed %d: %d bytes are still held", seed, budget.Used())
	}
	return budget.Peak(), workers * p.ReaderBytes(), errors.Join(faults...)
}

func TestEveryByteIsFetchedOnceInsideTheMemory(t *testing.T) {
	for seed := range uint64(20) {
		needs, from := randomNeeds(rand.New(rand.NewPCG(seed, 9))), newFaulty(0)
		peak, allowed, err := scan(t, from, needs, seed, 1<<30, false)
		if err != nil || peak > allowed || from.bytes.Load() > remoteFile.Size {
			t.Errorf("seed %d: held %d of %d, fetched %d, error %v", seed, peak, allowed, from.bytes.Load(), err)
		}
	}
}

func TestReadsOffThePlanAndWithoutMemoryAreRight(t *testing.T) {
	for seed := range uint64(20) {
		needs := randomNeeds(rand.New(rand.NewPCG(seed, 9)))
		if _, _, err := scan(t, newFaulty(0), needs, seed, int64(1)<<(12+seed%12), true); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestEachFailedRequestFailsTheScan(t *testing.T) {
	needs, whole := randomNeeds(rand.New(rand.NewPCG(1, 9))), newFaulty(0)
	_, _, err := scan(t, whole, needs, 1, 1<<30, false)
	check(err)
	for failAt := int64(1); failAt <= whole.reads.Load(); failAt += 3 {
		if _, _, err := scan(t, newFaulty(failAt), needs, 1, 1<<30, false); !errors.Is(err, errInjected) {
			t.Errorf("request %d: got %v", failAt, err)
		}
	}
}

func TestCloseRangesAreMergedAndLongOnesDivided(t *testing.T) {
	const k = 1 << 10
	need := Need{File: &remoteFile, Ranges: []Range{
		{20 * k, 5 * k}, {0, 10 * k}, {200 * k, k}, {201 * k, 600 * k}, {801 * k, k}, {-5, 2}, {1 << 40, 9},
	}}
	var got []Range
	for _, b := range need.inOrderOfUse(need.cut(256 * k)) {
		got = append(got, Range{b.Offset / k, b.Length / k})
	}
	if want := []Range{{0, 25}, {200, 1}, {201, 256}, {801, 1}, {457, 256}, {713, 88}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestOnlyAScanThatReadsAllLooksFarAhead(t *testing.T) {
	var needs []Need
	for i := range int64(20) {
		needs = append(needs, Need{File: &remoteFile, Ranges: []Range{{i << 18, 100}}})
	}
	for limit, want := range map[int64]int64{0: 20, 10: 1} {
		from, budget := newFaulty(0), memory.NewBudget(1<<30)
		request := &catalog.ScanRequest{Limit: limit, AheadBytes: 1 << 26}
		c := NewPrefetcher(t.Context(), from, request, needs).NewCursor(budget.NewAccount())
		c.Start(0)
		if c.Close(); from.reads.Load() != want {
			t.Errorf("under the limit %d, %d requests were sent at the start", limit, from.reads.Load())
		}
		budget.Close()
	}
}
