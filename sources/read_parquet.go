package sources

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/lake/iceberg"
	"github.com/daftui/daftui/sources/internal/parquet"
	"github.com/daftui/daftui/sources/internal/store"
)

// parquetOptions are those of read_parquet, as DuckDB spells them.
type parquetOptions struct {
	pathColumn, positionColumn string
	bytesAsText                bool
	firstFileDeclares          bool
	// allKeys asks for every key=value folder of a path, and noKeys for none. keysAsText leaves their values text.
	allKeys, noKeys, keysAsText bool
	keyTypes                    []types.Field
}

func (p *parquetOptions) readPlaceColumns(o *options) {
	p.pathColumn, p.positionColumn = o.columnName("filename"), o.columnName("file_row_number")
}

func (c *Catalog) readParquet(ctx context.Context, args []types.Value, o *options) (catalog.Table, error) {
	paths, valid := pathsOf(args)
	if !valid {
		return nil, errors.New("read_parquet takes a path, a glob or a list of them, " +
			"as in read_parquet('logs/*.parquet')")
	}
	var p parquetOptions
	p.readPlaceColumns(o)
	p.allKeys = o.flag("hive_partitioning", false)
	p.noKeys = !p.allKeys && o.given["hive_partitioning"].Type != types.Null
	p.keyTypes, p.keysAsText = o.columnTypes("hive_types"), !o.flag("hive_types_autocast", true)
	p.bytesAsText = o.flag("binary_as_string", false)
	p.firstFileDeclares = !o.flag("union_by_name", true)
	o.ignore("compression", "can_have_nan")
	if err := o.done(); err != nil {
		return nil, err
	}
	sources := make([]source, len(paths))
	for i, path := range paths {
		src, err := c.identifyNamed(ctx, path)
		if err != nil {
			return nil, err
		}
		if sources[i] = src; src.kind == kindDatabase {
			return nil, fmt.Errorf("%s is a SQLite database; give it as a source, or use read_sql('SELECT ...', '%s')",
				src.Path, strings.ReplaceAll(src.Path, "'", "''"))
		}
	}
	return c.openWith(ctx, sources, p)
}

// identifyNamed finds out what is at a path that a query names.
func (c *Catalog) identifyNamed(ctx context.Context, path string) (source, error) {
	src, err := c.set.identify(ctx, "", path)
	if err == nil {
		c.set.noteNamed(src)
	}
	return src, err
}

// openWith opens the files of some sources as one table. As in DuckDB, a file that is named twice counts twice.
func (c *Catalog) openWith(ctx context.Context, sources []source, p parquetOptions) (catalog.Table, error) {
	key := [2]string{fmt.Sprint(p), sources[0].Name}
	for _, src := range sources {
		key[0] += "\x00" + src.real
	}
	if table := c.tables[key]; table != nil {
		return table, nil
	}
	var all *fileset.Set
	for _, src := range sources {
		set, err := c.listFiles(ctx, src)
		switch {
		case err != nil:
			return nil, err
		case set.Fields != nil && len(sources) > 1:
			return nil, fmt.Errorf("%s has a schema of its own, so it cannot be in a list; use UNION ALL", src.Path)
		case all == nil:
			all = set
		default:
			all.Files = append(all.Files, set.Files...)
		}
	}
	if err := p.apply(all, sources[0].Name); err != nil {
		return nil, err
	}
	table, err := parquet.Open(ctx, c.store, sources[0].Name, all, c.warn)
	if err == nil {
		c.tables[key] = table
	}
	return table, err
}

func (p parquetOptions) apply(set *fileset.Set, table string) error {
	set.PathColumn, set.PositionColumn = p.pathColumn, p.positionColumn
	if set.Fields != nil { // The log says all the rest.
		for _, added := range set.PlaceFields() {
			if slices.ContainsFunc(set.Fields, func(f catalog.Field) bool { return strings.EqualFold(f.Name, added.Name) }) {
				return fileset.PlaceTaken(table, added.Name)
			}
			set.Fields = append(set.Fields, added)
		}
		return nil
	}
	set.BytesAsText, set.KeyTypes = p.bytesAsText, map[string]types.Type{}
	set.FirstFileDeclares = p.firstFileDeclares
	keys := map[string]bool{}
	for i := range set.Files {
		file := &set.Files[i]
		if p.noKeys {
			file.Partition = nil
		} else if p.allKeys || p.keyTypes != nil {
			file.Partition = fileset.PartitionOf(strings.Split(store.Dir(file.Path), "/"))
		}
		for _, folder := range file.Partition {
			if keys[strings.ToLower(folder.Key)] = true; p.keysAsText {
				set.KeyTypes[strings.ToLower(folder.Key)] = types.Text
			}
		}
	}
	for _, key := range p.keyTypes {
		if set.KeyTypes[strings.ToLower(key.Name)] = key.Type; !keys[strings.ToLower(key.Name)] {
			return fmt.Errorf("hive_types names %q, but no folder of %s is named %[1]s=VALUE", key.Name, table)
		}
	}
	return nil
}

// scanLogged is delta_scan and iceberg_scan. They take a path, or the name of a source.
func (c *Catalog) scanLogged(
	ctx context.Context, format string, args []types.Value, o *options,
) (catalog.Table, error) {
	if len(args) != 1 || !isText(args[0]) {
		return nil, fmt.Errorf("%s takes the path of a table, as in %[1]s('lake/events')", o.function)
	}
	var p parquetOptions
	p.readPlaceColumns(o)
	file, version := versionOption(format, o)
	if err := o.done(); err != nil {
		return nil, err
	}
	src, err := c.findLogged(ctx, args[0].Str)
	switch {
	case err != nil:
		return nil, err
	case src.logged.format != format:
		return nil, fmt.Errorf("%s is no table that %s reads; FROM '%s' reads one of any format",
			src.Path, o.function, strings.ReplaceAll(src.Path, "'", "''"))
	}
	table := src.logged
	if file != "" {
		table.path = store.Join(table.folder(), "metadata", file)
	}
	if version != "" {
		table.version = version
	}
	return c.openWith(ctx, []source{identifyLogged(src.Name, src.Path, table)}, p)
}

func (c *Catalog) findLogged(ctx context.Context, path string) (source, error) {
	if !exists(path) {
		found, err := c.named(ctx, "", path)
		if err == nil && len(found) == 1 {
			return found[0].source, nil
		}
	}
	return c.identifyNamed(ctx, path)
}

// versionOption reads the options that choose a version. It gives that as it would follow an @, or as the name of an
// Iceberg metadata file.
func versionOption(format string, o *options) (file, version string) {
	read := func(name string, kind lake.VersionKind, mustBe string) {
		v, isGiven := o.value(name)
		switch {
		case !isGiven:
		case lake.ParseVersion(v.String()).Kind != kind:
			o.reject(name, mustBe)
		case version != "":
			o.reject(name, "left out if another option names the version")
		default:
			version = v.String()
		}
	}
	if format == fileset.Delta {
		read("version", lake.Numbered, "a whole number")
		read("timestamp", lake.AsOf, "a date or a timestamp")
		o.ignore("union_by_name", "pushdown_filters", "pushdown_partition_info")
		return "", version
	}
	if v, isGiven := o.value("version"); isGiven && v.Str != "?" {
		switch file = v.String(); {
		case lake.ParseVersion(file).Kind == lake.Numbered:
			file, version = "", "v"+file
		case !iceberg.IsMetadataFile(file):
			file += ".metadata.json"
		}
	}
	read("snapshot_from_id", lake.Numbered, "the id of a snapshot")
	read("snapshot_from_timestamp", lake.AsOf, "a date or a timestamp")
	o.ignore("allow_moved_paths", "metadata_compression_codec") // Neither needs to be said.
	return file, version
}
