package text

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/daftui/daftui/internal/vector"
)

// The survey works on all parts of a file at once, although nothing in a part says where a record begins: a line
// break may lie inside a quoted field. So each worker guesses, parses from there, and notes where the first record
// after its part begins. A guess was right if it is the place that the part before it noted, given that that one was
// right. The first part needs no guess. A part whose guess was wrong is parsed again from the right place, and what
// it first found, a fault included, counts for nothing.

// piece is whole records of one file.
type piece struct {
	file             *file
	start, end, rows int64
	extract          *extract
	// lastRow is the text of its last row of CSV, unless that is very long, and lastStart the offset of that.
	lastRow   []byte
	lastStart int64
}

// leftOut counts the lines that gave no row, where that is worth a warning.
type leftOut struct{ blank, headers, malformed int64 }

func (l *leftOut) add(other leftOut) {
	l.blank, l.headers, l.malformed = l.blank+other.blank, l.headers+other.headers, l.malformed+other.malformed
}

// tally is what a survey has found, in one piece or in all.
type tally struct {
	piece
	// root has the columns as its fields.
	root   shape
	left   leftOut
	wanted func(name string) bool
	// cells are those of the wanted columns in the last batch.
	cells []cellsOf
	// err is what stopped the survey of a piece.
	err    error
	pieces []piece
}

// column finds or adds a column, which key identifies.
func (t *tally) column(key, name string) *shape {
	known := len(t.root.fields)
	c := t.root.field(key)
	if len(t.root.fields) > known {
		c.name, c.unsurveyed = name, !t.wanted(name)
	}
	return c
}

// part is the records of a file that begin after one offset, up to and at another.
type part struct {
	file        *file
	after, last int64
}

func (p part) isFirst() bool { return p.after < p.file.start }

const requestsAtOnce = 16

// workers is how many windows the survey has at once. Together they take at most a quarter of the memory.
func (s *Source) workers(remote bool) int {
	const windowBytes = 512 << 10
	if remote {
		return requestsAtOnce
	}
	return int(max(min(int64(s.Threads), s.Account.Budget().Limit()/4/windowBytes), 1))
}

func (s *Source) cutParts() (parts []part) {
	const least, most, fewestEach = 256 << 10, 4 << 20, 8
	var total int64
	for _, f := range s.files {
		total += f.size
	}
	size := cmp.Or(int64(s.pieceBytes), min(max(total/int64(fewestEach*max(s.Threads, 1)), least), most))
	for _, f := range s.files {
		after := f.start - 1
		for ; !f.streamed && after+size+size/4 < f.size; after += size {
			parts = append(parts, part{f, after, after + size})
		}
		parts = append(parts, part{f, after, toEnd})
	}
	return parts
}

// survey reads all records, and looks at the values of the wanted columns. It may be asked to extract them too.
func (s *Source) survey(ctx context.Context, wanted func(name string) bool, extracts bool) (*tally, error) {
	windows := make([]window, s.workers(slices.ContainsFunc(s.files, (*file).isFetched)))
	for i := range windows {
		windows[i].account = s.Account
		defer windows[i].free()
	}
	all := &tally{}
	newTally := func(p part, start int64) *tally {
		t := &tally{piece: piece{file: p.file, start: start, end: start}, wanted: wanted}
		if extracts {
			t.extract = &extract{account: s.Account}
			s.extracts = append(s.extracts, t.extract)
		}
		return t
	}
	for rest := s.cutParts(); len(rest) > 0; {
		parts := rest[:min(len(rest), len(windows)*partsPerWorker(len(all.root.fields)))]
		rest = rest[len(parts):]
		tallies := make([]*tally, len(parts))
		for i, p := range parts {
			if tallies[i] = newTally(p, -1); p.isFirst() {
				tallies[i].start = p.file.start
			}
		}
		err := inParallel(ctx, len(windows), len(parts), func(worker, i int) error {
			tallies[i].err = s.surveyPart(ctx, &windows[worker], parts[i], tallies[i])
			return nil
		})
		if err != nil {
			return nil, err
		}
		for i, t := range tallies {
			if _, isFault := errors.AsType[*fault](t.err); !parts[i].isFirst() && (t.start != all.end || isFault) {
				t.extract.discard()
				t = newTally(parts[i], all.end)
				t.err = s.surveyPart(ctx, &windows[0], parts[i], t)
			}
			if t.err == nil {
				t.err = all.merge(t)
			}
			if t.err != nil {
				return nil, s.explain(ctx, t.file, t.err)
			}
		}
	}
	return all, nil
}

// partsPerWorker is the length of a round. It bounds the memory of the tallies, and the work that a fault wastes.
func partsPerWorker(knownColumns int) int {
	const mostParts, mostTallied = 32, 4096
	if knownColumns == 0 {
		return 1
	}
	return min(mostTallied/knownColumns+1, mostParts)
}

func (t *tally) merge(next *tally) error {
	t.end, t.rows = next.end, t.rows+next.rows
	if next.rows > 0 {
		t.pieces = append(t.pieces, next.piece)
	}
	t.left.add(next.left)
	if t.root.mergeFields(&next.root); len(t.root.fields) > mostColumns {
		return &fault{next.start, tooManyKeys}
	}
	if layout := next.file.csv; layout != nil {
		for _, theirs := range next.root.fields {
			t.root.field(theirs.key).noteSigns(layout.delimiter, theirs.signs)
		}
	}
	return nil
}

// surveyPart begins at the tally's start. If that is -1, it guesses one, and leaves it so if it cannot.
func (s *Source) surveyPart(ctx context.Context, w *window, p part, t *tally) error {
	start, guesses := t.start, t.start < 0
	if guesses {
		start = p.after
	}
	from, err := s.reopen(ctx, p.file, start)
	if err != nil {
		return err
	}
	defer from.close()
	if err = w.open(from, start, s.windowSize(p.file)); err != nil {
		return err
	}
	records := s.newParser(p.file, t.wanted)
	if guesses {
		if err = w.fill(p.last); err != nil {
			return err
		}
		offset, found := records.guess(w.text())
		if !found {
			return nil
		}
		// After a wrong guess, the rest of the file may look like one quoted field.
		w.advance(offset)
		t.start, w.most = w.offset, 2*len(w.buffer)
	}
	records.observe(t, 0, 0) // A file without rows has columns too.
	err = w.batches(ctx, records, p.last, func(text string, rows int) error {
		t.cells, t.rows = t.cells[:0], t.rows+int64(rows)
		records.observe(t, rows, w.offset)
		t.extract.add(rows, t.cells)
		return s.checkUTF8(text)
	})
	t.end, t.cells = w.offset, nil
	return err
}

func (s *Source) newParser(f *file, wanted func(key string) bool) parser {
	if f.csv != nil {
		return newCSVParser(f.csv, &s.Options, vector.BatchRows)
	}
	return newJSONParser(f, &s.Options, vector.BatchRows, false, wanted)
}

// inParallel calls visit for each number below n, until one call fails.
func inParallel(ctx context.Context, workers, n int, visit func(worker, i int) error) error {
	faults := make([]error, workers)
	var next atomic.Int64
	var group sync.WaitGroup
	for worker := range min(workers, n) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				if faults[worker] = visit(worker, i); faults[worker] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(ctx.Err(), cmp.Or(faults...))
}
