package catalog

import (
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/types"
)

// Nested is implemented by a Table that can read a part of a nested column without the rest.
type Nested interface {
	// Part gives a field that holds what a path leads to from another field. Its number lies past those of Fields,
	// and serves in Statistics and in a ScanRequest as they do. The same part always has the same number.
	Part(field int, path Path) int
}

// Path leads from a nested value to a part of it. It gives NULL for NULL, and never fails.
type Path []Step

// Step is one step of a path.
type Step struct {
	Kind     StepKind
	Argument types.Value
}

// StepKind says where a step leads.
type StepKind uint8

// The steps. A map counts as a list of STRUCT(key, value).
const (
	StepField   StepKind = iota // to the struct's field whose exact name is the argument
	StepIndex                   // to the list's element at the argument: from 1, or from -1 at the end
	StepKey                     // to the map's value for the argument, which has the type of the keys
	StepEach                    // to a list of what the rest of the path gives for each element
	StepLength                  // to the number of elements
	StepPresent                 // to TRUE, which tells a value from NULL without reading it
	StepMember                  // to a variant that has the member which the argument names, and maybe no other
)

// FieldStep is the step to a struct's field.
func FieldStep(name string) Step { return Step{Kind: StepField, Argument: types.TextValue(name)} }

// Type is the type of the part of a value of type t.
func (p Path) Type(t types.Type) types.Type {
	for i, step := range p {
		switch step.Kind {
		case StepField:
			t = t.Fields()[t.FieldIndex(step.Argument.Str)].Type
		case StepIndex:
			t = t.Element()
		case StepKey:
			t = t.Value()
		case StepEach:
			return types.List(p[i+1:].Type(t.Element()))
		case StepLength:
			t = types.BigInt
		case StepPresent:
			t = types.Boolean
		case StepMember:
		}
	}
	return t
}

// Then is the path that follows p, and then next from what p gives.
func (p Path) Then(next Path) Path {
	each := slices.IndexFunc(p, func(step Step) bool { return step.Kind == StepEach })
	switch {
	case each < 0 || len(next) == 0:
		return slices.Concat(p, next)
	case next[0].Kind == StepEach || next[0].Kind == StepIndex:
		// P gives a list with an element for each of the original's, so the step can be taken in that.
		return slices.Concat(p[:each], next[:1], p[each+1:].Then(next[1:]))
	}
	return slices.Concat(p[:each], next)
}

// Name writes the part of a named value as SQL does, with [*] for each element.
func (p Path) Name(of string) string {
	var name strings.Builder
	name.WriteString(of)
	for _, step := range p {
		switch step.Kind {
		case StepField:
			name.WriteString("." + types.QuoteField(step.Argument.Str))
		case StepIndex, StepKey:
			name.WriteString("[" + step.Argument.SQL() + "]")
		case StepEach:
			name.WriteString("[*]")
		case StepLength:
			return "len(" + name.String() + ")"
		case StepPresent, StepMember:
		}
	}
	return name.String()
}
