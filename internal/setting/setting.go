// Package setting has the one table of daftui's settings. The command line's flags, the explorer's form, the stored
// settings and the run record are all made from it. To add a setting, add a field and an entry of Table.
package setting

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/daftui/daftui/internal/machine"
	"github.com/daftui/daftui/stages/record"
)

// Engine says how a query runs. The zero value of each field is its default.
// It is offered to other programs as engine.Settings, so its fields and methods may only be added to.
type Engine struct {
	// Mode is record.ModeAdaptive, the default, or record.ModeStatic.
	Mode string
	// MemoryLimit is the query's budget in bytes, past which it spills. The
	// default is half of what the machine or its cgroup allows.
	MemoryLimit int64
	// SpillDir is by default under the user's cache folder.
	SpillDir string
	// Threads is by default GOMAXPROCS.
	Threads int
	// Join is "auto", the default, "shuffle" or "broadcast".
	Join string
	// Partitions of a hash exchange are by default chosen by the planner.
	Partitions int
	// NoRuntimeFilters keeps a join's keys from being pushed into scans.
	NoRuntimeFilters bool
	// Splits are "TABLE:COLUMN:N": read that SQLite table in N ranges of the column.
	Splits []string
	// TextColumns are "TABLE:COLUMN": read that SQLite column as text, whatever its declared type.
	TextColumns []string
	// Dialect says whose meaning the SQL has: "auto", the default, record.DialectPostgres or record.DialectSQLite.
	Dialect string
	// Params are "NAME=VALUE": a value for the query's parameter of that name or number, as a user would type it.
	Params []string
	// JoinOrder, such as "((part lineitem) orders) customer", is the shape in which the local engine must join those
	// tables or aliases. The planner still picks build sides, and places the tables that are not named.
	JoinOrder string
	// Timeout cancels a query that has not ended after so long. By default there is none.
	Timeout time.Duration
	// SparkConf are "NAME=VALUE": one of Spark's SQL settings. Of two with one name, the later counts.
	SparkConf []string
}

// All adds the explorer's own settings to the engine's. The zero value of each field is its default.
type All struct {
	Engine
	// Repeat is how often a comparison times each mode.
	Repeat  int
	NoMouse bool
}

// DialectAuto chooses each query's dialect by the tables that it reads and by how it is written.
const DialectAuto = "auto"

// MaxRepeat is the most that a comparison will time each mode.
const MaxRepeat = 1000

// unknownMachineLimit is the memory limit where the system does not tell its size.
const unknownMachineLimit = 1 << 30

// Entry describes one setting.
type Entry struct {
	// Name is the flag's. With underscores for hyphens, it is also the key in the stored settings.
	Name string
	// Usage is the flag's help. A setting without it has no flag on the commands that run a query.
	Usage string
	// About is the help in the explorer's form. A setting without it is neither in the form nor stored.
	About string
	// Of gives access to the setting's field.
	Of func(*All) Value

	// engines, if set, are the only ones that heed the setting. It is kept out of the records of the others.
	engines []string
	// resolve fills in a default that depends on the machine.
	resolve func(*Engine)
	// record writes the setting into a run record.
	record func(Engine, *record.Run)
}

var (
	onlyLocal = []string{record.EngineLocal}
	// planners are the engines whose planning can be steered.
	planners = []string{record.EngineLocal, record.EngineSpark}
	// embedded are the engines that run in this process.
	embedded = []string{record.EngineLocal, record.EngineSQLite}
)

// HeededBy reports whether the setting means anything to an engine.
func (e Entry) HeededBy(engine string) bool {
	return e.engines == nil || slices.Contains(e.engines, engine)
}

// Table lists the settings in the order of the form and of the flags' help.
var Table = []Entry{
	{
		Name:  "memory-limit",
		Usage: "budget past which the query spills, such as 512MiB (default half of the memory)",
		About: "Past it, the query spills to disk. For example 64MiB or 2GiB; the default is half of the machine's.",
		Of:    func(s *All) Value { return Size{&s.MemoryLimit} },
		resolve: func(s *Engine) {
			if s.MemoryLimit == 0 {
				s.MemoryLimit = cmp.Or(machine.Memory()/2>>20<<20, unknownMachineLimit)
			}
		},
		record:  func(s Engine, run *record.Run) { run.Settings.MemoryLimitBytes = &s.MemoryLimit },
		engines: embedded,
	},
	{
		Name:    "spill-dir",
		Usage:   "folder for spill files (default under the user's cache folder)",
		Of:      func(s *All) Value { return Folder{&s.SpillDir} },
		resolve: func(s *Engine) { s.SpillDir = cmp.Or(s.SpillDir, machine.SpillDir()) },
	},
	{
		Name:    "threads",
		Usage:   "workers (default the cores available)",
		About:   "The number of workers. The default is one for each core.",
		Of:      func(s *All) Value { return Count{&s.Threads, 1024} },
		resolve: func(s *Engine) { s.Threads = cmp.Or(s.Threads, runtime.GOMAXPROCS(0)) },
		record:  func(s Engine, run *record.Run) { run.Settings.Threads = &s.Threads },
		engines: onlyLocal,
	},
	{
		Name:    "mode",
		Usage:   "re-plan between stages, or plan once",
		About:   "Adaptive plans again between stages; static plans once.",
		Of:      func(s *All) Value { return Choice{&s.Mode, []string{record.ModeAdaptive, record.ModeStatic}} },
		record:  func(s Engine, run *record.Run) { run.Mode = s.Mode },
		engines: planners,
	},
	{
		Name:    "join",
		Usage:   "join strategy",
		About:   "Shuffle repartitions both sides of each join, as a cluster would.",
		Of:      func(s *All) Value { return Choice{&s.Join, []string{"auto", "shuffle", "broadcast"}} },
		record:  func(s Engine, run *record.Run) { run.Settings.Join = s.Join },
		engines: planners,
	},
	{
		Name:    "join-order",
		Usage:   "join these tables or aliases in this shape, such as '((part lineitem) orders) customer'",
		Of:      func(s *All) Value { return Shape{&s.JoinOrder} },
		record:  func(s Engine, run *record.Run) { run.Settings.JoinOrder = s.JoinOrder },
		engines: onlyLocal,
	},
	{
		Name:  "partitions",
		Usage: "partitions of a hash exchange (default chosen by the planner)",
		About: "The number of partitions of a hash exchange. By default the planner chooses.",
		Of:    func(s *All) Value { return Count{&s.Partitions, 1 << 16} },
		record: func(s Engine, run *record.Run) {
			if s.Partitions > 0 {
				run.Settings.Partitions = &s.Partitions
			}
		},
		engines: planners,
	},
	{
		Name:    "runtime-filters",
		Usage:   "push join keys into scans; turn off with --runtime-filters=false",
		About:   "Whether the keys of a join's build side are pushed into the scan of its probe side.",
		Of:      func(s *All) Value { return Switch{&s.NoRuntimeFilters} },
		record:  func(s Engine, run *record.Run) { run.Settings.RuntimeFilters = new(!s.NoRuntimeFilters) },
		engines: onlyLocal,
	},
	{
		Name:  "dialect",
		Usage: "whose meaning the SQL has",
		About: "Whose meaning the SQL has. Auto is sqlite for a query on SQLite files alone, else postgres.",
		Of: func(s *All) Value {
			return Choice{&s.Dialect, []string{DialectAuto, record.DialectPostgres, record.DialectSQLite}}
		},
		engines: embedded,
	},
	{
		Name:  "timeout",
		Usage: "cancel a query after this long, such as 30s or 5m",
		Of:    func(s *All) Value { return Duration{&s.Timeout} },
		record: func(s Engine, run *record.Run) {
			if s.Timeout > 0 {
				run.Settings.TimeoutSeconds = new(s.Timeout.Seconds())
			}
		},
	},
	{
		Name:  "param",
		Usage: "a value for $NAME or :NAME, or by number for ? and $1; may be repeated",
		Of:    func(s *All) Value { return List{&s.Params, "NAME=VALUE", namesParameter} },
	},
	{
		Name:    "split",
		Usage:   "read a SQLite table in N ranges of a column; may be repeated",
		Of:      func(s *All) Value { return List{&s.Splits, "TABLE:COLUMN:N", isSplit} },
		record:  func(s Engine, run *record.Run) { run.Settings.Splits = slices.Clone(s.Splits) },
		engines: onlyLocal,
	},
	{
		Name:    "as-text",
		Usage:   "read a SQLite column as text; may be repeated",
		Of:      func(s *All) Value { return List{&s.TextColumns, "TABLE:COLUMN", namesColumn} },
		record:  func(s Engine, run *record.Run) { recordExtra(run, "as text", strings.Join(s.TextColumns, ", ")) },
		engines: onlyLocal,
	},
	{
		Name:    "spark-conf",
		Usage:   "one of Spark's SQL settings, for this query; may be repeated",
		Of:      func(s *All) Value { return List{&s.SparkConf, "NAME=VALUE", namesParameter} },
		engines: []string{record.EngineSpark},
	},
	{
		Name:  "repeat",
		About: "How often a comparison runs each mode.",
		Of:    func(s *All) Value { return Count{&s.Repeat, MaxRepeat} },
	},
	{
		Name:  "mouse",
		About: "Off leaves the mouse to the terminal, for selecting text.",
		Of:    func(s *All) Value { return Switch{&s.NoMouse} },
	},
}

// recordExtra records a setting that has no field of its own in the record. Comparisons show it like any other.
func recordExtra(run *record.Run, name, value string) {
	if value == "" {
		return
	}
	if run.Settings.Extra == nil {
		run.Settings.Extra = map[string]string{}
	}
	run.Settings.Extra[name] = value
}

// Label is the setting's name in the form and in messages.
func (e Entry) Label() string { return strings.ReplaceAll(e.Name, "-", " ") }

// Key is the setting's name in the stored settings.
func (e Entry) Key() string { return strings.ReplaceAll(e.Name, "-", "_") }

// Stored lists the settings that the explorer's form shows, and that are kept for its next start.
func Stored() []Entry {
	return slices.DeleteFunc(slices.Clone(Table), func(e Entry) bool { return e.About == "" })
}

// WithStored gives settings in which each stored one has the text that spell gives, or its default for no text.
func WithStored(base All, spell func(Entry) string) (All, error) {
	for _, entry := range Stored() {
		if text := spell(entry); text == "" {
			entry.Of(&base).reset()
		} else if err := entry.Of(&base).Set(text); err != nil {
			return base, fmt.Errorf("%s: %w", entry.Label(), err)
		}
	}
	return base, nil
}

// Defaults is the zero value with each choice spelled out.
func Defaults() (all All) {
	all.choose()
	return all
}

func (s *All) choose() {
	for _, entry := range Table {
		if choice, ok := entry.Of(s).(Choice); ok {
			*choice.field = choice.String()
		}
	}
}

// Validate reports a setting that no query could run with.
func (s Engine) Validate() error {
	all := All{Engine: s}
	for _, entry := range Table {
		if err := entry.Of(&all).check(); err != nil {
			return fmt.Errorf("%s: %w", entry.Label(), err)
		}
	}
	return nil
}

// Resolve fills in the defaults. Partitions stays zero, for the planner to choose.
func Resolve(s Engine) Engine {
	all := All{Engine: s}
	all.choose()
	for _, entry := range Table {
		if entry.resolve != nil {
			entry.resolve(&all.Engine)
		}
	}
	return all.Engine
}

// Record writes resolved settings into a run record, whose Engine must be set.
func Record(s Engine, run *record.Run) {
	for _, entry := range Table {
		if entry.record != nil && entry.HeededBy(run.Engine) {
			entry.record(s, run)
		}
	}
}
