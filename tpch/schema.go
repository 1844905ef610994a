package tpch

import (
	"strconv"
	"time"
)

// kind is a column's SQL type, and how a batch holds it.
type kind uint8

const (
	bigint   kind = iota
	integer       // fits 32 bits
	decimal       // DECIMAL(15,2), held in hundredths
	quantity      // a decimal that is always whole, and is printed so
	date          // held as days since 1970
	labelled      // text, held as a number that the column's label spells out
	freeText      // text, held as bytes
)

type column struct {
	name  string
	kind  kind
	label func(dst []byte, value int64) []byte
}

// table is made in units: a supplier, a customer, a part with its partsupp
// rows, or an order with its lines. Units count from 1.
type table struct {
	name        string
	columns     []column
	primaryKey  string
	units       func(size) int64
	rowsPerUnit int64 // on average
	// fixed tables are the same at every scale.
	fixed bool
	// fill appends the rows of units first to last.
	fill func(b *batch, s size, first, last int64)
	// skew, if set, puts hot keys into a filled batch.
	skew func(b *batch, s size)
}

// allTables lists each table after those that it refers to.
func allTables() []*table {
	return []*table{
		regionTable(), nationTable(), supplierTable(), customerTable(),
		partTable(), partsuppTable(), ordersTable(), lineitemTable(),
	}
}

// batch holds a run of one table's rows, column by column.
type batch struct {
	table   *table
	columns []values
}

// values holds numbers, or for free text the end of each value in text.
type values struct {
	numbers []int64
	text    []byte
}

func (b *batch) reset(t *table) {
	b.table = t
	if cap(b.columns) < len(t.columns) {
		b.columns = make([]values, len(t.columns))
	}
	b.columns = b.columns[:len(t.columns)]
	for i := range b.columns {
		b.columns[i] = values{b.columns[i].numbers[:0], b.columns[i].text[:0]}
	}
}

func (b *batch) rows() int { return len(b.columns[0].numbers) }

func (v *values) add(number int64) { v.numbers = append(v.numbers, number) }

// endText ends the value that has been appended to v.text.
func (v *values) endText() { v.add(int64(len(v.text))) }

func (v *values) addText(text string) {
	v.text = append(v.text, text...)
	v.endText()
}

// appendValue appends a row's value as dbgen prints it.
func (c *column) appendValue(dst []byte, v *values, row int) []byte {
	number := v.numbers[row]
	switch c.kind {
	case decimal:
		if number < 0 {
			dst, number = append(dst, '-'), -number
		}
		dst = strconv.AppendInt(dst, number/100, 10)
		return append(dst, '.', byte('0'+number/10%10), byte('0'+number%10))
	case quantity:
		return strconv.AppendInt(dst, number/100, 10)
	case date:
		year, month, day := time.Unix(number*86400, 0).UTC().Date()
		dst = strconv.AppendInt(dst, int64(year), 10)
		return append(dst, '-', byte('0'+month/10), byte('0'+month%10), '-', byte('0'+day/10), byte('0'+day%10))
	case labelled:
		return c.label(dst, number)
	case freeText:
		start := int64(0)
		if row > 0 {
			start = v.numbers[row-1]
		}
		return append(dst, v.text[start:number]...)
	default:
		return strconv.AppendInt(dst, number, 10)
	}
}

// oneOf is a column of positions in list.
func oneOf(name string, list []string) column {
	return column{name, labelled, func(dst []byte, value int64) []byte { return append(dst, list[value]...) }}
}

// numbered is a column of numbers, printed after a prefix with at least so many digits.
func numbered(name, prefix string, digits int) column {
	return column{name, labelled, func(dst []byte, value int64) []byte {
		var buffer [20]byte
		number := strconv.AppendInt(buffer[:0], value, 10)
		dst = append(dst, prefix...)
		for range digits - len(number) {
			dst = append(dst, '0')
		}
		return append(dst, number...)
	}}
}
