package tpch

import "strconv"

func regionTable() *table {
	return &table{
		name: "region",
		columns: []column{
			{name: "r_regionkey", kind: integer}, oneOf("r_name", regions), {name: "r_comment", kind: freeText},
		},
		primaryKey:  "r_regionkey",
		units:       func(size) int64 { return int64(len(regions)) },
		rowsPerUnit: 1,
		fixed:       true,
		fill: func(b *batch, _ size, first, last int64) {
			comment := newComments(111_111_113, 1, first, 28, 115)
			for key := first - 1; key < last; key++ {
				begin(&comment.stream)
				b.columns[0].add(key)
				b.columns[1].add(key)
				b.columns[2].addText(comment.next())
			}
		},
	}
}

func nationTable() *table {
	return &table{
		name: "nation",
		columns: []column{
			{name: "n_nationkey", kind: integer}, oneOf("n_name", nations),
			{name: "n_regionkey", kind: integer}, {name: "n_comment", kind: freeText},
		},
		primaryKey:  "n_nationkey",
		units:       func(size) int64 { return int64(len(nations)) },
		rowsPerUnit: 1,
		fixed:       true,
		fill: func(b *batch, _ size, first, last int64) {
			comment := newComments(22_222_223, 1, first, 28, 115)
			for key := first - 1; key < last; key++ {
				begin(&comment.stream)
				b.columns[0].add(key)
				b.columns[1].add(key)
				b.columns[2].add(regionOfNation[key])
				b.columns[3].addText(comment.next())
			}
		},
	}
}

// party makes the six columns with which both supplier and customer begin.
type party struct {
	address, nation, phone, balance stream
}

func partyColumns(prefix, key, title string) []column {
	return []column{
		{name: prefix + key, kind: bigint},
		numbered(prefix+"name", title, 9),
		{name: prefix + "address", kind: freeText},
		{name: prefix + "nationkey", kind: integer},
		{name: prefix + "phone", kind: freeText},
		{name: prefix + "acctbal", kind: decimal},
	}
}

func (p *party) add(b *batch, key int64) {
	begin(&p.address, &p.nation, &p.phone, &p.balance)
	nation := p.nation.pick(nations)
	b.columns[0].add(key)
	b.columns[1].add(key)
	p.addAddress(&b.columns[2])
	b.columns[3].add(nation)
	p.addPhone(&b.columns[4], nation)
	b.columns[5].add(p.balance.draw(-99_999, 999_999))
}

func (p *party) addAddress(v *values) {
	var bits int64
	for i := range p.address.draw(10, 40) {
		if i%5 == 0 {
			// dbgen's range overflows 32 bits here, which makes the draw negative.
			bits = -int64(p.address.fraction() * (1 << 31))
		}
		v.text = append(v.text, addressAlphabet[bits&63])
		bits >>= 6
	}
	v.endText()
}

func (p *party) addPhone(v *values, nation int64) {
	v.text = strconv.AppendInt(v.text, nation+10, 10)
	for _, group := range [...]int64{p.phone.draw(100, 999), p.phone.draw(100, 999), p.phone.draw(1000, 9999)} {
		v.text = strconv.AppendInt(append(v.text, '-'), group, 10)
	}
	v.endText()
}

func supplierTable() *table {
	return &table{
		name:        "supplier",
		columns:     append(partyColumns("s_", "suppkey", "Supplier#"), column{name: "s_comment", kind: freeText}),
		primaryKey:  "s_suppkey",
		units:       func(s size) int64 { return s.suppliers },
		rowsPerUnit: 1,
		fill:        fillSuppliers,
		skew:        skewSuppliers,
	}
}

func fillSuppliers(b *batch, _ size, first, last int64) {
	supplier := party{
		address: newStream(706178559, 9, first), nation: newStream(110356601, 1, first),
		phone: newStream(884434366, 3, first), balance: newStream(962338209, 1, first),
	}
	remark, remarkKind := newStream(202794285, 1, first), newStream(753643799, 1, first)
	comment := newComments(333_333_331, 1, first, 25, 100)
	for key := first; key <= last; key++ {
		supplier.add(b, key)
		begin(&remark, &remarkKind, &comment.stream)
		text := comment.next()
		if remark.draw(1, 10_000) <= 10 {
			verdict := "Recommends"
			if remarkKind.draw(0, 100) < 50 {
				verdict = "Complaints"
			}
			const subject = "Customer "
			rest := text[len(subject)+len(verdict):]
			third := len(rest) / 3
			text = rest[:third] + subject + rest[third:2*third] + verdict + rest[2*third:]
		}
		b.columns[6].addText(text)
	}
}

func customerTable() *table {
	return &table{
		name: "customer",
		columns: append(partyColumns("c_", "custkey", "Customer#"),
			oneOf("c_mktsegment", segments), column{name: "c_comment", kind: freeText}),
		primaryKey:  "c_custkey",
		units:       func(s size) int64 { return s.customers },
		rowsPerUnit: 1,
		fill:        fillCustomers,
		skew:        skewCustomers,
	}
}

func fillCustomers(b *batch, _ size, first, last int64) {
	customer := party{
		address: newStream(881155353, 9, first), nation: newStream(1489529863, 1, first),
		phone: newStream(1521138112, 3, first), balance: newStream(298370230, 1, first),
	}
	segment := newStream(1140279430, 1, first)
	comment := newComments(444_444_443, 1, first, 29, 116)
	for key := first; key <= last; key++ {
		customer.add(b, key)
		begin(&segment, &comment.stream)
		b.columns[6].add(segment.pick(segments))
		b.columns[7].addText(comment.next())
	}
}
