package workbench

// This file turns what a run shows about its scans into changes to try.

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages/record"
)

// A table is partitioned only into so many parts, of at least so many rows on average.
const mostPartitions, leastPartitionRows = 1000, 1000

// proposal is a change to a table, or to how the query reads it.
type proposal struct {
	record.Experiment
	// copy is nil for a change to the SQL alone.
	copy copier
	// edits add any condition that the change needs.
	edits []edit
	// made says how the user gets what the copy holds.
	made heldCopy
}

// propose lists the changes, those of the most valuable findings first.
func (s *tuning) propose(ctx context.Context) (proposals []proposal) {
	run := s.result.Baseline.Run
	add := func(table string, more ...proposal) {
		for _, p := range more {
			isSame := func(other proposal) bool { return other.Change == p.Change }
			inScope := s.wants(p.Kind) && (s.Scope.Table == "" || s.Scope.Table == table)
			if inScope && !slices.ContainsFunc(proposals, isSame) {
				proposals = append(proposals, p)
			}
		}
	}
	addWaste := func(finding string, matches func(record.Change) bool) {
		for _, waste := range run.WastefulScans {
			if scan := run.Operator(waste.Scan); scan != nil && matches(waste.Change) {
				add(waste.Change.Table, s.remedies(ctx, finding, waste, scan)...)
			}
		}
	}
	addParquet := func(finding string, scan *record.Operator) {
		if table, named := s.tableOf(scan); named && scan.Scan.IsText() {
			p := table.proposal(record.ExperimentParquet, "copy", table.name+" as Parquet")
			p.Finding = finding
			add(table.name, p)
		}
	}
	for _, finding := range run.Findings() {
		switch {
		case finding.Kind == record.FindingParsedText:
			addParquet(finding.Kind, run.Operator(*finding.Operator))
		case finding.Change != nil:
			addWaste(finding.Kind, func(change record.Change) bool { return change == *finding.Change })
		case finding.Kind == record.FindingTinyFiles:
			scan := run.Operator(*finding.Operator)
			if table, named := s.tableOf(scan); named {
				p := table.proposal(record.ExperimentCompact, "compact", fmt.Sprintf("%s in one file, in place of %s",
					table.name, figure.Exact(*scan.Scan.Files)))
				p.Finding = finding.Kind
				add(table.name, p)
			}
		}
	}
	// These took too little of the time for a finding, but a trial costs little too.
	addWaste("", func(record.Change) bool { return true })
	for _, stage := range run.Stages {
		stage.Root.Walk(func(o *record.Operator) { addParquet("", o) })
	}
	return proposals
}

// remedies gives the ways to carry out the change of a wasteful scan.
func (s *tuning) remedies(
	ctx context.Context, finding string, waste record.WastefulScan, scan *record.Operator,
) (proposals []proposal) {
	change, columns := waste.Change, strings.Join(waste.Columns, ", ")
	table, named := s.tableOf(scan)
	switch {
	case change.Statement != "":
		proposals = append(proposals, proposal{
			Experiment: record.Experiment{
				Kind: record.ExperimentIndex, Change: fmt.Sprintf("an index on %s (%s)", change.Table, columns),
				Statement: change.Statement + ";",
			},
			copy: &indexedCopy{tuning: s, table: change.Table, statement: change.Statement},
		})
	case change.SortBy != "" && named:
		sorted, split := table, table
		sorted.sortBy, sorted.keys = change.SortBy, s.partitionKeys(ctx, table, scan.Scan)
		split.keys, split.counts = append(slices.Clone(sorted.keys), waste.Columns[0]), true
		proposals = append(proposals,
			sorted.proposal(record.ExperimentSort, "sorted", table.name+" sorted by "+columns),
			split.proposal(record.ExperimentPartition, "partitioned", table.name+" partitioned by "+columns))
	case change.Condition != "" && change.TableAt.Length > 0:
		proposals = append(proposals, proposal{Experiment: record.Experiment{
			Kind: record.ExperimentCondition, Change: change.Table + " where " + change.Condition,
		}})
	}
	for i := range proposals {
		p := &proposals[i]
		if p.Finding = finding; change.Condition == "" || change.TableAt.Length == 0 {
			continue
		}
		p.edits = []edit{{at: change.TableAt, table: change.Table, condition: change.Condition}}
		if p.Caveat = caveatOf(waste); p.copy != nil {
			p.Change += " and a condition"
			p.Caveat = strings.TrimSpace("Also add the condition " + change.Condition + ". " + p.Caveat)
		}
	}
	return proposals
}

// caveatOf says when a condition that kept the rows here may not keep them on another day.
func caveatOf(waste record.WastefulScan) string {
	switch {
	case waste.Cause == record.WastePartition:
		return "It holds for today's rows and values; keep it only if it follows from your schema."
	case waste.Change.AssumesISO:
		return "It holds only while the column has ISO dates without zones."
	}
	return ""
}

// tableOf reports false for a scan that has no place in the SQL.
func (s *tuning) tableOf(scan *record.Operator) (table tableCopy, named bool) {
	if scan == nil || scan.Scan == nil || scan.Origin == nil || scan.Origin.Anchor.Length == 0 {
		return table, false
	}
	table = tableCopy{
		tuning: s, name: scan.Scan.Table,
		bytes: figure.Value(scan.Scan.FileBytes), rows: figure.Value(scan.Scan.TableRows),
	}
	table.from, _ = cutAlias(s.Query.SQL, scan.Origin.Anchor)
	for _, stage := range slices.Concat(s.result.Baseline.Run.Stages, s.result.Baseline.Run.InitialStages) {
		stage.Root.Walk(func(o *record.Operator) {
			if o.Scan == nil || o.Origin == nil || slices.Contains(table.places, o.Origin.Anchor) {
				return
			}
			if from, _ := cutAlias(s.Query.SQL, o.Origin.Anchor); from == table.from {
				table.places = append(table.places, o.Origin.Anchor)
			}
		})
	}
	return table, table.from != ""
}

// partitionKeys gives the columns by which a table is partitioned now, so that a copy keeps them.
func (s *tuning) partitionKeys(ctx context.Context, table tableCopy, scan *record.Scan) (keys []string) {
	if len(scan.Tasks) == 0 || len(scan.Tasks[0].Paths) == 0 {
		return nil
	}
	plan, err := s.Engine.Explain(ctx, table.query("SELECT * FROM "+table.from))
	if err != nil {
		return nil
	}
	for folder := range strings.SplitSeq(filepath.Dir(scan.Tasks[0].Paths[0]), "/") {
		key, _, isPartition := strings.Cut(folder, "=")
		key, _ = url.PathUnescape(key)
		if isPartition && slices.ContainsFunc(plan.Columns, func(c record.Column) bool { return c.Name == key }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// cutAlias takes a table in FROM apart: its name, its path or its function's call; and what follows that.
func cutAlias(sql string, at record.TextSpan) (table, alias string) {
	text := sql[min(at.Offset, len(sql)):min(at.End(), len(sql))]
	end, depth, previous := 0, 0, "."
	for _, token := range parse.Tokens(text) {
		word := text[token.Start:token.End]
		if depth == 0 && previous != "." && word != "." && word != "(" {
			break
		}
		depth += map[string]int{"(": 1, ")": -1}[word]
		end, previous = token.End, word
	}
	return text[:end], strings.TrimSpace(text[end:])
}

// edit changes a table in FROM: to read another, or only the rows that meet a condition.
type edit struct {
	at record.TextSpan
	// table is what the query calls it if it has no alias.
	table, from, condition string
}

// edited applies edits to a query. Those of one place are combined.
func edited(sql string, edits []edit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b edit) int { return b.at.Offset - a.at.Offset })
	for i, e := range edits {
		if i+1 < len(edits) && edits[i+1].at == e.at {
			edits[i+1].from, edits[i+1].condition = edits[i+1].from+e.from, edits[i+1].condition+e.condition
			continue
		}
		from, alias := cutAlias(sql, e.at)
		if e.from != "" {
			from = e.from
		}
		if e.condition != "" {
			from = "(SELECT * FROM " + from + " WHERE " + e.condition + ")"
		}
		if alias == "" {
			alias = "AS " + parse.Quote(e.table)
		}
		sql = sql[:e.at.Offset] + from + " " + alias + sql[e.at.End():]
	}
	return sql
}

// checkPartitions refuses keys that would cut a table into tiny files.
func (t tableCopy) checkPartitions(ctx context.Context) error {
	keys := make([]string, len(t.keys))
	for i, key := range t.keys {
		keys[i] = parse.Quote(key)
	}
	sql := fmt.Sprintf("SELECT DISTINCT %s FROM %s LIMIT %d", strings.Join(keys, ", "), t.from, mostPartitions+1)
	run, err := runToEnd(ctx, t.Engine, t.query(sql))
	switch {
	case err != nil:
		return err
	case *run.Rows > mostPartitions:
		return fmt.Errorf("it would have more than %s partitions", figure.Exact(mostPartitions))
	case t.rows > 0 && t.rows < *run.Rows*leastPartitionRows:
		return errors.New("its partitions would be tiny")
	}
	return nil
}

func (t tableCopy) query(sql string) engine.Query {
	return engine.Query{SQL: sql, Settings: resourcesOf(t.Query.Settings)}
}

func (t tableCopy) selection() string {
	if t.sortBy != "" {
		return "SELECT * FROM " + t.from + " ORDER BY " + t.sortBy
	}
	return "SELECT * FROM " + t.from
}

// proposal has the command that writes the copy, to a name that ends in suffix.
func (t tableCopy) proposal(kind, suffix, change string) proposal {
	args := t.argsOf(trial{engine: record.EngineLocal, sources: t.Sources, query: engine.Query{SQL: t.selection()}})
	for _, key := range t.keys {
		if strings.ContainsAny(key, `,"`) { // The flag's value is a line of CSV.
			key = quoted(key, `"`)
		}
		args = append(args, "--partition-by", key)
	}
	made := heldCopy{target: t.freePath(slug(t.name) + "_" + suffix)}
	made.steps = t.runCommand(append(args, "-o", made.target))
	return proposal{Experiment: record.Experiment{Kind: kind, Change: change}, copy: t, made: made}
}

// freePath gives a path for the user's own copy: one at which nothing is, and that would add to no source.
func (t tableCopy) freePath(name string) string {
	extension, isInSource := ".parquet", t.Engine.Reads
	if len(t.keys) > 0 {
		extension, isInSource = "", func(path string) bool { return CheckFolder(t.Engine, path, t.keys) != nil }
	}
	working, _ := os.Getwd() // If it is not known, no folder above it is tried.
	for up := strings.Count(working, "/"); up > 0 && isInSource(name+extension); up-- {
		name = "../" + name
	}
	path, read := name+extension, t.copiesIn(append(slices.Clone(t.Sources), t.Query.SQL)...)
	for n := 2; ; n++ {
		isTarget := func(h heldCopy) bool { return h.target == path }
		if _, err := os.Lstat(path); err != nil && !slices.ContainsFunc(read, isTarget) {
			return path
		}
		path = fmt.Sprint(name, "_", n, extension)
	}
}
