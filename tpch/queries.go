// Package tpch generates the TPC-H tables and holds the benchmark's 22 queries.
// It is not offered to other programs.
package tpch

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
)

// QueryCount is the number of queries; they are numbered from 1.
const QueryCount = len(titles)

//go:embed queries/*.sql
var queryFiles embed.FS

var titles = [...]string{
	"Pricing summary report", "Minimum cost supplier", "Shipping priority", "Order priority checking",
	"Local supplier volume", "Forecasting revenue change", "Volume shipping", "National market share",
	"Product type profit measure", "Returned item reporting", "Important stock identification",
	"Shipping modes and order priority", "Customer distribution", "Promotion effect", "Top supplier",
	"Parts/supplier relationship", "Small-quantity-order revenue", "Large volume customer",
	"Discounted revenue", "Potential part promotion", "Suppliers who kept orders waiting",
	"Global sales opportunity",
}

// Query returns query n with the standard's validation parameters. Only Q11 depends on the scale.
func Query(n int, scale float64) (string, error) {
	if n < 1 || n > QueryCount {
		return "", fmt.Errorf("there is no TPC-H query %d: choose one from 1 to %d", n, QueryCount)
	}
	if err := CheckScale(scale); err != nil {
		return "", err
	}
	text, err := queryFiles.ReadFile(fmt.Sprintf("queries/q%02d.sql", n))
	if err != nil {
		return "", err
	}
	// Ten places, as the TPC's qgen prints it: a short decimal literal is exact in every engine.
	fraction := strings.TrimRight(strconv.FormatFloat(0.0001/scale, 'f', 10, 64), "0")
	return strings.Replace(string(text), ":fraction", fraction, 1), nil
}

// Title returns the standard's name for query n, or "" if there is no such query.
func Title(n int) string {
	if n < 1 || n > QueryCount {
		return ""
	}
	return titles[n-1]
}

// Tables returns the names of the eight tables, in alphabetical order.
func Tables() []string {
	return []string{"customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"}
}
