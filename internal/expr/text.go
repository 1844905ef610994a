package expr

import (
	"errors"
	"fmt"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
)

// The text that expressions make lies on the Go heap, and a full batch of repeat('x', 1000000) would take 4 GB. So
// an evaluator has a fixed room for text. When some rows need more, it drops what it has computed and tries half as
// many. That is safe because evaluating has no effects, and cheap because a failed try has made no more text than
// the room holds. The number of rows carries over to the next batch, and doubles again when the text gets shorter.
// A single row cannot be split: what it makes beyond the room is reserved from the query's budget, or refused.

// longestConstant is the most text that Fold makes. The planner has no budget to charge.
const longestConstant = 4 << 20

var errTooMuchText = errors.New("internal error: some rows made too much text, and were not split")

// textRoom bounds the text of one evaluator or predicate.
type textRoom struct {
	store function.TextStore
	// account may be nil, and then a single row may make any amount of text.
	account *memory.Account
	// reserved is what the current rows have taken from account.
	reserved int64
	// step is the most rows to try at once, and canSplit says whether the current rows are several.
	step     int
	canSplit bool
}

func newTextRoom(account *memory.Account) *textRoom {
	r := &textRoom{account: account, step: 2 * vector.BatchRows}
	r.store.Room, r.store.Exceed = memory.MostScratch, r.exceed
	if account != nil {
		r.store.Room = account.Budget().Scratch()
	}
	return r
}

func (r *textRoom) exceed(total int) error {
	if r.canSplit {
		return errTooMuchText
	}
	// Text that grows by appending leaves about as much again for the collector.
	more := 2*int64(total-r.store.Room) - r.reserved
	if r.account == nil || more <= 0 {
		return nil
	}
	if err := r.account.Reserve(more); err != nil {
		return err
	}
	r.reserved += more
	return nil
}

// begin takes back the text of the last rows.
func (r *textRoom) begin(canSplit bool) {
	r.release()
	r.store.Reset()
	r.canSplit = canSplit
}

func (r *textRoom) release() {
	if r.reserved > 0 {
		r.account.Release(r.reserved)
		r.reserved = 0
	}
}

// try runs compute on the first n of so many rows, for an n whose text fits.
func (r *textRoom) try(rows int, compute func(n int) error) (n int, err error) {
	for {
		n = min(rows, r.step)
		r.begin(n > 1)
		if err = compute(n); !errors.Is(err, errTooMuchText) {
			break
		}
		r.step = (n + 1) / 2
	}
	if n == r.step && r.store.Made() < r.store.Room/4 {
		r.step *= 2
	}
	return n, err
}

// foldingStore is for the text of a constant.
func (c *compiler) foldingStore() (store *function.TextStore, done func(kept int)) {
	if c.room == nil {
		refuse := func(int) error {
			return fmt.Errorf("a constant may hold at most %d MiB of text", longestConstant>>20)
		}
		return &function.TextStore{Room: longestConstant, Exceed: refuse}, func(int) {}
	}
	room := newTextRoom(c.room.account)
	return &room.store, func(kept int) {
		// A constant that was too long for the planner stays reserved until the query ends.
		if kept > longestConstant {
			room.reserved -= min(room.reserved, int64(kept))
		}
		room.release()
	}
}

// lookupRoom is the text that one of the lookups may keep. A dictionary that needs more is computed row by row.
func (c *compiler) lookupRoom() int { return 2 * c.room.store.Room / max(c.textLookups, 1) }

// makingTextIn sends the text of the calls compiled from now on to a store, until the function that it gives is called.
func (c *compiler) makingTextIn(store *function.TextStore) (restore func()) {
	before := c.text
	c.text = store
	return func() { c.text = before }
}
