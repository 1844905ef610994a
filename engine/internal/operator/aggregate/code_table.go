package aggregate

import (
	"github.com/daftui/daftui/engine/internal/operator"
	"github.com/daftui/daftui/internal/kernel"
	"github.com/daftui/daftui/internal/memory"
)

// codeTable gives each of a few codes out of very many a place in an array, by linear probing. It is only a cache:
// when it is full, it starts again.
type codeTable struct {
	account *memory.Account
	room    int64
	// codes has each place's code plus one, and known has its group plus one.
	codes []uint64
	known []int32
	used  int
	// asked and added count rows since the table was last judged.
	asked, added int
}

// makeRoom readies the table for n new codes. It reports false if they do not fit, or if codes hardly repeat.
func (t *codeTable) makeRoom(n int) (bool, error) {
	const trialRows, placeBytes = 256 << 10, 12
	if asked, added := t.asked, t.added; asked >= trialRows {
		if t.asked, t.added = 0, 0; 8*added > 7*asked {
			return false, nil
		}
	}
	if 2*(t.used+n) <= len(t.codes) {
		return true, nil
	}
	size := 4 * capacityFor(t.used+n)
	if placeBytes*int64(size+len(t.codes)) > t.room {
		t.clear()
		return 2*n <= len(t.codes), nil
	}
	old := *t
	defer old.free()
	t.codes, t.known = nil, nil
	if err := operator.Regrow(t.account, &t.codes, size); err != nil {
		return false, err
	}
	if err := operator.Regrow(t.account, &t.known, size); err != nil {
		return false, err
	}
	for from, code := range old.codes {
		if code != 0 {
			to := find(t.codes, code)
			t.codes[to], t.known[to] = code, old.known[from]
		}
	}
	return true, nil
}

// find gives the place that holds a code, or else the empty one where it belongs.
func find(codes []uint64, code uint64) uint32 {
	mask := uint32(len(codes) - 1)
	place := uint32(kernel.Mix(code)>>32) & mask
	for codes[place] != code && codes[place] != 0 {
		place = (place + 1) & mask
	}
	return place
}

// place writes the place of each code, and gives the array that places index.
func (t *codeTable) place(codes []uint64, places []uint32) (known []int32) {
	held, added := t.codes, 0
	for i, code := range codes {
		place := find(held, code+1)
		if places[i] = place; held[place] == 0 {
			held[place] = code + 1
			added++
		}
	}
	t.used, t.asked, t.added = t.used+added, t.asked+len(codes), t.added+added
	return t.known
}

func (t *codeTable) clear() {
	if t.used > 0 {
		clear(t.codes)
		clear(t.known)
	}
	t.used = 0
}

func (t *codeTable) free() {
	operator.Release(t.account, &t.codes)
	operator.Release(t.account, &t.known)
	t.used = 0
}
