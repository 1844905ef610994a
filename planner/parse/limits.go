package parse

import (
	"github.com/daftui/daftui/internal/sqlerr"
)

// The limits on a query. PostgreSQL's parser writes its tree out by recursion
// on the C stack, where an overflow kills the process, so they are checked first.
const (
	// MaxBytes bounds the text.
	MaxBytes = 16 << 20
	// MaxTokens bounds the names, values and signs in it. Planning takes some hundred bytes for each.
	MaxTokens = 500_000
	// MaxDepth bounds the depth of the tree: parentheses, CASE, chained
	// operators and chained joins each add a level. Lists, AND and OR add none.
	MaxDepth = 1000
	// MaxSetOperations bounds the UNIONs, INTERSECTs and EXCEPTs of a query.
	MaxSetOperations = 5000
	// MaxSetJoins bounds the INTERSECTs and EXCEPTs among them. Each is a join, while many UNIONs are one operator.
	MaxSetJoins = 1000
)

func checkBytes(sql string) *sqlerr.Error {
	if len(sql) <= MaxBytes {
		return nil
	}
	return sqlerr.New("the query is too large: %d bytes, and the limit is %d MiB", len(sql), MaxBytes>>20).
		WithHint("put long lists of values in a file, and join to it")
}

func (s *source) checkSize() *sqlerr.Error {
	if len(s.tokens) <= MaxTokens {
		return nil
	}
	return s.errorAt(MaxTokens, "the query is too large: it has more than %d names, values and signs", MaxTokens).
		WithHint("put long lists of values in a file, and join to it")
}

// nest is an open parenthesis, bracket or CASE. Its depth is an upper bound,
// since it takes every operator of an item to apply to the item's deepest part.
type nest struct {
	isCase bool
	// chain counts the operators of the current item, and inner is its deepest closed nest.
	chain, inner int
	// deepest is the depth of the deepest finished item.
	deepest, joins int
	// earlier is the depth of the deepest side of a set operation before the current one.
	earlier int
	// betweens counts the BETWEENs that still wait for their AND.
	betweens int
}

func (n *nest) depth() int { return max(n.earlier, max(n.deepest, n.chain+n.inner)+n.joins) }

func (n *nest) endItem() {
	n.deepest, n.chain, n.inner = max(n.deepest, n.chain+n.inner), 0, 0
}

func (s *source) checkDepth() *sqlerr.Error {
	nests, setOperations, setJoins := []nest{{}}, 0, 0
	pop := func() {
		closed, outer := nests[len(nests)-1], &nests[len(nests)-2]
		outer.inner, nests = max(outer.inner, closed.depth()+1), nests[:len(nests)-1]
	}
	for i := range s.tokens {
		top := &nests[len(nests)-1]
		switch word := s.word(i); word {
		case "(", "[", "{", "case":
			if word == "[" {
				top.chain++
			}
			nests = append(nests, nest{isCase: word == "case"})
		case "end":
			if top.isCase {
				pop()
			}
		case ")", "]", "}":
			for nests[len(nests)-1].isCase {
				pop()
			}
			if len(nests) > 1 {
				pop()
			}
		case "union", "intersect", "except":
			*top = nest{isCase: top.isCase, earlier: top.depth()}
			if setOperations++; setOperations > MaxSetOperations {
				const message = "the query is nested too deeply: it has more than %d set operations"
				return s.errorAt(i, message, MaxSetOperations).
					WithHint("write rows as one VALUES list, or read them from a file")
			}
			if word == "union" {
				break
			}
			if setJoins++; setJoins > MaxSetJoins {
				const message = "the query is nested too deeply: it has more than %d INTERSECTs and EXCEPTs"
				return s.errorAt(i, message, MaxSetJoins).
					WithHint("write a EXCEPT b EXCEPT c as a EXCEPT (b UNION ALL c)")
			}
		case "join", "pivot", "unpivot", "describe", "summarize":
			top.endItem()
			top.joins++
		case "and":
			if top.betweens > 0 {
				top.betweens--
			} else {
				top.endItem()
			}
		case ",", "or", "when", "then", "else":
			top.endItem()
		case "between":
			top.betweens++
			top.chain++
		case "not", "is", "isnull", "notnull", "in", "like", "ilike", "similar", "at", "collate", "operator",
			"glob", "regexp", "match":
			top.chain++
		default:
			if s.kind(i) == Operator || word == "." && (s.closes(i-1) || s.text(i-2) == ".") {
				top.chain++
			}
		}
		if len(nests)+nests[len(nests)-1].depth() > MaxDepth {
			return tooDeep(s.tokens[i].Start)
		}
	}
	return nil
}

func tooDeep(offset int) *sqlerr.Error {
	const message = "the query is nested too deeply: the limit is %d levels of parentheses, operators and joins"
	return sqlerr.At(offset, message, MaxDepth).WithHint("split it into steps with WITH")
}
