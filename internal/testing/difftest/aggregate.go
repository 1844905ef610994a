package difftest

// call is a call of an aggregate that gives kind k, without FILTER or OVER.
func (g *generator) call(input scope, k kind, isWindow bool) *node {
	distinct := text("")
	if !isWindow && g.oneIn(4) {
		distinct = optional("DISTINCT ")
	}
	argumentKind := k
	if k == kindRatio || k == kindNumber && g.oneIn(3) {
		argumentKind = pick(g.dice, kindInteger, kindNumber)
	}
	candidates := ofKind(input.local, argumentKind)
	if k == kindInteger && g.oneIn(3) || len(candidates) == 0 {
		switch {
		case k == kindText || k == kindDate || k == kindBoolean:
			return both("max(%s)", g.constant(k))
		case len(input.local) == 0 || g.oneIn(2):
			return text("count(*)")
		}
		return both("count(%s%s)", distinct, g.varying(input, pick(g.dice, input.local...)))
	}
	x := g.varying(input, pick(g.dice, candidates...))
	switch {
	case k == kindRatio:
		return both("avg(%s%s)", distinct, x)
	case k == kindBoolean && g.oneIn(2):
		return either("bool_and(%s)", "min(%s)", x)
	case k == kindBoolean:
		return either("bool_or(%s)", "max(%s)", x)
	case k == kindText && !isWindow && g.oneIn(5):
		return both("group_concat(%s%s ORDER BY %[2]s%s)", distinct, pick(g.dice, candidates...).sql,
			pick(g.dice, "", " DESC"))
	case (k == kindInteger || k == kindNumber) && g.oneIn(2):
		return both("sum(%s%s)", distinct, x)
	}
	return both("%s(%s)", pick(g.dice, "min", "max"), x)
}

func (g *generator) filter(input scope) *node {
	if !g.oneIn(6) {
		return text("")
	}
	return optional(" FILTER (WHERE %s)", g.condition(input.flat(), 1))
}

func (g *generator) aggregate(input scope, k kind) *node {
	return both("%s%s", g.call(input, k, false), g.filter(input))
}

// sortKey spells out for SQLite where NULLs go, since its default is the opposite of ours.
func (g *generator) sortKey(x *node) *node {
	switch g.IntN(6) {
	case 0:
		return both("%s NULLS FIRST", x)
	case 1:
		return both("%s DESC NULLS LAST", x)
	case 2, 3:
		return either("%s DESC", "%s DESC NULLS FIRST", x)
	}
	return either("%s", "%s NULLS LAST", x)
}

// window calls a window function. Rows that agree in identity are alike in
// everything. Only if mayCountRows does the result depend on the order of such rows.
func (g *generator) window(s scope, k kind, identity []*node, mayCountRows bool) *node {
	s = scope{local: s.local}
	partition := text("")
	if !g.oneIn(3) {
		keys := []*node{g.varying(s, pick(g.dice, s.local...))}
		if g.oneIn(4) {
			keys = append(keys, pick(g.dice, s.local...).sql)
		}
		partition = optional("PARTITION BY %s", list(", ", keys))
	}
	by := pick(g.dice, s.local...)
	keys := []*node{g.sortKey(g.varying(s, by))}
	over := func(function, frame *node) *node {
		return both("%s OVER (%s ORDER BY %s%s)", function, partition, list(", ", keys), frame)
	}
	if !mayCountRows || g.oneIn(2) {
		aggregate := both("%s%s", g.call(s, k, true), g.filter(s))
		switch choice := g.IntN(6); {
		case choice < 2 && k == kindInteger:
			return over(text(pick(g.dice, "rank()", "dense_rank()")), text(""))
		case choice < 2 && k == kindRatio:
			return over(text(pick(g.dice, "percent_rank()", "cume_dist()")), text(""))
		case choice < 3:
			return both("%s OVER (%s)", aggregate, partition)
		case choice == 3:
			return over(aggregate, text(""))
		case by.kind == kindInteger || by.kind == kindNumber:
			return over(aggregate, g.frame(pick(g.dice, "RANGE", "RANGE", "GROUPS")))
		}
		return over(aggregate, g.frame("GROUPS"))
	}
	for _, key := range identity {
		keys = append(keys, g.sortKey(key))
	}
	x := g.expression(s, k, 1)
	switch choice := g.IntN(7); {
	case choice < 2 && k == kindInteger:
		return over(text(pick(g.dice, "row_number()", "row_number()", "ntile(3)")), text(""))
	case choice < 3:
		return over(both("%s(%s)", pick(g.dice, "lag", "lead"), x), text(""))
	case choice == 3:
		return over(both("%s(%s, %s, %s)", pick(g.dice, "lag", "lead"), x, g.IntN(4), g.operand(s, k, 0)), text(""))
	case choice == 5 && k == kindText:
		return over(both("group_concat(%s || '.', '-')", x), g.shortFrame())
	case choice == 4:
		return over(both(pick(g.dice, "first_value(%s)", "last_value(%s)", "nth_value(%s, 2)"), x), g.frame("ROWS"))
	}
	return over(both("%s%s", g.call(s, k, true), g.filter(s)), g.frame("ROWS"))
}

var frameBounds = []string{"UNBOUNDED PRECEDING", "3 PRECEDING", "1 PRECEDING", "CURRENT ROW", "1 FOLLOWING",
	"2 FOLLOWING", "UNBOUNDED FOLLOWING"}

func (g *generator) frame(unit string) *node { return g.frameAmong(unit, frameBounds) }

// shortFrame is for a result that grows with its frame.
func (g *generator) shortFrame() *node {
	return g.frameAmong("ROWS", frameBounds[1:len(frameBounds)-1])
}

func (g *generator) frameAmong(unit string, bounds []string) *node {
	start := g.IntN(len(bounds) - 1)
	end := pick(g.dice, bounds[max(start, 1):]...)
	exclusion := text("")
	if g.oneIn(6) {
		exclusion = optional(" EXCLUDE %s", pick(g.dice, "CURRENT ROW", "GROUP", "TIES"))
	}
	return both(" %s BETWEEN %s AND %s%s", unit, bounds[start], end, exclusion)
}
