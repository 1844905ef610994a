package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/tpch"
)

const (
	formatParquet = "parquet"
	formatSQLite  = "sqlite"
)

// generated is a source of the form [NAME=]tpch:SF, [NAME=]tpch-skew:SF or [NAME=]tpch-sqlite:SF.
type generated struct {
	name, spelling, format string
	scale                  float64
	skewed                 bool
}

// splitSource splits [NAME=]PATH. An existing path is never split.
func splitSource(source string) (name, path string) {
	name, path, named := strings.Cut(source, "=")
	if !named || strings.ContainsAny(name, `/:*?`) || exists(source) {
		return "", source
	}
	return name, path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func parseGenerated(source string) (g generated, is bool, err error) {
	g.name, g.spelling = splitSource(source)
	scheme, scale, found := strings.Cut(g.spelling, ":")
	g.format = map[string]string{"tpch": formatParquet, "tpch-skew": formatParquet, "tpch-sqlite": formatSQLite}[scheme]
	if !found || g.format == "" || exists(g.spelling) {
		return g, false, nil
	}
	if g.scale, err = strconv.ParseFloat(scale, 64); err != nil {
		return g, true, fmt.Errorf("the scale factor must be a number, as in %s:0.1", scheme)
	}
	if g.skewed = scheme == "tpch-skew"; g.skewed {
		return g, true, tpch.CheckSkewedScale(g.scale)
	}
	return g, true, tpch.CheckScale(g.scale)
}

// materialize generates the data unless it is in the cache, and gives it as NAME=PATH.
func (g generated) materialize(ctx context.Context, engine string, progress func(done, total int64)) (string, error) {
	if engine == record.EngineSpark && g.format == formatSQLite {
		return "", errSQLiteOnSpark
	}
	if engine == record.EngineSQLite && g.format != formatSQLite {
		return "", errors.New("the sqlite engine reads only SQLite files, such as tpch-sqlite:SF")
	}
	if progress == nil {
		progress = func(int64, int64) {}
	}
	if g.skewed {
		path, err := tpch.CachedSkewed(ctx, g.scale, progress)
		return cmp.Or(g.name, "tpch") + "=" + path, err
	}
	path, err := tpch.Cached(ctx, g.scale, g.format, progress)
	return cmp.Or(g.name, "tpch") + "=" + path, err
}
