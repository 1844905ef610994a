package function

import (
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
	"github.com/daftui/daftui/internal/vector"
)

// A function with a lambda is resolved for its list and the type of the lambda's body. Its call then takes the list,
// and the values that the body captures from the row.
//
// The body is an ordinary expression over a batch. Its columns are the element, the element's place, and the captured
// values, each repeated for all elements of its row. The lists of many rows fill one such batch, and a long list
// takes several.

// Transform is the function that applies a lambda to each element.
const Transform = "list_transform"

// LambdaParameters is the number of columns of a lambda's batch that come before the captured values.
const LambdaParameters = 2

func lambdaFunctions() []definition {
	return []definition{
		{
			names:   Transform + " list_apply array_transform array_apply",
			usage:   "list_transform(list, x -> value)",
			doc:     "The value for each element. With `(x, i) ->`, i is its place. `lambda x: value` means the same.",
			example: "list_transform([1, 2], x -> x * 10)",
			traits:  Traits{Nested: AppliesLambda},
			forms:   []form{withBody(types.List, mapping(false))},
		},
		{
			names:   "list_filter array_filter",
			usage:   "list_filter(list, x -> condition)",
			doc:     "The elements for which the condition is true.",
			example: "list_filter([5, 6, 7], (x, i) -> i <> 2)",
			traits:  Traits{Nested: AppliesLambda},
			forms:   []form{onList(sameType, mapping(true), boolean).takingNulls()},
		},
		{
			names: Reduce + " array_reduce",
			usage: "list_reduce(list, (result, x) -> next [, start])",
			doc: "Folds the list from the left, in the type that the elements share with the start. " +
				"Without a start it begins with the first element, and is NULL for an empty list.",
			example: "list_reduce([1, 2, 3], (product, x) -> product * x)",
			traits:  Traits{Nested: AppliesLambda},
			forms:   []form{withBody(sameType, reducing)},
		},
	}
}

// withBody makes a form of a list and a body of any type. Its result follows from the body's type.
func withBody(result func(body types.Type) types.Type, kernel func() Kernel) form {
	return func(r *request) *Bound {
		list, found := r.list(0)
		if !found || len(r.args) != 2 {
			return nil
		}
		return &Bound{Params: takes{list, r.args[1]}, Result: result(r.args[1]), NewKernel: kernel}
	}
}

// mapper runs a lambda over the lists of one call.
type mapper struct {
	filters bool
	// items are the elements that wait for the body, with the row of each and its place in that row's list.
	items  []string
	rows   []int32
	places []int64
	zeros  []int32
	batch  *vector.Batch
	// built is the result so far of the row c.row.
	built []byte
}

func mapping(filters bool) func() Kernel {
	return func() Kernel { return (&mapper{filters: filters}).run }
}

func (m *mapper) run(c *Call) error {
	m.items, m.rows, m.places, m.built, c.row = m.items[:0], m.rows[:0], m.places[:0], nil, 0
	clear(c.Out.Str)
	lists := c.Args[0]
	for row := 0; row < c.Rows && c.running(); row++ {
		if lists.IsNull(row & lists.mask()) {
			c.Out.SetNull(row)
		}
		list := lists.Str[row&lists.mask()]
		for place := int64(1); list != "" && c.err == nil; place++ {
			size := nested.Size(list)
			m.items = append(m.items, list[:size])
			m.rows, m.places = append(m.rows, int32(row)), append(m.places, place)
			if list = list[size:]; len(m.items) == vector.BatchRows {
				m.apply(c)
			}
		}
	}
	if len(m.items) > 0 && c.running() {
		m.apply(c)
	}
	m.finishRow(c)
	m.built = nil
	return c.err
}

func (m *mapper) finishRow(c *Call) {
	if len(m.built) > 0 {
		c.Out.Str[c.row], m.built = c.keep(append(c.buffer(), m.built...)), m.built[:0]
	}
}

// apply runs the body over the waiting elements, and adds its results to their rows.
func (m *mapper) apply(c *Call) {
	results, err := c.Lambda(m.bodyBatch(c))
	if c.fail(err); err != nil {
		return
	}
	add := results.ItemAppender()
	for i, row := range m.rows {
		if int(row) != c.row {
			m.finishRow(c)
			c.row = int(row)
		}
		if !m.filters {
			m.built = add(m.built, results, i, i+1)
		} else if results.Bool[i] {
			m.built = append(m.built, m.items[i]...)
		}
		if c.tooLarge(m.built) {
			return
		}
	}
	m.items, m.rows, m.places = m.items[:0], m.rows[:0], m.places[:0]
}

func (m *mapper) bodyBatch(c *Call) *vector.Batch {
	if m.batch == nil {
		m.batch = vector.NewBatch(LambdaParameters + len(c.Args) - 1)
	}
	b := m.batch
	b.Rows = len(m.items)
	b.Columns[0].SetItems(c.Args[0].Type.Element(), m.items)
	b.Columns[1].Reset(bigint, b.Rows)
	copy(b.Columns[1].I64, m.places)
	for i, captured := range c.Args[1:] {
		rows := m.rows
		if captured.Constant {
			m.zeros = vector.Resize(m.zeros, b.Rows)
			rows = m.zeros
		}
		b.Columns[LambdaParameters+i].Gather(captured.Vector, rows)
	}
	return b
}
