package ui

import (
	"strings"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui/internal/text"
)

// field is a column, or a field of a struct at any depth inside one.
type field struct {
	// parent names the column or the field that has this one.
	name, parent string
	// kind is the type without the fields of its structs, such as STRUCT[] or MAP(TEXT, STRUCT).
	kind string
	// path has the names from the column on, as far as dots reach: it starts anew inside a list or a map.
	path []string
	// guides are the lines of the tree before the name.
	guides string
}

// fieldTree lists each column, and below it the fields that it has.
func fieldTree(columns []record.Column) (tree []field) {
	for _, column := range columns {
		root, _ := parseType(column.Type)
		root.name = column.Name
		tree = root.appendTo(tree, nil, "", "")
	}
	return tree
}

// kindOf gives a type without the fields of its structs.
func kindOf(sqlType string) string {
	root, _ := parseType(sqlType)
	return root.kind
}

// isJSON reports whether the values of a type are spelled as JSON.
func isJSON(sqlType string) bool {
	return sqlType == "VARIANT" || strings.HasSuffix(sqlType, "[]") ||
		strings.HasPrefix(sqlType, "STRUCT(") || strings.HasPrefix(sqlType, "MAP(")
}

type typeNode struct {
	name, parent, kind string
	fields             []typeNode
}

func (n typeNode) appendTo(tree []field, parents []string, guides, guidesBelow string) []field {
	path := append(parents[:len(parents):len(parents)], n.name)
	tree = append(tree, field{name: n.name, parent: n.parent, kind: n.kind, path: path, guides: guides})
	if n.kind != "STRUCT" {
		path = nil
	}
	for i, child := range n.fields {
		branch, below := "├ ", "│ "
		if i == len(n.fields)-1 {
			branch, below = "╰ ", "  "
		}
		child.parent = n.name
		tree = child.appendTo(tree, path, guidesBelow+branch, guidesBelow+below)
	}
	return tree
}

// parseType reads a type as SQL spells it, up to the comma or the parenthesis that ends it.
func parseType(sql string) (n typeNode, rest string) {
	var kind strings.Builder
	for depth := 0; sql != "" && (depth > 0 || sql[0] != ',' && sql[0] != ')'); {
		if inside, isStruct := strings.CutPrefix(sql, "STRUCT("); isStruct {
			kind.WriteString("STRUCT")
			n.fields, sql = parseFields(n.fields, inside)
			continue
		}
		depth += strings.Count(sql[:1], "(") - strings.Count(sql[:1], ")")
		kind.WriteByte(sql[0])
		sql = sql[1:]
	}
	n.kind = kind.String()
	return n, sql
}

func parseFields(fields []typeNode, sql string) (_ []typeNode, rest string) {
	for sql != "" && sql[0] != ')' {
		var child typeNode
		name, afterName := cutName(sql)
		child, sql = parseType(afterName)
		child.name = name
		fields, sql = append(fields, child), strings.TrimLeft(sql, ", ")
	}
	return fields, strings.TrimPrefix(sql, ")")
}

// cutName reads a name, bare or in double quotes, and the blank after it.
func cutName(sql string) (name, rest string) {
	if sql[0] != '"' {
		name, rest, _ = strings.Cut(sql, " ")
		return name, rest
	}
	var parts []string
	for rest = sql; strings.HasPrefix(rest, `"`); parts = append(parts, name) {
		name, rest, _ = strings.Cut(rest[1:], `"`)
	}
	return strings.Join(parts, `"`), strings.TrimPrefix(rest, " ")
}

func (f field) line() text.Line { return text.Cat(text.Faint.Text(f.guides), text.Plain.Text(f.name)) }

// indentJSON lays JSON out in lines of so many cells. An array or an object that fits stays on its line, and any other
// has a line for each member. The text may be cut short.
func indentJSON(json string, cells int) (lines []text.Line) {
	tokens := jsonTokens(json)
	var line []text.Line
	depth, used, flatUntil := 0, 0, -1
	add := func(style text.Style, part string) {
		line = append(line, style.Text(part))
		used += line[len(line)-1].Width()
	}
	endLine := func(step int) {
		indent := text.Gap(min(2*depth, cells/2))
		lines = append(lines, text.HangUnder(indent, text.Cat(indent, text.Gap(2)), text.Cat(line...), cells)...)
		depth, line = depth+step, nil
		used = 2 * depth
	}
	for i, token := range tokens {
		switch isFlat := i <= flatUntil; token.text {
		case "[", "{":
			if add(text.Dim, token.text); isFlat {
				continue
			}
			if token.closer > 0 && used+tokens[token.closer].column-token.column+1 <= cells {
				flatUntil = token.closer
			} else {
				endLine(1)
			}
		case "]", "}":
			if !isFlat {
				endLine(-1)
			}
			add(text.Dim, token.text)
		case ",", ":":
			if isFlat || token.text == ":" {
				add(text.Dim, token.text+" ")
			} else {
				add(text.Dim, token.text)
				endLine(0)
			}
		default:
			add(jsonStyle(tokens[i:]), token.text)
		}
	}
	endLine(0)
	return lines
}

func jsonStyle(from []jsonToken) text.Style {
	switch first := from[0].text; {
	case len(from) > 1 && from[1].text == ":":
		return text.Dim
	case first == "null":
		return text.Faint
	case first[0] == '-' || first[0] >= '0' && first[0] <= '9':
		return text.Info
	}
	return text.Plain
}

type jsonToken struct {
	text string
	// column is where the token would start if all were on one line.
	column int
	// closer is the index of the token that closes a bracket, or 0.
	closer int
}

func jsonTokens(json string) (tokens []jsonToken) {
	var open []int
	for column := 0; json != ""; {
		size, blank := 1, 0
		switch json[0] {
		case ' ', '\t', '\r', '\n':
			json = json[1:]
			continue
		case '[', '{':
			open = append(open, len(tokens))
		case ']', '}':
			if last := len(open) - 1; last >= 0 {
				tokens[open[last]].closer, open = len(tokens), open[:last]
			}
		case ',', ':':
			blank = 1
		case '"':
			for ; size < len(json) && json[size] != '"'; size++ {
				size += strings.Count(json[size:size+1], `\`)
			}
			size = min(size+1, len(json))
		default:
			if size = strings.IndexAny(json, ",]} \t\r\n"); size < 0 {
				size = len(json)
			}
		}
		tokens = append(tokens, jsonToken{text: json[:size], column: column})
		column, json = column+text.Plain.Text(json[:size]).Width()+blank, json[size:]
	}
	return tokens
}
