package function

import (
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/types/nested"
	"github.com/daftui/daftui/internal/vector"
)

// itemCast is how the items of one type become those of another.
type itemCast struct {
	from, to types.Type
	// keepsBytes means that there is nothing to do, as from INTEGER[] to BIGINT[].
	keepsBytes, fallible bool
	// scalar converts an item that is not nested on both sides.
	scalar *Bound
	// parts convert a list's element, a map's entry, or each field of the struct that is made.
	parts []*itemCast
	// sources has, for each of those fields, the field that it is made from, or -1.
	sources []int
}

// planItemCast gives nil if there is no cast. With try, an element or field that does not convert becomes NULL.
func planItemCast(from, to types.Type, try bool) *itemCast {
	v := &itemCast{from: from, to: to, keepsBytes: true}
	switch {
	case from == types.Null || from == to || !from.IsNested() && CastIsFree(from, to):
		return v
	case !from.IsNested() || !to.IsNested():
		if v.keepsBytes, v.scalar = false, Cast(from, to, try); v.scalar == nil {
			return nil
		}
		v.fallible = v.scalar.Fallible
		return v
	case from.Kind != to.Kind:
		return nil
	case from.Kind != types.KindStruct:
		v.parts = []*itemCast{planItemCast(from.Element(), to.Element(), try)}
	case !v.matchFields(try):
		return nil
	}
	for _, part := range v.parts {
		if part == nil {
			return nil
		}
		v.keepsBytes, v.fallible = v.keepsBytes && part.keepsBytes, v.fallible || part.fallible
	}
	v.fallible = v.fallible || v.changesKeys() && !try
	return v
}

// matchFields matches by name, and needs one match at least. A row is matched by position.
func (v *itemCast) matchFields(try bool) (matched bool) {
	byPosition, sameCount := v.from.IsRow() || v.to.IsRow(), len(v.from.Fields()) == len(v.to.Fields())
	if byPosition && !sameCount {
		return false
	}
	for i, field := range v.to.Fields() {
		source, from := i, types.Null
		if !byPosition {
			source = v.from.PartnerIndex(v.to, i)
		}
		if source >= 0 {
			from, matched = v.from.Fields()[source].Type, true
		}
		v.parts, v.sources = append(v.parts, planItemCast(from, field.Type, try)), append(v.sources, source)
		v.keepsBytes = v.keepsBytes && sameCount && source == i
	}
	return matched
}

// changesKeys reports whether a map's keys may become equal, or NULL.
func (v *itemCast) changesKeys() bool {
	return v.to.Kind == types.KindMap && !v.parts[0].keepsBytes && !v.parts[0].parts[0].keepsBytes
}

// castNested completes the cast between two nested types, or gives nil.
func castNested(b *Bound, from, to types.Type, try bool) *Bound {
	v := planItemCast(from, to, try)
	if v == nil {
		return nil
	}
	if b.Fallible, b.NewKernel = v.fallible, stateless(copyArgument); v.keepsBytes {
		return b
	}
	b.NewKernel = func() Kernel {
		top := newConverter(v, try)
		return each1(func(c *Call, value string) string {
			out, valid := top.appendValue(c, c.buffer(), value)
			if !valid {
				c.null()
			}
			return c.keepNested(out)
		})()
	}
	return b
}

// converter is an itemCast for one worker.
type converter struct {
	*itemCast
	try      bool
	children []*converter
	items    itemList
	// A scalar is converted by the kernel of its cast, as a batch of one row.
	kernel Kernel
	call   Call
	item   [1]string
}

func newConverter(v *itemCast, try bool) *converter {
	k := &converter{itemCast: v, try: try}
	if v.scalar != nil {
		text := &TextStore{Room: longestText, Exceed: func(int) error { return nil }}
		k.kernel = v.scalar.NewKernel()
		k.call = Call{Args: []Arg{{Vector: &vector.Vector{}}}, Out: &vector.Vector{}, Text: text}
	}
	for _, part := range v.parts {
		k.children = append(k.children, newConverter(part, try))
	}
	return k
}

// appendValue converts the items of a nested value. It is not valid if TRY_CAST makes it NULL.
func (k *converter) appendValue(c *Call, dst []byte, value string) (_ []byte, valid bool) {
	if k.to.Kind == types.KindStruct {
		fields := k.items.read(c, value, true)
		for i, source := range k.sources {
			if source < 0 || source >= len(fields) {
				dst = nested.AppendNull(dst)
			} else {
				dst = k.children[i].appendItem(c, dst, fields[source])
			}
		}
		return dst, true
	}
	start := len(dst)
	for item := range nested.Items(value) {
		if dst = k.children[0].appendItem(c, dst, item); c.err != nil || c.tooLarge(dst) {
			return dst, true
		}
	}
	if !k.changesKeys() {
		return dst, true
	}
	err := k.items.checkKeys(k.to, stringOf(dst[start:]))
	if !k.try {
		c.fail(err)
	}
	return dst, err == nil
}

func (k *converter) appendItem(c *Call, dst []byte, item string) []byte {
	switch {
	case k.keepsBytes || nested.IsNull(item):
		return append(dst, item...)
	case k.scalar == nil:
		if out, valid := k.appendValue(c, nested.AppendOpen(dst), nested.Body(item)); valid {
			return nested.AppendClose(out)
		}
		return nested.AppendNull(dst)
	}
	k.item[0] = item
	k.call.Args[0].SetItems(k.from, k.item[:])
	k.call.Text.Reset()
	k.call.Begin(k.to, 1)
	c.fail(k.kernel(&k.call))
	return k.call.Out.ItemAppender()(dst, k.call.Out, 0, 1)
}
