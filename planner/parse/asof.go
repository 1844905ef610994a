package parse

import (
	"strings"

	"github.com/daftui/daftui/internal/sqlerr"
)

// asOfFollowers are the words that can come after the ASOF of a join.
var asOfFollowers = []string{"join", "left", "inner", "right", "full", "semi", "anti", "cross", "natural"}

// RefuseAsOf gives an error if a query has an ASOF JOIN, for an engine that lacks it. Such an engine would take the
// word for the left table's alias, and make an ordinary join.
func RefuseAsOf(sql, engine, instead string) error {
	if !strings.Contains(strings.ToLower(sql), "asof") {
		return nil
	}
	t := &translation{source: newSource(sql)}
	if t.qualifies("asof") {
		return nil
	}
	for i, token := range t.tokens {
		if t.is(i, "asof") && t.is(i+1, asOfFollowers...) && t.endsOperand(i-1) {
			fault := sqlerr.At(token.Start, "%s has no ASOF JOIN", engine).WithHint("%s", instead)
			fault.Length = token.End - token.Start
			return fault
		}
	}
	return nil
}
