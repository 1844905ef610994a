package function

import (
	"maps"
	"slices"
	"sync"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
)

// SQLite is the registry of the SQLite dialect. Its functions give what those of the embedded SQLite give, to the
// last digit. Where they cannot, they fail with sqlerr.NeedsSQLite, while the query is bound or while it runs.
//
// Arguments are BIGINT, DOUBLE, TEXT, BLOB or NULL. The binder converts them to a call's Params with SQLiteCast.
var SQLite SQLiteFunctions

// SQLiteFunctions is that registry, with what earlier attempts at one query have shown about its values out of JSON.
type SQLiteFunctions struct {
	// wrongGuesses has the Guess of each attempt that failed.
	wrongGuesses []string
}

func sqliteTopics() []topic {
	return []topic{
		sqliteOperatorTopic(), sqliteCastTopic(), sqliteConditionalTopic(), sqliteMathsTopic(), sqliteTextTopic(),
		sqlitePatternTopic(), sqliteMomentTopic(), sqliteJSONTopic(), sqliteAggregateTopic(), sqliteWindowTopic(),
	}
}

var sqliteRegistry = sync.OnceValue(func() map[string][]entry { return index(sqliteTopics()) })

// Names lists the names of all functions, without the operators and the binder's own, in order.
func (SQLiteFunctions) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(sqliteRegistry())), func(name string) bool {
		return IsOperator(name) || sqliteRegistry()[name][0].usage == ""
	})
}

// KindOf says what a name in lower case stands for.
func (SQLiteFunctions) KindOf(name string) Kind {
	if entries := sqliteRegistry()[name]; entries != nil {
		return entries[0].topic.kind
	}
	return KindUnknown
}

// Scalar gives the first form of a function or an operator that has a parameter for each argument.
// constants may be nil, and constants[i] is nil for an argument that is not one.
func (s SQLiteFunctions) Scalar(name string, args []types.Type, constants []*types.Value) (*Bound, error) {
	if constants == nil {
		constants = make([]*types.Value, len(args))
	}
	for _, e := range sqliteRegistry()[name] {
		for _, f := range e.forms {
			b := f(&request{args: args, constants: constants, wrongGuesses: s.wrongGuesses})
			if b == nil || len(b.Params) != len(args) {
				continue
			}
			if b.Name = e.name(); b.Traits == (Traits{}) {
				b.Traits = e.traits
			}
			if b.Precedence == PrecedenceNone && IsOperator(b.Name) {
				b.Precedence = PrecedenceOther
			}
			return b, nil
		}
	}
	return nil, lacking(name)
}

// Aggregate resolves an aggregate or a window function. count(*) is count without arguments.
func (s SQLiteFunctions) Aggregate(name string, args []types.Type) (*Aggregate, error) {
	if kind := s.KindOf(name); kind == KindAggregate || kind == KindWindow {
		if a := sqliteRegistry()[name][0].aggregate(args); a != nil {
			return a, nil
		}
	}
	return nil, lacking(name)
}

func lacking(name string) error {
	return sqlerr.OnlySQLite(sqlerr.ReasonFunction, "the engine lacks this use of %s", name)
}

// isStringClass reports whether a storage class is text or a blob.
func isStringClass(t types.Type) bool { return t == text || t == blob }

// ofOne makes the form of a function of one argument. NULL counts as an integer.
func ofOne(f func(arg types.Type) form) form {
	return func(r *request) *Bound {
		if len(r.args) != 1 {
			return nil
		}
		return f(r.classes()[0])(r)
	}
}

// classes gives the arguments' own types, with an integer for NULL.
func (r *request) classes() takes {
	classes := slices.Clone(r.args)
	for i, t := range classes {
		if t == types.Null {
			classes[i] = bigint
		}
	}
	return classes
}

// handOver ends the batch, so that SQLite runs the query. The reason must hold no value from the data.
func (c *Call) handOver(reason string) {
	if c.err == nil {
		c.err = sqlerr.OnlySQLite(sqlerr.ReasonValue, "%s", reason)
	}
}
