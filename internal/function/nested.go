package function

import (
	"fmt"
	"slices"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
	"github.com/daftui/daftui/internal/vector"
)

// The functions of lists, structs and maps work on the encoded items of package nested. Items of one type compare
// without that type, so searching, sorting and joining lists need no code for each type of element.

// list gives the type of an argument as a list. NULL counts as a list of NULLs.
func (r *request) list(arg int) (types.Type, bool) {
	switch {
	case arg >= len(r.args):
		return types.Null, false
	case r.args[arg] == types.Null:
		return types.List(types.Null), true
	}
	return r.args[arg], r.args[arg].Kind == types.KindList
}

// commonList is the type that all arguments become, if that is a list. Quoted literals follow the others.
func (r *request) commonList() (types.Type, bool) {
	t, found := r.common()
	if t == types.Null {
		t = types.List(t)
	}
	return t, found && t.Kind == types.KindList
}

// commonWith is the type that an argument shares with an element or a key. A quoted literal takes that one's type,
// and so does an exact constant beside a REAL, which as a double would differ from the REAL stored for it.
func (r *request) commonWith(element types.Type, arg int) (types.Type, bool) {
	if arg >= len(r.args) {
		return types.Null, false
	}
	if _, isLiteral := r.literal(arg); isLiteral && element != types.Null {
		return element, true
	}
	if element == types.Real && r.args[arg].IsExact() && r.constants[arg] != nil {
		r.converts(arg, element)
		return element, true
	}
	return types.Common(element, r.args[arg])
}

// converts lets an argument be cast to a type that it does not otherwise become by itself.
func (r *request) converts(arg int, to types.Type) {
	r.args, r.constants = slices.Clone(r.args), slices.Clone(r.constants)
	r.args[arg], r.constants[arg] = to, nil
}

// widensTo reports whether a nested type becomes another without a CAST.
func widensTo(from, to types.Type) bool {
	common, found := types.Common(to, from)
	return found && common == to
}

// onList makes a strict form whose first parameter is any list. Its result follows from that list's type.
func onList(result func(list types.Type) types.Type, kernel func() Kernel, rest ...types.Type) form {
	return func(r *request) *Bound {
		list, found := r.list(0)
		if !found {
			return nil
		}
		return append(takes{list}, rest...).gives(result(list), kernel)(r)
	}
}

func sameType(t types.Type) types.Type { return t }

func always(result types.Type) func(types.Type) types.Type {
	return func(types.Type) types.Type { return result }
}

// takingNulls makes a form whose kernel sees NULL arguments.
func (f form) takingNulls() form { return f.with(func(_ *request, b *Bound) { b.Strict = false }) }

// beforeText makes a form win over one of the same function that would take the JSON of its lists.
func (f form) beforeText() form {
	return f.with(func(r *request, _ *Bound) {
		if slices.ContainsFunc(r.args, types.Type.IsNested) {
			r.cost -= costHabit * len(r.args)
		} else {
			r.cost += costHabit
		}
	})
}

// unlessUntyped makes a form pass over a call in which an argument is NULL or a quoted literal.
func (f form) unlessUntyped(arg int) form {
	return func(r *request) *Bound {
		if _, isLiteral := r.literal(arg); isLiteral || arg < len(r.args) && r.args[arg] == types.Null {
			return nil
		}
		return f(r)
	}
}

// appendItem appends an argument in the current row as an item.
func (c *Call) appendItem(dst []byte, arg int) []byte {
	a := c.Args[arg]
	row := c.row & a.mask()
	return a.ItemAppender()(dst, a.Vector, row, row+1)
}

// keepNested is keep for a nested value.
func (c *Call) keepNested(built []byte) string {
	if c.tooLarge(built) {
		return ""
	}
	return c.keep(built)
}

// tooLarge fails if a nested value that is being built has too many bytes.
func (c *Call) tooLarge(built []byte) bool {
	if len(built) > longestText {
		c.fail(fmt.Errorf("a nested value of over %d MiB would be made", longestText>>20))
	}
	return len(built) > longestText || !c.mayMake(len(built))
}

// withState makes a kernel that has storage of its own, which it reuses from row to row.
func withState[S any](newKernel func(state *S) func() Kernel) func() Kernel {
	return func() Kernel { return newKernel(new(S))() }
}

// eachItem is like each, for a function that picks an item. The items are decoded together, as the result's type.
func eachItem(pick func(c *Call, value string) string) func() Kernel {
	return func() Kernel {
		var items []string
		return func(c *Call) error {
			values, mask := c.Args[0].Str, c.Args[0].mask()
			items = vector.Resize(items, c.Rows)
			for i := range items {
				if c.row, items[i] = i, nested.Null; !c.Out.IsNull(i) && c.running() {
					items[i] = pick(c, values[i&mask])
				}
			}
			c.Out.SetItems(c.Out.Type, items)
			return c.err
		}
	}
}

// sought is an argument as an item, to be looked for in a list or among a map's keys.
type sought struct{ item []byte }

func (s *sought) of(c *Call, arg int) string {
	if s.item == nil || !c.Args[arg].Constant {
		s.item = c.appendItem(s.item[:0], arg)
	}
	return stringOf(s.item)
}

// itemList is storage for the items of one value.
type itemList []string

// read lists the items of a value, with or without its NULLs.
func (l *itemList) read(c *Call, value string, withNulls bool) []string {
	const bytesPerItem, fewItems = 16, 1 << 12
	if *l = (*l)[:0]; len(value) > fewItems && !c.mayMake(bytesPerItem*nested.Count(value)) {
		return nil
	}
	for item := range nested.Items(value) {
		if withNulls || !nested.IsNull(item) {
			*l = append(*l, item)
		}
	}
	return *l
}

// set lists the items of a value in order, without repeats and NULLs.
func (l *itemList) set(c *Call, value string) []string {
	slices.SortFunc(l.read(c, value, false), nested.Compare)
	*l = slices.CompactFunc(*l, nested.Equal)
	return *l
}

func (c *Call) keepItems(items []string) string {
	out := c.buffer()
	for _, item := range items {
		out = append(out, item...)
	}
	return c.keep(out)
}

// packArguments makes a list or a struct of the arguments.
func packArguments(c *Call) string {
	out := c.buffer()
	for i := range c.Args {
		if out = c.appendItem(out, i); c.tooLarge(out) {
			return ""
		}
	}
	return c.keep(out)
}

// joinArguments puts the items of the arguments together. A NULL has none.
func joinArguments(c *Call) string {
	out := c.buffer()
	for i := range c.Args {
		if out = append(out, at[string](c, i)...); c.tooLarge(out) {
			return ""
		}
	}
	return c.keep(out)
}

func countItems(value string) int64 { return int64(nested.Count(value)) }

// Nested is what a function does with a nested value, where a plan or a scan can make use of that.
type Nested uint8

// All that read or find are strict but for AnyEquals, cannot fail, and have the nested value as their first argument.
const (
	NotNested     Nested = iota
	ReadsField           // the second argument is a constant, the field's name
	ReadsElement         // of a list, or a character of a text
	ReadsValue           // of a map, by its key
	ReadsLength          // of a list or a map
	ReadsKeys            // of a map, as a list
	ReadsValues          // likewise
	FindsElement         // true only if the list has the second argument
	MakesList            // of its arguments
	MakesStruct          // likewise
	AppliesLambda        // see expr.Lambda
)

// NestedTrait gives that trait of a scalar function, by any of its names in lower case.
func NestedTrait(name string) Nested {
	if entries := registry()[name]; entries != nil {
		return entries[0].traits.Nested
	}
	return NotNested
}
