package tpch

import (
	"strings"
	"testing"
)

func TestOnlyQ11DependsOnTheScale(t *testing.T) {
	for scale, fraction := range map[float64]string{0.01: "* 0.01\n", 1: "* 0.0001\n", 2.5: "* 0.00004\n", maxScale: "* 0.00000001\n"} {
		for n := 1; n <= QueryCount; n++ {
			got, err := Query(n, scale)
			must(t, err)
			if atOne, _ := Query(n, 1); n != 11 && got != atOne || n == 11 && !strings.Contains(got, fraction) {
				t.Errorf("Q%d at scale %v:\n%s", n, scale, got)
			}
		}
	}
	for _, n := range []int{0, QueryCount + 1} {
		if _, err := Query(n, 1); err == nil || Title(n) != "" {
			t.Errorf("there is a query %d", n)
		}
	}
}
