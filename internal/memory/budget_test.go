package memory

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func TestBlocksNeverOverlapAndAreAllCounted(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		budget := NewBudget(8 << 20)
		defer budget.Close()
		account, counted := budget.NewAccount(), int64(0)
		var held [][]byte
		for step := range byte(40) {
			if len(held) > 0 && rapid.IntRange(0, 2).Draw(r, "free") == 0 {
				i := rapid.IntRange(0, len(held)-1).Draw(r, "which")
				if block := held[i]; bytes.Count(block, block[:1]) != len(block) {
					r.Fatalf("a block of %d bytes was written through another", len(block))
				}
				counted -= int64(BlockSize(len(held[i])))
				account.Free(held[i])
				held = slices.Delete(held, i, i+1)
				continue
			}
			size := rapid.SampledFrom([]int{1, 4097, 70_000, 1 << 20, 1<<20 + 1, 3 << 20}).Draw(r, "size")
			block, err := Make[byte](account, size)
			if fits := counted+int64(BlockSize(size)) <= budget.Limit(); fits != (err == nil) {
				r.Fatalf("%d bytes beside %d: %v", size, counted, err)
			}
			if err != nil {
				continue
			}
			if bytes.Count(block, []byte{0}) != size {
				r.Fatalf("a block of %d bytes is not zero", size)
			}
			copy(block, bytes.Repeat([]byte{step + 1}, size))
			held, counted = append(held, block), counted+int64(BlockSize(size))
		}
		if budget.Used() != counted {
			r.Fatalf("%d bytes are reserved, not %d", budget.Used(), counted)
		}
	})
}

func TestPressureIsRelievedBeforeARefusal(t *testing.T) {
	budget := NewBudget(100)
	pages, table := budget.NewAccount(), budget.NewAccount()
	spillable := int64(80)
	budget.OnPressure(func(int64) (freed int64, _ error) {
		freed, spillable = spillable, 0
		pages.Release(freed)
		return freed, nil
	})
	if err := errors.Join(pages.Reserve(80), table.Reserve(60)); err != nil || budget.Used() != 60 ||
		budget.Peak() != 80 {
		t.Fatalf("%d used, %d at most: %v", budget.Used(), budget.Peak(), err)
	}
	if err := table.Reserve(60); err == nil || !strings.Contains(err.Error(), "limit of 100 B") ||
		!strings.Contains(err.Error(), "--memory-limit 16MiB") {
		t.Fatalf("the refusal is %v", err)
	}
}

func TestHolesLeftByPagesGiveWayToATable(t *testing.T) {
	const limit, page = 64 << 20, 64 << 10
	budget := NewBudget(limit)
	defer budget.Close()
	account, pages := budget.NewAccount(), make([][]byte, limit/page)
	for i := range pages {
		var err error
		if pages[i], err = account.Alloc(page); err != nil {
			t.Fatal(err)
		}
		pages[i][0], pages[i][page-1] = 1, 1
	}
	var kept [][]byte
	for i, block := range pages {
		if i%4 == 0 {
			kept = append(kept, block)
		} else {
			account.Free(block)
		}
	}
	if _, err := account.Alloc(limit / 4 * 3); err != nil || blocks.partBytes.Load() > scatteredBytes {
		t.Fatalf("%d bytes of holes stay beside a full budget: %v", blocks.partBytes.Load(), err)
	}
	if slices.ContainsFunc(kept, func(block []byte) bool { return block[0] != 1 || block[page-1] != 1 }) {
		t.Fatal("a page in use lost its contents")
	}
}

func TestBlocksMayBeFreedOnAnotherCore(t *testing.T) {
	const workers, each = 8, 500
	budget := NewBudget(1 << 30)
	defer budget.Close()
	account, passed := budget.NewAccount(), make(chan []byte, 64)
	var makers, takers sync.WaitGroup
	for worker := range workers {
		makers.Go(func() {
			for i := range each {
				block, err := account.Alloc(4096 << (i % 10))
				if err != nil {
					t.Error(err)
					return
				}
				block[0], block[len(block)-1] = byte(worker+i), byte(worker+i)
				passed <- block
			}
		})
		takers.Go(func() {
			for block := range passed {
				if block[0] != block[len(block)-1] {
					t.Errorf("a block of %d bytes was written through another", len(block))
				}
				account.Free(block)
			}
		})
	}
	makers.Wait()
	close(passed)
	takers.Wait()
	if budget.Used() != 0 || blocks.partBytes.Load() != 0 {
		t.Errorf("%d bytes are reserved, and %d lie in slabs that were not joined again", budget.Used(),
			blocks.partBytes.Load())
	}
}

// With -cpu 1,2,… the time for a page should fall in proportion.
func BenchmarkPageFromEveryCore(b *testing.B) {
	budget := NewBudget(8 << 30)
	defer budget.Close()
	account := budget.NewAccount()
	b.RunParallel(func(pb *testing.PB) {
		var held [16][]byte
		for i := 0; pb.Next(); i++ {
			account.Free(held[i%len(held)])
			held[i%len(held)], _ = account.Alloc(32 << 10)
		}
	})
}
