package function

import "unsafe"

// TextStore holds the text that the calls of one evaluator make for one batch, and bounds it. The size of that text
// cannot be known in advance, so the store counts it as it is made, and stops the batch when there is too much.
type TextStore struct {
	// Room is how many bytes the calls may make without asking. The store keeps as much storage between batches.
	Room int
	// Exceed is asked before the total goes past Room. Its error stops the batch.
	Exceed func(total int) error

	storage []byte
	made    int
	err     error
}

// Reset takes back all text made so far.
func (s *TextStore) Reset() { s.storage, s.made, s.err = s.storage[:0], 0, nil }

// Made is the number of bytes made since Reset.
func (s *TextStore) Made() int { return s.made }

// Err is the refusal that stopped the batch, if there was one. The calls' results are then incomplete.
func (s *TextStore) Err() error { return s.err }

// mayMake reports whether the store takes so many more bytes. If not, it fails the batch.
func (c *Call) mayMake(bytes int) bool {
	s := c.Text
	if s.made+bytes <= s.Room {
		return true
	}
	if s.err == nil {
		s.err = s.Exceed(s.made + bytes)
	}
	c.fail(s.err)
	return s.err == nil
}

// buffer is an empty slice in which to build the current row's text for keep.
func (c *Call) buffer() []byte { return c.Text.storage[len(c.Text.storage):] }

// keep turns what was appended to buffer into a string that lasts until the store is reset.
func (c *Call) keep(built []byte) string {
	const firstSize = 4096
	s := c.Text
	if len(built) == 0 || s.made+len(built) > s.Room && !c.mayMake(len(built)) {
		return ""
	}
	s.made += len(built)
	switch spare := c.buffer(); {
	case cap(spare) > 0 && &spare[:1][0] == &built[0]:
		s.storage = s.storage[:len(s.storage)+len(built)]
	case cap(s.storage) < s.Room:
		// The text outgrew the storage and has its own. Earlier rows keep the old storage alive.
		s.storage = make([]byte, 0, min(max(2*cap(s.storage), firstSize), s.Room))
	}
	return unsafe.String(&built[0], len(built))
}

// textMark is how far a store was filled.
type textMark struct{ stored, made int }

func (s *TextStore) mark() textMark { return textMark{len(s.storage), s.made} }

// rewind takes back the text made since a mark.
func (s *TextStore) rewind(to textMark) {
	s.storage, s.made = s.storage[:min(to.stored, len(s.storage))], to.made
}
