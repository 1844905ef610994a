package tpch

const suppliersPerPart = 4

func priceOf(part int64) int64 { return 90_000 + part/10%20_001 + 100*(part%1000) }

// combinations joins every choice of one word from each list, the last list varying fastest.
func combinations(first []string, rest ...[]string) []string {
	if len(rest) == 0 {
		return first
	}
	var all []string
	tails := combinations(rest[0], rest[1:]...)
	for _, head := range first {
		for _, tail := range tails {
			all = append(all, head+" "+tail)
		}
	}
	return all
}

func partTable() *table {
	return &table{
		name: "part",
		columns: []column{
			{name: "p_partkey", kind: bigint},
			{name: "p_name", kind: freeText},
			numbered("p_mfgr", "Manufacturer#", 1),
			numbered("p_brand", "Brand#", 2),
			oneOf("p_type", combinations(grades, finishes, metals)),
			{name: "p_size", kind: integer},
			oneOf("p_container", combinations(sizes, packs)),
			{name: "p_retailprice", kind: decimal},
			{name: "p_comment", kind: freeText},
		},
		primaryKey:  "p_partkey",
		units:       func(s size) int64 { return s.parts },
		rowsPerUnit: 1,
		fill:        fillParts,
		skew:        skewParts,
	}
}

func fillParts(b *batch, _ size, first, last int64) {
	var (
		name      = newStream(709314158, 92, first)
		maker     = newStream(1, 1, first)
		brand     = newStream(46831694, 1, first)
		partType  = newStream(1841581359, 1, first)
		partSize  = newStream(1193163244, 1, first)
		container = newStream(727633698, 1, first)
		comment   = newComments(555_555_559, 1, first, 5, 22)
	)
	for key := first; key <= last; key++ {
		begin(&name, &maker, &brand, &partType, &partSize, &container, &comment.stream)
		madeBy := maker.draw(1, 5)
		b.columns[0].add(key)
		addPartName(&b.columns[1], &name)
		b.columns[2].add(madeBy)
		b.columns[3].add(10*madeBy + brand.draw(1, 5))
		b.columns[4].add(partType.draw(0, 149))
		b.columns[5].add(partSize.draw(1, 50))
		b.columns[6].add(container.draw(0, 39))
		b.columns[7].add(priceOf(key))
		b.columns[8].addText(comment.next())
	}
}

// addPartName takes the first five colours of a shuffle.
func addPartName(v *values, random *stream) {
	shuffled := colours
	for k := range int64(5) {
		other := random.draw(k, int64(len(shuffled)-1))
		shuffled[k], shuffled[other] = shuffled[other], shuffled[k]
		if k > 0 {
			v.text = append(v.text, ' ')
		}
		v.text = append(v.text, shuffled[k]...)
	}
	v.endText()
}

func partsuppTable() *table {
	return &table{
		name: "partsupp",
		columns: []column{
			{name: "ps_partkey", kind: bigint},
			{name: "ps_suppkey", kind: bigint},
			{name: "ps_availqty", kind: integer},
			{name: "ps_supplycost", kind: decimal},
			{name: "ps_comment", kind: freeText},
		},
		primaryKey:  "ps_partkey, ps_suppkey",
		units:       func(s size) int64 { return s.parts },
		rowsPerUnit: suppliersPerPart,
		fill:        fillPartsupp,
	}
}

func fillPartsupp(b *batch, s size, first, last int64) {
	available, cost := newStream(1671059989, suppliersPerPart, first), newStream(1051288424, suppliersPerPart, first)
	comment := newComments(666_666_667, suppliersPerPart, first, 49, 198)
	for part := first; part <= last; part++ {
		begin(&available, &cost, &comment.stream)
		for j := range int64(suppliersPerPart) {
			b.columns[0].add(part)
			b.columns[1].add(s.supplierOf(part, j))
			b.columns[2].add(available.draw(1, 9999))
			b.columns[3].add(cost.draw(100, 100_000))
			b.columns[4].addText(comment.next())
		}
	}
}
