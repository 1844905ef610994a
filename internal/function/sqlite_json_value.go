package function

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
)

// The storage class of what json_extract and ->> give depends on the data, and a vector has one type.
//
// At first such a call gives its value as text, with a test of whether it is a number. That serves comparisons,
// arithmetic, sums and casts, whatever the data. A result column, a key, min and max need one class, and the binder
// guesses text for them. If a number turns up, the query starts again with the call bound as an integer, and after a
// real as a DOUBLE. Every row is checked against the guess, so a wrong one costs time and never gives a wrong answer.

// After gives the registry for the next attempt at a query in which a guess was wrong, if one is worth making.
func (s SQLiteFunctions) After(wrongGuess string) (next SQLiteFunctions, worthwhile bool) {
	const mostAttempts = 8
	next.wrongGuesses = append(slices.Clip(s.wrongGuesses), wrongGuess)
	return next, wrongGuess != "" && len(next.wrongGuesses) < mostAttempts
}

// jsonValueForm is the form of json_extract or ->>. Calls with the same constant path share a guess.
func jsonValueForm(isOperator bool) form {
	return func(r *request) *Bound {
		guess := ""
		if len(r.args) == 2 && r.constants[1] != nil {
			guess = "path " + r.constants[1].String()
		}
		switch first := slices.Index(r.wrongGuesses, guess); {
		case first < 0:
			return jsonAsText(isOperator, guess)(r)
		case !slices.Contains(r.wrongGuesses[first+1:], guess):
			return jsonAsInteger(isOperator, guess)(r)
		}
		return jsonAsDouble(isOperator)(r)
	}
}

func jsonAsText(isOperator bool, guess string) form {
	isNumber := atJSONPath(isOperator, boolean, func(c *Call, part gjson.Result) bool {
		if part.Type == gjson.Null {
			c.null()
		}
		return part.Type == gjson.Number || part.IsBool()
	})
	return atJSONPath(isOperator, text, jsonValue).with(func(r *request, b *Bound) {
		b.IsNumber, b.Guess = isNumber(r), guess
		if b.IsNumber.Name = "json_is_number"; isOperator {
			b.IsNumber.Name = "json_member_is_number"
		}
	})
}

func jsonAsInteger(isOperator bool, guess string) form {
	return atJSONPath(isOperator, bigint, func(c *Call, part gjson.Result) int64 {
		n := c.jsonNumber(part)
		if !n.isInteger {
			c.fail(&sqlerr.NeedsSQLite{
				Reason: sqlerr.ReasonMixedTypes, Detail: "a JSON path leads to both integers and reals", Guess: guess,
			})
		}
		return n.integer
	})
}

func jsonAsDouble(isOperator bool) form {
	return atJSONPath(isOperator, double, func(c *Call, part gjson.Result) float64 {
		n := c.jsonNumber(part)
		if n.isInteger && (n.integer > MaxExactInteger || n.integer < -MaxExactInteger) {
			c.fail(sqlerr.OnlySQLite(sqlerr.ReasonMixedTypes, "JSON mixes reals with integers of over 53 bits"))
		}
		if n.isInteger {
			return float64(n.integer)
		}
		return n.real
	}).with(func(_ *request, b *Bound) { b.MixesNumbers = true })
}

// jsonNumber reads a part that was guessed to be a number. true is 1, and false 0.
func (c *Call) jsonNumber(part gjson.Result) numberInText {
	switch part.Type {
	case gjson.Number:
		return readNumber(part.Raw)
	case gjson.Null:
		c.null()
	case gjson.String, gjson.JSON:
		c.fail(sqlerr.OnlySQLite(sqlerr.ReasonMixedTypes, "a JSON path leads to both numbers and text"))
	}
	return numberInText{integer: int64(types.BoolToInt(part.Type == gjson.True)), isInteger: true}
}

func jsonValue(c *Call, part gjson.Result) string {
	switch part.Type {
	case gjson.Null:
		c.null()
		return ""
	case gjson.False:
		return "0"
	case gjson.True:
		return "1"
	case gjson.String:
		if strings.ContainsRune(part.Str, utf8.RuneError) && strings.Contains(part.Raw, `\u`) {
			c.handOver(invalidText)
		}
		return part.Str
	case gjson.JSON:
		return minifiedJSON(c, part)
	}
	n := readNumber(part.Raw)
	if n.isInteger {
		return c.keep(types.AppendInt(c.buffer(), n.integer))
	}
	if !isFinite(n.real) {
		c.handOver("a number in JSON is too large for a real")
	}
	return c.keep(AppendSQLiteReal(c.buffer(), n.real))
}
