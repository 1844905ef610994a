package expr

import "strings"

// Unnesting makes several rows of one: a row for each element of its longest sequence, in order. The sequences
// advance side by side, and one that has ended gives NULL.
type Unnesting struct {
	Sequences []Sequence
	// Ordinality counts each row's elements from 1.
	Ordinality Column
	// Outer keeps a row without elements once, with NULL in all new columns.
	Outer bool
}

// Sequence is some elements that are made of a row. If an argument is NULL, there are none.
type Sequence struct {
	Kind   SequenceKind
	Args   []*Expr
	Output []Column
}

// SequenceKind says what a sequence's arguments are.
type SequenceKind uint8

// The kinds of sequence.
const (
	// SequenceLists are known to have one length, as the fields of one list of structs do. Each has a column.
	SequenceLists SequenceKind = iota
	// SequenceSeries is a start, an end and a step. It has one column.
	SequenceSeries
	// SequenceRange is a series that stops before its end.
	SequenceRange
)

// Added lists the new columns: those of the sequences, and then the ordinality.
func (u Unnesting) Added() (columns []Column) {
	for _, sequence := range u.Sequences {
		columns = append(columns, sequence.Output...)
	}
	return append(columns, u.Ordinality)
}

// Args lists the arguments of all sequences.
func (u Unnesting) Args() (args []*Expr) {
	for _, sequence := range u.Sequences {
		args = append(args, sequence.Args...)
	}
	return args
}

// ReadsPlainLists reports whether every argument is a column of lists, so that nothing has to be computed.
func (u Unnesting) ReadsPlainLists() bool {
	for _, sequence := range u.Sequences {
		for _, arg := range sequence.Args {
			if sequence.Kind != SequenceLists || arg.Op != OpColumn {
				return false
			}
		}
	}
	return true
}

// Describe writes each sequence as SQL, with the name of its column.
func (u Unnesting) Describe() string {
	var parts []string
	for _, sequence := range u.Sequences {
		for i, column := range sequence.Output {
			var w writer
			if sequence.Kind == SequenceLists {
				w.expr(sequence.Args[i], 0)
			} else {
				w.text([...]string{SequenceSeries: "generate_series(", SequenceRange: "range("}[sequence.Kind])
				w.list(sequence.Args, ", ", 0)
				w.text(")")
			}
			parts = append(parts, w.String()+" AS "+column.Name)
		}
	}
	if u.Outer {
		return "outer " + strings.Join(parts, ", ")
	}
	return strings.Join(parts, ", ")
}
