package sqlite

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// QueryName is the table name of a statement's result, in plans and in TextColumns.
const QueryName = "read_sql"

// Partitions says how to read a statement's result in ranges. The zero value reads it whole.
type Partitions struct {
	Column string
	// Count is the number of ranges, or zero for as many as there are connections.
	Count int
	// ByPercentile gives each range the same number of rows. Otherwise each has the same width.
	ByPercentile bool
}

// Query opens the result of one SELECT, in SQLite's own dialect, as a table.
func (s *Snapshot) Query(ctx context.Context, sql string, partitions Partitions) (catalog.Table, error) {
	t, err := s.openQuery(ctx, sql, partitions)
	if err != nil {
		return nil, s.fail(err)
	}
	return t, nil
}

func (s *Snapshot) openQuery(ctx context.Context, sql string, partitions Partitions) (*table, error) {
	sql, err := s.soleQuery(ctx, sql)
	if err != nil {
		return nil, err
	}
	if strings.Contains(sql[strings.LastIndexByte(sql, '\n')+1:], "--") {
		sql += "\n"
	}
	t := &table{relation: &relation{snapshot: s, name: QueryName, from: "(" + sql + ") AS subquery"}}
	if _, err := s.describe(ctx, "SELECT * FROM "+t.from); err != nil {
		return nil, fmt.Errorf("the statement must be a SELECT (%w); for a pragma, select from pragma_NAME(...)", err)
	}
	if err := t.load(ctx); err != nil || partitions.Column == "" {
		return t, err
	}
	c, err := t.column(partitions.Column)
	if err != nil {
		return nil, fmt.Errorf("partition_col: %w", err)
	}
	t.split = &partitioning{column: c, count: partitions.Count, byPercentile: partitions.ByPercentile}
	if t.split.count == 0 {
		t.split.count = s.options.Connections
	}
	return t, nil
}

// soleQuery checks that sql is one statement that only reads, and drops what follows it.
func (s *Snapshot) soleQuery(ctx context.Context, sql string) (string, error) {
	conn, release := s.acquire()
	defer release()
	cursor, err := conn.Prepare(ctx, sql)
	if err != nil {
		return "", fmt.Errorf("SQLite refused the statement: %w", err)
	}
	defer cursor.Close()
	if !cursor.ReadOnly() {
		return "", errors.New("sources are read-only, so the statement must be a SELECT")
	}
	second, err := conn.Prepare(ctx, cursor.Tail)
	if err == nil {
		second.Close()
	}
	if !errors.Is(err, capi.ErrNoStatement) {
		return "", errors.New("there is more than one statement; give a single SELECT")
	}
	return strings.Trim(strings.TrimSuffix(sql, cursor.Tail), "; \t\r\n"), nil
}
