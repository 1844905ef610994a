package join

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/daftui/daftui/engine/internal/exchange"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/vector"
)

// A recursion probes one build side again and again, often with a few rows. If that side is too large for a table, it
// is sorted once into small pages. A probe row then visits only the pages whose zones it may meet (see zones.go), and
// each page is a table of its own while it is visited. So a round takes time by its own rows.
//
// Pages are visited in order, so the first match of an as-of join is in the first page that has any. Each branch of an
// OR has a copy of the side in its own order, and outputs its share of the pairs.

const (
	leastPageBytes = 8 << 10
	// mostPages bounds what the zones of all copies take on the Go heap.
	mostPages = 16 << 10
)

// Paged is a build side in sorted pages, which can be spilled.
type Paged struct {
	account *memory.Account
	scales  []scale
	copies  []pagedCopy
	// emitted has the build rows that have come out in this round, if the join gives those.
	emitted rowSet
}

type pagedCopy struct {
	Side
	branch int
	share  share
	// tree is a binary heap. Its second half has the extents of the pages, and any other node covers its children.
	tree []extent
}

func (s *Spec) pageBytes(build Side) int64 {
	_, size := exchange.Size(build.Pages)
	return max(leastPageBytes, size*int64(len(s.choices))/mostPages)
}

// PagedRows is the most probe rows for which visiting pages costs less than joining the whole build side. It is zero
// if the join has nothing to search by, or outputs the build rows that no probe row leads to.
func (s *Spec) PagedRows(build Side) int64 {
	const rowsPerPage = 2
	if s.BuildRows != None && s.BuildRows != Matched ||
		len(s.BuildKeys) == 0 && !slices.ContainsFunc(s.branches, branch.linksSides) {
		return 0
	}
	_, size := exchange.Size(build.Pages)
	return rowsPerPage * (size/s.pageBytes(build) + 1)
}

// NewPaged sorts a build side into pages. The caller must free them.
func (t Team) NewPaged(build Side) (_ *Paged, err error) {
	x := &Paged{account: t.Env.Account}
	if x.scales, err = t.sampleScales(build); err == nil && t.Spec.BuildRows == Matched {
		x.emitted, err = memory.Make[uint64](x.account, vector.Words(int(build.rows())))
	}
	for i := 0; i < len(t.Spec.choices) && err == nil; i++ {
		var sorted zoned
		branch := t.Spec.choices[i].first
		if sorted, err = t.cluster(build, buildSide, branch, x.scales, t.Spec.pageBytes(build)); err == nil {
			x.copies = append(x.copies, pagedCopy{
				Side: sorted.Side, branch: branch, tree: newExtentTree(sorted.zones, branch),
				share: share{scales: x.scales, earlier: t.Spec.choices[:i], own: t.Spec.choices[i : i+1]},
			})
		}
	}
	if err != nil {
		x.Free()
		return nil, err
	}
	return x, nil
}

// Free gives up the pages.
func (x *Paged) Free() {
	for _, c := range x.copies {
		c.release()
	}
	freeScales(x.scales)
	x.account.Free(memory.Bytes(x.emitted))
}

func newExtentTree(zones []zone, branch int) []extent {
	leaves := 1 << bits.Len(uint(len(zones)))
	tree := slices.Repeat([]extent{noExtent}, 2*leaves)
	for i, z := range zones {
		tree[leaves+i] = z[branch]
	}
	for node := leaves - 1; node > 0; node-- {
		tree[node] = tree[2*node].with(tree[2*node+1])
	}
	return tree
}

const noPage = math.MaxInt

// nextPage gives the first page from page on that a row may meet, or noPage.
func (c *pagedCopy) nextPage(b *branch, row extent, page int) int {
	leaves := len(c.tree) / 2
	for node := leaves + page; node > 0; {
		switch {
		case !b.mayMeet(row, c.tree[node]):
			if node >>= bits.TrailingZeros(^uint(node)); node > 0 { // Up past the right children.
				node++
			}
		case node >= leaves:
			return node - leaves
		default:
			node *= 2
		}
	}
	return noPage
}

// JoinPaged joins the rows of one round.
func (t Team) JoinPaged(x *Paged, probe Side) error {
	clear(x.emitted)
	pieces := Cut(probe.Pages, t.Workers)
	return t.Run(len(pieces), func(p *Prober, i int) error {
		return pieces[i].Each(t.Env, probe.Columns, func(b *vector.Batch) error {
			found := make([]bool, b.Rows)
			for i := range x.copies {
				if err := p.visitPages(x, &x.copies[i], b, found); err != nil {
					return err
				}
			}
			p.begin(nil, b, true)
			copy(p.found, found)
			p.publish(true)
			return p.emitProbeRows()
		})
	})
}

// visitPages loads each page once, for all the rows of a batch that may meet it.
func (p *Prober) visitPages(x *Paged, c *pagedCopy, b *vector.Batch, found []bool) error {
	placer, err := p.placer(probeSide, x.scales)
	if err != nil {
		return err
	}
	placer.take(b)
	l, branch := placer.locate(c.branch), &p.spec.branches[c.branch]
	places, next := make([]extent, b.Rows), make([]int, b.Rows)
	advance := func(row int32, page int) {
		if next[row] = noPage; !found[row] || !p.spec.oneMatchIsEnough() {
			next[row] = c.nextPage(branch, places[row], page)
		}
	}
	for row := range int32(b.Rows) {
		places[row] = l.extentOf(int(row))
		advance(row, 0)
	}
	var rows []int32
	visitors := vector.NewBatch(len(b.Columns))
	for page := slices.Min(next); page != noPage; page = slices.Min(next) {
		rows = rows[:0]
		for row, wanted := range next {
			if wanted == page {
				rows = append(rows, int32(row))
			}
		}
		for i, column := range b.Columns {
			visitors.Columns[i].Gather(column, rows)
		}
		visitors.Rows = len(rows)
		build := Side{Schema: c.Schema, Pages: c.Pages[page : page+1], Columns: c.Columns}
		err := p.alone().withTable(build, 0, func(table *Table) error {
			table.share = &c.share
			return p.visit(table, visitors, rows, found, x.emitted)
		})
		if err = cmp.Or(err, p.env.Context.Err()); err != nil {
			return err
		}
		for _, row := range rows {
			advance(row, page+1)
		}
	}
	return nil
}

// visit probes the table of one page. The visitors are those rows of the batch that found describes.
func (p *Prober) visit(table *Table, visitors *vector.Batch, rows []int32, found []bool, emitted rowSet) error {
	p.begin(table, visitors, true)
	vector.GatherSlice(p.found, found, rows)
	if err := p.match(); err != nil {
		return err
	}
	for i, row := range rows {
		found[row] = p.found[i]
	}
	if p.spec.BuildRows == None {
		return nil
	}
	emitted.add(numbersOf(&table.rows.Batch), table.matched)
	return p.emitBuildRows(table, 0, table.size)
}
