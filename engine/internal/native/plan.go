package native

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/sources"
	"github.com/daftui/daftui/stages/record"
)

// This file turns SQLite's EXPLAIN QUERY PLAN into a tree of operators.
//
// SQLite lists the steps of each SELECT side by side: its loops from the outermost in, its subqueries, and its
// temporary B-trees. Here the loops become a chain of joins, and each B-tree stands above what fills it. SQLite does
// not promise to keep its wording, so a step that is not recognized is shown as it is.

// stepProperty holds SQLite's own words for an operator.
const stepProperty = "sqlite"

type planner struct {
	// tableOf has the table or CTE behind an alias, in lower case.
	tableOf map[string]string
}

func planOf(steps []*sources.Step, tableOf map[string]string) *record.Operator {
	return &record.Operator{Kind: record.OpResult, Children: planner{tableOf}.block(steps)}
}

// block gives the operators of one SELECT, which are a single tree or none.
func (p planner) block(steps []*sources.Step) []*record.Operator {
	var top, subqueries, btrees []*record.Operator
	var bloom bool
	for _, step := range steps {
		o := &record.Operator{Properties: []record.Property{{Name: stepProperty, Value: step.Text}}}
		word, rest, _ := strings.Cut(step.Text, " ")
		switch {
		case word == "BLOOM":
			bloom = true
		case step.Text == "CREATE BLOOM FILTER", word == "RECURSIVE" && len(top) == 0:
		case strings.HasPrefix(step.Text, "USE TEMP B-TREE FOR "):
			o.Kind, o.Detail = record.OpTempBTree, "for "+strings.TrimPrefix(step.Text, "USE TEMP B-TREE FOR ")
			btrees = append(btrees, o)
		case word == "SETUP":
			o.Kind, o.Children, top = record.OpRecursive, p.block(step.Below), []*record.Operator{o}
		case word == "RECURSIVE":
			top[0].Children = append(top[0].Children, p.block(step.Below)...)
		case word == "SCAN", word == "SEARCH", word == "MULTI-INDEX", word == "COMPOUND", word == "MERGE":
			if len(step.Below) > 0 {
				p.compound(o, word, step.Below)
			} else {
				subqueries = p.loop(o, word, rest, subqueries)
			}
			if bloom {
				o.Notes, bloom = append(o.Notes, "behind a Bloom filter"), false
			}
			top = joined(top, o, strings.HasSuffix(step.Text, " LEFT-JOIN"))
		default:
			o.Kind, o.Detail, o.Children = record.OpSubquery, subqueryDetail(word, rest), p.block(step.Below)
			subqueries = append(subqueries, o)
		}
	}
	if len(subqueries) > 0 {
		inputs := slices.Concat(top, subqueries)
		top = []*record.Operator{{Kind: record.OpProject, Detail: "with subqueries", Children: inputs}}
	}
	for _, btree := range btrees {
		btree.Children, top = top, []*record.Operator{btree}
	}
	return top
}

func joined(outer []*record.Operator, inner *record.Operator, left bool) []*record.Operator {
	if len(outer) == 0 {
		return []*record.Operator{inner}
	}
	join := &record.Operator{Kind: record.OpJoin, Detail: "nested loop", Children: append(outer, inner)}
	if left {
		join.Detail = "left, nested loop"
	}
	return []*record.Operator{join}
}

func subqueryDetail(word, rest string) string {
	switch word {
	case "CO-ROUTINE":
		return rest + ", row by row"
	case "MATERIALIZE":
		return rest + ", materialized"
	case "RIGHT-JOIN":
		return "the rows of " + rest + " that met none"
	case "USING":
		return strings.NewReplacer("INDEX ", "index ", "ROWID SEARCH ON TABLE", "rowid of",
			" FOR IN-OPERATOR", ", for IN").Replace(rest)
	}
	return strings.ToLower(strings.Replace(word+" "+rest, " SUBQUERY", "", 1))
}

// compound describes a set operation, or the branches of an OR that each have an index.
func (p planner) compound(o *record.Operator, word string, arms []*sources.Step) {
	o.Kind = record.OpUnion
	var operations []string
	for _, arm := range arms {
		o.Children = append(o.Children, p.block(arm.Below)...)
		if len(operations) == 0 || operations[len(operations)-1] != arm.Text {
			operations = append(operations, arm.Text)
		}
	}
	switch word {
	case "MULTI-INDEX":
		o.Detail = "of an index for each branch of OR"
	case "MERGE":
		o.Detail = strings.Trim(strings.TrimPrefix(o.Properties[0].Value, word), " ()") + ", by merging"
	default:
		o.Detail = strings.Join(operations[1:], ", ")
	}
}

// loop describes "SCAN name" or "SEARCH name USING index (conditions)". If the name is that of one of the subqueries,
// that becomes its input, and the others are returned.
func (p planner) loop(o *record.Operator, word, rest string, subqueries []*record.Operator) []*record.Operator {
	if strings.Contains(rest, "CONSTANT ROW") || strings.HasSuffix(rest, "VALUES CLAUSE") {
		o.Kind, o.Detail = record.OpValues, strings.ToLower(rest)
		return subqueries
	}
	name, access := strings.TrimSuffix(rest, " LEFT-JOIN"), ""
	for _, start := range []string{" USING ", " VIRTUAL TABLE "} {
		if at := strings.Index(name, start); at >= 0 && access == "" {
			name, access = name[:at], name[at:]
		}
	}
	name = strings.TrimSuffix(name, " EXISTS")
	table := name
	if o.Kind, o.Detail = record.OpScan, name; word == "SEARCH" {
		o.Kind = record.OpSearch
	}
	if known := p.tableOf[strings.ToLower(name)]; known != "" && !strings.EqualFold(known, name) {
		table, o.Detail = known, known+" AS "+name
	}
	o.Scan = &record.Scan{Table: table, Format: sources.FormatSQLite}
	if at := strings.LastIndex(access, " ("); at >= 0 && strings.HasSuffix(access, ")") {
		access, o.Scan.Filters = access[:at], strings.Split(access[at+2:len(access)-1], " AND ")
	}
	describeAccess(o, access)
	made := slices.IndexFunc(subqueries, func(subquery *record.Operator) bool {
		return strings.HasPrefix(strings.ToLower(subquery.Detail), strings.ToLower(table)+", ")
	})
	if made < 0 {
		return subqueries
	}
	o.Children = []*record.Operator{subqueries[made]}
	return slices.Delete(subqueries, made, made+1)
}

// describeAccess notes by which index or key a loop reads its table.
func describeAccess(o *record.Operator, access string) {
	_, index, isIndex := strings.Cut(access, "INDEX ")
	switch {
	case access == "":
	case strings.HasPrefix(access, " VIRTUAL"):
		o.Detail += ", a virtual table"
	case strings.HasPrefix(access, " USING AUTOMATIC"):
		o.Detail += " by an automatic index"
	case isIndex:
		if o.Scan.Indexes = []string{index}; strings.HasPrefix(access, " USING COVERING") {
			o.Detail += " by covering index " + index
		} else {
			o.Detail += " by index " + index
		}
	case access == " USING INTEGER PRIMARY KEY":
		o.Detail, o.Scan.Indexes = o.Detail+" by rowid", []string{"rowid"}
	default:
		o.Detail += " by" + strings.ToLower(strings.TrimPrefix(access, " USING"))
	}
}

// aliases finds each "table [AS] alias" in a query, since SQLite's plan has only the alias. One that stands for several
// tables is given none.
func aliases(sql string, isTable func(name string) bool) map[string]string {
	var words []string
	for _, token := range parse.Tokens(sql) {
		if word := sql[token.Start:token.End]; token.Kind == parse.QuotedIdentifier && len(word) > 1 {
			words = append(words, word[1:len(word)-1])
		} else if token.Kind != parse.Comment {
			words = append(words, word)
		}
	}
	is := func(i int, any ...string) bool {
		return i < len(words) && slices.Contains(any, strings.ToLower(words[i]))
	}
	tableOf, ctes := map[string]string{}, map[string]bool{}
	for i := 1; i+2 <= len(words); i++ {
		name, alias := words[i], words[i+1]
		if is(i+1, "as") && is(i+2, "(", "materialized", "not") {
			ctes[strings.ToLower(name)] = true
			continue
		}
		if is(i+1, "as") && i+2 < len(words) {
			alias = words[i+2]
		}
		if !is(i-1, "from", "join", ",", ".") || !ctes[strings.ToLower(name)] && !isTable(name) {
			continue
		}
		alias = strings.ToLower(alias)
		if earlier, seen := tableOf[alias]; seen && !strings.EqualFold(earlier, name) {
			name = ""
		}
		tableOf[alias] = name
	}
	return tableOf
}

// stageOf makes the one stage in which SQLite runs a whole plan.
func stageOf(root *record.Operator) record.Stage {
	const mostNamed = 4
	stage, id := record.Stage{ID: 1, Status: record.Planned, Root: root}, 0
	var name []record.NamePart
	root.Walk(func(o *record.Operator) {
		id++
		if o.ID = id; o.Scan != nil && len(o.Children) == 0 && len(name) < 2*mostNamed {
			name = append(name, record.NamePart{Text: "⋈", Separator: true}, record.NamePart{Text: o.Scan.Table})
		}
	})
	if len(name) == 0 {
		name = []record.NamePart{{}, {Text: "values"}}
	}
	stage.SetName(name[1:], []string{"in SQLite"})
	return stage
}

// describeWork adds SQLite's counts to a plan. They are for the whole statement, so an operator gets one only where no
// other could have added to it.
func describeWork(root *record.Operator, work sources.Work) {
	root.Notes = []string{figure.Plural(work.Pages, "page") + " read"}
	if work.Inexact {
		return
	}
	note := func(count int64, what, where string) {
		if count > 0 {
			root.Notes = append(root.Notes, figure.Plural(count, what)+where)
		}
	}
	note(work.ScanSteps, "step", " in full scans")
	note(work.AutomaticIndexSteps, "step", " to build automatic indexes")
	note(work.Sorts, "sort", "")
	// A loop that ran once has read one row more than it took steps.
	if scan := onlyFullScan(root); scan != nil && work.ScanSteps > 0 {
		scan.Scan.RowsRead = new(work.ScanSteps + 1)
	}
}

// onlyFullScan gives the outermost loop, if it reads a whole table and every other one searches.
func onlyFullScan(root *record.Operator) (scan *record.Operator) {
	plain, loops := true, 0
	root.Walk(func(o *record.Operator) {
		switch {
		case o.Kind == record.OpScan && loops == 0 && len(o.Scan.Filters) == 0:
			scan, loops = o, 1
		case o.Kind == record.OpSearch && len(o.Scan.Filters) > 0:
			loops++
		case o.Kind != record.OpResult && o.Kind != record.OpJoin && o.Kind != record.OpTempBTree:
			plain = false
		}
	})
	if !plain {
		return nil
	}
	return scan
}
