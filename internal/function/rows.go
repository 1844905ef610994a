package function

import (
	"strings"

	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/internal/vector"
)

// scalar is the Go type of one of the five layouts.
type scalar interface {
	int64 | float64 | types.Int128 | bool | string
}

func values[T scalar](v *vector.Vector) []T {
	var slice any
	switch any((*T)(nil)).(type) {
	case *int64:
		slice = &v.I64
	case *float64:
		slice = &v.F64
	case *types.Int128:
		slice = &v.I128
	case *bool:
		slice = &v.Bool
	default:
		slice = &v.Str
	}
	return *slice.(*[]T)
}

// at is argument number arg in the current row.
func at[T scalar](c *Call, arg int) T {
	return values[T](c.Args[arg].Vector)[c.row&c.Args[arg].mask()]
}

// atOr is at for an argument that may be left out.
func atOr[T scalar](c *Call, arg int, otherwise T) T {
	if arg >= len(c.Args) {
		return otherwise
	}
	return at[T](c, arg)
}

// unscaled is an integer or decimal argument in the current row, in either layout.
func (c *Call) unscaled(arg int) types.Int128 {
	a := c.Args[arg]
	if a.Layout == types.LayoutInt64 {
		return types.Widen(a.I64[c.row&a.mask()])
	}
	return a.I128[c.row&a.mask()]
}

// stateless shares a kernel among all workers.
func stateless(k Kernel) func() Kernel { return func() Kernel { return k } }

// each, each1, each2 and each3 make a kernel from a function of one row. Rows whose result is already NULL are
// skipped. The function may call c.null or c.fail, and read further arguments with at.
func each[R scalar](f func(c *Call) R) func() Kernel {
	return stateless(func(c *Call) error {
		out := values[R](c.Out)
		for c.row = 0; c.row < len(out) && c.running(); c.row++ {
			if !c.Out.IsNull(c.row) {
				out[c.row] = f(c)
			}
		}
		return c.err
	})
}

func each1[A, R scalar](f func(c *Call, a A) R) func() Kernel {
	return stateless(func(c *Call) error {
		a, aMask, out := values[A](c.Args[0].Vector), c.Args[0].mask(), values[R](c.Out)
		for i := 0; i < len(out) && c.running(); i++ {
			if c.row = i; !c.Out.IsNull(i) {
				out[i] = f(c, a[i&aMask])
			}
		}
		return c.err
	})
}

func each2[A, B, R scalar](f func(c *Call, a A, b B) R) func() Kernel {
	return stateless(func(c *Call) error {
		a, b, out := values[A](c.Args[0].Vector), values[B](c.Args[1].Vector), values[R](c.Out)
		aMask, bMask := c.Args[0].mask(), c.Args[1].mask()
		for i := 0; i < len(out) && c.running(); i++ {
			if c.row = i; !c.Out.IsNull(i) {
				out[i] = f(c, a[i&aMask], b[i&bMask])
			}
		}
		return c.err
	})
}

func each3[A, B, C, R scalar](f func(c *Call, a A, b B, d C) R) func() Kernel {
	return stateless(func(c *Call) error {
		a, b, d, out := values[A](c.Args[0].Vector), values[B](c.Args[1].Vector), values[C](c.Args[2].Vector),
			values[R](c.Out)
		aMask, bMask, dMask := c.Args[0].mask(), c.Args[1].mask(), c.Args[2].mask()
		for i := 0; i < len(out) && c.running(); i++ {
			if c.row = i; !c.Out.IsNull(i) {
				out[i] = f(c, a[i&aMask], b[i&bMask], d[i&dMask])
			}
		}
		return c.err
	})
}

// pure1 and pure2 make a kernel of a function that cannot fail or give NULL. They save the test for NULL
// by calling it on the zero values in the slots of NULLs too.
func pure1[A, R scalar](f func(A) R) func() Kernel {
	if isString[A]() {
		return stateless(func(c *Call) error {
			a, out := values[A](c.Args[0].Vector), values[R](c.Out)
			for i := 0; i < len(out) && !c.cancelled(); i++ {
				out[i] = f(a[i])
			}
			return nil
		})
	}
	return stateless(func(c *Call) error {
		out := values[R](c.Out)
		for i, a := range values[A](c.Args[0].Vector)[:len(out)] {
			out[i] = f(a)
		}
		return nil
	})
}

func pure2[A, B, R scalar](f func(A, B) R) func() Kernel {
	mayTakeLong := isString[A]()
	return stateless(func(c *Call) error {
		a, b, out := values[A](c.Args[0].Vector), values[B](c.Args[1].Vector), values[R](c.Out)
		aMask, bMask := c.Args[0].mask(), c.Args[1].mask()
		for i := 0; i < len(out) && (!mayTakeLong || !c.cancelled()); i++ {
			out[i] = f(a[i&aMask], b[i&bMask])
		}
		return nil
	})
}

func isString[T scalar]() bool {
	_, is := any((*T)(nil)).(*string)
	return is
}

// quickly tries a loop for the usual case first. If that gives false, the general kernel does the batch.
// The loop may leave anything in the result's values, but must not have marked a row NULL that is not.
func quickly(usual func(c *Call) bool, general func() Kernel) func() Kernel {
	return func() Kernel {
		slow := general()
		return func(c *Call) error {
			if usual(c) {
				return nil
			}
			return slow(c)
		}
	}
}

// eachExact is like each, for an integer or decimal result in either layout. f must check that its result fits.
func eachExact(f func(c *Call) types.Int128) func() Kernel {
	wide, narrow := each(f)(), each(func(c *Call) int64 { return int64(f(c).Lo) })()
	return stateless(func(c *Call) error {
		if c.Out.Type.Layout() == types.LayoutInt128 {
			c.wide()
			return wide(c)
		}
		return narrow(c)
	})
}

// prepared is like each, for a function with a text argument that is worth compiling, such as a pattern.
// The argument is compiled again only when it differs from that of the row before.
func prepared[P any, R scalar](arg int, prepare func(string) (P, error), f func(c *Call, p P) R) func() Kernel {
	return func() Kernel {
		var last memo[P]
		return func(c *Call) error {
			texts, out, ready := c.Args[arg], values[R](c.Out), false
			for c.row = 0; c.row < len(out) && c.running(); c.row++ {
				if c.Out.IsNull(c.row) {
					continue
				}
				if !ready {
					if _, c.err = last.get(texts.Str[c.row&texts.mask()], prepare); c.err != nil {
						break
					}
					ready = texts.Constant
				}
				out[c.row] = f(c, last.value)
			}
			return c.err
		}
	}
}

// memo keeps what was last prepared from a text.
type memo[P any] struct {
	text  string
	value P
	err   error
	set   bool
}

func (m *memo[P]) get(text string, prepare func(string) (P, error)) (P, error) {
	if !m.set || text != m.text {
		// The text lasts only for this batch, and the prepared value may point into it, so it is copied.
		m.text, m.set = strings.Clone(text), true
		m.value, m.err = prepare(m.text)
	}
	return m.value, m.err
}
