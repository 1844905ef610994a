package page

import "sync"

// In a page of 8-byte numbers, Snappy spells nearly every number as one item: a literal of up to four
// bytes, or none, and a copy that ends the word. So the word is the one at the copy's offset, with its
// low bytes replaced: one load and one store. A copy from one word back may be longer, as a run of equal
// numbers, and then that word is stored over and over. Anything else is odd, and is made byte by byte.
//
// Where an item begins depends on all before it. So a survey first works out, with vectors, what the item
// would be at every place of the input. The loop that follows the items then only looks things up.

const (
	surveyBytes = 2 << 10
	// surveyReach is how far past the surveyed input an item may end, and a load may reach.
	surveyReach = 32
	// sourceBias less an offset fits 16 bits, and is under 8 for the offsets that lie within a word.
	sourceBias = 1<<16 + 7 //nolint:unused // The assembly uses it.
	// wordsReach is how far past its limit makeWords may write.
	wordsReach = 128
)

// survey describes the item at each place. A size is in bytes of input, and a length in bytes of output.
//
//nolint:unused // The assembly uses the fields.
type survey struct {
	// sources has sourceBias less the offset, or a number under 8 if the item is odd.
	sources            [surveyBytes + surveyReach]uint16
	literalBits, sizes [surveyBytes + surveyReach]uint8
	// These spare the loop from waiting on each size in turn. Only surveyWords sets them.
	sizesOfTwo, sizesOfFour [surveyBytes + surveyReach]uint8
	// Only surveyRuns sets these. A run is a copy from one word back, without a literal.
	lengths, runLengths, runSizes [surveyBytes + surveyReach]uint8
}

var surveyPool = sync.Pool{New: func() any { return new(survey) }}

// snappyByWords does what snappyRunGo does for one survey of input, and counts the odd items.
// Unless hasRuns is set, runs are odd.
func snappyByWords(dst []byte, at int, src []byte, hasRuns bool) (end, used, odd int) {
	n, limit := min(surveyBytes, len(src)-surveyReach)&^31, len(dst)-wordsReach
	if n <= 0 {
		return at, 0, 0
	}
	s := surveyPool.Get().(*survey)
	defer surveyPool.Put(s)
	if hasRuns {
		surveyRuns(s, &src[0], n)
	} else {
		surveyWords(s, &src[0], n)
	}
	clear(s.sources[n : n+surveyReach])
	for at < limit {
		var met, size int
		at, used, met = makeWords(s, &src[0], used, n, &dst[0], at, limit, hasRuns)
		if odd += met; used >= n {
			break
		}
		at, size = snappyRunGo(dst, at, at+1, src[used:])
		odd += size / 16 // The survey of a long literal was of no use.
		if used += size; size == 0 || used >= n {
			break
		}
	}
	return at, used, odd
}

// surveyWords describes n places, a multiple of 32. It takes only items of exactly one word.
//
//go:noescape
func surveyWords(s *survey, src *byte, n int)

// surveyRuns also takes shorter items, and runs.
//
//go:noescape
func surveyRuns(s *survey, src *byte, n int)

// makeWords makes items from a place on. It stops past n, past the output's limit, or before an
// element that is invalid or rare.
//
//go:noescape
func makeWords(s *survey, src *byte, place, n int, dst *byte, at, limit int, hasRuns bool) (end, used, odd int)
