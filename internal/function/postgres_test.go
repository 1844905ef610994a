package function_test

import (
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/types"
)

var (
	seed    = flag.Uint64("seed", 1, "seed of the random arguments")
	samples = flag.Int("samples", 40, "how many sets of arguments each expression gets")
)

// domain is a type and a way to draw text of it.
type domain struct {
	types.Type
	draw func(r *rand.Rand) string
}

func among(choices ...string) func(*rand.Rand) string {
	return func(r *rand.Rand) string { return choices[r.IntN(len(choices))] }
}

func words(list string) func(*rand.Rand) string { return among(strings.Split(list, ";")...) }

// either draws one time in four from rare.
func either(usual, rare func(*rand.Rand) string) func(*rand.Rand) string {
	return func(r *rand.Rand) string {
		if r.IntN(4) == 0 {
			return rare(r)
		}
		return usual(r)
	}
}

func joined(most int, part func(*rand.Rand) string) func(*rand.Rand) string {
	return func(r *rand.Rand) (s string) {
		for range r.IntN(most + 1) {
			s += part(r)
		}
		return s
	}
}

func numeral(whole, fraction int) func(*rand.Rand) string {
	digit := words("0;0;1;2;3;4;5;5;5;6;7;8;9;9;9")
	return func(r *rand.Rand) string {
		return among("0", "-0")(r) + joined(whole, digit)(r) + strings.TrimSuffix("."+joined(fraction, digit)(r), ".")
	}
}

func drawDate(r *rand.Rand) string {
	if r.IntN(3) == 0 {
		return words("1600;1900;1969;1970;2000;2001;2020;2021;2024;8000")(r) +
			words("-01-01;-01-03;-01-31;-02-28;-03-01;-03-31;-10-27;-12-31")(r)
	}
	return string(types.AppendDate(nil, r.Int64N(40_000)-10_000))
}

func drawTime(r *rand.Rand) string {
	return string(types.AppendTime(nil, r.Int64N(24)*types.MicrosPerHour+r.Int64N(3)*r.Int64N(types.MicrosPerHour/2)))
}

func drawTimestamp(r *rand.Rand) string { return drawDate(r) + " " + drawTime(r) }

func drawInterval(r *rand.Rand) string {
	part := func(unit string) string { return among("", numeral(2, 0)(r)+" "+unit+" ")(r) }
	return part("years") + part("months") + numeral(2, 0)(r) + " days " + among("", "-"+drawTime(r), "+"+drawTime(r))(r)
}

var domains = map[string]domain{
	"bool":  {types.Boolean, words("true;false")},
	"small": {types.Integer, func(r *rand.Rand) string { return strconv.Itoa(r.IntN(12) - 4) }},
	"count": {types.Integer, func(r *rand.Rand) string { return strconv.Itoa(r.IntN(32)) }},
	"short": {types.SmallInt, either(numeral(3, 0), words("32767;-32768;-1;0"))},
	"int":   {types.Integer, either(numeral(6, 0), words("2147483647;-2147483648;-1;0;46341"))},
	"big": {types.BigInt,
		either(numeral(18, 0), words("9223372036854775807;-9223372036854775808;-1;0;3037000500"))},
	"money":  {types.Decimal(15, 2), numeral(13, 2)},
	"rate":   {types.Decimal(7, 4), numeral(3, 4)},
	"wide":   {types.Decimal(30, 6), numeral(24, 6)},
	"fine":   {types.Decimal(38, 18), numeral(9, 18)},
	"finite": {types.Double, numeral(4, 4)},
	"double": {types.Double,
		either(numeral(6, 6), words("NaN;Infinity;-Infinity;0;1;-1;0.5;2.5;1e15;1e-5;9.3e18;1e100"))},
	"real":     {types.Real, either(numeral(3, 3), words("NaN;Infinity;1e6;123456;0.0001;1e30"))},
	"text":     {types.Text, joined(9, words("a;a;b;b;A;c; ;,;é;É;日;1;%;_;'"))},
	"part":     {types.Text, joined(2, words("a;b; ;,;é"))},
	"like":     {types.Text, joined(5, words(`%;%;%;_;_;a;b;é;A;\%;\_;!%`))},
	"regexp":   {types.Text, words(`a;^a;b$;a+;[ab]+;(a)(b)?;a.;\d;\s+;(é|b)a*;^$;x*;[^a];(.)b;a{2};(`)},
	"blob":     {types.Blob, func(r *rand.Rand) string { return `\x` + joined(6, words("00;61;ff;5c"))(r) }},
	"date":     {types.Date, drawDate},
	"time":     {types.Time, drawTime},
	"ts":       {types.Timestamp, drawTimestamp},
	"tz":       {types.TimestampTZ, drawTimestamp},
	"interval": {types.Interval, drawInterval},
	"unit": {types.Text,
		words("millennium;century;decade;year;quarter;month;day;hour;minute;second;" +
			"milliseconds;microseconds;Years;min;fortnight")},
	"field": {types.Text, words("week;dow;isodow;doy;isoyear;epoch")},
	"zone": {types.Text, words("UTC;utc;Europe/Paris;america/new_york;US/EASTERN;Asia/Kolkata;Asia/Kathmandu;" +
		"Australia/Lord_Howe;America/Sao_Paulo;America/Havana;Mars/Olympus")},
	"offset": {types.Interval, words("05:45;-03:30;0;14 hours;-00:00:01.5;25 hours;1 day;1 month")},
	// change is near a moment at which the clocks of one of the zones change.
	"change": {types.TimestampTZ, func(r *rand.Rand) string {
		days := words("2024-03-31;2024-10-27;2024-03-10;2024-11-03;2024-04-06;2024-10-05;2017-10-15;2018-02-18")
		return days(r) + words(" 00; 01; 02; 03; 04; 05; 06; 07; 14; 15; 16")(r) + words(":00;:15;:30;:59:59")(r)
	}},
	"far": {types.Date, words("9999-12-31;10000-01-01;123456-02-29;0001-01-01;0001-12-31 BC;0005-02-29 BC;" +
		"0100-06-01 BC;0101-06-01 BC;1001-01-01 BC;4000-01-01 BC")},
	"layout": {types.Text,
		joined(4, words(`YYYY ;YY-;IYYY-IW-ID ;Q/;MM/;FMMM ;Mon ;MONTH ;FMMonth ;dy ;Day ;DDD ;DDth ;D ;W ;WW ;`+
			`Y,YYY ;YYY ;Y ;IYY ;IY ;I ;IDDD ;BC ;a.d. ;CC ;RM ;rm ;J ;SSSS ;FF1 ;FF4 ;p.m. ;TMMonth ;TZH:TZM ;`+
			`HH24:MI:SS ;HH12 am ;FMHH PM ;MS ;US ;"at "`))},
	"digits": {types.Text,
		words("999;9,999.99;FM9,999.99;FM990.00;0000;FM0999;9990.9;999.999;FM999999999999999.0;9G999D99;FM999")},
	"numeral": {types.Text, either(numeral(6, 6), words(
		" 12 ;+7;1e3;1.5E-2;.5;5.;.;;-;1 "+
			"2;abc;1e;--1;NaN;infinity;-inf;1e400;32768;2147483648;9223372036854775808;t;yes;OFF;o"))},
	"moment": {types.Text, either(drawTimestamp, words(
		"2024-02-29;2023-02-29;2024-6-1;20240601;2024/06/01;2024-06-01T08:30;2024-06-01 08:30:00Z;2024-06-01 "+
			"08:30+02;2024-06-01 23:30:00-0530;"+
			"2024-06-01 24:00:00;2024-06-01 25:00;2024-06-01 08:60;2024-06-01 8:30 pm;2024-06-01 "+
			"23:59:59.9999999;June 1, 2024;1 jun 2024 10:00;"+
			"2024-13-01;2024-06;epoch;soon;2024-03-31 02:30 Europe/Paris;2024-10-27 02:30 Europe/Paris; "+
			"2024-06-01 ;0001-01-01;9999-12-31 23:59:59"))},
	"span": {types.Text, either(drawInterval, words(
		"1.5 years;1.5 months;1.5 weeks;-1.5 days;0.1 hours;90;1-2;-1-2;3 4:05:06;1:30;2 days ago;@ 1 "+
			"min;P1Y2M3DT4H5M6.5S;PT36H;P2W;1d 2h;1 century;5 parsecs;;day;25:00:00"))},
}

// comparison is one line of testdata/postgres.txt.
type comparison struct {
	ours, theirs string
	types        []types.Type
	rows         [][]types.Value
}

func parseComparison(line string, r *rand.Rand) (c comparison) {
	names, sql, _ := strings.Cut(line, ": ")
	var differs bool
	if c.ours, c.theirs, differs = strings.Cut(sql, " => "); !differs {
		c.theirs = c.ours
	}
	c.rows = make([][]types.Value, *samples)
	for name := range strings.FieldsSeq(names) {
		d := domains[name]
		c.types = append(c.types, d.Type)
		for i := range c.rows {
			v := check(types.Parse(d.Type, d.draw(r)))
			if r.IntN(20) == 0 {
				v = types.NullOf(d.Type)
			}
			c.rows[i] = append(c.rows[i], v)
		}
	}
	return c
}

var (
	columnName = regexp.MustCompile(`\b[a-f]\b|'[^']*'`)
	typeNames  = strings.NewReplacer("DOUBLE", "float8", "BLOB", "bytea")
)

// withConstants writes values in place of the columns whose bit is set.
func withConstants(sql string, row []types.Value, bits int) string {
	return columnName.ReplaceAllStringFunc(sql, func(name string) string {
		if name[0] == '\'' || bits>>(name[0]-'a')&1 == 0 {
			return name
		}
		v, literal := row[name[0]-'a'], "NULL"
		if !v.Null {
			literal = types.TextValue(v.String()).SQL()
		}
		return "CAST(" + literal + " AS " + typeNames.Replace(v.Type.String()) + ")"
	})
}

// agrees compares numbers by value: exact ones exactly, and floats to 12 digits.
func agrees(got types.Value, want *string) bool {
	switch {
	case got.Null || want == nil:
		return got.Null == (want == nil)
	case got.String() == *want:
		return true
	case got.Type.IsFloat():
		x, err := strconv.ParseFloat(*want, 64-32*types.BoolToInt(got.Type == types.Real))
		return err == nil && math.Abs(got.F64-x) <= 1e-12*min(math.Abs(x), math.Abs(got.F64))+1e-15
	case got.Type.IsExact():
		x, isNumber := new(big.Rat).SetString(*want)
		y, _ := new(big.Rat).SetString(got.String())
		return isNumber && x.Cmp(y) == 0
	}
	return false
}

func (a answer) String() string {
	if a.Text != nil {
		return strconv.Quote(*a.Text)
	}
	return "NULL or error: " + a.Error
}

// check tries each row with a random choice of its arguments as constants, and then all good rows as one batch.
func (c comparison) check(answers []answer, r *rand.Rand) error {
	var good [][]types.Value
	var wanted []answer
	for i, row := range c.rows {
		const faultInQuery = "42"
		got, err := evaluate(withConstants(c.ours, row, r.IntN(64)), c.types, row, row)
		// A bad constant is refused before any row is seen, where PostgreSQL lets a NULL beside it win.
		refusedEarly := err != nil && answers[i] == answer{} && strings.Contains(fmt.Sprint(row), "NULL")
		if !refusedEarly && (answers[i].Class == faultInQuery || (err != nil) != (answers[i].Error != "") ||
			err == nil && !agrees(got[1], answers[i].Text)) {
			return fmt.Errorf("%s\n\tgot %q %s, want %s", withConstants(c.ours, row, -1), got[:min(len(got), 1)],
				fmt.Sprint(err), answers[i])
		}
		if err == nil {
			good, wanted = append(good, row), append(wanted, answers[i])
		}
	}
	got, err := evaluate(c.ours, c.types, good...)
	if err != nil || len(good) == 0 {
		return fmt.Errorf("%s over a batch of %d rows: %w", c.ours, len(good), err)
	}
	for i, row := range good {
		if !agrees(got[i], wanted[i].Text) {
			return fmt.Errorf("%s in a batch\n\tgot %q, want %s", withConstants(c.ours, row, -1), got[i], wanted[i])
		}
	}
	return nil
}

func TestAgainstPostgreSQL(t *testing.T) {
	r := rand.New(rand.NewPCG(*seed, 0))
	var comparisons []comparison
	var queries []string
	for line := range strings.Lines(string(check(os.ReadFile("testdata/postgres.txt")))) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		c := parseComparison(line, r)
		comparisons = append(comparisons, c)
		for _, row := range c.rows {
			queries = append(queries, "SELECT ("+withConstants(c.theirs, row, -1)+")::text")
		}
	}
	answers := ask(t, queries)
	for i, c := range comparisons {
		if err := c.check(answers[i**samples:], r); err != nil {
			t.Error(err)
		}
	}
	t.Logf("compared %d expressions on %d sets of arguments", len(comparisons), len(queries))
}
