package text

import (
	"context"
	"fmt"

	"github.com/daftui/daftui/internal/types"
)

// typist chooses the types of a table's columns.
type typist struct {
	*Source
	ctx context.Context
	// habits are those of all files together.
	habits            habits
	habitsByDelimiter map[byte]habits
	doubts            int
	// refusal, if set, says why the last column cannot be read.
	refusal func() error
}

// quote gives a class's first value and its place. It counts lines, so it is called only for a message that is shown.
func (t *typist) quote(s *shape, c class) string {
	first := s.first[c]
	if t.Options.Format == JSON {
		first.value = first.value[:lineLength(first.value)]
		if first.value[0] == '"' && passString(first.value, 0) > 0 {
			first.value = unescape(first.value)
		}
	}
	return types.TextValue(first.value).Brief() + " on " + t.place(t.ctx, first.file, first.offset)
}

func (t *typist) doubt(name string, typ types.Type, why func() string) {
	const mostDoubts = 20
	if t.doubts++; t.doubts <= mostDoubts {
		t.Warn(fmt.Sprintf("column %q of %s is %s, because %s", name, t.name, typ, why()))
	}
}

// declared makes a decoder for a type that the user gave. The values still say how numbers and dates are written.
func (t *typist) declared(name string, s *shape, typ types.Type) *decoder {
	d := &decoder{typ: typ, options: &t.Options}
	var v verdict
	switch {
	case typ.IsNumeric():
		if d.comma, v = s.hasDecimalComma(&t.Options, t.habits); v == ambiguous {
			t.refuseNumbers(name, s)
		}
	case typ.HasDate():
		if d.monthFirst, v = s.hasMonthFirst(); v != sure {
			t.refuseDates(name, s)
		}
	}
	return d
}

// compareDelimiters refuses a reading that files of one delimiter have only from files of another. Those were saved
// by another program or in another country, so their 1,25 says nothing about this 1,250.
func (t *typist) compareDelimiters(name string, s *shape, d *decoder) {
	if len(t.habitsByDelimiter) < 2 || t.refusal != nil {
		return
	}
	for delimiter, found := range s.byDelimiter {
		own, v, differs := evidence{signs: found}, sure, false
		switch {
		case d.typ.IsNumeric() && own.has(hasPoint|hasComma):
			var comma bool
			comma, v = own.hasDecimalComma(&t.Options, t.habitsByDelimiter[delimiter])
			differs = comma != d.comma
		case d.typ.HasDate():
			_, v = own.hasMonthFirst()
		}
		if v == ambiguous || differs {
			t.refusal = func() error {
				return fmt.Errorf("column %q of %s is ambiguous: its files have different delimiters, and may write "+
					"it in different ways; read each kind with a read_csv of its own, or say that they agree with "+
					"decimal_separator or dateformat", name, t.name)
			}
		}
	}
}

func (t *typist) refuseNumbers(name string, s *shape) {
	t.refusal = func() error {
		example := map[bool]string{false: "1.234", true: "1,234"}[s.has(hasComma)]
		return fmt.Errorf("column %q of %s is ambiguous: its numbers are written like %s, which may have decimals or "+
			"thousands; say which with read_csv and decimal_separator = '.' or ','", name, t.name, example)
	}
}

func (t *typist) refuseDates(name string, s *shape) {
	t.refusal = func() error {
		doubt, option, year := "the day or the month comes first", "dateformat", "%Y"
		if s.has(shortYear) {
			doubt, year = "the day, the month or the year comes first", "%y"
		}
		if s.has(hasClock) {
			option = "timestampformat"
		}
		mark, clock := "/", ""
		if p, ok := cutDate(trim(s.first[moment].value)); ok {
			mark, clock = string(rune(p.separator)), clockPattern(p.rest)
		}
		if clock == "" && s.has(hasClock) {
			clock = " %H:%M"
		}
		return fmt.Errorf("column %q of %s is ambiguous: its dates, such as %s, do not show whether %s; "+
			"say which with read_csv and %s = '%%d%[6]s%%m%[6]s%[7]s' or '%%m%[6]s%%d%[6]s%[7]s'",
			name, t.name, t.quote(s, moment), doubt, option, mark, year+clock)
	}
}

// inferred makes a decoder for the type that holds every value.
func (t *typist) inferred(name string, s *shape) *decoder {
	d := &decoder{typ: types.Text, options: &t.Options}
	switch usual, odd := s.commonest(); {
	case odd != blank:
		t.mixed(name, s, d, usual, odd)
	case s.irregular, usual == object && len(s.fields) == 0:
		d.typ = types.Variant
	case usual == list:
		d.children = []*decoder{t.inferred(name+"[]", s.elements())}
		d.typ = types.List(d.children[0].typ)
	case usual == object:
		t.inferStruct(name, s, d)
	case usual == boolean:
		d.typ = types.Boolean
	case usual == clock:
		d.typ = types.Time
	case usual == number:
		t.inferNumber(name, s, d)
	case usual == moment:
		t.inferMoment(name, s, d)
	case usual == word:
		t.doubtSpelling(name, s)
	}
	if d.typ.CheckLimits() != nil {
		return &decoder{typ: types.Variant, options: &t.Options}
	}
	return d
}

// mixed keeps values of several classes as they are written. That is worth a warning if most have another type.
func (t *typist) mixed(name string, s *shape, d *decoder, usual, odd class) {
	const earlyBytes = 64 << 10
	if s.counts[list]+s.counts[object] > 0 {
		d.typ = types.Variant
	}
	isMissing := t.Options.Format == CSV && odd == word && isMissingMark(s.first[odd].value)
	isEarlyCode := odd == code && s.first[odd].offset < earlyBytes
	if d.typ == types.Text && (!usual.isTyped() || isEarlyCode || s.counts[odd] == s.counts[usual] && !isMissing) {
		t.doubtSpelling(name, s)
		return
	}
	t.doubt(name, d.typ, func() string {
		advice := ""
		if isMissing {
			advice = "; if that means no value, use read_csv with nullstr = " +
				types.TextValue(s.first[odd].value).Brief()
		}
		return fmt.Sprintf("it has %s among values such as %s%s", t.quote(s, odd), t.quote(s, usual), advice)
	})
}

func (t *typist) inferStruct(name string, s *shape, d *decoder) {
	fields := make([]types.Field, len(s.fields))
	d.fields = map[string]int{}
	for i, f := range s.fields {
		d.children, d.fields[f.key] = append(d.children, t.inferred(name+"."+f.name, f)), i
		fields[i] = types.Field{Name: f.name, Type: d.children[i].typ}
	}
	d.typ = types.Struct(fields...)
}

func (t *typist) inferNumber(name string, s *shape, d *decoder) {
	var v verdict
	switch d.comma, v = s.hasDecimalComma(&t.Options, t.habits); v {
	case doubtful:
		t.doubt(name, d.typ, func() string {
			return "its points and commas may or may not be those of numbers; " +
				"if they are, use read_csv with decimal_separator = '.' or ','"
		})
	case ambiguous:
		t.refuseNumbers(name, s)
		d.typ = types.Double
	case sure:
		if d.typ = s.numberType(&t.Options, d.comma); t.Options.Format == CSV && s.has(lastZero) {
			t.doubtVersions(name, s, d)
		}
	}
}

// doubtVersions keeps 1.10 apart from 1.1 in a column that is named for versions. Amounts that were taken for text
// would sort wrongly, so a name that may be a measure's needs values that count as versions do. Less is a warning.
func (t *typist) doubtVersions(name string, s *shape, d *decoder) {
	if s.has(hasMinus | hasComma | hasFloat) {
		return
	}
	release, counts := releaseName().FindStringSubmatch(name), s.mixesMinors() && s.countsMinors()
	switch {
	case versionName().MatchString(name), release != nil && counts:
		d.typ = types.Text
	case counts, release != nil && (s.mixesMinors() || release[1] == "" && s.scale == 2):
		t.doubt(name, d.typ, func() string {
			return "its values are numbers, in which 1.10 is 1.1; if they are versions or sections, use read_csv " +
				"with types = {" + types.TextValue(name).Brief() + ": 'TEXT'}"
		})
	}
}

func (t *typist) inferMoment(name string, s *shape, d *decoder) {
	var v verdict
	switch d.monthFirst, v = s.hasMonthFirst(); {
	case v == doubtful:
		t.doubt(name, d.typ, func() string {
			if s.has(patterned) {
				return "some of its dates are not in the pattern that was given"
			}
			return "some of its dates have the day first, and some the month"
		})
	case s.momentType() == types.Text && s.has(hasZone) && s.has(lacksZone):
		t.doubt(name, d.typ, func() string { return "some of its timestamps have a time zone, and some have none" })
	default:
		if d.typ = s.momentType(); v == ambiguous && d.typ != types.Text {
			t.refuseDates(name, s)
		}
	}
}
