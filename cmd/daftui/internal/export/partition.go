package export

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/sources"
)

// MaxPartitions is the most folders that one result is written to.
const MaxPartitions = 10_000

const (
	// hiveNull is how Hive and Spark name the folder of NULLs. Readers also take NULL for that.
	hiveNull = "__HIVE_DEFAULT_PARTITION__"
	// mostNameBytes is the limit of common file systems.
	mostNameBytes = 255
	// rowBits is the part of a row's place that holds its number. The rest holds its partition.
	rowBits = 48
)

// Partitioner passes rows on with one more column, by which they sort into their partitions and keep their order
// inside each. That column is named "place", and the others "c0", "c1" and so on.
type Partitioner struct {
	rows   Rows
	schema *arrow.Schema
	keys   []int
	// ids numbers the partitions by the values of their keys, which partitions lists. NULL is nil.
	ids        map[string]int64
	partitions [][]*string
	seen       int64
}

// NewPartitioner partitions rows by the columns of some names.
func NewPartitioner(rows Rows, names []string) (*Partitioner, error) {
	p := &Partitioner{rows: rows, ids: map[string]int64{}}
	fields, columns := rows.Schema().Fields(), uniqueNames(rows.Schema())
	for _, name := range names {
		at := slices.IndexFunc(columns, func(column string) bool { return strings.EqualFold(column, name) })
		switch {
		case at < 0:
			return nil, fmt.Errorf("cannot partition by %s: the result has only %s", name, strings.Join(columns, ", "))
		case slices.Contains(p.keys, at):
			return nil, fmt.Errorf("cannot partition by %s twice", name)
		case !namesFolders(fields[at].Type):
			return nil, fmt.Errorf("cannot partition by %s: a folder's name cannot hold its type; "+
				"cast it to text, an integer, a decimal, a date or a timestamp", name)
		}
		p.keys = append(p.keys, at)
	}
	if len(p.keys) == len(fields) {
		return nil, errors.New("cannot partition by all columns, since none would be left for the files")
	}
	for i := range fields {
		fields[i].Name = "c" + strconv.Itoa(i)
	}
	p.schema = arrow.NewSchema(append(fields, arrow.Field{Name: "place", Type: arrow.PrimitiveTypes.Int64}), nil)
	return p, nil
}

func namesFolders(kind arrow.DataType) bool {
	others := []arrow.Type{arrow.STRING, arrow.BOOL, arrow.DECIMAL128, arrow.DATE32, arrow.TIMESTAMP}
	return arrow.IsInteger(kind.ID()) || slices.Contains(others, kind.ID())
}

// Schema implements Rows.
func (p *Partitioner) Schema() *arrow.Schema { return p.schema }

// Next implements Rows.
func (p *Partitioner) Next() (arrow.Record, error) {
	batch, err := checked{p.rows, Parquet}.Next() // Its errors name the columns as the user does.
	if err != nil {
		return nil, err
	}
	defer batch.Release()
	spellers, nulls := make([]Speller, len(p.keys)), make([]func(int) bool, len(p.keys))
	for i, at := range p.keys {
		spellers[i], nulls[i] = Spell(batch.Column(at)), NullTest(batch.Column(at))
	}
	places := array.NewInt64Builder(memory.DefaultAllocator)
	defer places.Release()
	places.Reserve(int(batch.NumRows()))
	var key []byte
	for row := range int(batch.NumRows()) {
		// The values are UTF-8, which has neither of the bytes that mark them.
		key = key[:0]
		for i, spell := range spellers {
			if nulls[i](row) {
				key = append(key, nullMark[0], endMark[0])
			} else {
				key = append(spell(key, row), endMark[0])
			}
		}
		id, known := p.ids[string(key)]
		if !known {
			if id, err = p.add(string(key)); err != nil {
				return nil, err
			}
		}
		places.UnsafeAppend(id<<rowBits | p.seen)
		p.seen++
	}
	column := places.NewArray()
	defer column.Release()
	return array.NewRecord(p.schema, append(slices.Clip(batch.Columns()), column), batch.NumRows()), nil
}

const nullMark, endMark = "\xfe", "\xff"

func (p *Partitioner) add(key string) (id int64, err error) {
	if len(p.partitions) == MaxPartitions {
		return 0, fmt.Errorf("the result has more than %s partitions; partition by a column with fewer values, "+
			"such as a date in place of a timestamp", figure.Exact(MaxPartitions))
	}
	values := make([]*string, len(p.keys))
	for i, value := range strings.Split(key, endMark)[:len(p.keys)] {
		if value != nullMark {
			values[i] = &value
		}
		if len(p.folderName(i, values[i])) > mostNameBytes {
			return 0, fmt.Errorf("a value of %s is too long for the name of a folder, which holds %d bytes",
				p.keyName(i), mostNameBytes)
		}
	}
	id = int64(len(p.partitions))
	p.ids[key], p.partitions = id, append(p.partitions, values)
	return id, nil
}

func (p *Partitioner) keyName(key int) string { return uniqueNames(p.rows.Schema())[p.keys[key]] }

func (p *Partitioner) folderName(key int, value *string) string {
	name := escapeForFolder(p.keyName(key)) + "="
	switch {
	case value == nil:
		return name + hiveNull
	case *value == hiveNull || strings.EqualFold(*value, "NULL"):
		return fmt.Sprintf("%s%%%02X%s", name, (*value)[0], (*value)[1:])
	}
	return name + escapeForFolder(*value)
}

// escapeForFolder writes as %XX all but letters, digits, - and _. A dot stays only between digits, so that no name
// is hidden, leads upwards, or looks like the backup of another.
func escapeForFolder(text string) string {
	isDigit := func(at int) bool { return at >= 0 && at < len(text) && '0' <= text[at] && text[at] <= '9' }
	var escaped strings.Builder
	for at, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' ||
			r == '.' && isDigit(at-1) && isDigit(at+1) {
			escaped.WriteRune(r)
			continue
		}
		for _, b := range utf8.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	return escaped.String()
}

// Folders gives the names of the folders that lead to the partition of a place.
func (p *Partitioner) Folders(place int64) (names []string) {
	for key, value := range p.partitions[place>>rowBits] {
		names = append(names, p.folderName(key, value))
	}
	return names
}

// SamePartition reports whether two places are in one partition.
func SamePartition(a, b int64) bool { return a>>rowBits == b>>rowBits }

// Stored gives the columns that the files must hold, by their number and their name, once all rows have passed.
// It leaves out a key if readers get it back from the folders' names: text that looks like no number or time, an
// integer or a date.
func (p *Partitioner) Stored() (columns []int, names []string) {
	for at, name := range uniqueNames(p.rows.Schema()) {
		if key := slices.Index(p.keys, at); key < 0 || !p.isInNames(key) {
			columns, names = append(columns, at), append(names, name)
		}
	}
	return columns, names
}

func (p *Partitioner) isInNames(key int) bool {
	var values []string
	for _, partition := range p.partitions {
		if value := partition[key]; value != nil {
			values = append(values, *value)
		}
	}
	switch id, read := p.schema.Field(p.keys[key]).Type.ID(), sources.KeyType(values); {
	case len(p.partitions) == 0:
		return false
	case id == arrow.STRING:
		return read == types.Text
	case id == arrow.DATE32:
		return read == types.Date
	default:
		return arrow.IsInteger(id) && read == types.BigInt
	}
}
