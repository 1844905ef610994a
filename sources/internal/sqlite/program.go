package sqlite

import (
	"context"
	"slices"
	"strings"

	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// program is what SQLite's plan and bytecode for a statement tell about it, without running it.
type program struct {
	// roots are the root pages of the tables and indexes that it reads.
	roots []uint32
	// compound says that it has a UNION or the like.
	compound bool
	// random says that it calls random or randomblob, so that two runs give different rows.
	random bool
	// orderSensitive says that it has a LIMIT or a window. Its rows may then depend on the index that SQLite
	// chooses, and so on which of its columns are used.
	orderSensitive bool
}

// The columns of EXPLAIN.
const opcode, p2, p4, p5 = 1, 3, 5, 6

// loadProgram describes a view or a statement.
func (t *table) loadProgram(ctx context.Context) (err error) {
	if t.program, err = t.snapshot.inspect(ctx, "SELECT * FROM "+t.from); err != nil {
		return err
	}
	for some := range slices.Chunk(t.columns, columnsAtOnce) {
		if err := t.loadComparisons(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

// loadComparisons finds the affinities and collations of a view's columns. No interface of SQLite gives them, but the
// instruction that compares a column has both. The LIMIT and OFFSET keep the view's own instructions before those.
func (t *table) loadComparisons(ctx context.Context, columns []*column) error {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = c.sql + " < ?1"
	}
	probe := statement{list: strings.Join(list, ", "), from: "(SELECT * FROM " + t.from + " LIMIT 1 OFFSET 1)"}
	instructions, err := t.snapshot.query(ctx, "EXPLAIN "+probe.String())
	if err != nil {
		return err
	}
	comparisons := slices.DeleteFunc(instructions, func(row []capi.Value) bool { return row[opcode].Text != "Lt" })
	for i, comparison := range comparisons[max(len(comparisons)-len(columns), 0):] {
		const affinityBits = 7 // They count from none to real, as catalog.Affinity does.
		columns[i].affinity = catalog.Affinity(comparison[p5].Int & affinityBits)
		if columns[i].affinity > catalog.AffinityReal { // That of a CAST in a UNION.
			columns[i].affinity = catalog.AffinityNumeric
		}
		name, _, _ := strings.Cut(comparison[p4].Text, "-") // The encoding follows.
		columns[i].collation = strings.ToLower(name)
	}
	return nil
}

func (s *Snapshot) inspect(ctx context.Context, sql string) (program, error) {
	var p program
	instructions, err := s.query(ctx, "EXPLAIN "+sql)
	if err != nil {
		return p, err
	}
	for _, instruction := range instructions {
		switch instruction[opcode].Text {
		case "OpenRead":
			p.roots = append(p.roots, uint32(instruction[p2].Int))
		case "Function":
			p.random = p.random || strings.HasPrefix(instruction[p4].Text, "random")
		case "DecrJumpZero", "IfNotZero", "OffsetLimit", "AggValue":
			p.orderSensitive = true
		}
	}
	steps, err := s.plan(ctx, sql)
	p.compound = hasStep(steps, "COMPOUND") || hasStep(steps, "MERGE") || hasStep(steps, "RECURSIVE")
	return p, err
}

// plan gives the steps by which SQLite would run a statement.
func (s *Snapshot) plan(ctx context.Context, sql string) ([]string, error) {
	rows, err := s.query(ctx, "EXPLAIN QUERY PLAN "+sql)
	steps := make([]string, len(rows))
	for i, row := range rows {
		steps[i] = row[len(row)-1].Text
	}
	return steps, err
}

func hasStep(steps []string, kind string) bool {
	return slices.ContainsFunc(steps, func(step string) bool { return strings.HasPrefix(step, kind) })
}

// searches reports whether SQLite would run a statement without reading all of any table.
func (s *Snapshot) searches(ctx context.Context, sql statement) (bool, error) {
	steps, err := s.plan(ctx, sql.String())
	return !hasStep(steps, "SCAN"), err
}
