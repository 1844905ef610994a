package expr

import "github.com/daftui/daftui/internal/function"

// LikePrefix gives the text with which Args[0] must start, if e is a LIKE with a constant pattern.
// For any other expression it gives the empty text. Sources turn the prefix into a range.
func (e *Expr) LikePrefix() string {
	if e.Op != OpCall || e.Func.Pattern != function.PatternLike || len(e.Args) != 2 || e.Args[1].Op != OpConst {
		return ""
	}
	return function.LikePrefix(e.Args[1].Value.Str)
}
