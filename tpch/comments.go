package tpch

import (
	"strings"
	"sync"
)

const (
	proseBytes = 2 << 20
	vocabulary = `the the the a of to and for with after before across beside against under
		parcels crates pallets invoices ledgers receipts accounts deposits orders refunds cartons bundles
		couriers barges depots harbours manifests tariffs samples balances quotes notices
		arrive depart wait settle drift gather linger return stack travel clear follow
		late early sealed urgent routine spare heavy fragile pending regular final overdue
		slowly quickly carefully rarely always quietly promptly evenly again soon`

	// Of every 10,000 words, this many are "special" and as many "requests", so
	// that Q13's pattern matches the same share of o_comment as in dbgen's data.
	q13WordsPer10000 = 265
)

// prose is a fixed run of random words, from which every comment is cut.
var prose = sync.OnceValue(func() string {
	words := strings.Fields(vocabulary)
	random := newStream(1_234_567, 0, 1)
	begin(&random)
	var text strings.Builder
	text.Grow(proseBytes + 32)
	for text.Len() < proseBytes {
		switch random.draw(0, 9999) / q13WordsPer10000 {
		case 0:
			text.WriteString("special")
		case 1:
			text.WriteString("requests")
		default:
			text.WriteString(words[random.pick(words)])
		}
		switch random.draw(0, 15) {
		case 0:
			text.WriteByte('.')
		case 1:
			text.WriteByte(',')
		}
		text.WriteByte(' ')
	}
	return text.String()[:proseBytes]
})

// comments makes the values of one comment column.
type comments struct {
	stream
	text              string
	shortest, longest int64
}

func newComments(seed uint64, rowsPerUnit, unit, shortest, longest int64) comments {
	return comments{newStream(seed, 2*rowsPerUnit, unit), prose(), shortest, longest}
}

func (c *comments) next() string {
	start := c.draw(0, proseBytes-c.longest)
	return c.text[start : start+c.draw(c.shortest, c.longest)]
}
