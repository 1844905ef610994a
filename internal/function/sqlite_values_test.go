package function_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/function"
	"github.com/daftui/daftui/internal/types"
)

// class draws the values of one column, which all have its type.
type class struct {
	types.Type
	draw func(*rand.Rand) types.Value
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func integers(draw func(*rand.Rand) int64) class {
	return class{types.BigInt, func(r *rand.Rand) types.Value { return types.IntValue(draw(r)) }}
}

func between(least, most int64) class {
	return integers(func(r *rand.Rand) int64 { return least + r.Int64N(most-least+1) })
}

func reals(draw func(*rand.Rand) float64) class {
	return class{types.Double, func(r *rand.Rand) types.Value { return types.DoubleValue(draw(r)) }}
}

func texts(draw func(*rand.Rand) string) class {
	return class{types.Text, func(r *rand.Rand) types.Value { return types.TextValue(draw(r)) }}
}

func blobs(draw func(*rand.Rand) string) class {
	return class{types.Blob, func(r *rand.Rand) types.Value { return types.Value{Type: types.Blob, Str: draw(r)} }}
}

// spelt joins up to so many of the parts, which have | between them.
func spelt(most int, parts string) func(*rand.Rand) string {
	list := strings.Split(parts, "|")
	return func(r *rand.Rand) (s string) {
		for range r.IntN(most + 1) {
			s += oneOf(r, list...)
		}
		return s
	}
}

// filled takes one part from each list in turn.
func filled(lists ...string) func(*rand.Rand) string {
	return func(r *rand.Rand) (s string) {
		for _, list := range lists {
			s += oneOf(r, strings.Split(list, "|")...)
		}
		return s
	}
}

func anyInteger(r *rand.Rand) int64 {
	if r.IntN(12) == 0 {
		return oneOf[int64](r, math.MinInt64, math.MaxInt64, 1<<53+1, 1<<31, -1<<31, 64, -64, 63)
	}
	return int64(r.Uint64()) >> oneOf(r, 62, 60, 56, 40, 33, r.IntN(64))
}

func anyReal(r *rand.Rand) float64 {
	switch r.IntN(8) {
	case 0:
		return oneOf(r, 0, math.Copysign(0, -1), 1, -1, 0.5, -2.5, 0.49999999999999994, 1e15, 1e16, 1e17, 1e22, 1e23,
			1e-4, 1e-5, 0x1p52, 0x1p63, -0x1p63, math.MaxFloat64, 5e-324, math.Inf(1), math.Inf(-1), 0.9999999999999999)
	case 1:
		if f := math.Float64frombits(r.Uint64()); !math.IsNaN(f) {
			return f
		}
	case 2:
		return r.NormFloat64() * math.Pow10(r.IntN(30)-8)
	case 3:
		return float64(r.IntN(2000)-1000) / float64(1+r.IntN(12))
	case 4:
		return float64(r.IntN(1000)) / 100 * float64(r.IntN(100))
	}
	return float64(anyInteger(r)) / math.Pow10(r.IntN(5))
}

func anyNumeral(r *rand.Rand) string {
	switch r.IntN(4) {
	case 0:
		return strconv.FormatFloat(anyReal(r), oneOf[byte](r, 'e', 'f', 'g'), r.IntN(26)-1, 64)
	case 1:
		return strconv.FormatInt(anyInteger(r), 10)
	}
	return spelt(5, "0|1|25|.|.|-|+|e|E3|e-| |\t|x|\x00|"+
		"9223372036854775807|9223372036854775808|00000000000000000000")(r)
}

func anyText(r *rand.Rand) string {
	s := spelt(oneOf(r, 3, 6, 30), `a|a|A|b|B|ab|Z|z|@|[|{|é|É|日|😀| | |1|-|]|^|%|_|\|'|"|`+"\n|\x01")(r)
	if r.IntN(30) == 0 {
		s += filled("\x00|\x00|\xff|\xc3|\x80|\ufffd|\ufffe|\uffff", "|a")(r)
	}
	return s
}

func anyMoment(r *rand.Rand) string {
	date := fmt.Sprintf("%04d-%02d-%02d", oneOf(r, 1990+r.IntN(50), 1990+r.IntN(50), r.IntN(10000)), 1+r.IntN(12),
		oneOf(r, 1, 28+r.IntN(4), 1+r.IntN(28), 1+r.IntN(28)))
	clock := fmt.Sprintf("%02d:%02d", r.IntN(24), r.IntN(60)) +
		oneOf(r, "", ":00", fmt.Sprintf(":%02d.%d", r.IntN(60), r.IntN(1e6)), fmt.Sprintf(":07.%03d5", r.IntN(1000)))
	switch r.IntN(12) {
	case 0:
		return filled("||-", "2024|2023|0000|9999|4713|4714|24", "-", "02|12|11|01|13|1", "-", "29|31|24|01|00",
			"| |T|T ", "|24:00|23:59:59.9999|12:00|24:01|1:00|12:00:60|12:00:00.",
			"|Z| +02:00|-14:59|+15:00|+00:00 |x")(r)
	case 1:
		return oneOf(r, clock, clock+"+05:30", "24:00", anyNumeral(r), "2460000.25", "1700000000")
	case 2, 3, 4:
		return date
	}
	return date + oneOf(r, " ", "T") + clock + oneOf(r, "", "", "", "Z", "+02:00", "-08:00")
}

func anyModifier(r *rand.Rand) string {
	return oneOf(r,
		filled("+|-|", "1|2|13|30|400|1.5|0.001|0|1e1", " |  ", "day|hour|minute|second|month|MONTH|year", "|s"),
		filled("+|-|", "1|11|25", " month| year"),
		filled("start of |end of |START OF ", "day|month|year"),
		filled("floor|ceiling|subsec|subsecond|localtime|utc|UTC"),
		filled("weekday ", "0|1|3|6|7|-0|-2|1.0|1.5|"),
		filled("+|-|", "01:30|23:59:59.5|24:00|1:30|0001-02-03|0000-11-30 12:30|00100-00-00|0001-12-00|02:00+01:00"),
		filled("unixepoch|julianday|auto|auto|+1|+1 week||start of|+1 day |9999999 days|1e300 years|.5 days|+.5 days"),
	)(r)
}

func anyJSON(r *rand.Rand, depth int) string {
	space, kind := oneOf(r, "", "", " ", "\n"), r.IntN(5)
	if depth == 0 || kind == 0 {
		return space + filled(`null|true|false|0|-0|47|9|-1.50|1e2|1E-2|0.1|9223372036854775808|-9223372036854775808|`+
			`""|"a"|"47"|"a b"|"é\n\"\\\/"|"\u00e9\ud83d\ude00"|"[1]"|"\u0000"`)(r) + space
	}
	parts := make([]string, r.IntN(5))
	for i := range parts {
		if parts[i] = anyJSON(r, depth-1); kind > 2 {
			parts[i] = space + filled(`"a"|"a"|"b"|"a b"|"\u0061"|"0"|""|"a.b"`)(r) + space + ":" + parts[i]
		}
	}
	if kind > 2 {
		return space + "{" + strings.Join(parts, ",") + "}" + space
	}
	return "[" + strings.Join(parts, ",") + space + "]"
}

func anyDocument(r *rand.Rand) string {
	switch r.IntN(200) {
	case 0:
		depth := 999 + r.IntN(3)
		return strings.Repeat("[", depth) + strings.Repeat("]", depth)
	case 1, 2, 3, 4, 5, 6, 7, 8:
		return spelt(4, `{|}|[|]|,|:|"a"|a|1|01|1.|.5|-|+1|0x1|1e999|`+
			`"\ud83d"|"\x"|"\'"|'a'|nul|NaN| |`+"\"\t\"|\x00|\f")(r)
	}
	return anyJSON(r, 2)
}

func anyPath(r *rand.Rand) string {
	if r.IntN(20) == 0 {
		return spelt(4, `$|$|.|a|[|]|#|-|0|"|*|\`)(r)
	}
	return "$" + spelt(2, `.a|.a|.b|.a b|."a b"|."a.b"|.""|.0|[0]|[1]|[#-1]|[#-2]|[99999999999999999999]`)(r)
}

var (
	nulls        = class{types.Null, func(*rand.Rand) types.Value { return types.NullOf(types.Null) }}
	smallInteger = between(-8, 8)
	timeNumbers  = reals(func(r *rand.Rand) float64 {
		return oneOf(r, 2.4e6+r.Float64()*1e5, r.Float64()*5.4e6, r.Float64()*2e9, anyReal(r))
	})
	embeddedJSON = class{function.JSONText, texts(filled(`[1,"a"]|{"a":null}|"a"|1.50`)).draw}

	// classes has, under the names that sqliteCalls uses, the kinds of column that an argument can be.
	classes = map[string][]class{
		"number":   {integers(anyInteger), integers(anyInteger), reals(anyReal), reals(anyReal), smallInteger},
		"integer":  {integers(anyInteger)},
		"real":     {reals(anyReal)},
		"numeral":  {texts(anyNumeral)},
		"small":    {smallInteger},
		"position": {smallInteger, smallInteger, smallInteger, integers(anyInteger)},
		"any":      {integers(anyInteger), reals(anyReal), texts(anyNumeral), texts(anyText), blobs(anyText), nulls},
		"plain":    {integers(anyInteger), reals(anyReal), texts(anyText), embeddedJSON, nulls},
		"text":     {texts(anyText), texts(anyText), texts(anyText), blobs(anyText), integers(anyInteger)},
		"key":      {texts(anyText)},
		"short":    {texts(spelt(2, "a|b|A| |é|日|1|-")), blobs(spelt(2, "a|b|\x00"))},
		"hex":      {texts(spelt(5, "00|4a|Ff|1|g"))},
		"code":     {between(-2, 200), between(0, 0x3000), between(0, 0x120000)},
		"like": {
			texts(spelt(4, `%|%|%|_|a|A|b|ab|é|É|z|[|{|1|\|!| `)), texts(filled("%", "ab|aB|é|a b|_a|b_", "%")),
		},
		"escape":   {texts(filled(`\|!|a|A|é`))},
		"glob":     {texts(spelt(5, `*|*|*|?|a|A|b|é|[|]|^|-|[a-z]|[^a]|[]a]|[a-]|[é-日]|[^]-a]`))},
		"moment":   {texts(anyMoment), texts(anyMoment), texts(anyMoment), texts(anyMoment), timeNumbers},
		"unix":     {timeNumbers, integers(anyInteger), texts(anyNumeral)},
		"reading":  {texts(filled("unixepoch|auto|julianday"))},
		"modifier": {texts(anyModifier)},
		"strftime": {texts(filled("|-", "%", "d|e|f|f|f|F|G|g|H|I|j|J|k|l|m|M|p|P|R|s|S|T|u|U|V|w|W|Y|%|Q|", "|| é"))},
		"printf": {texts(func(r *rand.Rand) string {
			field := filled("|a ", "%", "||-|+| |0|#|!|,", "|||-|0|!|,", "|||1|8|25|*", "|||.|.0|.2|.3|.17|.25|.*",
				"||||l|ll", "d|d|i|u|x|X|o|f|f|f|e|E|g|G|s|s|z|c|q|Q|w|%")
			return oneOf(r, field(r), field(r), field(r)+field(r), field(r)+"%", spelt(1, "é|%y")(r))
		})},
		"json":   {texts(anyDocument)},
		"path":   {texts(anyPath)},
		"member": {texts(anyPath), texts(filled(`a|a|b|a b|a.b|0|[0]|[#-1]|[]|"`)), between(-2, 2)},
	}
)
