package parse

import (
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/types"
)

const (
	notKeyword = iota
	// unreserved words are highlighted, and may still serve as names.
	unreserved
	// reserved words must be quoted to name a column or a table.
	reserved
)

const reservedWords = `all analyse analyze and any array as asc asymmetric authorization binary both case cast check
	collate collation column concurrently constraint create cross current_catalog current_date current_role
	current_schema current_time current_timestamp current_user default deferrable desc distinct do else end except
	false fetch for foreign freeze from full grant group having ilike in initially inner intersect into is isnull
	join lateral leading left like limit localtime localtimestamp natural not notnull null offset on only or order
	outer overlaps placing primary references returning right select session_user similar some symmetric
	system_user table tablesample then to trailing true union unique user using variadic verbose when where window with`

// Words that often name columns, such as year and value, are left out.
const unreservedWords = `between bigint boolean by cube current date decimal double escape exclude exists explain
	extract filter first following grouping groups integer interval last materialized nulls numeric ordinality over
	partition preceding precision qualify range real recursive rollup row rows sets smallint ties timestamp
	timestamptz try_cast unbounded values varchar within`

var keywords = sync.OnceValue(func() map[string]int {
	classes := make(map[string]int, 160)
	for word := range strings.FieldsSeq(reservedWords) {
		classes[word] = reserved
	}
	for word := range strings.FieldsSeq(unreservedWords) {
		classes[word] = unreserved
	}
	return classes
})

func keywordClass(word string) int { return keywords()[types.FoldASCII(word)] }

// Quote writes a name as SQL, in double quotes only if it needs them.
func Quote(name string) string {
	tokens := Tokens(name)
	whole := len(tokens) == 1 && tokens[0].End-tokens[0].Start == len(name)
	if whole && (tokens[0].Kind == Identifier || keywordClass(name) == unreserved) {
		return name
	}
	return doubleQuoted(name)
}

func doubleQuoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
