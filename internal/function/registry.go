package function

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
)

// Kind says how a function is called.
type Kind uint8

// The kinds of function.
const (
	KindUnknown Kind = iota
	KindScalar
	KindAggregate
	KindWindow
)

// definition is the entry of one function in the registry.
type definition struct {
	// names are separated by spaces. The first is canonical. An entry without names is only a line
	// in the manual, for a construct that the binder provides.
	names string
	// usage, doc and example make its line in the manual.
	usage, doc, example string
	// A scalar function has a form for each signature, and traits.
	forms  []form
	traits Traits
	// An aggregate or window function has these instead.
	aggregate       aggregateForm
	aggregateTraits AggregateTraits
}

func (d *definition) name() string {
	name, _, _ := strings.Cut(d.names, " ")
	return name
}

// topic is one section of the manual.
type topic struct {
	title, intro string
	kind         Kind
	// lenient means that, as in SQLite, its functions take a date for text and text for a date.
	lenient     bool
	definitions []definition
}

func topics() []topic {
	return []topic{
		conditionalTopic(), arithmeticTopic(), mathsTopic(), textTopic(), patternTopic(), encodingTopic(), jsonTopic(),
		timeTopic(), sqliteTimeTopic(), listTopic(), structTopic(), aggregateTopic(), windowTopic(),
	}
}

type entry struct {
	*definition
	topic *topic
}

// registry is built on first use. An operator has an entry in each topic that it serves.
var registry = sync.OnceValue(func() map[string][]entry { return index(topics()) })

func index(topics []topic) map[string][]entry {
	entries := make(map[string][]entry, 512)
	for _, t := range topics {
		for i := range t.definitions {
			for name := range strings.FieldsSeq(t.definitions[i].names) {
				entries[name] = append(entries[name], entry{&t.definitions[i], &t})
			}
		}
	}
	return entries
}

// Prepare builds the registry ahead of its first use.
func Prepare() { registry() }

// KindOf says what a name in lower case stands for.
func KindOf(name string) Kind {
	if entries := registry()[name]; entries != nil {
		return entries[0].topic.kind
	}
	return KindUnknown
}

// Names lists the names of all functions, without the operators, in order.
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(registry())), IsOperator)
}

// IsOperator reports whether a name is written between or before its arguments.
func IsOperator(name string) bool {
	return name == "like" || name == "ilike" || name != "" && (name[0] < 'a' || name[0] > 'z')
}

// Resolve finds the form of a scalar function or operator that fits the
// arguments best. constants may be nil, and constants[i] is nil for an argument
// that is not one. The error is a *sqlerr.Error without a place.
func Resolve(name string, args []types.Type, constants []*types.Value) (*Bound, error) {
	if KindOf(name) != KindScalar {
		return nil, unknown(name)
	}
	if constants == nil {
		constants = make([]*types.Value, len(args))
	}
	var best *Bound
	var bestRequest request
	for _, e := range registry()[name] {
		for _, f := range e.forms {
			r := request{args: args, constants: constants, lenient: e.topic.lenient && mayBeLenient(name)}
			if b := f(&r); b != nil && r.accepts(b.Params) && (best == nil || r.cost < bestRequest.cost) {
				b.Name, b.Traits = e.name(), e.traits
				best, bestRequest = b, r
			}
		}
	}
	switch {
	case best == nil:
		return nil, mismatch(name, args)
	case bestRequest.err != nil:
		return nil, sqlerr.New("%v", bestRequest.err)
	}
	if best.Precedence == PrecedenceNone && IsOperator(best.Name) {
		best.Precedence = PrecedenceOther
	}
	return best, nil
}

// mayBeLenient excludes the arithmetic operators. Otherwise, adding 1 to a text column would read it as a date.
func mayBeLenient(name string) bool { return name != "+" && name != "-" && name != "*" && name != "/" }

func unknown(name string) error {
	if IsOperator(name) {
		return sqlerr.New("unknown operator %s", name)
	}
	return sqlerr.New("unknown function %s", name)
}

func mismatch(name string, args []types.Type) error {
	given := make([]string, len(args))
	for i, t := range args {
		given[i] = t.String()
	}
	if IsOperator(name) {
		return sqlerr.New("operator %s does not take %s", strings.ToUpper(name), strings.Join(given, " and ")).
			WithHint("convert an operand with CAST(x AS type)")
	}
	e := registry()[name][0]
	return sqlerr.New("there is no function %s(%s)", name, strings.Join(given, ", ")).
		WithHint("it is written %s; CAST(x AS type) converts an argument",
			strings.Join(strings.Split(e.usage, "; "), " or "))
}
