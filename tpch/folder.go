package tpch

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/daftui/daftui/internal/parquetfile"
)

// folder is the output of the formats that have a file for each table.
type folder struct {
	drafts map[*table]*draft
	// parquet is nil for .tbl files.
	parquet map[*table]*parquetfile.File
}

func createFolder(options Options, shares []share) (output, error) {
	f := &folder{drafts: map[*table]*draft{}}
	if options.Format == FormatParquet {
		f.parquet = map[*table]*parquetfile.File{}
	}
	for _, s := range shares {
		if err := f.add(s.table, options); err != nil {
			f.discard()
			return nil, err
		}
	}
	return f, nil
}

func (f *folder) add(t *table, options Options) error {
	path := filepath.Join(options.Path, t.name+"."+options.Format)
	if options.Parts > 1 {
		suffix := fmt.Sprintf("-of-%05d.%s", options.Parts, options.Format)
		path = filepath.Join(options.Path, t.name, fmt.Sprintf("part-%05d%s", options.Part, suffix))
		if err := checkSameSplit(filepath.Dir(path), suffix); err != nil {
			return err
		}
	}
	replaceable := isGeneratedParquet
	if f.parquet == nil {
		replaceable = t.isTblFile
	}
	if err := checkVacant(path, replaceable); err != nil {
		return err
	}
	d, err := createDraft(path)
	if err != nil {
		return err
	}
	f.drafts[t] = d
	if f.parquet != nil {
		f.parquet[t], err = newParquetFile(d, t)
	}
	return err
}

// checkSameSplit refuses a folder with parts of another split, whose rows would be read twice.
func checkSameSplit(folder, suffix string) error {
	entries, _ := os.ReadDir(folder) // It need not exist yet.
	for _, entry := range entries {
		name := entry.Name()
		isPart := strings.HasPrefix(name, "part-") && filepath.Ext(name) == filepath.Ext(suffix)
		if isPart && !strings.HasSuffix(name, suffix) {
			return fmt.Errorf("%s belongs to another split of the table: remove it, or choose another path",
				filepath.Join(folder, name))
		}
	}
	return nil
}

func (f *folder) newEncoder() encoder {
	if f.parquet != nil {
		return &parquetEncoder{files: f.parquet}
	}
	return &tblEncoder{files: f.drafts}
}

func (f *folder) commit() error {
	for _, file := range f.parquet {
		if err := file.Close(); err != nil {
			return err
		}
	}
	for _, d := range f.drafts {
		if err := d.seal(); err != nil {
			return err
		}
	}
	for _, d := range f.drafts {
		if err := d.publish(); err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) discard() {
	for _, d := range f.drafts {
		d.discard()
	}
}

// tblEncoder writes dbgen's text format: a line for each row, a bar after each value.
type tblEncoder struct {
	files map[*table]*draft
	text  []byte
}

func (e *tblEncoder) encode(b *batch) {
	text := e.text[:0]
	for row := range b.rows() {
		for i := range b.columns {
			text = append(b.table.columns[i].appendValue(text, &b.columns[i], row), '|')
		}
		text = append(text, '\n')
	}
	e.text = text
}

func (e *tblEncoder) write(b *batch) error {
	_, err := e.files[b.table].Write(e.text)
	return err
}

// isTblFile reports whether a file begins like t in dbgen's text format.
func (t *table) isTblFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(file)
	return lines.Scan() && strings.HasSuffix(lines.Text(), "|") && strings.Count(lines.Text(), "|") == len(t.columns)
}
