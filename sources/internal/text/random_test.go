package text

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/store"
)

// readAll gives the rows of a file as text, with "" for NULL. It fails the test if memory is left in use.
func readAll(
	t *testing.T, ctx context.Context, name string, content []byte, host Host, limit int64,
) ([][]string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	budget := memory.NewBudget(limit)
	budget.Poison()
	host.Store, host.Account, host.Threads, host.Warn = store.Local, budget.NewAccount(), 3, func(string) {}
	source := Open(host, "t", &fileset.Set{Files: []fileset.File{{Path: path}}}, Options{Format: FormatOf(name)})
	defer func() {
		if source.Close(); budget.Used() != 0 {
			t.Errorf("%d bytes are still in use", budget.Used())
		}
	}()
	var reading catalog.Reading
	if host.pieceBytes%2 == 1 { // The scan then reads extracts.
		reading.Uses = func(string) bool { return true }
	}
	table, err := source.Typed(ctx, reading)
	if err != nil {
		return nil, err
	}
	request := catalog.ScanRequest{Output: len(table.Fields())}
	for i, field := range table.Fields() {
		request.Columns = append(request.Columns, expr.Column{ID: expr.ColumnID(i + 1), Type: field.Type})
		request.Fields = append(request.Fields, i)
	}
	scan, err := table.Scan(ctx, request)
	if err != nil {
		return nil, err
	}
	reader, err := scan.NewReader(host.Account, 7)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var rows [][]string
	for task := 0; task < len(scan.Tasks()) && err == nil; task++ {
		err = reader.Read(ctx, task, func(b *vector.Batch) error {
			for i := range b.Rows {
				row := make([]string, len(b.Columns))
				for j, column := range b.Columns {
					if !column.IsNull(i) {
						row[j] = column.Value(i).String()
					}
				}
				rows = append(rows, row)
			}
			return nil
		})
	}
	if err == nil && table.Rows().Rows != int64(len(rows)) {
		t.Errorf("the survey counted %d rows, and the scan gave %d", table.Rows().Rows, len(rows))
	}
	return rows, err
}

// randomRows has texts that look like the rows around them, so that guesses of where a record begins go wrong.
func randomRows(r *rand.Rand) (rows [][]string) {
	bits := []string{"x", "é", ",", `"`, "\n", "\n1,x,2\n", "\n", `},{"id":1}`, `\`, " ", strings.Repeat("long", 40)}
	for i := range 20 + r.IntN(200) {
		note := "n"
		for range r.IntN(12) {
			note += bits[r.IntN(len(bits))]
		}
		amount := strconv.FormatFloat(float64(r.IntN(1e6)-5e5)/100, 'f', -1, 64)
		rows = append(rows, []string{strconv.Itoa(i), note, amount})
	}
	return rows
}

func asCSV(rows [][]string, r *rand.Rand) []byte {
	var content bytes.Buffer
	end := []string{"\n", "\r\n", "\r", "\n\n"}[r.IntN(4)]
	for _, row := range append([][]string{{"id", "note", "amount"}}, rows...) {
		w := csv.NewWriter(&content)
		_ = w.WriteAll([][]string{row})
		content.Truncate(content.Len() - 1)
		content.WriteString(end)
	}
	return content.Bytes()[:content.Len()-len(end)*r.IntN(2)]
}

func asJSON(rows [][]string, r *rand.Rand) []byte {
	type record struct {
		ID     json.Number `json:"id"`
		Note   string      `json:"note"`
		Amount json.Number `json:"amount"`
	}
	var records []record
	for _, row := range rows {
		records = append(records, record{json.Number(row[0]), row[1], json.Number(row[2])})
	}
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetIndent("", []string{"", " "}[r.IntN(2)])
	if r.IntN(2) == 0 {
		_ = encoder.Encode(records)
		return content.Bytes()
	}
	for _, one := range records {
		_ = encoder.Encode(one)
	}
	return content.Bytes()
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write(content)
	_ = w.Close()
	return packed.Bytes()
}

func TestRowsDoNotDependOnWhereAFileIsCut(t *testing.T) {
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 0))
		want := randomRows(r)
		name, content, limit := "t.csv", asCSV(want, r), int64(64<<20)
		if seed%2 == 1 {
			name, content = "t.json", asJSON(want, r)
		}
		if seed%5 == 0 {
			name, content = name+".gz", gzipped(content)
		}
		host := Host{pieceBytes: 20 + r.IntN(2000), windowBytes: 16 << r.IntN(9)}
		got, err := readAll(t, t.Context(), name, content, host, limit)
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("seed %d: got %d rows and %v, want %d", seed, len(got), err, len(want))
		}
	}
}

// A damaged file gives the same rows or the same error, however it is cut.
func TestFaultsDoNotDependOnWhereAFileIsCut(t *testing.T) {
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 1))
		name, content := "t.csv", asCSV(randomRows(r), r)
		if seed%2 == 1 {
			name, content = "t.json", asJSON(randomRows(r), r)
		}
		const damage = "\",\n{}[]:\\ x"
		content[r.IntN(len(content))] = damage[r.IntN(len(damage))]
		outcome := func(host Host) string {
			rows, err := readAll(t, t.Context(), name, content, host, 64<<20)
			if err != nil {
				line, _, _ := strings.Cut(err.Error(), " of /")
				return line
			}
			return fmt.Sprintf("%q", rows)
		}
		whole, cut := outcome(Host{}), outcome(Host{pieceBytes: 20 + r.IntN(2000), windowBytes: 16 << r.IntN(9)})
		if whole != cut {
			t.Fatalf("seed %d: whole, it gives %.200s; cut, it gives %.200s", seed, whole, cut)
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	const limit, rows = 1 << 20, 20_000
	line := strings.Repeat("x", 100)
	packed := gzipped([]byte("a\n" + strings.Repeat(line+"\n", rows)))
	got, err := readAll(t, t.Context(), "t.csv.gz", packed, Host{}, limit)
	if err != nil || len(got) != rows {
		t.Errorf("a text of twice the limit: got %d rows and %v", len(got), err)
	}
	huge := []byte(`{"a": "` + strings.Repeat("x", 2*limit) + `"}`)
	if _, err = readAll(t, t.Context(), "t.json", huge, Host{}, limit); !isOfTheHost(err) {
		t.Errorf("a line of twice the limit: got %v", err)
	}
	if got, err = readAll(t, t.Context(), "t.json", huge, Host{}, 16*limit); err != nil || len(got[0][0]) != 2*limit {
		t.Errorf("a long line that fits: got %v", err)
	}
}

func TestASurveyCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := readAll(t, ctx, "t.csv", []byte("a\n1\n"), Host{}, 1<<20); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// The quick readers agree with a cast wherever they give a value.
func FuzzQuickValues(f *testing.F) {
	for _, text := range []string{
		"2024-02-29T23:59:59.25-05:30", "2024-01-31 08:30:00Z", "2023-02-29 00:00:00",
		"-0.1", "123456789012.34", "1.2.3",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if micros, _, ok := isoTimestamp(text); ok {
			if want, err := types.ParseMoment(text); err != nil || want.UTC() != micros {
				t.Errorf("%q: got %d, want %d and %v", text, micros, want.UTC(), err)
			}
		}
		if got, ok := new(decoder).quickDouble(cmp.Or(text, "0")); ok {
			if want, err := strconv.ParseFloat(cmp.Or(text, "0"), 64); err != nil || want != got {
				t.Errorf("%q: got %v, want %v and %v", text, got, want, err)
			}
		}
	})
}

func FuzzFindMarks(f *testing.F) {
	f.Add(strings.Repeat("a,\"b\"\r\n\x80\xac\x00-", 20), byte(','), byte('"'))
	f.Fuzz(func(t *testing.T, text string, a, b byte) {
		words := (len(text) + 63) / 64
		want, quick, portable := make([]uint64, words), make([]uint64, words), make([]uint64, words)
		for i, c := range []byte(text) {
			if c == a || c == b || c == '\n' || c == '\r' {
				want[i/64] |= 1 << (i % 64)
			}
		}
		findMarks(quick, text, a, b)
		findMarksByWords(portable, text, a, b)
		if !slices.Equal(quick, want) || !slices.Equal(portable, want) {
			t.Errorf("got %x and %x, want %x", quick, portable, want)
		}
	})
}

func FuzzJSONIsCheckedAsTheLibraryDoes(f *testing.F) {
	for _, text := range []string{
		`{"a": [1, -0.5e+3, "\u00e9\n", null, {}]}`, `01`, `[1,]`, `"\x"`, `{"a" 1}`, "\"1234567\t\"",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := passValue(text, passSpace(text, 0), 0)
		valid := end >= 0 && passSpace(text, end) == len(text)
		if valid != json.Valid([]byte(text)) && !strings.ContainsAny(text, "NI") && len(text) < mostJSONDepth {
			t.Errorf("%q: valid is %v", text, valid)
		}
	})
}
