package tpch

const (
	firstOrderDay = 8035                 // 1992-01-01
	currentDay    = firstOrderDay + 1263 // 1995-06-17: what comes after it has not happened yet
	maxLines      = 7
)

// orderBook draws what orders and lineitem have in common: an order's total
// and status follow from its lines.
type orderBook struct {
	date, lines, part, quantity, discount, tax, shipDelay stream

	parts    int64
	orderDay int64
}

type line struct {
	part, quantity, price, discount, tax, shipDay, status int64
}

func newOrderBook(s size, first int64) orderBook {
	return orderBook{
		date:      newStream(1066728069, 1, first),
		lines:     newStream(1434868289, 1, first),
		part:      newStream(1808217256, maxLines, first),
		quantity:  newStream(209208115, maxLines, first),
		discount:  newStream(554590007, maxLines, first),
		tax:       newStream(721958466, maxLines, first),
		shipDelay: newStream(1769349045, maxLines, first),
		parts:     s.parts,
	}
}

// nextOrder starts an order and gives its number of lines.
func (o *orderBook) nextOrder() int64 {
	begin(&o.date, &o.lines, &o.part, &o.quantity, &o.discount, &o.tax, &o.shipDelay)
	o.orderDay = firstOrderDay + o.date.draw(0, 2405)
	return o.lines.draw(1, maxLines)
}

func (o *orderBook) nextLine() line {
	l := line{
		part:     o.part.draw(1, o.parts),
		quantity: o.quantity.draw(1, 50),
		discount: o.discount.draw(0, 10),
		tax:      o.tax.draw(0, 8),
		shipDay:  o.orderDay + o.shipDelay.draw(1, 121),
		status:   statusFilled,
	}
	l.price = l.quantity * priceOf(l.part)
	if l.shipDay > currentDay {
		l.status = statusOpen
	}
	return l
}

// orderKey uses 8 of every 32 keys.
func orderKey(unit int64) int64 { return 32*(unit/8) + unit%8 }

func ordersTable() *table {
	return &table{
		name: "orders",
		columns: []column{
			{name: "o_orderkey", kind: bigint},
			{name: "o_custkey", kind: bigint},
			oneOf("o_orderstatus", statuses),
			{name: "o_totalprice", kind: decimal},
			{name: "o_orderdate", kind: date},
			oneOf("o_orderpriority", priorities),
			numbered("o_clerk", "Clerk#", 9),
			{name: "o_shippriority", kind: integer},
			{name: "o_comment", kind: freeText},
		},
		primaryKey:  "o_orderkey",
		units:       func(s size) int64 { return s.orders },
		rowsPerUnit: 1,
		fill:        fillOrders,
		skew:        skewOrders,
	}
}

func fillOrders(b *batch, s size, first, last int64) {
	var (
		book     = newOrderBook(s, first)
		customer = newStream(851767375, 1, first)
		priority = newStream(591449447, 1, first)
		clerk    = newStream(1171034773, 1, first)
		comment  = newComments(777_777_773, 1, first, 19, 78)
	)
	for unit := first; unit <= last; unit++ {
		begin(&customer, &priority, &clerk, &comment.stream)
		var total, status int64
		for i := range book.nextOrder() {
			l := book.nextLine()
			total += l.price * (100 - l.discount) / 100 * (100 + l.tax) / 100
			if i == 0 {
				status = l.status
			} else if status != l.status {
				status = statusPartial
			}
		}
		b.columns[0].add(orderKey(unit))
		b.columns[1].add(orderingCustomer(customer.draw(1, s.customers), s))
		b.columns[2].add(status)
		b.columns[3].add(total)
		b.columns[4].add(book.orderDay)
		b.columns[5].add(priority.pick(priorities))
		b.columns[6].add(clerk.draw(1, s.clerks))
		b.columns[7].add(0)
		b.columns[8].addText(comment.next())
	}
}

// orderingCustomer steps past every third customer, who places no orders.
func orderingCustomer(key int64, s size) int64 {
	switch {
	case key%3 != 0:
		return key
	case key == s.customers:
		return key - 1
	default:
		return key + 1
	}
}

func lineitemTable() *table {
	return &table{
		name: "lineitem",
		columns: []column{
			{name: "l_orderkey", kind: bigint},
			{name: "l_partkey", kind: bigint},
			{name: "l_suppkey", kind: bigint},
			{name: "l_linenumber", kind: integer},
			{name: "l_quantity", kind: quantity},
			{name: "l_extendedprice", kind: decimal},
			{name: "l_discount", kind: decimal},
			{name: "l_tax", kind: decimal},
			oneOf("l_returnflag", returnFlags),
			oneOf("l_linestatus", statuses),
			{name: "l_shipdate", kind: date},
			{name: "l_commitdate", kind: date},
			{name: "l_receiptdate", kind: date},
			oneOf("l_shipinstruct", instructions),
			oneOf("l_shipmode", modes),
			{name: "l_comment", kind: freeText},
		},
		primaryKey:  "l_orderkey, l_linenumber",
		units:       func(s size) int64 { return s.orders },
		rowsPerUnit: 4,
		fill:        fillLineitems,
		skew:        skewLineitems,
	}
}

func fillLineitems(b *batch, s size, first, last int64) {
	var (
		book         = newOrderBook(s, first)
		supplier     = newStream(2095021727, maxLines, first)
		commitDelay  = newStream(904914315, maxLines, first)
		receiptDelay = newStream(373135028, maxLines, first)
		returned     = newStream(717419739, maxLines, first)
		instruction  = newStream(1371272478, maxLines, first)
		mode         = newStream(675466456, maxLines, first)
		comment      = newComments(888_888_887, maxLines, first, 10, 43)
	)
	for unit := first; unit <= last; unit++ {
		begin(&supplier, &commitDelay, &receiptDelay, &returned, &instruction, &mode, &comment.stream)
		for i := range book.nextOrder() {
			l := book.nextLine()
			receiptDay := l.shipDay + receiptDelay.draw(1, 30)
			flag := int64(notReturned)
			if receiptDay <= currentDay {
				flag = returned.draw(0, 1)
			}
			b.columns[0].add(orderKey(unit))
			b.columns[1].add(l.part)
			b.columns[2].add(s.supplierOf(l.part, supplier.draw(0, suppliersPerPart-1)))
			b.columns[3].add(i + 1)
			b.columns[4].add(100 * l.quantity)
			b.columns[5].add(l.price)
			b.columns[6].add(l.discount)
			b.columns[7].add(l.tax)
			b.columns[8].add(flag)
			b.columns[9].add(l.status)
			b.columns[10].add(l.shipDay)
			b.columns[11].add(book.orderDay + commitDelay.draw(30, 90))
			b.columns[12].add(receiptDay)
			b.columns[13].add(instruction.pick(instructions))
			b.columns[14].add(mode.pick(modes))
			b.columns[15].addText(comment.next())
		}
	}
}
