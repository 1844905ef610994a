// Package ui is the terminal explorer, and the text views that the commands
// print. It draws run records and asks a Workbench for everything else.
// It is not offered to other programs.
package ui

import (
	"context"
	"time"

	"github.com/daftui/daftui/internal/setting"
	"github.com/daftui/daftui/stages/record"
)

// Workbench does the explorer's work. Its methods may be called from several
// goroutines at once. Those that take a context may block, and stop soon after
// it is cancelled; the others answer at once. A record that has been handed to
// the explorer is never changed again.
type Workbench interface {
	// AddSource opens one more [NAME=]PATH. It calls progress while it generates data.
	AddSource(ctx context.Context, arg string, progress func(done, total int64)) error
	// Tables lists the tables of all sources.
	Tables(ctx context.Context, settings Settings) ([]Table, error)
	// Profile reads a table. It calls progress with the profile so far, first from metadata alone, and with how many
	// steps of how many are done. If it is cancelled, it may give what it has with the error.
	Profile(
		ctx context.Context, table string, settings Settings, progress func(so *record.Profile, done, total int),
	) (*record.Profile, error)
	// Tokens splits SQL for highlighting. Text between tokens is drawn plain.
	Tokens(sql string) []Token
	// Parameters lists the names of a query's parameters.
	Parameters(sql string) []string
	// Subqueries lists a query's CTEs and subqueries, in the order of their starts.
	Subqueries(sql string) ([]Subquery, error)
	// Decode gives the text of a query's file, or an error if its encoding is not known for certain.
	Decode(content []byte, path string) (string, error)
	// EscapeFormula changes a value that a spreadsheet would execute into one that it shows.
	EscapeFormula(value string) string
	// TPCHQueries returns the 22 queries, Q1 first.
	TPCHQueries() []Query

	// Explain plans a query. A fault in the query comes back as a failed record
	// whose Error has the place; the error is for whatever leaves no record.
	Explain(ctx context.Context, query Query, settings Settings) (*record.Run, error)
	// Start runs a query in the background until it ends or ctx is cancelled,
	// and then adds it to the history. A fault in the query fails the job's record.
	Start(ctx context.Context, query Query, settings Settings) (Job, error)
	// Compare runs a query in static and adaptive mode by turns.
	Compare(
		ctx context.Context, query Query, settings Settings, progress func(done, total int),
	) (*record.Comparison, error)
	// CompareVariants runs any two queries by turns, each with its settings.
	CompareVariants(
		ctx context.Context, baseline, candidate Variant, progress func(done, total int),
	) (*record.Comparison, error)
	// CompareRuns sets two saved runs side by side.
	CompareRuns(left, right *record.Run) *record.Comparison
	// Suite compares the modes on each TPC-H query over data in one format,
	// "parquet" or "sqlite", which it generates if no source has it. It calls
	// progress with a copy of the suite so far.
	Suite(ctx context.Context, format string, settings Settings, progress func(*record.Suite)) (*record.Suite, error)

	// Tune tries changes on a query, and calls progress with the tuning so far. If it is cancelled, it may give
	// what it has found with the error.
	Tune(ctx context.Context, query Query, settings Settings, scope TuneScope, progress func(Tuning)) (*Tuning, error)
	// UseSources makes the runs that follow read the sources of one of the last tuning's Inputs.
	UseSources(ctx context.Context, sources []string) error

	// History lists the kept runs and drafts, newest first, and LoadRun reads one of the runs.
	History(ctx context.Context) ([]HistoryEntry, error)
	LoadRun(ctx context.Context, id string) (*record.Run, error)
	// NewDraft names a draft: a query that was edited and has not been run.
	NewDraft() (id string)
	// KeepDraft writes a draft to disk. It gives no path if the SQL is blank, or is in the history already.
	// It blocks, and cannot be cancelled, because it is what saves an edit when the explorer is interrupted.
	KeepDraft(id, sql string) (path string, err error)

	// SaveSettings keeps settings for the next start.
	SaveSettings(ctx context.Context, settings Settings) error
	// Export writes a file. Unless Overwrite is set, the error for a file that
	// is already there is fs.ErrExist. It never writes into a source.
	// The note, if there is one, says what was changed on the way.
	Export(ctx context.Context, export Export) (note string, err error)
}

// Job is a query that is running or has run. Record, Done and RowCount never block.
type Job interface {
	// Sheet is the rows that are buffered so far. Its Close cancels the query if it still runs, and waits for it.
	Sheet
	// Record returns a copy of the record as it stands. It is never nil.
	Record() *record.Run
	// Done is closed once the record is final and is in the history.
	Done() <-chan struct{}
	// Sort gives the whole result in the order of a column, with NULLs last, and ties in the order that they had.
	Sort(ctx context.Context, column int, descending bool) (Sheet, error)
	// Count counts a column's values in the whole result, and gives at most so many of them.
	Count(ctx context.Context, column, most int) (*Counts, error)
}

// Sheet is the rows of a result, in some order.
type Sheet interface {
	RowCount() int64
	// Cells returns those of the rows and columns that are in a window.
	Cells(window Window) ([][]Cell, error)
	// Find looks for text in any letter case, from a row to one end of the result. It gives nil if no value has it.
	Find(ctx context.Context, needle string, from int64, backwards bool) (*Place, error)
	// Close frees the rows.
	Close() error
}

// Counts are a column's most frequent values, out of Distinct in Rows. NULL counts as a value.
type Counts struct {
	Values         []ValueCount
	Distinct, Rows int64
}

// ValueCount is a value, and the number of rows that have it.
type ValueCount struct {
	Cell
	Rows int64
}

// Window is a part of a result. Its size bounds the memory that reading it takes.
type Window struct {
	// Row and Column are the first, counted from 0.
	Row                   int64
	Column, Rows, Columns int
	// ValueBytes is how much of each value is wanted.
	ValueBytes int
}

// Place is a cell of a result.
type Place struct {
	Row    int64
	Column int
}

// Query is SQL with a short label such as "Q5", and a title such as "Local supplier volume".
type Query struct {
	SQL, Label, Title string
	// Peek says that the query runs only to show rows, and is not kept in the history.
	Peek bool
}

// Variant is one side of a comparison, which calls it by its Name.
type Variant struct {
	Name     string
	Query    Query
	Settings Settings
}

// Subquery is a query inside another, CTEs included, at the bytes from Start up to End.
type Subquery struct {
	// Name is empty for a subquery without an alias.
	Name       string
	Start, End int
	// SQL gives a query of its rows. isColumn tells whether any table has a column of a name.
	SQL func(isColumn func(name string) bool) string
}

// Settings are those of the engine and those of the explorer.
type Settings = setting.All

// Table is a table of a source. Rows is nil when the count is not known.
type Table struct {
	Name, Format string
	Rows         *int64
	Columns      []record.Column
	Indexes      []record.Index
	// Problem says why the table cannot be read, if it cannot.
	Problem string
}

// Cell is one value of a result, spelled as in CSV output but never quoted.
type Cell struct {
	Text string
	Null bool
	// Omitted counts the bytes of the value that come after Text.
	Omitted int
}

// TokenKind chooses a token's colour.
type TokenKind int

// The kinds of token.
const (
	TokenPlain TokenKind = iota
	TokenKeyword
	TokenString
	TokenNumber
	TokenComment
	TokenOperator
)

// Token is the bytes from Start up to End of a query's text.
type Token struct {
	Start, End int
	Kind       TokenKind
}

// HistoryEntry sums up a kept run, or is a draft.
type HistoryEntry struct {
	// Mode is empty where SQLite ran the query.
	ID, Label, SQL, Mode string
	Parameters           map[string]string
	Status               record.Status
	StartedAt            time.Time
	Seconds              *float64
	Rows                 *int64
	Draft                bool
	// name is what the list calls it.
	name string
}

// ExportKind says what an export holds.
type ExportKind int

// The kinds of export, each with the field of Export that it reads.
const (
	ExportRecord     ExportKind = iota // Run, as plan JSON
	ExportMermaid                      // Run
	ExportDaftJSON                     // Run
	ExportResults                      // Job, in the format that Path's extension names
	ExportReport                       // Run, as Markdown if Path ends in .md, else as HTML
	ExportComparison                   // Comparison, likewise
	ExportSuite                        // Suite, likewise
	ExportTuning                       // Tuning, in the same way
)

// Export is a file to write.
type Export struct {
	Kind       ExportKind
	Path       string
	Overwrite  bool
	Run        *record.Run
	Job        Job
	Comparison *record.Comparison
	Suite      *record.Suite
	Tuning     *record.Tuning
}

// Options say what the explorer opens with.
type Options struct {
	// OnSQLite says that the sqlite engine runs the queries.
	OnSQLite bool
	// Sources are passed to AddSource once the screen is up, so that generating
	// data shows its progress. If one fails, Run returns its error.
	Sources []string
	// Query is planned, but not run until the user asks.
	Query    Query
	Settings Settings
	// Runs are saved runs to open. The first is shown, and a second is compared with it.
	Runs []*record.Run
}
