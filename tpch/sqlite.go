package tpch

import (
	"context"
	"database/sql/driver"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mattn/go-sqlite3"
)

// insertRows is the number of rows in one INSERT statement.
const insertRows = 64

// database is the SQLite output. SQLite has one writer, so only the generating is parallel.
type database struct {
	draft      *draft
	connection *sqlite3.SQLiteConn
	arguments  []driver.NamedValue
	text       []byte
}

func createDatabase(path string, scale size, shares []share) (output, error) {
	// A database may have gained rows since it was generated, so none is replaced.
	// A journal left beside the new file would be played into it.
	for _, taken := range []string{path, path + "-wal", path + "-journal"} {
		if err := checkVacant(taken, func(string) bool { return false }); err != nil {
			return nil, err
		}
	}
	if os.IsPathSeparator(path[len(path)-1]) {
		return nil, fmt.Errorf("%s names a folder: give the path of the SQLite file to write", path)
	}
	file, err := createDraft(path)
	if err != nil {
		return nil, err
	}
	d := &database{draft: file}
	if err := d.open(scale, shares); err != nil {
		d.discard()
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	return d, nil
}

func (d *database) open(scale size, shares []share) error {
	path, err := filepath.Abs(d.draft.Name())
	if err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: "_mutex=no"}
	connection, err := (&sqlite3.SQLiteDriver{}).Open(address.String())
	if err != nil {
		return err
	}
	d.connection = connection.(*sqlite3.SQLiteConn)
	// An unfinished draft is thrown away whole, so it needs no journal.
	script := "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
	for _, s := range shares {
		script += createTable(s.table, scale)
	}
	_, err = d.connection.Exec(script, nil)
	return err
}

func createTable(t *table, scale size) string {
	types := map[kind]string{
		bigint: "INTEGER", integer: "INTEGER", decimal: "DECIMAL(15,2)", quantity: "DECIMAL(15,2)",
		date: "DATE", labelled: "TEXT", freeText: "TEXT",
	}
	var lines []string
	for _, c := range t.columns {
		lines = append(lines, c.name+" "+types[c.kind]+" NOT NULL")
	}
	index := ""
	if t.name == "partsupp" && scale.repeatsSuppliers() {
		index = fmt.Sprintf("CREATE INDEX partsupp_key ON partsupp (%s);", t.primaryKey)
	} else {
		lines = append(lines, "PRIMARY KEY ("+t.primaryKey+")")
	}
	return fmt.Sprintf("CREATE TABLE %s (\n  %s\n);%s", t.name, strings.Join(lines, ",\n  "), index)
}

func (d *database) newEncoder() encoder { return d }

func (d *database) encode(*batch) {}

func (d *database) write(b *batch) error {
	whole := b.rows() - b.rows()%insertRows
	if err := d.insert(b, 0, whole, insertRows); err != nil {
		return err
	}
	return d.insert(b, whole, b.rows(), 1)
}

// insert stores the rows from start up to end, step rows to a statement.
func (d *database) insert(b *batch, start, end, step int) error {
	row := "(?" + strings.Repeat(",?", len(b.columns)-1) + ")"
	rows := row + strings.Repeat(","+row, step-1)
	prepared, err := d.connection.Prepare("INSERT INTO " + b.table.name + " VALUES " + rows)
	if err != nil {
		return err
	}
	defer func() { _ = prepared.Close() }()
	for ; start < end; start += step {
		d.arguments = d.arguments[:0]
		for row := start; row < start+step; row++ {
			for i := range b.columns {
				value := d.value(&b.table.columns[i], &b.columns[i], row)
				d.arguments = append(d.arguments, driver.NamedValue{Ordinal: len(d.arguments) + 1, Value: value})
			}
		}
		if _, err := prepared.(*sqlite3.SQLiteStmt).ExecContext(context.Background(), d.arguments); err != nil {
			return err
		}
	}
	return nil
}

func (d *database) value(c *column, v *values, row int) driver.Value {
	switch c.kind {
	case bigint, integer:
		return v.numbers[row]
	case decimal, quantity:
		// The nearest double: with at most 15 digits, rounding it gives the cents back.
		return float64(v.numbers[row]) / 100
	default:
		d.text = c.appendValue(d.text[:0], v, row)
		return string(d.text)
	}
}

func (d *database) commit() error {
	if _, err := d.connection.Exec("COMMIT", nil); err != nil {
		return fmt.Errorf("writing %s: %w", d.draft.path, err)
	}
	if err := d.connection.Close(); err != nil {
		return err
	}
	d.connection = nil
	if err := d.draft.seal(); err != nil {
		return err
	}
	return d.draft.publish()
}

func (d *database) discard() {
	if d.connection != nil {
		_ = d.connection.Close()
	}
	d.draft.discard()
}
