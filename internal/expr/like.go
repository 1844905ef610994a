package expr

import (
	"strings"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

// LikePrefix gives the text with which Args[0] must start, if e is a LIKE with a constant pattern.
// For any other expression it gives the empty text. Sources turn the prefix into a range.
func (e *Expr) LikePrefix() string {
	if e.Op != OpCall || e.Func.Pattern != function.PatternLike || len(e.Args) != 2 || e.Args[1].Op != OpConst {
		return ""
	}
	return function.LikePrefix(e.Args[1].Value.Str)
}

// PrefixRange takes a test of how a text starts. Wherever it is true, least <= key <= most, where key reads the text
// and the others the pattern. They are nil for any other test, and for a pattern such as '%' || word.
func (e *Expr) PrefixRange() (least, key, most *Expr) {
	for i := 0; e.Op == OpEq && i < 2; i++ {
		if start := e.Args[i]; start.takesStart() {
			prefix, _ := function.PrefixRangeOf(function.Traits{TestsPrefix: true})
			return Call(prefix.Least, e.Args[1-i]), Call(prefix.Key, start.Args[0]), Call(prefix.Most, e.Args[1-i])
		}
	}
	if e.Op != OpCall || len(e.Args) != 2 || e.Args[0].Type != types.Text {
		return nil, nil, nil
	}
	first := e.Args[1]
	for first.Op == OpCall && len(first.Args) > 1 {
		first = first.Args[0]
	}
	prefix, found := function.PrefixRangeOf(e.Func.Traits)
	if !found || first.Op == OpConst && strings.HasPrefix(first.Value.Str, "%") {
		return nil, nil, nil
	}
	return Call(prefix.Least, e.Args[1]), Call(prefix.Key, e.Args[0]), Call(prefix.Most, e.Args[1])
}

// takesStart reports whether e gives some first characters of its first argument.
func (e *Expr) takesStart() bool {
	if e.Op != OpCall || e.Type != types.Text || len(e.Args) < 2 || e.Args[0].Type != types.Text {
		return false
	}
	start := e.Args[1]
	return e.Func.Trend == function.TrendLeft ||
		e.Func.Trend == function.TrendSubstring && start.Op == OpConst && start.Type.IsInteger() && start.Value.I64 == 1
}
