package parquet

import (
	"iter"
	"math"
	"sync"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/parquet/format"
	"github.com/daftui/daftui/sources/internal/prune"
)

// Statistics is worked out on first use, as a query asks about few of a table's columns.
func (t *table) Statistics(field int) catalog.Statistics {
	t.describeRemote.Do(t.describeAllIfRemote)
	return t.statisticsOf(t.field(field))
}

// describeAllIfRemote spares the planner a round trip for each column that it asks about, by making them all at once.
// Of a wide table, it asks about too small a part for that.
func (t *table) describeAllIfRemote() {
	const mostColumns = 32
	if len(t.files) == 0 || !t.files[0].isRemote || len(t.columns) > mostColumns {
		return
	}
	var all sync.WaitGroup
	for _, c := range t.columns {
		all.Go(func() { t.statisticsOf(c) })
	}
	all.Wait()
}

func (t *table) statisticsOf(c *tableColumn) catalog.Statistics {
	c.describe.Do(func() { c.statistics = t.describe(c) })
	return c.statistics
}

// tally adds up what footers say about a column.
type tally struct {
	prune.Union
	declaredSorted        bool
	nulls, values, plains float64
	constants             map[types.Value]bool
	// largest is the chunk with the most values, which stands for the others.
	largest       *format.Chunk
	largestFile   *file
	largestValues int64
	coverage      coverage
}

func (t *table) describe(c *tableColumn) catalog.Statistics {
	y := tally{declaredSorted: true, constants: map[types.Value]bool{}}
	var spare vector.Vector
	for _, f := range t.files {
		for i := range f.footer.RowGroups {
			if group := &f.footer.RowGroups[i]; group.Rows > 0 {
				s := f.recorded(c, group, &spare)
				y.Add(s)
				y.addCounts(f, f.stored(c), group, s)
			}
		}
	}
	stats := y.Statistics()
	if y.values == 0 {
		stats.NullFraction = float64(min(t.rows, 1))
		return stats
	}
	if c.isPosition {
		stats.Distinct = float64(stats.Max.I64 + 1)
		return stats
	}
	stats.NullFraction = y.nulls / float64(t.rows)
	stats.Sorted = stats.Sorted || y.Parts == 1 && y.declaredSorted
	stats.Distinct, stats.Width = y.distinctAndWidth(t, stats.Sorted)
	if c.Type.Layout() != types.LayoutString {
		stats.Width = 0
	}
	if stats.Min != nil && c.Type.Layout() == types.LayoutInt64 {
		stats.Distinct = min(stats.Distinct, float64(stats.Max.I64)-float64(stats.Min.I64)+1)
	}
	return stats
}

func (y *tally) addCounts(f *file, stored *storedColumn, group *format.RowGroup, s prune.Range) {
	if !s.MayBeValue {
		y.nulls += float64(group.Rows)
		return
	}
	if stored != nil && stored.typ == types.Null { // The column is refused, which is for the scan to say.
		stored = nil
	}
	values := group.Rows
	y.declaredSorted = y.declaredSorted && stored != nil && stored.plan == nil && group.SortedBy == stored.node.Leaf
	switch {
	case stored == nil:
		y.constants[s.Low] = true
	case stored.plan != nil:
		y.plains += float64(rawBytes(stored, group))
	default:
		chunk := &group.Chunks[stored.node.Leaf]
		values -= min(max(chunk.Nulls, 0), values)
		if s.Bounded {
			y.coverage.add(s.Low, s.High, float64(values))
		}
		if y.plains += float64(chunk.RawBytes - 4*values); values > y.largestValues {
			y.largest, y.largestFile, y.largestValues = chunk, f, values
		}
	}
	y.values += float64(values)
	y.nulls += float64(group.Rows - values)
}

// distinctAndWidth gives zero for what it does not know.
func (y *tally) distinctAndWidth(t *table, sorted bool) (distinct, width float64) {
	width = max(y.plains/y.values, 0)
	if y.largest == nil {
		for value := range y.constants {
			width += float64(len(value.Str)) / float64(len(y.constants))
		}
		return float64(len(y.constants)), width
	}
	seen, values := float64(y.largest.Distinct), float64(y.largestValues)
	if entries, bytes := t.dictionarySize(y.largestFile, y.largest); entries > 0 {
		// Much more than codes after the dictionary means that the writer gave up on it.
		codes := values*(math.Log2(float64(entries))+2)/8 + float64(y.largest.Values)/4 + 1024
		if float64(y.largest.RawBytes-int64(bytes)) <= 1.25*codes {
			seen, width = float64(entries), max(float64(bytes)/float64(entries)-4, 0)
		}
	}
	switch {
	case seen <= 0:
		return 0, width
	case sorted && seen > 1:
		return min(seen/values, 1) * y.values, width
	case sorted:
		return float64(y.Ascents + 1), width
	}
	seen = min(seen, values)
	even := prune.ExtrapolateDistinct(seen, values, y.values)
	// Bounds give only a rough figure, so they count only where they clearly contradict an even spread.
	if clustered := min(math.Round(seen/y.coverage.share()), y.values); clustered > 2*even {
		return clustered, width
	}
	return even, width
}

// dictionarySize reads the header of a chunk's dictionary page. As this serves
// estimates alone, a fault gives zeros here, and is reported by the scan.
func (t *table) dictionarySize(f *file, chunk *format.Chunk) (entries, bytes int) {
	if !chunk.Encodings.HasDictionary() || chunk.Start < 0 || chunk.Start >= f.Size {
		return 0, 0
	}
	h, err := f.open(t.ctx, t.store)
	if err != nil {
		return 0, 0
	}
	defer h.Close()
	data := make([]byte, min(64, f.Size-chunk.Start))
	if err := h.ReadAt(t.ctx, data, chunk.Start); err != nil {
		return 0, 0
	}
	header, _, err := format.ParsePageHeader(data)
	if err != nil || header.Kind != format.DictionaryPage {
		return 0, 0
	}
	return header.Values, header.RawBytes
}

// chunks yields those that a column reads in a row group: one for each of its leaves.
func (s *storedColumn) chunks(group *format.RowGroup) iter.Seq[*format.Chunk] {
	return func(yield func(*format.Chunk) bool) {
		if s == nil {
			return
		}
		for _, leaf := range s.leaves {
			if !yield(&group.Chunks[leaf.Node.Leaf]) {
				return
			}
		}
	}
}

// plausible keeps a damaged size from upsetting the sums and estimates that it goes into.
func plausible(bytes int64) int64 { return min(max(bytes, 0), 1<<36) }

func rawBytes(s *storedColumn, group *format.RowGroup) (bytes int64) {
	for chunk := range s.chunks(group) {
		bytes += plausible(chunk.RawBytes)
	}
	return bytes
}
