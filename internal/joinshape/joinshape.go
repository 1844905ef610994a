// Package joinshape reads and writes the text of --join-order, such as "((part lineitem) orders) customer".
//
// Parentheses say what is joined first. Names in a row are joined from the left. A semicolon separates the shapes
// of different groups of joins. A shape says nothing of build sides, so "a b" and "b a" are the same.
package joinshape

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/daftui/daftui/internal/sqlerr"
)

// MaxNames is the most names in one text. The planner orders no more relations together.
const MaxNames = 64

// Shape is a name, or the join of two shapes.
type Shape struct {
	Name        Name
	Left, Right *Shape
}

// Name is a table, a CTE or an alias. Where the query has several of that name, CTE or Nth says which.
type Name struct {
	CTE, Table string
	// Nth counts from 1, in the order of the query's text.
	Nth int
}

// Error says that a query cannot be joined in the given shape.
type Error struct{ Cause *sqlerr.Error }

func (e *Error) Error() string { return e.Cause.Error() }

// Unwrap gives the message and its hint.
func (e *Error) Unwrap() error { return e.Cause }

// Join makes the join of two shapes.
func Join(left, right *Shape) *Shape { return &Shape{Left: left, Right: right} }

// IsName reports whether the shape is a single name.
func (s *Shape) IsName() bool { return s.Left == nil }

// Walk visits the shape and all of its parts, in the order in which they are joined.
func (s *Shape) Walk(visit func(*Shape)) {
	if !s.IsName() {
		s.Left.Walk(visit)
		s.Right.Walk(visit)
	}
	visit(s)
}

// Names lists the shape's names from the left.
func (s *Shape) Names() (names []Name) {
	s.Walk(func(part *Shape) {
		if part.IsName() {
			names = append(names, part.Name)
		}
	})
	return names
}

// String gives the same text for all shapes that differ only in sides: of two parts, the larger comes first.
func (s *Shape) String() string {
	if s.IsName() {
		return s.Name.String()
	}
	first, second := s.Left.operand(), s.Right.operand()
	if a, b := len(s.Left.Names()), len(s.Right.Names()); a < b || a == b && first > second {
		first, second = second, first
	}
	return first + " " + second
}

func (s *Shape) operand() string {
	if s.IsName() {
		return s.String()
	}
	return "(" + s.String() + ")"
}

func (n Name) String() string {
	text := quote(n.Table)
	if n.CTE != "" {
		text = quote(n.CTE) + "." + text
	}
	if n.Nth > 0 {
		text += "#" + strconv.Itoa(n.Nth)
	}
	return text
}

// Key is the same for names that differ only in case.
func (n Name) Key() Name { return Name{strings.ToLower(n.CTE), strings.ToLower(n.Table), n.Nth} }

// marks are the characters that a name can hold only between double quotes. Commas and ⋈ count as spaces.
const marks = " \t\r\n,⋈();.#\""

func quote(word string) string {
	if word != "" && !strings.ContainsAny(word, marks) {
		return word
	}
	return `"` + strings.ReplaceAll(word, `"`, `""`) + `"`
}

func unquote(word string) string {
	if !strings.HasPrefix(word, `"`) {
		return word
	}
	return strings.ReplaceAll(word[1:len(word)-1], `""`, `"`)
}

var namePattern = sync.OnceValue(func() *regexp.Regexp {
	const word = `("(?:[^"]|"")+"|[^` + marks + `]+)`
	return regexp.MustCompile(`^(?:` + word + `\.)?` + word + `(?:#([1-9]\d{0,5}))?`)
})

// Parse reads one or more shapes.
func Parse(text string) (shapes []*Shape, err error) {
	p := parser{rest: text}
	for p.peek() != "" {
		shape, err := p.row(0)
		switch {
		case err != nil:
			return nil, err
		case p.take(")"):
			return nil, errors.New("a ) has no (")
		case shape.IsName():
			return nil, fmt.Errorf("%s is joined with nothing; name two tables or more, as in '(a b) c'", shape)
		}
		shapes = append(shapes, shape)
		p.take(";")
	}
	if len(shapes) == 0 {
		return nil, errors.New("name two tables or more, as in '(a b) c'")
	}
	return shapes, nil
}

type parser struct {
	rest string
	seen []Name
}

// peek skips spaces, and gives the next byte.
func (p *parser) peek() string {
	p.rest = strings.TrimLeft(p.rest, " \t\r\n,⋈")
	return p.rest[:min(1, len(p.rest))]
}

func (p *parser) take(mark string) (found bool) {
	p.peek()
	p.rest, found = strings.CutPrefix(p.rest, mark)
	return found
}

// row reads parts up to the end of their parentheses, and joins them from the left.
func (p *parser) row(depth int) (joined *Shape, err error) {
	for !slices.Contains([]string{"", ")", ";"}, p.peek()) {
		part, err := p.part(depth)
		if err != nil {
			return nil, err
		}
		if joined != nil {
			part = Join(joined, part)
		}
		joined = part
	}
	if joined == nil {
		return nil, errors.New("a name is missing; give a shape such as '(a b) c'")
	}
	return joined, nil
}

func (p *parser) part(depth int) (*Shape, error) {
	if depth > MaxNames || len(p.seen) == MaxNames {
		return nil, fmt.Errorf("give at most %d names, in at most as many parentheses", MaxNames)
	}
	if p.take("(") {
		inner, err := p.row(depth + 1)
		if err == nil && !p.take(")") {
			err = errors.New("a ( is not closed")
		}
		return inner, err
	}
	match := namePattern().FindStringSubmatch(p.rest)
	if match == nil {
		return nil, fmt.Errorf("cannot read %q; write a name as orders, cte.orders, orders#2 or \"a name\"", p.rest)
	}
	p.rest = p.rest[len(match[0]):]
	name := Name{CTE: unquote(match[1]), Table: unquote(match[2])}
	name.Nth, _ = strconv.Atoi(match[3]) // No digits give zero.
	if slices.Contains(p.seen, name.Key()) {
		return nil, fmt.Errorf("%s is named twice; for a table that the query reads twice, give its aliases", name)
	}
	p.seen = append(p.seen, name.Key())
	return &Shape{Name: name}, nil
}

// ParseName reads what Name.String gives.
func ParseName(text string) (Name, error) {
	shape, err := (&parser{rest: text}).part(0)
	if err != nil {
		return Name{}, err
	}
	return shape.Name, nil
}

// Moved gives the shape in which a name has changed places with the one that is joined before it, for a step of -1,
// or after it, for 1. It gives nil if there is none.
func (s *Shape) Moved(name Name, step int) *Shape {
	var leaves []*Shape
	// inOrder copies a shape, and lists the names of its larger part first.
	var inOrder func(part *Shape) *Shape
	inOrder = func(part *Shape) *Shape {
		if part.IsName() {
			leaves = append(leaves, &Shape{Name: part.Name})
			return leaves[len(leaves)-1]
		}
		if len(part.Left.Names()) < len(part.Right.Names()) {
			return Join(inOrder(part.Right), inOrder(part.Left))
		}
		return Join(inOrder(part.Left), inOrder(part.Right))
	}
	moved := inOrder(s)
	from := slices.IndexFunc(leaves, func(leaf *Shape) bool { return leaf.Name == name })
	// The two sides of one join are joined at once, so changing their places changes nothing.
	for to := from + step; from >= 0 && to >= 0 && to < len(leaves); from, to = to, to+step {
		if leaves[from].Name, leaves[to].Name = leaves[to].Name, name; moved.String() != s.String() {
			return moved
		}
	}
	return nil
}
