package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
)

// Physical is how a leaf's values are stored.
type Physical int32

// The physical types, with the numbers that files use.
const (
	Boolean Physical = iota
	Int32
	Int64
	Int96
	Float
	Double
	ByteArray
	FixedBytes
)

// Meaning is a logical type without its parameters.
type Meaning uint8

// The meanings. One that is not known is Bare: the physical type speaks for itself.
const (
	Bare Meaning = iota
	String
	JSON
	UUID
	Integer
	Decimal
	Float16
	Date
	Time
	Timestamp
	Interval
	Null
	List
	Map
	Variant
)

// Unit is the resolution of a time or timestamp.
type Unit uint8

// The units, with the numbers that files use. Only Arrow's durations have seconds.
const (
	Millis Unit = iota + 1
	Micros
	Nanos
	Seconds
)

// Logical is what a node's values mean.
type Logical struct {
	Meaning          Meaning
	Precision, Scale int32
	Unit             Unit
	UTC              bool
	Bits             int32
	Unsigned         bool
	// Foreign says that the file names a logical type that is not known here.
	Foreign bool
}

// Node is a group or a leaf of a schema.
type Node struct {
	Name               string
	Optional, Repeated bool
	Logical
	Children []*Node
	// ID, if HasID, is the field id by which a table format knows the node.
	ID    int32
	HasID bool

	// Definition and Repetition are the levels that a value reaches when this node is present.
	Definition, Repetition uint32
	// The leaves under the node are Leaf up to LeafEnd.
	Leaf, LeafEnd int

	IsLeaf   bool
	Physical Physical
	// Length is the size of FixedBytes.
	Length int
}

// Schema is a file's columns.
type Schema struct {
	Columns []*Shape
	Leaves  []*Node
	// Calendar is that of the files that have this schema. ParseSchema does not set it.
	Calendar Calendar
}

// ErrTooDeep refuses a schema that is valid, but past the limit of nested types.
var ErrTooDeep = fmt.Errorf("its lists, structs and maps are nested more than %d deep, which is the limit",
	types.MaxDepth)

// maxNesting stops the parser only past that limit: a level takes up to two nodes, or three in a shredded variant.
const maxNesting = 3*types.MaxDepth + 2

// ParseSchema parses Footer.Schema.
func ParseSchema(data []byte) (*Schema, error) {
	t := &thrift{data: data}
	n, element := t.list(field{wire: wireList})
	if n == 0 || element.wire != wireStruct {
		return nil, errMalformed
	}
	p := schemaParser{t: t, left: n}
	root := p.node(nil, 0)
	if p.left != 0 {
		t.fail(errMalformed)
	}
	if t.err != nil {
		return nil, t.err
	}
	columns := shapesOf(root, "", nil)
	if slices.ContainsFunc(columns, func(s *Shape) bool { return s.depth() > types.MaxDepth }) {
		return nil, ErrTooDeep
	}
	return &Schema{Columns: columns, Leaves: p.leaves}, nil
}

type schemaParser struct {
	t      *thrift
	left   int
	leaves []*Node
}

func (p *schemaParser) node(parent *Node, depth int) *Node {
	if p.left--; p.left < 0 {
		p.t.fail(errMalformed)
	}
	if depth > maxNesting {
		p.t.fail(ErrTooDeep)
	}
	node, children := p.t.schemaElement()
	if parent != nil {
		node.Definition, node.Repetition = parent.Definition, parent.Repetition
		if node.Optional || node.Repeated {
			node.Definition++
		}
		if node.Repeated {
			node.Repetition++
		}
	}
	node.Leaf = len(p.leaves)
	if node.IsLeaf = node.IsLeaf && children == 0 && parent != nil; node.IsLeaf {
		if node.Physical < Boolean || node.Physical > FixedBytes || node.Physical == FixedBytes && node.Length <= 0 {
			p.t.fail(fmt.Errorf("column %q has no valid type", node.Name))
		}
		p.leaves = append(p.leaves, node)
	}
	for ; children > 0 && p.t.err == nil; children-- {
		node.Children = append(node.Children, p.node(node, depth+1))
	}
	node.LeafEnd = len(p.leaves)
	return node
}

func (t *thrift) schemaElement() (node *Node, children int) {
	node = &Node{}
	var converted Logical
	var precision, scale int32
	for f := (field{}); t.next(&f); {
		switch f.id {
		case 1:
			node.Physical, node.IsLeaf = Physical(t.int32(f)), true
		case 2:
			node.Length = int(t.int32(f))
		case 3:
			repetition := t.int(f)
			node.Optional, node.Repeated = repetition == 1, repetition == 2
		case 4:
			node.Name = strings.ToValidUTF8(string(t.binary(f)), "\uFFFD")
		case 5:
			children = t.size(f)
		case 6:
			if number := t.int(f); number >= 0 && number < int64(len(convertedTypes)) {
				converted = convertedTypes[number]
			}
		case 7:
			scale = t.int32(f)
		case 8:
			precision = t.int32(f)
		case 9:
			node.ID = t.int32(f)
			node.HasID = node.ID >= 0 // Arrow writes -1 for none.
		case 10:
			if t.is(f, wireStruct) {
				node.Logical = t.logicalType()
			}
		default:
			t.skip(f)
		}
	}
	if node.Meaning == Bare {
		converted.Foreign = node.Foreign
		node.Logical = converted
		node.Precision, node.Scale = precision, scale
	}
	return node, children
}

// convertedTypes are the annotations of older files, by number.
var convertedTypes = [...]Logical{
	0:  {Meaning: String},
	1:  {Meaning: Map},
	2:  {Meaning: Map},
	3:  {Meaning: List},
	4:  {Meaning: String},
	5:  {Meaning: Decimal},
	6:  {Meaning: Date},
	7:  {Meaning: Time, Unit: Millis},
	8:  {Meaning: Time, Unit: Micros},
	9:  {Meaning: Timestamp, Unit: Millis, UTC: true},
	10: {Meaning: Timestamp, Unit: Micros, UTC: true},
	11: {Meaning: Integer, Bits: 8, Unsigned: true},
	12: {Meaning: Integer, Bits: 16, Unsigned: true},
	13: {Meaning: Integer, Bits: 32, Unsigned: true},
	14: {Meaning: Integer, Bits: 64, Unsigned: true},
	15: {Meaning: Integer, Bits: 8},
	16: {Meaning: Integer, Bits: 16},
	17: {Meaning: Integer, Bits: 32},
	18: {Meaning: Integer, Bits: 64},
	19: {Meaning: JSON},
	21: {Meaning: Interval},
}

// logicalTypes are the members of the LogicalType union, by number.
var logicalTypes = [...]Meaning{
	1: String, 2: Map, 3: List, 4: String, 5: Decimal, 6: Date, 7: Time, 8: Timestamp,
	10: Integer, 11: Null, 12: JSON, 14: UUID, 15: Float16, 16: Variant,
}

func (t *thrift) logicalType() (l Logical) {
	for member := (field{}); t.next(&member); {
		if !t.is(member, wireStruct) {
			continue
		}
		if member.id >= 0 && member.id < len(logicalTypes) {
			l.Meaning = logicalTypes[member.id]
		}
		l.Foreign = l.Meaning == Bare
		for f := (field{}); t.next(&f); {
			t.logicalParameter(&l, f)
		}
	}
	return l
}

func (t *thrift) logicalParameter(l *Logical, f field) {
	timed := l.Meaning == Time || l.Meaning == Timestamp
	switch {
	case l.Meaning == Decimal && f.id == 1:
		l.Scale = t.int32(f)
	case l.Meaning == Decimal && f.id == 2:
		l.Precision = t.int32(f)
	case l.Meaning == Integer && f.id == 1:
		l.Bits = t.int32(f)
	case l.Meaning == Integer && f.id == 2:
		l.Unsigned = !t.bool(f)
	case timed && f.id == 1:
		l.UTC = t.bool(f)
	case timed && f.id == 2 && f.wire == wireStruct:
		for unit := (field{}); t.next(&unit); t.skip(unit) {
			l.Unit = Unit(unit.id)
		}
	default:
		t.skip(f)
	}
}
