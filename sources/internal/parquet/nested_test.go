package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	arrowparquet "github.com/apache/arrow/go/v17/parquet"
	arrowfile "github.com/apache/arrow/go/v17/parquet/file"
	"github.com/apache/arrow/go/v17/parquet/schema"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
)

var (
	required = arrowparquet.Repetitions.Required
	optional = arrowparquet.Repetitions.Optional
	repeated = arrowparquet.Repetitions.Repeated

	each = catalog.Step{Kind: catalog.StepEach}
)

func number(name string, how arrowparquet.Repetition) schema.Node {
	return schema.NewInt32Node(name, how, -1)
}

func group(name string, how arrowparquet.Repetition, fields ...schema.Node) schema.Node {
	return must(schema.NewGroupNode(name, how, fields, -1))
}

func marked(as schema.ConvertedType, name string, how arrowparquet.Repetition, fields ...schema.Node) schema.Node {
	return must(schema.NewGroupNodeConverted(name, how, fields, as, -1))
}

// levels are a leaf's repetition and definition levels.
type levels struct{ repetition, definition []int16 }

func digits(text string) (numbers []int16) {
	for _, digit := range text {
		numbers = append(numbers, int16(digit-'0'))
	}
	return numbers
}

// encodeLevels writes a column of integers with any levels. The values of each leaf count from 1.
func encodeLevels(column schema.Node, leaves ...levels) []byte {
	var out bytes.Buffer
	writer := arrowfile.NewParquetWriter(&out, group("schema", required, column).(*schema.GroupNode))
	rows := writer.AppendRowGroup()
	for _, leaf := range leaves {
		values := make([]int32, len(leaf.definition))
		for i := range values {
			values[i] = int32(i%1000 + 1)
		}
		chunk := must(rows.NextColumn()).(*arrowfile.Int32ColumnChunkWriter)
		must(chunk.WriteBatch(values, leaf.definition, leaf.repetition))
		check(chunk.Close())
	}
	check(rows.Close())
	check(writer.Close())
	return out.Bytes()
}

func TestOlderFormsOfListsAndMaps(t *testing.T) {
	list, asMap, keyValue := schema.ConvertedTypes.List, schema.ConvertedTypes.Map, schema.ConvertedTypes.MapKeyValue
	a, b := number("a", required), number("b", required)
	// Each file has a list of two and an empty one, but for the lists of lists.
	usual, deeper := levels{digits("010"), digits("110")}, levels{digits("0210"), digits("2210")}
	for _, c := range []struct {
		column     schema.Node
		typ, first string
	}{
		{number("x", repeated), "INTEGER[]", "[1,2]"},
		{group("x", repeated, a), "STRUCT(a INTEGER)[]", `[{"a":1},{"a":2}]`},
		{marked(list, "x", required, number("element", repeated)), "INTEGER[]", "[1,2]"},
		{marked(list, "x", required, group("bag", repeated, a)), "INTEGER[]", "[1,2]"},
		{marked(list, "x", required, group("array", repeated, a)), "STRUCT(a INTEGER)[]", `[{"a":1},{"a":2}]`},
		{marked(list, "x", required, group("x_tuple", repeated, a)), "STRUCT(a INTEGER)[]", `[{"a":1},{"a":2}]`},
		{marked(list, "x", required, group("element", repeated, a, b)), "STRUCT(a INTEGER, b INTEGER)[]",
			`[{"a":1,"b":1},{"a":2,"b":2}]`},
		{marked(list, "x", required, marked(list, "array", repeated, number("array", repeated))), "INTEGER[][]",
			"[[1,2],[]]"},
		{marked(asMap, "x", required, marked(keyValue, "map", repeated, a, b)), "MAP(INTEGER, INTEGER)",
			`{"1":1,"2":2}`},
		{marked(keyValue, "x", required, group("map", repeated, b, a)), "MAP(INTEGER, INTEGER)", `{"1":1,"2":2}`},
		{marked(asMap, "x", required, group("key_value", repeated, a)), "MAP(INTEGER, NULL)", `{"1":null,"2":null}`},
	} {
		t.Run(c.typ, func(t *testing.T) {
			leaves := []levels{usual}
			if c.typ == "INTEGER[][]" {
				leaves[0] = deeper
			}
			count := schema.NewSchema(group("schema", required, c.column).(*schema.GroupNode)).NumColumns()
			table := tableOf(t, encodeLevels(c.column, slices.Repeat(leaves, count)...))
			expectFields(t, table, "x "+c.typ)
			expectRows(t, table, requestFor(table), c.first, c.first[:1]+c.first[len(c.first)-1:])
		})
	}
}

func TestDepthIsLimited(t *testing.T) {
	for _, depth := range []int{types.MaxDepth, types.MaxDepth + 1, 1000} {
		column := number("x", required)
		for range depth {
			column = marked(schema.ConvertedTypes.List, "x", required, group("list", repeated, column))
		}
		path := pathOf(t, encodeLevels(column, levels{[]int16{0}, []int16{int16(depth)}}))
		table, err := openFile(t.Context(), "t", path, nil)
		if depth == types.MaxDepth {
			expectRows(t, table, requestFor(table), strings.Repeat("[", depth)+"1"+strings.Repeat("]", depth))
			continue
		}
		expectError(t, err, path, "more than 64 deep, which is the limit")
		if strings.Contains(err.Error(), "damaged") {
			t.Error(err)
		}
	}
}

// onlyPart asks for a part of a column, and nothing else.
func onlyPart(table catalog.Table, name string, path ...catalog.Step) catalog.ScanRequest {
	request := requestFor(table, name)
	addPart(table, &request, 0, path)
	request.Columns, request.Fields, request.Output = request.Columns[1:], request.Fields[1:], 1
	return request
}

func TestFieldsAreMatchedByNameAcrossFiles(t *testing.T) {
	file := func(rows string, fields ...arrow.Field) []byte {
		return encodeRows([]arrow.Field{field("l", arrow.ListOf(arrow.StructOf(fields...)))}, rows)
	}
	double, date := arrow.PrimitiveTypes.Float64, arrow.FixedWidthTypes.Date32
	files := map[string][]byte{
		"a.parquet": file(`[{"l": [{"x": 1, "y": 2}, null]}]`, field("x", int32Type), field("y", int64Type)),
		"b.parquet": file(`[{"l": [{"Y": 0.5, "z": "k", "x": 3}]}]`,
			field("Y", double), field("z", textType), field("x", int64Type)),
		"c.parquet": encodeRows([]arrow.Field{field("id", int32Type)}, `[{"id": 1}]`),
	}
	table := must(openFolder(t.Context(), "t", folderOf(t, files), nil))
	expectFields(t, table, "l STRUCT(x BIGINT, y DOUBLE, z TEXT)[]", "id INTEGER")
	expectRows(t, table, requestFor(table, "l"), `[{"x":1,"y":2,"z":null},null]`, `[{"x":3,"y":0.5,"z":"k"}]`, "NULL")
	expectRows(t, table, onlyPart(table, "l", each, catalog.FieldStep("z")), "[null,null]", `["k"]`, "NULL")

	// A field that cannot be read stops only the scans that need it.
	for name, c := range map[string]struct {
		content []byte
		words   string
	}{
		"value": {file(`[{"l": [{"y": "9007199254740993"}]}]`, field("y", int64Type)), "cannot hold 9007199254740993"},
		"type":  {file(`[{"l": [{}]}]`, field("y", date)), "no type holds"},
		"kind":  {file(`[{"l": [{}]}]`, field("y", arrow.ListOf(date))), "is LIST in"},
	} {
		t.Run(name, func(t *testing.T) {
			files["d.parquet"] = c.content
			table := must(openFolder(t.Context(), "t", folderOf(t, files), nil))
			_, _, err := readRows(t, table, requestFor(table), vector.BatchRows)
			expectError(t, err, `"l[*].y"`, "d.parquet", c.words)
			request := onlyPart(table, "l", each, catalog.FieldStep("x"))
			expectRows(t, table, request, "[1,null]", "[3]", "NULL", "[null]")
		})
	}
}

func TestANestedColumnThatIsTextElsewhereIsItsJSON(t *testing.T) {
	var warnings []string
	table := must(openFolder(t.Context(), "t", folderOf(t, map[string][]byte{
		"a.parquet": encodeRows([]arrow.Field{field("l", arrow.ListOf(textType))}, `[{"l": ["z"]}, {}]`),
		"b.parquet": encodeRows([]arrow.Field{field("l", textType)}, `[{"l": "[]"}]`),
	}), func(warning string) { warnings = append(warnings, warning) }))
	request := requestFor(table)
	expectRows(t, table, request, `["z"]`, "NULL", "[]")
	request.Filters = []*expr.Expr{compared(request.Columns[0], expr.OpEq, `["z"]`)}
	expectRows(t, table, request, `["z"]`)
	if len(warnings) != 1 || !strings.Contains(warnings[0], "read as text") {
		t.Errorf("warned %q", warnings)
	}
}

func TestPartsReadOnlyTheirLeavesAndSkipRowGroups(t *testing.T) {
	var rows []string
	for i := range 400 {
		rows = append(rows, fmt.Sprintf(`{"s": {"note": "%s", "n": %d, "tags": [%d, null]}}`, note(i), i, i))
	}
	columns := []arrow.Field{field("s", arrow.StructOf(
		field("note", textType), field("n", int64Type), field("tags", arrow.ListOf(int64Type))))}
	table := tableOf(t, encodeRows(columns, "["+strings.Join(rows, ",")+"]", arrowparquet.WithMaxRowGroupLength(100)))
	tags, first := catalog.FieldStep("tags"), catalog.Step{Kind: catalog.StepIndex, Argument: types.IntValue(1)}
	equals := func(c expr.Column) *expr.Expr { return compared(c, expr.OpEq, "250") }
	contains := func(c expr.Column) *expr.Expr {
		bound := must(function.Resolve("list_contains", []types.Type{c.Type, types.BigInt}, nil))
		return expr.Call(bound, expr.Ref(c), expr.Const(types.IntValue(250)))
	}
	for _, c := range []struct {
		path       catalog.Path
		filter     func(expr.Column) *expr.Expr
		leaf, want string
	}{
		{catalog.Path{catalog.FieldStep("n")}, equals, "s.n", "250"},
		{catalog.Path{tags, first}, equals, "s.tags[*]", "250"},
		{catalog.Path{tags}, contains, "s.tags[*]", "[250,null]"},
	} {
		request := onlyPart(table, "s", c.path...)
		request.Filters = []*expr.Expr{c.filter(request.Columns[0])}
		summary := expectRows(t, table, request, c.want)
		if !slices.Equal(summary.Leaves, []string{c.leaf}) || summary.AllLeaves != 3 || summary.RowGroupsSkipped != 3 ||
			len(summary.Unpushed) > 0 {
			t.Errorf("%s: %+v", request.Filters[0], summary)
		}
	}
	stats := table.Statistics(onlyPart(table, "s", catalog.FieldStep("n")).Fields[0])
	if stats.Max.I64 != 399 || !stats.Sorted {
		t.Errorf("s.n has the statistics %+v", stats)
	}
}

// listsOf gives the levels of lists of these lengths.
func listsOf(lengths []int) (l levels) {
	for _, n := range lengths {
		l.repetition = append(append(l.repetition, 0), slices.Repeat([]int16{1}, max(n-1, 0))...)
		l.definition = append(l.definition, slices.Repeat([]int16{int16(min(n, 1))}, max(n, 1))...)
	}
	return l
}

func TestLongListsAmongShortOnesStayInsideTheBudget(t *testing.T) {
	// The long lists together would take several times the limit, and the mean length does not show them.
	lengths := slices.Concat(make([]int, 200_000), slices.Repeat([]int{30_000}, 60), make([]int, 100_000))
	table := tableOf(t, encodeLevels(number("x", repeated), listsOf(lengths)))
	request := requestFor(table)
	addPart(table, &request, 0, catalog.Path{{Kind: catalog.StepLength}})
	scan := must(table.Scan(t.Context(), request))
	var got []int
	peak := must(readBatches(t, scan, vector.BatchRows, func(b *vector.Batch) error {
		for _, n := range b.Columns[1].I64 {
			got = append(got, int(n))
		}
		return nil
	}))
	if !slices.Equal(got, lengths) || peak > 8<<20 || len(scan.Tasks()) < 2 {
		t.Errorf("%d rows in %d tasks took %d bytes", len(got), len(scan.Tasks()), peak)
	}

	table = tableOf(t, encodeLevels(number("x", repeated), listsOf([]int{2_000_000})))
	_, _, err := readRows(t, table, requestFor(table), vector.BatchRows)
	if limit := new(memory.LimitError); !errors.As(err, &limit) {
		t.Errorf("a list that is larger than the limit gave the error %v", err)
	}
}

// levelsOf is the inverse of assembly, for one leaf of the schema in checkLevels. A node is a list, or may be NULL.
func levelsOf(l *levels, v types.Value, fields []int, repetition, definition, lists int16) {
	switch {
	case v.Type.Kind == types.KindList && v.Str != "":
		for _, element := range v.Items() {
			levelsOfPresent(l, element, fields, repetition, definition+1, lists+1)
			repetition = lists + 1
		}
	case v.Type.Kind == types.KindList || v.Null:
		l.repetition, l.definition = append(l.repetition, repetition), append(l.definition, definition)
	default:
		levelsOfPresent(l, v, fields, repetition, definition+1, lists)
	}
}

func levelsOfPresent(l *levels, v types.Value, fields []int, repetition, definition, lists int16) {
	if len(fields) > 0 {
		levelsOf(l, v.Items()[fields[0]], fields[1:], repetition, definition, lists)
		return
	}
	l.repetition, l.definition = append(l.repetition, repetition), append(l.definition, definition)
}

// checkLevels holds that any levels are refused, or give values that have just those levels.
func checkLevels(t *testing.T, leaves []levels) (accepted bool) {
	column := group("x", repeated, number("a", optional),
		group("s", optional, number("b", repeated), number("c", repeated)))
	table := tableOf(t, encodeLevels(column, leaves...))
	request, got := requestFor(table), make([]levels, len(leaves))
	last := catalog.Step{Kind: catalog.StepIndex, Argument: types.IntValue(-1)}
	addPart(table, &request, 0, catalog.Path{last, catalog.FieldStep("s"), catalog.FieldStep("c"), last})
	_, err := readBatches(t, must(table.Scan(t.Context(), request)), 2, func(b *vector.Batch) error {
		for row := range b.Rows {
			for i, fields := range [][]int{{0}, {1, 0}, {1, 1}} {
				levelsOf(&got[i], b.Columns[0].Value(row), fields, 0, 0, 0)
			}
		}
		return nil
	})
	if err != nil {
		expectError(t, err, "t.parquet", "levels")
	} else if fmt.Sprint(got) != fmt.Sprint(leaves) {
		t.Fatalf("the levels %v gave values with %v", leaves, got)
	}
	return err == nil
}

// damagedLevels changes valid levels, as each pair of bytes says. The number of rows stays, as Arrow checks it.
func damagedLevels(damage []byte) []levels {
	leaves := []levels{
		{digits("011001"), digits("212021")},
		{digits("02110012"), digits("33120233")},
		{digits("0112001"), digits("2133022")},
	}
	for ; len(damage) >= 2; damage = damage[2:] {
		i, level := int(damage[0])%3, int16(damage[1]>>1)
		at, inner := int(damage[0])/3%len(leaves[i].definition), int16(min(i, 1))
		if damage[1]&1 == 0 {
			leaves[i].definition[at] = level % (3 + inner)
		} else if leaves[i].repetition[at] > 0 {
			leaves[i].repetition[at] = 1 + level%(1+inner)
		}
	}
	return leaves
}

func TestDamagedLevelsAreRefusedOrMeanWhatTheySay(t *testing.T) {
	random, outcomes := rand.New(rand.NewPCG(3, 4)), map[bool]int{}
	for range 600 {
		damage := make([]byte, 2+2*random.IntN(3))
		for i := range damage {
			damage[i] = byte(random.Uint32())
		}
		outcomes[checkLevels(t, damagedLevels(damage))]++
	}
	if min(outcomes[true], outcomes[false]) < 100 {
		t.Errorf("accepted and refused: %v", outcomes)
	}
}

func FuzzLevels(f *testing.F) {
	f.Add([]byte{0, 0})
	f.Fuzz(func(t *testing.T, damage []byte) { checkLevels(t, damagedLevels(damage)) })
}
