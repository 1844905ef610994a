package record

import (
	"io"
	"slices"
)

// ProfileFormat is the Format of a Profile.
const ProfileFormat = "daftui.profile"

// Profile says what a table holds, and how it lies on disk. Values are spelt as in CSV output, and cut if long.
type Profile struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Table   string `json:"table"`
	// TableFormat is parquet, sqlite, delta and so on, and Path is the file, folder or glob.
	TableFormat string `json:"table_format"`
	Path        string `json:"path"`
	// Status is Planned for a profile from metadata alone, and Done once all rows have been read.
	Status  Status  `json:"status"`
	Seconds float64 `json:"seconds"`
	Rows    *int64  `json:"rows"`
	// Columns has each struct's fields after it.
	Columns  []ColumnProfile `json:"columns"`
	Files    []FileProfile   `json:"files"`
	Warnings []string        `json:"warnings"`
}

// FileProfile is one file of a table. Rows counts those that a log has deleted too.
type FileProfile struct {
	Path      string `json:"path"`
	Bytes     int64  `json:"bytes"`
	Rows      *int64 `json:"rows"`
	RowGroups int    `json:"row_groups"`
}

// ColumnProfile describes a column, or a field of a struct.
type ColumnProfile struct {
	// Path has the column's name, and then those of the fields that lead here. Name is its last element.
	Name string   `json:"name"`
	Path []string `json:"path"`
	Type string   `json:"type"`
	// Measured says that Nulls, Min and Max come from the rows. Until then they are what the files' writers claim.
	Measured bool    `json:"measured"`
	Nulls    *int64  `json:"nulls"`
	Min      *string `json:"min"`
	Max      *string `json:"max"`
	// Distinct leaves NULL out. It is an estimate unless DistinctIsExact.
	Distinct        *int64 `json:"distinct"`
	DistinctIsExact bool   `json:"distinct_is_exact"`
	// NotFinite counts NaN and the infinities. Mean and Histogram leave them out.
	NotFinite int64 `json:"not_finite"`
	// Mean is that of a column of numbers, or of the lengths of a column that has those.
	Mean *float64 `json:"mean"`
	// Frequent begins with the most frequent value, and leaves NULL out.
	Frequent  []ValueCount `json:"frequent"`
	Histogram *Histogram   `json:"histogram"`
	// Indexes names those of a SQLite table that find rows by the column.
	Indexes []string       `json:"indexes"`
	Storage *ColumnStorage `json:"storage"`
	// ReadAsText says that a SQLite column was read as text, because not all of its values fit its Type.
	ReadAsText bool `json:"read_as_text"`
	// Error says why figures are missing.
	Error string `json:"error"`
}

// ValueCount is a value, and the number of rows that have it.
type ValueCount struct {
	Value string `json:"value"`
	Rows  int64  `json:"rows"`
}

// Histogram has bins of equal width, with no gaps.
type Histogram struct {
	// OfLengths says that it counts the lengths of text, blobs, lists or maps, and not their values.
	OfLengths bool `json:"of_lengths"`
	// Low and High are the least and the greatest of what it counts.
	Low  string `json:"low"`
	High string `json:"high"`
	// Bins has, for each bin, the least value that belongs to it.
	Bins []ValueCount `json:"bins"`
}

// ColumnStorage is what the footers say of a column.
type ColumnStorage struct {
	Bytes             int64    `json:"bytes"`
	UncompressedBytes int64    `json:"uncompressed_bytes"`
	Encodings         []string `json:"encodings"`
	Codecs            []string `json:"codecs"`
	// Partition says that folders or a log give its values.
	Partition bool `json:"partition"`
	// Overlap is nil if no row group has bounds for it.
	Overlap *Overlap `json:"overlap"`
}

// Overlap says how far the ranges that row groups have for a column overlap.
type Overlap struct {
	// RowGroups counts those with rows. A filter for one value reads about RowGroupsRead of them.
	RowGroups     int     `json:"row_groups"`
	RowGroupsRead float64 `json:"row_groups_read"`
	// Low and High are the least and the greatest bound.
	Low  string `json:"low"`
	High string `json:"high"`
	// Ranges are those of the row groups in order, or of an even sample of many. Each goes from 0 at Low to 1 at High.
	// A row group without bounds spans it all, and one of only NULLs has nil.
	Ranges []*[2]float64 `json:"ranges"`
}

// Clone gives a copy whose columns can be filled in. Their figures are only ever replaced, and so are shared.
func (p *Profile) Clone() *Profile {
	clone := *p
	clone.Columns, clone.Warnings = slices.Clone(p.Columns), slices.Clone(p.Warnings)
	return &clone
}

// Write writes the profile as JSON.
func (p *Profile) Write(w io.Writer) error {
	p = p.Clone()
	neverNull(&p.Columns)
	neverNull(&p.Files)
	neverNull(&p.Warnings)
	for i := range p.Columns {
		c := &p.Columns[i]
		neverNull(&c.Frequent)
		neverNull(&c.Indexes)
		if c.Storage != nil {
			c.Storage = new(*c.Storage)
			neverNull(&c.Storage.Encodings)
			neverNull(&c.Storage.Codecs)
		}
	}
	return writeJSON(w, p, false)
}
