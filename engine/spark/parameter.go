package spark

import (
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/internal/param"
	"github.com/daftui/daftui/planner/parse"
)

// marker is one use of a parameter.
type marker struct {
	name       string
	start, end int
}

// markers finds ?, ?1, $1, $name and :name, and numbers them as the local engine does.
func markers(sql string) (found []marker) {
	var numbering parse.Numbering
	tokens := scan(sql)
	for i, t := range tokens {
		end := t.end
		if i+1 < len(tokens) && tokens[i+1].kind == word && tokens[i+1].start == t.end {
			end = tokens[i+1].end
		}
		name := sql[t.end:end]
		isNumber := strings.Trim(name, "0123456789") == ""
		switch {
		case t.isSymbol("?") && !isNumber:
			end = t.end
		case t.isSymbol("?"), t.isSymbol("$") && name != "":
		case t.isSymbol(":") && !isNumber && (i == 0 || !colonSeparates(tokens[i-1], t)):
		default:
			continue
		}
		found = append(found, marker{numbering.Name(sql[t.start:end]), t.start, end})
	}
	return found
}

// colonSeparates recognizes the colons of x::int, struct<a:int> and variant:field.
func colonSeparates(before, colon token) bool {
	return before.isSymbol(")") || before.isSymbol("]") ||
		before.end == colon.start && (before.kind != symbol || before.isSymbol(":"))
}

// Parameters lists the names of the parameters of a text in Spark's dialect, in the order of their first use.
func Parameters(sql string) (names []string) {
	for _, m := range markers(sql) {
		if !slices.Contains(names, m.name) {
			names = append(names, m.name)
		}
	}
	return names
}

// boundQuery is a query as Spark is sent it.
type boundQuery struct {
	connect.Statement
	// text is the query as the user wrote it.
	text string
	// renamed has each marker's place in text, and sent its place in the statement.
	renamed, sent []marker
}

// bind gives each parameter a name of its own, and sends the values beside the text. Spark knows no $1 and takes no mix
// of :name and ?, and version 4.1.2 mixes up the values of more than four ?s.
func bind(sql string, values param.Values) (*boundQuery, error) {
	q := &boundQuery{Statement: connect.Statement{Arguments: map[string]any{}}, text: sql}
	var statement strings.Builder
	copied := 0
	for i, m := range markers(sql) {
		value, given := values[m.name]
		if !given && sql[m.start] == ':' {
			continue // It may be the colon of struct<a :int>. If not, Spark says that it has no value.
		}
		if !given {
			return nil, param.Missing(m.start, sql[m.start:m.end], m.name)
		}
		if _, hasFraction := value.Go.(float64); hasFraction && value.Typed != "" {
			value.Go = connect.Decimal(value.Typed) // A number that was typed keeps its digits.
		}
		name := "daftui_" + strconv.Itoa(i+1)
		q.Arguments[name] = value.Go
		// Spark puts a literal in the marker's place. Without the space, 1-:x would begin a comment where x is negative.
		statement.WriteString(sql[copied:m.start] + " ")
		start := statement.Len()
		statement.WriteString(":" + name + " ")
		q.renamed, q.sent = append(q.renamed, m), append(q.sent, marker{name, start, statement.Len() - 1})
		copied = m.end
	}
	q.SQL = statement.String() + sql[copied:]
	return q, nil
}

// offsetInText gives the place in the user's text of a place in the statement.
func (q *boundQuery) offsetInText(offset int) int {
	for i, sent := range slices.Backward(q.sent) {
		if offset >= sent.end {
			return q.renamed[i].end + max(0, offset-sent.end-len(" "))
		}
		if offset >= sent.start-len(" ") {
			return q.renamed[i].start
		}
	}
	return offset
}
