package dialect

import (
	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/parse"
)

// Postgres is PostgreSQL's meaning, with those habits of SQLite and DuckDB that do not contradict it.
var Postgres = &Dialect{
	Name:         "postgres",
	Parse:        parse.Query,
	NullsHighest: true,
	Types: []NamedType{
		{"bool boolean", types.Boolean},
		{"int2 smallint tinyint utinyint", types.SmallInt},
		{"int4 integer int mediumint usmallint", types.Integer},
		{"int8 bigint int64 long signed uinteger", types.BigInt},
		{"float4 real", types.Real},
		{"float8 double", types.Double},
		{"text varchar bpchar char string nvarchar clob json jsonb", types.Text},
		{"bytea blob varbinary", types.Blob},
		{"date", types.Date},
		{"time", types.Time},
		{"timestamp datetime", types.Timestamp},
		{"timestamptz", types.TimestampTZ},
		{"timestamp_ns", types.TimestampNS},
		{"timestamptz_ns", types.TimestampTZNS},
		{"uuid", types.UUID},
		{"variant", types.Variant},
		{"interval", types.Interval},
		{"hugeint", types.Decimal(types.MaxPrecision, 0)},
		{"ubigint", types.Decimal(20, 0)},
	},
	Operators: map[string]Operator{
		"~~":   {Function: "like"},
		"!~~":  {Function: "like", Negated: true},
		"~~*":  {Function: "ilike"},
		"!~~*": {Function: "ilike", Negated: true},
		"~~~":  {Function: "glob", Swapped: true},
		"!~~~": {Function: "glob", Swapped: true, Negated: true},
		"<@":   {Function: "@>", Swapped: true},
		"!~":   {Function: "~", Negated: true},
		"!~*":  {Function: "~*", Negated: true},
	},
	Collations: map[string]string{
		"c": Binary, "posix": Binary, "ucs_basic": Binary, "default": Binary, "pg_catalog.default": Binary,
		"binary": Binary, "nocase": Lower, "rtrim": "rtrim",
	},
	Functions: registry{},
}

// PostgresForDates is Postgres for a query that SQLite would take, but for its dates: see ErrNotMeant.
var PostgresForDates = func() *Dialect {
	d := *Postgres
	d.JSONEachGivesText = true
	return &d
}()

// registry is the functions of docs/functions.md.
type registry struct{}

func (registry) Names() []string { return function.Names() }

func (registry) KindOf(name string) function.Kind { return function.KindOf(name) }

func (registry) Scalar(name string, args []types.Type, constants []*types.Value) (*function.Bound, error) {
	return function.Resolve(name, args, constants)
}

func (registry) Aggregate(name string, args []types.Type) (*function.Aggregate, error) {
	return function.ResolveWindow(name, args)
}
