package delta

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/parquet"
	"github.com/daftui/daftui/sources/internal/store"
)

// checkpointScan reads a Parquet file that has a row for each action, and a column of structs for each kind.
type checkpointScan struct {
	lake.Request
	table catalog.Table
	// These are the places of an add action's fields in a batch, or -1.
	path, size, partition, statistics, parsedStatistics, vector int
}

// readParquet reads a checkpoint or a sidecar. It leaves out their remove actions, which are only for VACUUM.
func (a *actions) readParquet(ctx context.Context, from store.Store, file store.Info) error {
	set := &fileset.Set{Files: []fileset.File{{Path: file.Path, Size: file.Size, Version: file.Version}}}
	table, err := parquet.OpenNow(ctx, from, "checkpoint", set)
	if err != nil {
		return err
	}
	s := &checkpointScan{table: table}
	// The few other actions come first, and whole. They are read as the JSON that a commit would have.
	for i, field := range table.Fields() {
		if slices.Contains([]string{"protocol", "metaData", "sidecar"}, field.Name) {
			s.Add(i, field.Name, field.Type)
		}
	}
	others := s.Output
	s.path, s.size, s.statistics = s.ofAdd("path"), s.ofAdd("size"), s.ofAdd("stats")
	s.partition, s.vector = s.ofAdd("partitionValues"), s.ofAdd("deletionVector")
	if s.parsedStatistics = s.ofAdd("stats_parsed"); s.Output == 0 {
		return lake.Damaged(file.Path, errors.New("it has no column of actions"))
	}
	// A log is read while the query is planned, before it has a budget. Only the buffers of pages come from this one.
	budget := memory.NewBudget(4 << 30)
	defer budget.Close()
	return s.Read(ctx, table, budget.NewAccount(), func(b *vector.Batch) error {
		for row := range b.Rows {
			err := s.addFile(a, b, row)
			for i := 0; i < others && err == nil; i++ {
				err = a.add(s.Columns[i].Name, gjson.Parse(jsonAt(b, i, row)))
			}
			if err != nil {
				return lake.Damaged(file.Path, err)
			}
		}
		return nil
	})
}

// ofAdd asks for a field of the add actions, if the file has it.
func (s *checkpointScan) ofAdd(name string) int {
	for i, field := range s.table.Fields() {
		if field.Name == "add" && field.Type.Kind == types.KindStruct && field.Type.FieldIndex(name) >= 0 {
			path := catalog.Path{catalog.FieldStep(name)}
			return s.Add(s.table.(catalog.Nested).Part(i, path), name, path.Type(field.Type))
		}
	}
	return -1
}

func (s *checkpointScan) addFile(a *actions, b *vector.Batch, row int) (err error) {
	path := valueAt(b, s.path, row)
	if path.Null {
		return nil
	}
	file := &dataFile{
		size: valueAt(b, s.size, row).I64, partition: jsonAt(b, s.partition, row),
		statistics: valueAt(b, s.statistics, row).Str,
	}
	if file.statistics == "" {
		file.statistics = jsonAt(b, s.parsedStatistics, row)
	}
	if descriptor := jsonAt(b, s.vector, row); descriptor != "" {
		if err := json.Unmarshal([]byte(descriptor), &file.vector); err != nil {
			return err
		}
	}
	file.path, err = decodePath(path.Str)
	a.added = append(a.added, file)
	return err
}

func valueAt(b *vector.Batch, column, row int) types.Value {
	if column < 0 {
		return types.NullOf(types.Null)
	}
	return b.Columns[column].Value(row)
}

// jsonAt gives "" for NULL.
func jsonAt(b *vector.Batch, column, row int) string {
	if column < 0 || b.Columns[column].IsNull(row) {
		return ""
	}
	return string(b.Columns[column].Value(row).AppendJSON(nil))
}
