package sources

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/parquet"
	"github.com/daftui/daftui/sources/internal/sqlite"
	"github.com/daftui/daftui/sources/internal/store"
)

// Function implements catalog.Catalog, with read_parquet, read_csv, read_json, delta_scan, iceberg_scan and read_sql.
func (c *Catalog) Function(
	ctx context.Context, name string, args []types.Value, named map[string]types.Value,
) (catalog.Table, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer c.closeUnused()
	o := &options{function: strings.ToLower(name), given: named}
	switch o.function {
	case "read_parquet", "parquet_scan":
		return c.readParquet(ctx, args, o)
	case "read_csv", "read_csv_auto":
		return c.readText(ctx, FormatCSV, args, o)
	case "read_json", "read_json_auto", "read_ndjson", "read_ndjson_auto":
		return c.readText(ctx, FormatJSON, args, o)
	case catalog.ReadFile:
		return c.readFile(ctx, args, o)
	case "delta_scan":
		return c.scanLogged(ctx, fileset.Delta, args, o)
	case "iceberg_scan":
		return c.scanLogged(ctx, fileset.Iceberg, args, o)
	case parquet.MetadataName:
		return c.parquetMetadata(ctx, args, o)
	case sqlite.QueryName:
		return c.readSQL(ctx, args, named)
	}
	return nil, nil
}

func isText(v types.Value) bool { return v.Type == types.Text && !v.Null }

func (c *Catalog) readSQL(
	ctx context.Context, args []types.Value, named map[string]types.Value,
) (catalog.Table, error) {
	if len(args) != 2 || !isText(args[0]) || !isText(args[1]) {
		return nil, errors.New("read_sql takes a statement and a SQLite file, as in " +
			"read_sql('SELECT * FROM t', 'app.db', partition_col => 'id', num_partitions => 4)")
	}
	partitions, err := partitionsOf(named)
	if err != nil {
		return nil, fmt.Errorf("read_sql: %w", err)
	}
	src, err := c.findDatabase(args[1].Str)
	if err != nil {
		return nil, err
	}
	c.set.noteNamed(src)
	db, err := c.database(ctx, src)
	if err != nil {
		return nil, err
	}
	db.inUse = true
	return db.snapshot.Query(ctx, args[0].Str, partitions)
}

// findDatabase takes a path, a sqlite:/// URL as in Daft, or the name of a SQLite source.
func (c *Catalog) findDatabase(path string) (source, error) {
	if store.IsURL(path) {
		return source{}, fmt.Errorf("%s: a SQLite database must be copied to this machine first", path)
	}
	if !exists(path) {
		for _, src := range c.sources {
			if src.kind == kindDatabase && strings.EqualFold(src.Name, path) {
				return src, nil
			}
		}
		path = strings.TrimPrefix(path, "sqlite:///")
	}
	src, err := identify("", path, "")
	if err == nil && src.kind != kindDatabase {
		err = fmt.Errorf("%s is not a SQLite database; for Parquet, use read_parquet", src.Path)
	}
	return src, err
}

func partitionsOf(named map[string]types.Value) (p sqlite.Partitions, err error) {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		switch v := named[name]; strings.ToLower(name) {
		case "partition_col":
			if p.Column = v.Str; !isText(v) || v.Str == "" {
				return p, fmt.Errorf("partition_col must be a column's name in single quotes, not %s", v.Brief())
			}
		case "num_partitions":
			if p.Count = int(v.I64); !v.Type.IsInteger() || v.I64 < 1 || v.I64 > sqlite.MaxRanges {
				return p, fmt.Errorf("num_partitions must be a whole number from 1 to %d, not %s",
					sqlite.MaxRanges, v.Brief())
			}
		case "bounds":
			p.ByPercentile = strings.EqualFold(v.Str, "percentile")
			if !p.ByPercentile && !strings.EqualFold(v.Str, "min-max") {
				return p, fmt.Errorf("bounds must be 'min-max' or 'percentile', not %s", v.Brief())
			}
		default:
			return p, fmt.Errorf("there is no option %s; "+
				"the options are partition_col, num_partitions and bounds", name)
		}
	}
	if p.Column == "" && (p.Count > 1 || p.ByPercentile) {
		return p, errors.New("num_partitions and bounds need a partition_col")
	}
	return p, nil
}
