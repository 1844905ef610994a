package parse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/planner/syntax"
)

// Numbering names the parameters of a query, which it must be shown in the order of the text.
//
// It follows SQLite: a bare ? takes the number after the highest so far, and so does each new name.
type Numbering struct {
	highest int
	seen    map[string]bool
}

// Name gives the name of the next parameter, which is spelt as in ?, ?2, $1 or :id.
func (n *Numbering) Name(spelling string) string {
	name := param.Name(spelling)
	if number, err := strconv.Atoi(name); err == nil && spelling[0] == '?' {
		n.highest = max(n.highest, number)
		return strconv.Itoa(number)
	}
	if name == "" {
		n.highest++
		return strconv.Itoa(n.highest)
	}
	if n.seen == nil {
		n.seen = map[string]bool{}
	}
	if !n.seen[spelling] {
		n.seen[spelling] = true
		n.highest++
	}
	return name
}

// parameterEnd gives the end of the parameter ?, ?1 or :name that starts at an offset, or 0 if none does.
func (s *scanner) parameterEnd(at int) int {
	switch s.sql[at] {
	case '?':
		return len(s.sql) - len(strings.TrimLeft(s.sql[at+1:], "0123456789"))
	case ':':
		if end := s.nameEnd(at + 1); end > at+1 && !s.colonSeparates(at) {
			return end
		}
	}
	return 0
}

// colonSeparates recognizes the colon of a slice, l[a:b], and that of a field, {'a':b}.
func (s *scanner) colonSeparates(at int) bool {
	if len(s.tokens) == 0 {
		return false
	}
	last := s.tokens[len(s.tokens)-1]
	if s.last() == "[" && isDigit(s.byteAt(at+1)) {
		return true
	}
	if last.Kind == Number || last.Kind == String || s.last() == ")" || s.last() == "]" {
		return true
	}
	return last.End == at && last.Kind != Operator && !slices.Contains([]string{"(", ",", "["}, s.last())
}

// parameterNames gives the name of each parameter, by its offset.
func parameterNames(sql string, tokens []Token) map[int]string {
	var n Numbering
	names := map[int]string{}
	for _, token := range tokens {
		if token.Kind == Parameter {
			names[token.Start] = n.Name(sql[token.Start:token.End])
		}
	}
	return names
}

// Parameters lists the names of a text's parameters, each once, in the order of their first use.
func Parameters(sql string) (names []string) {
	var n Numbering
	seen, tokens := map[string]bool{}, Tokens(sql)
	for i, token := range tokens {
		spelling := sql[token.Start:token.End]
		if spelling == "@" && i+1 < len(tokens) && tokens[i+1].Start == token.End && tokens[i+1].Kind <= Keyword {
			spelling = sql[token.Start:tokens[i+1].End] // Only SQLite has this mark.
		} else if token.Kind != Parameter {
			continue
		}
		if name := n.Name(spelling); !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	return names
}

// SetParameters gives each parameter its value.
func (s *Statement) SetParameters(values param.Values) {
	if len(values) == 0 {
		return
	}
	syntax.Walk(s.Query, func(n syntax.Node) bool {
		if p, isParameter := n.(*syntax.Parameter); isParameter {
			if value, given := values[p.Name]; given {
				p.Value, p.Typed = literalOf(p.Place, value), value.Typed
			}
		}
		return true
	})
}

func literalOf(place syntax.Place, value param.Value) *syntax.Literal {
	literal := &syntax.Literal{Place: place, Kind: syntax.Null}
	switch v := value.Go.(type) {
	case bool:
		literal.Kind, literal.Text = syntax.Boolean, strconv.FormatBool(v)
	case int64:
		literal.Kind, literal.Text = syntax.Number, strconv.FormatInt(v, 10)
		if v == int64(int32(v)) {
			literal.Kind = syntax.Integer
		}
	case float64:
		// A number that was typed keeps its digits. The exponent makes a program's float a DOUBLE.
		literal.Kind, literal.Text = syntax.Number, value.Typed
		if value.Typed == "" {
			literal.Text = strconv.FormatFloat(v, 'e', -1, 64)
		}
	case string:
		literal.Kind, literal.Text = syntax.String, v
	case []byte:
		literal.Kind, literal.Text = syntax.Blob, string(v)
	}
	return literal
}
