package sources

import (
	"context"
	"errors"
	"fmt"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/parquet"
)

// parquetMetadata takes what read_parquet does, or the name of a table.
func (c *Catalog) parquetMetadata(ctx context.Context, args []types.Value, o *options) (catalog.Table, error) {
	paths, valid := pathsOf(args)
	if !valid || len(o.given) > 0 {
		return nil, errors.New("parquet_metadata takes a table's name, a path, a glob or a list of them, " +
			"and no options, as in parquet_metadata('logs/*.parquet')")
	}
	var files []fileset.File
	for _, path := range paths {
		src, err := c.findLogged(ctx, path)
		if err != nil {
			return nil, err
		}
		if src.Format != FormatParquet && src.kind != kindLogged {
			return nil, fmt.Errorf("parquet_metadata: the format of %s is %s, not Parquet", src.Path, src.Format)
		}
		set, err := c.listFiles(ctx, src)
		if err != nil {
			return nil, err
		}
		files = append(files, set.Files...)
	}
	return parquet.Metadata(ctx, c.store, files)
}
