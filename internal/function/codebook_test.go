package function

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

func recode(f *Bound, from *vector.Vector) (*vector.Vector, error) {
	call := &Call{Args: []Arg{{Vector: from}}, Out: &vector.Vector{}}
	call.Begin(f.Result, from.Len())
	return call.Out, f.NewKernel()(call)
}

func TestCodebookGivesEqualTextsOneCode(t *testing.T) {
	const distinct = 1000
	book := NewCodebook()
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			texts := vector.New(types.Text, 3000)
			for i := range texts.Str[1:] {
				texts.Str[i] = strconv.Itoa(i * (2*worker + 1) % distinct)
			}
			codes, err := recode(book.Encoder(), texts)
			back, otherErr := recode(book.Decoder(), codes)
			for i, text := range texts.Str {
				if err != nil || otherErr != nil || back.Str[i] != text || back.Dict.Values[back.Codes[i]] != text {
					t.Errorf("%q came back as %q: %v", text, back.Str[i], errors.Join(err, otherErr))
					return
				}
			}
		})
	}
	workers.Wait()
	if got := len(book.current().Values); got != distinct+1 || book.Code(types.TextValue("")).I64 != 0 {
		t.Errorf("%d texts have codes, want %d and the empty one first", got, distinct+1)
	}
}

func TestCodebookReservesItsMemory(t *testing.T) {
	book, full := NewCodebook(), errors.New("full")
	book.Reserve = func(int64) error { return full }
	texts := vector.New(types.Text, 1)
	texts.Str[0] = "new"
	if _, err := recode(book.Encoder(), texts); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkCodebook numbers a scan's texts with a new codebook, and with a Go map in place of its table.
func BenchmarkCodebook(b *testing.B) {
	const rows = 200_000
	for _, distinct := range []int{25, 10_000, rows} {
		texts := make([]string, rows)
		for i, n := range rand.New(rand.NewPCG(1, 2)).Perm(rows) {
			texts[i] = fmt.Sprintf("Customer#%09d", n%distinct)
		}
		measure := func(name string, newCoder func() func(string) int64) {
			b.Run(fmt.Sprintf("%d/%s", distinct, name), func(b *testing.B) {
				for b.Loop() {
					code := newCoder()
					for _, text := range texts {
						code(text)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
			})
		}
		measure("own", func() func(string) int64 { return NewCodebook().code })
		measure("map", func() func(string) int64 {
			// The slots only make keep take its largest blocks.
			book, codes := &Codebook{slots: make([]uint64, 16<<10)}, map[string]int64{}
			return func(text string) int64 {
				code, found := codes[text]
				if !found {
					code, text = int64(len(book.texts)), book.keep(text)
					codes[text], book.texts = code, append(book.texts, text)
				}
				return code
			}
		})
	}
}
