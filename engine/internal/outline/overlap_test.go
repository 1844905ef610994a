package outline

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
)

func TestOverlap(t *testing.T) {
	for _, c := range []struct {
		typ types.Type
		// groups are LOW:HIGH, ? for one without bounds, or - for one of only NULLs.
		groups string
		read   float64
		ranges string
	}{
		{types.BigInt, "0:9 10:19 20:29 30:40", 1, "0-0.225 0.25-0.475 0.5-0.725 0.75-1"},
		{types.BigInt, "0:97 1:100 2:98 3:99", 4, "0-0.97 0.01-1 0.02-0.98 0.03-0.99"},
		{types.BigInt, "1:1 ? - 2:2", 2, "0-0 0-1 - 1-1"},
		{types.BigInt, "7:7 7:7", 2, "0-1 0-1"},
		{types.BigInt, "-9223372036854775808:9223372036854775807 0:0", 1.5, "0-1 0.5-0.5"},
		{types.Double, "-inf:1 2:3 5:inf", 1, "0-0 0.25-0.5 1-1"},
		{types.Double, "-inf:inf inf:inf", 1.5, "0-1 1-1"},
		{types.Decimal(38, 0), "-10:-2 -1:10", 1, "0-0.4 0.45-1"},
		{types.Boolean, "false:false true:true", 1, "0-0 1-1"},
		{types.Text, "id-00:id-09 id-10:id-19", 1, "0-0.3333 0.6667-1"},
		{types.Text, "a:a shop-000000001:shop-000000005 shop-000000006:shop-000000009", 1, "0-0 1-1 1-1"},
	} {
		var groups []catalog.RowGroupRange
		for group := range strings.FieldsSeq(c.groups) {
			low, high, bounded := strings.Cut(group, ":")
			r := catalog.RowGroupRange{Rows: 10, Bounded: bounded, OnlyNulls: group == "-"}
			r.Low, _ = types.TryParse(c.typ, low)
			r.High, _ = types.TryParse(c.typ, high)
			groups = append(groups, r)
		}
		overlap, ranges := overlapOf(groups), []string{}
		for _, span := range overlap.Ranges {
			if ranges = append(ranges, "-"); span != nil {
				ranges[len(ranges)-1] = fmt.Sprint(span[0], "-", span[1])
			}
		}
		if got := strings.Join(ranges, " "); math.Abs(overlap.RowGroupsRead-c.read) > 1e-9 || got != c.ranges {
			t.Errorf("%s: a filter reads %v, of %s", c.groups, overlap.RowGroupsRead, got)
		}
	}
	if overlapOf([]catalog.RowGroupRange{{Rows: 1}, {Rows: 1, OnlyNulls: true}}) != nil {
		t.Error("row groups without bounds have an overlap")
	}
}
