package exchange

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/testing/vectortest"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func newStore(t testing.TB, limit int64, batchRows int, spillAll bool) (*Store, *memory.Account) {
	budget, dir := memory.NewBudget(limit), t.TempDir()
	store := NewStore(budget, Config{
		BatchRows: batchRows, SpillAll: spillAll, CreateFile: func() (File, error) { return CreateFile(dir) },
	})
	t.Cleanup(func() {
		budget.Close()
		_ = store.Close()
	})
	return store, budget.NewAccount()
}

func readRows(account *memory.Account, pages []*Page, columns int) (rows []string, err error) {
	reader := NewReader(account, AllColumns(columns))
	defer reader.Close()
	err = reader.Each(pages, func(b *vector.Batch) error {
		rows = append(rows, vectortest.Lines(b)...)
		return nil
	})
	return rows, err
}

func TestRowsComeBackWholeAndEqualKeysStayTogether(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		store, account := newStore(t, 8<<20, rapid.SampledFrom([]int{3, 4096}).Draw(r, "batch"),
			rapid.Bool().Draw(r, "spill"))
		schema := vectortest.Schema().Draw(r, "schema")
		e := store.New(account, schema, Options{
			Partitions: rapid.IntRange(1, 9).Draw(r, "partitions"), Keys: []int{0}, Measure: true,
		})
		var want []string
		for range rapid.IntRange(1, 2).Draw(r, "writers") {
			writer := e.NewWriter(1 << 16)
			for _, b := range rapid.SliceOfN(vectortest.Batch(schema, 200), 0, 3).Draw(r, "batches") {
				want = append(want, vectortest.Lines(b)...)
				if err := writer.Push(b); err != nil {
					r.Fatal(err)
				}
			}
			if err := writer.Close(); err != nil {
				r.Fatal(err)
			}
		}
		var got []string
		home := map[string]int{}
		for p := range e.Partitions() {
			rows, err := readRows(account, e.Pages(p, 1), len(schema))
			if err != nil {
				r.Fatal(err)
			}
			for _, row := range rows {
				key, _, _ := strings.Cut(row, vectortest.Separator)
				if before, seen := home[key]; seen && before != p {
					r.Fatalf("key %s is in partitions %d and %d", key, before, p)
				}
				home[key] = p
			}
			got = append(got, rows...)
		}
		table, err := Load(account, schema, e.AllPages(), AllColumns(len(schema)), Parallel{Workers: 1, Run: serially})
		if err != nil {
			r.Fatal(err)
		}
		if loaded := vectortest.Lines(&table.Batch); !slices.Equal(loaded, got) {
			r.Fatalf("the table holds %q, and the pages %q", loaded, got)
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			r.Fatalf("read %q, wrote %q", got, want)
		}
		table.Free()
		if e.Free(); account.Budget().Used() != 0 {
			r.Fatalf("%d bytes are still reserved", account.Budget().Used())
		}
	})
}

func serially(n int, task func(int) error) (err error) {
	for i := range n {
		err = errors.Join(err, task(i))
	}
	return err
}

func counting(first, n int) *vector.Batch {
	column := vector.New(types.BigInt, n)
	for i := range n {
		column.I64[i] = int64(first + i)
	}
	return &vector.Batch{Columns: []*vector.Vector{column}, Rows: n}
}

func TestPagesGiveWayToTheBudget(t *testing.T) {
	const limit, batches = 1 << 20, 200
	store, account := newStore(t, limit, vector.BatchRows, false)
	e := store.New(account, []types.Type{types.BigInt}, Options{Partitions: 4, Keys: []int{0}, Measure: true})
	writer := e.NewWriter(limit / 4)
	for i := range batches {
		if err := writer.Push(counting(i*vector.BatchRows, vector.BatchRows)); err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	var sum int64
	err := NewReader(account, []int{0}).Each(e.AllPages(), func(b *vector.Batch) error {
		for _, value := range b.Columns[0].I64 {
			sum += value
		}
		return nil
	})
	const rows = batches * vector.BatchRows
	if err != nil || sum != rows*(rows-1)/2 {
		t.Errorf("the values add up to %d (%v)", sum, err)
	}
	if peak, spilled := account.Budget().Peak(), account.Spilled.Load(); peak > limit || spilled < 8*rows-limit ||
		store.PeakDemand() < 8*rows {
		t.Errorf("peak %d, spilled %d, demand %d", peak, spilled, store.PeakDemand())
	}
	if s := e.Sketch(0); math.Abs(s.Distinct()/rows-1) > 0.1 || s.Min != 0 || s.Max != rows-1 {
		t.Errorf("the sketch has %v values from %d to %d", s.Distinct(), s.Min, s.Max)
	}
}

func TestSketchFindsAHotValueOnlyWhereThereIsOne(t *testing.T) {
	var even, skewed Sketch
	for i := range 50 {
		b := counting(i*4000, 4000)
		even.Add(b.Columns[0])
		for row := 0; row < b.Rows; row += 2 {
			b.Columns[0].I64[row] = -7
		}
		skewed.Add(b.Columns[0])
	}
	if value, share := even.Hot(); share != 0 {
		t.Errorf("%v is hot among distinct values", value)
	}
	if value, share := skewed.Hot(); value.I64 != -7 || math.Abs(share-0.5) > 0.15 {
		t.Errorf("the hot value is %v, in %v of the rows", value, share)
	}
}

func TestSpillFileIsPrivateAndHasNoName(t *testing.T) {
	dir := t.TempDir()
	file, err := CreateFile(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	names, _ := os.ReadDir(dir)
	info, err := file.(*os.File).Stat()
	if err != nil || len(names) != 0 || info.Mode().Perm() != 0o600 {
		t.Errorf("names %v, file %v, error %v", names, info.Mode(), err)
	}
}

// bytesFile is a spill file that a test can damage.
type bytesFile struct{ data []byte }

func (f *bytesFile) Close() error { return nil }

func (f *bytesFile) Truncate(size int64) error {
	f.data = f.data[:size]
	return nil
}

func (f *bytesFile) WriteAt(p []byte, _ int64) (int, error) {
	f.data = append(f.data, p...)
	return len(p), nil
}

func (f *bytesFile) ReadAt(p []byte, offset int64) (int, error) {
	if n := copy(p, f.data[min(offset, int64(len(f.data))):]); n < len(p) {
		return n, io.EOF
	}
	return len(p), nil
}

func TestDiscardGivesBackTheSpillFileAndKeepsOtherRows(t *testing.T) {
	file, budget := &bytesFile{}, memory.NewBudget(8<<20)
	defer budget.Close()
	store := NewStore(budget, Config{
		BatchRows: 64, SpillAll: true, CreateFile: func() (File, error) { return file, nil },
	})
	b := counting(0, 200)
	write := func(account *memory.Account) []*Page {
		writer := store.New(account, []types.Type{types.BigInt}, Options{}).NewWriter(0)
		if err := writer.Push(b); err != nil {
			t.Fatal(err)
		}
		pages, err := writer.Take()
		if err != nil {
			t.Fatal(err)
		}
		return pages
	}
	kept, dropped := budget.NewAccount(), budget.NewAccount()
	before := write(kept)
	store.Mark(true)
	write(dropped)
	between, size := write(kept), len(file.data)
	write(dropped)
	if err := store.Discard([]*memory.Account{dropped}); err != nil || len(file.data) != size {
		t.Errorf("the file has %d bytes, not %d: %v", len(file.data), size, err)
	}
	for _, pages := range [][]*Page{before, between, write(kept)} {
		if rows, err := readRows(kept, pages, 1); err != nil || !slices.Equal(rows, vectortest.Lines(b)) {
			t.Errorf("%d rows and the error %v", len(rows), err)
		}
	}
}

func FuzzDamagedSpillFile(f *testing.F) {
	f.Add(uint16(0), []byte{0xff, 0xff, 0xff, 0xff, 0x7f}, uint16(0))
	f.Add(uint16(40), []byte{1}, uint16(0))
	f.Add(uint16(0), []byte{}, uint16(3))
	f.Add(uint16(0), []byte{}, uint16(0))
	f.Fuzz(func(t *testing.T, at uint16, patch []byte, cut uint16) {
		file, budget := &bytesFile{}, memory.NewBudget(8<<20)
		defer budget.Close()
		store := NewStore(budget, Config{
			BatchRows: 64, SpillAll: true, CreateFile: func() (File, error) { return file, nil },
		})
		account := budget.NewAccount()
		b := counting(0, 200)
		b.Columns = append(b.Columns, vector.New(types.Text, b.Rows))
		for i := range b.Rows {
			b.Columns[1].Set(i, types.Value{Type: types.Text, Null: i%7 == 0, Str: fmt.Sprint("row ", i)})
		}
		writer := store.New(account, []types.Type{types.BigInt, types.Text}, Options{}).NewWriter(0)
		if err := writer.Push(b); err != nil {
			t.Fatal(err)
		}
		pages, err := writer.Take()
		if err != nil {
			t.Fatal(err)
		}
		intact := slices.Clone(file.data)
		copy(file.data[int(at)%len(file.data):], patch)
		file.data = file.data[:len(file.data)-int(cut)%len(file.data)]
		rows, err := readRows(account, pages, 2)
		if slices.Equal(file.data, intact) != (err == nil) || (err == nil && !slices.Equal(rows, vectortest.Lines(b))) {
			t.Errorf("%d rows and the error %v", len(rows), err)
		}
	})
}

func BenchmarkPartitionedWrite(b *testing.B) {
	store, account := newStore(b, 1<<30, vector.BatchRows, false)
	batch := counting(0, vector.BatchRows)
	batch.Columns = append(batch.Columns, batch.Columns[0], batch.Columns[0])
	b.SetBytes(256 * vector.BatchRows)
	for b.Loop() {
		e := store.New(account, slices.Repeat([]types.Type{types.BigInt}, 3),
			Options{Partitions: 32, Keys: []int{0}, Measure: true})
		writer := e.NewWriter(16 << 20)
		for range 256 {
			if err := writer.Push(batch); err != nil {
				b.Fatal(err)
			}
		}
		if err := writer.Close(); err != nil {
			b.Fatal(err)
		}
		e.Free()
	}
}

func TestPagesStayWholeWhileOthersEvictAndFreeThem(t *testing.T) {
	const workers, rounds, batchRows = 6, 40, 512
	store, account := newStore(t, 256<<10, batchRows, false)
	write := func(first int) ([]*Page, error) {
		writer := store.New(account, []types.Type{types.BigInt}, Options{}).NewWriter(0)
		for i := range 16 {
			if err := writer.Push(counting(first+i*batchRows, batchRows)); err != nil {
				return nil, err
			}
		}
		return writer.Take()
	}
	check := func(pages []*Page, next int, consume bool) error {
		reader, read := NewReader(account, []int{0}), 0
		defer reader.Close()
		return reader.Each(pages, func(b *vector.Batch) error {
			if read++; consume {
				Free(pages[read-1 : read])
			}
			if !slices.Equal(b.Columns[0].I64, counting(next, b.Rows).Columns[0].I64) {
				return fmt.Errorf("the page from %d holds other values", next)
			}
			next += b.Rows
			return nil
		})
	}
	shared, err := write(0)
	if err != nil {
		t.Fatal(err)
	}
	var group errgroup.Group
	for worker := range workers {
		group.Go(func() (err error) {
			for round := 0; round < rounds && err == nil; round++ {
				var own []*Page
				own, err = write(worker<<24 + round)
				err = errors.Join(err, check(shared, 0, false), check(own, worker<<24+round, true))
			}
			return err
		})
	}
	err = group.Wait()
	Free(shared)
	if used := account.Budget().Used(); err != nil || used != 0 || account.Spilled.Load() == 0 {
		t.Errorf("%d bytes are left and %d spilled: %v", used, account.Spilled.Load(), err)
	}
}

func TestTheStoreForgetsFreedPages(t *testing.T) {
	store, account := newStore(t, 1<<20, 1, false)
	writer := store.New(account, []types.Type{types.BigInt}, Options{}).NewWriter(0)
	for i := range 20_000 {
		err := writer.Push(counting(i, 1))
		pages, closing := writer.Take()
		if err != nil || closing != nil {
			t.Fatal(err, closing)
		}
		Free(pages)
	}
	if known := len(store.resident) + store.newest.Load().depth; known > 4096 {
		t.Errorf("the store still knows %d pages", known)
	}
}

func TestLongRowsAreSpilledInPieces(t *testing.T) {
	store, account := newStore(t, 16<<20, 4096, true)
	writer := store.New(account, []types.Type{types.Text}, Options{}).NewWriter(1 << 16)
	column := vector.New(types.Text, 0)
	for _, length := range []int{extentBytes, extentBytes + 1, 3*extentBytes + 7, 1} {
		column.Str = append(column.Str, strings.Repeat("0123456", length)[:length])
	}
	b := &vector.Batch{Columns: []*vector.Vector{column}, Rows: column.Len()}
	pushed := writer.Push(b)
	pages, taken := writer.Take()
	got, read := readRows(account, pages, 1)
	if err := errors.Join(pushed, taken, read); err != nil || !slices.Equal(got, vectortest.Lines(b)) {
		t.Fatalf("the rows came back changed: %v", err)
	}
	if pages[0].disk.next != nil || pages[1].disk.next == nil {
		t.Error("the pages are not cut at extentBytes")
	}
}

func TestRecordsOfSpilledPagesCountAgainstTheBudget(t *testing.T) {
	const pages = 100
	store, account := newStore(t, 1<<20, 1, true)
	store.freePages = 30
	e := store.New(account, []types.Type{types.BigInt}, Options{})
	writer := e.NewWriter(0)
	if err := errors.Join(writer.Push(counting(0, pages)), writer.Close()); err != nil {
		t.Fatal(err)
	}
	if used := account.Budget().Used(); used != (pages-30)*pageRecordBytes {
		t.Errorf("%d bytes are reserved for %d pages on disk", used, pages)
	}
	if e.Free(); account.Budget().Used() != 0 {
		t.Errorf("%d bytes are still reserved", account.Budget().Used())
	}
}
