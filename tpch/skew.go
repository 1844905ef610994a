package tpch

import (
	"fmt"
	"slices"
)

// Skewed data is the standard data with some keys replaced by hot ones, row by row. Every foreign key still finds its
// row. The hot rows pass the filters of the 22 queries, which would otherwise drop them before any join.

const (
	hotOrders, hotCustomers, hotParts = 5, 5, 20
	// Above maxSkewedScale, the line numbers of a hot order outgrow 32 bits.
	maxSkewedScale = 200
)

// populousNations are those that the queries ask for.
var populousNations = [...]string{"FRANCE", "GERMANY", "BRAZIL", "CHINA", "SAUDI ARABIA"}

// CheckSkewedScale reports a scale factor for which there is no skewed data set.
func CheckSkewedScale(scale float64) error {
	if scale >= minScale && scale <= maxSkewedScale {
		return nil
	}
	return fmt.Errorf("scale factor %v is out of range for skewed TPC-H: choose one from %v to %v",
		scale, minScale, maxSkewedScale)
}

// numbers gives a column of the batch, to be changed in place.
func (b *batch) numbers(name string) []int64 {
	return b.columns[slices.IndexFunc(b.table.columns, func(c column) bool { return c.name == name })].numbers
}

func positionOf(word string, list []string) int64 { return int64(slices.Index(list, word)) }

// hotCustomer gives hot customer i, from 0. It steps past those who place no orders.
func hotCustomer(i int64) int64 { return 1 + 3*i }

func populousNation(key int64) int64 {
	return positionOf(populousNations[key%int64(len(populousNations))], nations)
}

// livesInPopulousNation holds for five keys in seven.
func livesInPopulousNation(key int64) bool { return key%7 < 5 }

func skewSuppliers(b *batch, _ size) {
	nation := b.numbers("s_nationkey")
	for row, key := range b.numbers("s_suppkey") {
		if livesInPopulousNation(key) {
			nation[row] = populousNation(key)
		}
	}
}

func skewCustomers(b *batch, _ size) {
	nation, segment := b.numbers("c_nationkey"), b.numbers("c_mktsegment")
	for row, key := range b.numbers("c_custkey") {
		mayBeHot := key <= hotCustomer(hotCustomers-1)
		if mayBeHot || livesInPopulousNation(key) {
			nation[row] = populousNation(key)
		}
		if mayBeHot {
			segment[row] = positionOf("BUILDING", segments)
		}
	}
}

func skewParts(b *batch, _ size) {
	const nameColumn, brand = 1, 23
	names, start := values{}, int64(0)
	for row, key := range b.numbers("p_partkey") {
		if key <= hotParts {
			names.text = append(names.text, "green "...)
			b.numbers("p_type")[row] = positionOf("ECONOMY ANODIZED STEEL", combinations(grades, finishes, metals))
			b.numbers("p_brand")[row] = brand
			b.numbers("p_container")[row] = positionOf("MED BOX", combinations(sizes, packs))
		}
		end := b.columns[nameColumn].numbers[row]
		names.text, start = append(names.text, b.columns[nameColumn].text[start:end]...), end
		names.endText()
	}
	b.columns[nameColumn] = names
}

// skewOrders gives a quarter of the orders to the hot customers.
func skewOrders(b *batch, _ size) {
	customer, status := b.numbers("o_custkey"), b.numbers("o_orderstatus")
	for row, key := range b.numbers("o_orderkey") {
		if key%4 == 0 {
			customer[row] = hotCustomer(key / 4 % hotCustomers)
		}
		if key <= hotOrders {
			status[row] = statusFilled
		}
	}
}

// skewLineitems gives a fifth of the lines to the hot orders, and a quarter to the hot parts.
func skewLineitems(b *batch, s size) {
	order, number := b.numbers("l_orderkey"), b.numbers("l_linenumber")
	part, supplier := b.numbers("l_partkey"), b.numbers("l_suppkey")
	for row, key := range order {
		if key%5 == 0 { // Each order that is moved has line numbers of its own, so the primary key stays unique.
			order[row] = 1 + key/5%hotOrders
			number[row] += (key/5 + 1) * (maxLines + 1)
		}
		if part[row]%4 == 0 {
			part[row] = 1 + part[row]/4%hotParts
			supplier[row] = s.supplierOf(part[row], supplier[row]%suppliersPerPart)
		}
	}
}
