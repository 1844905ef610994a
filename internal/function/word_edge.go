package function

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strings"
)

// escapesAs turns PostgreSQL's escapes into RE2's, with the given spellings for the start and the end of a word.
func escapesAs(wordStart, wordEnd string) *strings.Replacer {
	return strings.NewReplacer(`\\`, `\\`, `\y`, `\b`, `\Y`, `\B`, `\Z`, `\z`, `\m`, wordStart, `\M`, wordEnd)
}

var (
	postgresEscapes = escapesAs(`\b`, `\b`)
	markedWordEdges = escapesAs(`(?P<word_start>\b)`, `(?P<word_end>\b)`)

	errWordEdge = errors.New(`\m must come right before letters or digits, and \M right after them; ` +
		`\y matches at either end of a word`)
)

// checkWordEdges refuses a pattern in which \m or \M would not mean what it does in PostgreSQL.
//
// They match at the start and at the end of a word. RE2 has only \b, which matches at both. But \b is a start if a
// word character must follow it, and an end if one must precede it. The compiled program shows whether that holds.
func checkWordEdges(pattern string) error {
	if !strings.Contains(pattern, `\m`) && !strings.Contains(pattern, `\M`) {
		return nil
	}
	tree, err := syntax.Parse(markedWordEdges.Replace(pattern), syntax.Perl)
	if err != nil {
		return err
	}
	names := tree.CapNames()
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return err
	}
	marks := func(inst *syntax.Inst, name string) bool {
		return inst.Op == syntax.InstCapture && names[inst.Arg/2] == name
	}
	afterStart, afterOther := []uint32{}, []uint32{uint32(program.Start)}
	for i := range program.Inst {
		if inst := &program.Inst[i]; marks(inst, "word_start") {
			afterStart = append(afterStart, inst.Out)
		} else if readsNonWord(inst) {
			afterOther = append(afterOther, inst.Out)
		}
	}
	endsOrReadsNonWord := func(inst *syntax.Inst) bool { return inst.Op == syntax.InstMatch || readsNonWord(inst) }
	isWordEnd := func(inst *syntax.Inst) bool { return marks(inst, "word_end") }
	if reachesWithoutReading(program, afterStart, endsOrReadsNonWord) ||
		reachesWithoutReading(program, afterOther, isWordEnd) {
		return errWordEdge
	}
	return nil
}

// nonWordCharacters is the white space and punctuation of ASCII.
const nonWordCharacters = "\t\n\r !\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~"

func readsNonWord(inst *syntax.Inst) bool {
	reads := []syntax.InstOp{syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL}
	return slices.Contains(reads, inst.Op) && strings.ContainsFunc(nonWordCharacters, inst.MatchRune)
}

// reachesWithoutReading reports whether a wanted instruction lies ahead of one in from, before any character is read.
func reachesWithoutReading(program *syntax.Prog, from []uint32, wanted func(*syntax.Inst) bool) bool {
	seen := make([]bool, len(program.Inst))
	for len(from) > 0 {
		at := from[len(from)-1]
		if from = from[:len(from)-1]; seen[at] {
			continue
		}
		seen[at] = true
		switch inst := &program.Inst[at]; {
		case wanted(inst):
			return true
		case inst.Op == syntax.InstAlt, inst.Op == syntax.InstAltMatch:
			from = append(from, inst.Out, inst.Arg)
		case inst.Op == syntax.InstCapture, inst.Op == syntax.InstNop, inst.Op == syntax.InstEmptyWidth:
			from = append(from, inst.Out)
		}
	}
	return false
}
