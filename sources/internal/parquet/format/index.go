package format

import "sort"

// Span is where a structure lies in a file. Start is zero if there is none, and Bytes if the footer does not tell.
type Span struct{ Start, Bytes int64 }

// PageLocation is a data page's entry in its chunk's offset index.
type PageLocation struct {
	// Start is that of the page's header. FirstRow counts from the start of the row group.
	Start, FirstRow int64
}

// ParseOffsetIndex parses an OffsetIndex structure. It checks that the pages ascend within the chunk and its rows.
func ParseOffsetIndex(data []byte, chunk *Chunk, rows int64) (pages []PageLocation, err error) {
	t := &thrift{data: data}
	for f := (field{}); t.next(&f); {
		if f.id != 1 {
			t.skip(f)
			continue
		}
		t.structs(f, func(int) { pages = append(pages, t.pageLocation()) })
	}
	if t.err != nil {
		return nil, t.err
	}
	if len(pages) == 0 || pages[0].FirstRow != 0 {
		return nil, errMalformed
	}
	last := PageLocation{chunk.Start - 1, -1}
	for _, p := range pages {
		if p.Start <= last.Start || p.Start-chunk.Start >= chunk.Bytes ||
			p.FirstRow <= last.FirstRow || p.FirstRow >= rows {
			return nil, errMalformed
		}
		last = p
	}
	return pages, nil
}

func (t *thrift) pageLocation() (p PageLocation) {
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 1:
			p.Start = t.int(f)
		case 3:
			p.FirstRow = t.int(f)
		default:
			t.skip(f)
		}
	}
	return p
}

// PageStatistics is a data page's entry in its chunk's column index. The fields are as in Chunk.
type PageStatistics struct {
	Min, Max []byte
	Nulls    int64
}

// ParseColumnIndex parses a ColumnIndex structure of so many pages. The bounds point into data.
//
// A page that is marked as having only NULLs just has no bounds. Its count of NULLs says more, because some
// writers put that mark on pages for which they kept no statistics.
func ParseColumnIndex(data []byte, count int) ([]PageStatistics, error) {
	t, pages, unbounded := &thrift{data: data}, make([]PageStatistics, count), make([]bool, count)
	for i := range pages {
		pages[i].Nulls = -1
	}
	for f := (field{}); t.next(&f); {
		if f.id < 1 || f.id == 4 || f.id > 5 {
			t.skip(f)
			continue
		}
		n, element := t.list(f)
		if n != count {
			t.fail(errMalformed)
		}
		for i := 0; i < n && t.err == nil; i++ {
			switch f.id {
			case 1:
				unbounded[i] = t.byte() == wireTrue
			case 2:
				pages[i].Min = t.binary(element)
			case 3:
				pages[i].Max = t.binary(element)
			case 5:
				pages[i].Nulls = t.int(element)
			}
		}
	}
	for i := range pages {
		if unbounded[i] {
			pages[i].Min, pages[i].Max = nil, nil
		}
	}
	return pages, t.err
}

// PageOf finds the page that holds a row.
func PageOf(pages []PageLocation, row int64) int {
	return sort.Search(len(pages), func(i int) bool { return pages[i].FirstRow > row }) - 1
}
