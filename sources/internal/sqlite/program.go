package sqlite

import (
	"context"
	"slices"
	"strings"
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

func (s *Snapshot) inspect(ctx context.Context, sql string) (program, error) {
	var p program
	instructions, err := s.query(ctx, "EXPLAIN "+sql)
	if err != nil {
		return p, err
	}
	const opcode, p2, p4 = 1, 3, 5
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
