package estimate

import (
	"math"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/planner/logical"
)

// Costs are nanoseconds of one core's time. These are for one row or one value.
const (
	fileValueCost   = 2
	fileByteCost    = 0.7
	termCost        = 1
	copyRowCost     = 4
	copyByteCost    = 0.4
	denseInsertCost = 4
	hashInsertCost  = 14
	denseProbeCost  = 1.5
	hashProbeCost   = 6
	// RuntimeFilterCost is for testing one row against a runtime filter.
	RuntimeFilterCost = 0.7
	// PairCost is for testing one pair of rows in a join without keys.
	PairCost = 3
)

// Work is the cost of producing a node's rows.
type Work struct {
	// Fixed is paid whatever happens; Avoidable shrinks with the rows that a runtime filter keeps.
	Fixed, Avoidable float64
	// Of a scan of columns: how many no condition reads, how many pages each has, and their part of Fixed.
	columns, pages, paged float64
}

// Skipped is the part of Fixed that is saved after all, if some runtime filters keep a share of a scan's rows so small
// that most pages have none. Each filter reads a column, and is taken to drop as much as any other.
func (w Work) Skipped(rows, share float64, filters int) float64 {
	kept := max(1, rows*share)
	if w.columns == 0 || filters == 0 || kept >= w.pages {
		return 0
	}
	read := max(1, math.Ceil(float64(filters)*math.Log(w.pages/rows)/math.Log(share)))
	return w.paged * max(0, 1-read/w.columns) * (1 - kept/w.pages)
}

// Total is the cost without a runtime filter.
func (w Work) Total() float64 { return w.Fixed + w.Avoidable }

// CopyCost is for writing rows to an exchange.
func CopyCost(rows, width float64) float64 { return rows * (copyRowCost + copyByteCost*width) }

// LoadCost is for copying the rows of a build side from their exchange into the table's own columns.
func LoadCost(rows, width float64) float64 { return rows * copyByteCost * width }

// BuildCost is for making a hash table of rows that are in an exchange.
func BuildCost(rows float64, dense bool) float64 {
	if dense {
		return rows * denseInsertCost * cachePenalty(rows)
	}
	return rows * hashInsertCost * cachePenalty(rows)
}

// ProbeCost is for looking up rows in a hash table.
func ProbeCost(rows, tableRows float64, dense bool) float64 {
	if dense {
		return rows * denseProbeCost * cachePenalty(tableRows)
	}
	return rows * hashProbeCost * cachePenalty(tableRows)
}

// OutputCost is for gathering a join's rows.
func OutputCost(rows, width float64) float64 { return rows * (1.5 + min(width, 128)/8) }

// TableBytes is the memory that a hash table takes with its rows.
func TableBytes(rows, width float64) float64 { return rows * (width + 16) }

// cachePenalty grows from 1 to 3 as a table outgrows the processor's caches.
func cachePenalty(rows float64) float64 {
	const cachedRows = 32 << 10
	if rows <= cachedRows {
		return 1
	}
	return min(3, 1+0.3*math.Log2(rows/cachedRows))
}

// Work estimates the cost of a whole subplan as it stands.
func (e *Estimator) Work(node logical.Node) Work {
	work := e.OwnWork(node)
	for _, child := range node.Children() {
		below := e.Work(child)
		work.Fixed, work.Avoidable = work.Fixed+below.Fixed, work.Avoidable+below.Avoidable
	}
	return work
}

// OwnWork estimates the cost of one node, without its inputs.
func (e *Estimator) OwnWork(node logical.Node) Work {
	r := e.Of(node)
	switch n := node.(type) {
	case *logical.Scan:
		return e.scanWork(n)
	case *logical.Finished:
		if !n.Plain {
			return Work{Fixed: BuildCost(r.Rows, false)}
		}
		return Work{Fixed: r.Rows * termCost}
	case *logical.Join:
		probe, build := e.Of(n.Left), e.Of(n.Right)
		if n.BuildLeft {
			probe, build = build, probe
		}
		building := CopyCost(build.Rows, 16) + BuildCost(build.Rows, false)
		return Work{Avoidable: building + ProbeCost(probe.Rows, build.Rows, true) + OutputCost(r.Rows, 16)}
	case *logical.Aggregate:
		rows := e.Of(n.Input).Rows
		cost := rows * termCost * float64(len(n.Calls))
		if len(n.Keys) > 0 {
			cost += ProbeCost(rows, r.Rows, false) + CopyCost(r.Rows, 8*float64(len(r.Columns))) +
				BuildCost(r.Rows, false)
		}
		return Work{Avoidable: cost}
	case *logical.Sort, *logical.Window:
		return Work{Avoidable: CopyCost(r.Rows, 8*float64(len(r.Columns))) + 4*r.Rows*math.Log2(r.Rows+1)}
	case *logical.Filter:
		return Work{Avoidable: e.Of(n.Input).Rows * termCost}
	case *logical.With:
		return Work{}
	}
	return Work{Avoidable: r.Rows * termCost}
}

func (e *Estimator) scanWork(scan *logical.Scan) Work {
	all := e.unfiltered(scan)
	if traits := catalog.TraitsOf(scan.Table); traits.StoresRows() {
		return rowScanWork(scan, traits, all.Rows, e.Of(scan).Rows)
	}
	// A page is decompressed if a filter keeps any of its rows; values are decoded only for kept rows.
	const decodedShare, pageRows = 0.5, 32 << 10
	tested := logical.ColumnSet(nil).WithReads(scan.Filters...)
	kept := min(1, e.Of(scan).Rows/all.Rows)
	work := Work{Fixed: all.Rows * termCost * float64(len(scan.Filters)), pages: all.Rows / pageRows}
	for i := range all.Columns {
		cost := all.Rows * valueCost(&all.Columns[i])
		if tested.Has(all.Columns[i].ID) {
			work.Fixed += cost
			continue
		}
		work.columns, work.paged = work.columns+1, work.paged+cost*(1-decodedShare)
		work.Fixed += cost * (1 - decodedShare)
		work.Avoidable += cost * decodedShare * kept
	}
	return work
}

// rowScanWork is for a table that steps through every row, or through those that an index finds, and hands over the
// ones that pass its conditions.
func rowScanWork(scan *logical.Scan, traits catalog.Traits, rows, kept float64) Work {
	handed := kept * float64(scan.Output) * traits.ValueCost
	stepped := rows * (traits.RowCost + traits.ValueCost*float64(len(scan.Filters)))
	tested := logical.ColumnSet(nil).WithReads(scan.Filters...)
	for i, column := range scan.Read {
		if tested.Has(column.ID) && traits.Searches(scan.Fields[i]) {
			stepped = min(stepped, kept*traits.SearchCost)
		}
	}
	return Work{Fixed: stepped + 0.7*handed, Avoidable: 0.3 * handed}
}

func valueCost(c *Column) float64 {
	const dictionaryValues = 4096
	if c.Width <= stringViewBytes || c.Known && c.Domain <= dictionaryValues {
		return fileValueCost
	}
	return 2*fileValueCost + fileByteCost*(c.Width-stringViewBytes)
}

// Filterable reports whether a runtime filter on a column of node reaches any leaf below it.
func Filterable(node logical.Node, column expr.ColumnID) bool {
	reached := false
	Descend(node, column, func(logical.Node, expr.ColumnID) { reached = true })
	return reached
}
