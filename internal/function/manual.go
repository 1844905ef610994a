package function

import (
	"fmt"
	"strings"
)

const manualIntro = `# Functions and operators

This page is generated from the registry in ` + "`internal/function`" + `, and each result on it is computed.
After changing a function, run ` + "`go test ./internal/function -run Manual -update`" + `.

A function gives NULL if an argument is NULL, unless its entry says otherwise. Parts in square brackets may be left out.
`

const sqliteManualIntro = `# Functions of the sqlite dialect

These run on the local engine in [the sqlite dialect](dialects.md), and give what the embedded SQLite gives.
A query that calls any other function is [handed to SQLite](dialects.md#when-sqlite-takes-over). So is one that
meets a value on which the two would differ, such as text that is not valid UTF-8.

A function gives NULL if an argument is NULL, unless its entry says otherwise. Parts in square brackets may be left out.
This page is generated as [Functions and operators](functions.md) is, and each result on it is computed.
`

// Manual writes docs/functions.md. It gets the result of each example from evaluate.
func Manual(evaluate func(sql string) string) string { return manual(manualIntro, topics(), evaluate) }

// SQLiteManual writes docs/sqlite-functions.md in the same way.
func SQLiteManual(evaluate func(sql string) string) string {
	return manual(sqliteManualIntro, sqliteTopics(), evaluate)
}

func manual(intro string, topics []topic, evaluate func(sql string) string) string {
	var page strings.Builder
	page.WriteString(intro)
	for _, t := range topics {
		fmt.Fprintf(&page, "\n## %s\n\n", t.title)
		if t.intro != "" {
			page.WriteString(t.intro + "\n\n")
		}
		columns := []string{"Call", "Meaning", "Example", "Result"}
		if t.kind != KindScalar {
			columns = columns[:2]
		}
		page.WriteString(tableRow(columns) + strings.Repeat("|---", len(columns)) + "|\n")
		for _, d := range t.definitions {
			if d.usage == "" {
				continue
			}
			cells := []string{code(d.usage, "<br>"), d.doc + d.aliases()}
			if t.kind == KindScalar {
				cells = append(cells, "`"+d.example+"`", "`"+evaluate(d.example)+"`")
			}
			page.WriteString(tableRow(cells))
		}
	}
	return page.String()
}

// aliases names the function's other names, unless its usage shows them.
func (d *definition) aliases() string {
	var others []string
	for i, name := range strings.Fields(d.names) {
		if i > 0 && !IsOperator(name) && !strings.Contains(" "+d.usage, " "+name+"(") {
			others = append(others, name)
		}
	}
	if others == nil {
		return ""
	}
	return " Also " + code(strings.Join(others, "; "), ", ") + "."
}

// code sets each item of a list that has "; " between them as code.
func code(list, separator string) string {
	return "`" + strings.ReplaceAll(list, "; ", "`"+separator+"`") + "`"
}

func tableRow(cells []string) string {
	row := "|"
	for _, cell := range cells {
		row += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
	}
	return row + "\n"
}
