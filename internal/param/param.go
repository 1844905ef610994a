// Package param has the values of a query's parameters.
package param

import (
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/daftui/daftui/internal/sqlerr"
)

// Value is what a parameter stands for.
type Value struct {
	// Go is nil, or a bool, int64, float64, string or []byte.
	Go any
	// Typed is how the user typed a number or a boolean, which may have been meant as text. It is empty for any other
	// value, and for one that a program gave.
	Typed string
}

// Values are by Name.
type Values map[string]Value

// Name is the key of a parameter, however it is marked: "id" for :id and $id, and "1" for $1 and ?1.
func Name(spelling string) string {
	if spelling != "" && strings.ContainsRune("?$:@", rune(spelling[0])) {
		return spelling[1:]
	}
	return spelling
}

// Cut splits NAME=VALUE. The name may have its mark.
func Cut(assignment string) (name, value string) {
	name, value, _ = strings.Cut(assignment, "=")
	return Name(name), value
}

// Missing is the error for a parameter that has no value.
func Missing(offset int, spelling, name string) *sqlerr.Error {
	fault := sqlerr.At(offset, "the parameter %s has no value", spelling)
	fault.Length = len(spelling)
	return fault.WithHint("give it one with --param %s=VALUE", name)
}

// Parse reads a value that was typed. What is a literal in SQL has that meaning, and all else is text.
func Parse(text string) Value {
	switch text {
	case "NULL", "null":
		return Value{}
	case "TRUE", "true", "FALSE", "false":
		return Value{Go: strings.EqualFold(text, "true"), Typed: text}
	}
	if inside, ok := unquote(text); ok {
		return Value{Go: inside}
	}
	if strings.HasPrefix(text, "x'") || strings.HasPrefix(text, "X'") {
		digits, ok := unquote(text[1:])
		if bytes, err := hex.DecodeString(digits); ok && err == nil {
			return Value{Go: bytes}
		}
	}
	if number, ok := parseNumber(text); ok {
		return Value{Go: number, Typed: text}
	}
	return Value{Go: text}
}

func unquote(text string) (inside string, ok bool) {
	if len(text) < 2 || text[0] != '\'' || text[len(text)-1] != '\'' {
		return "", false
	}
	inside = text[1 : len(text)-1]
	return strings.ReplaceAll(inside, "''", "'"), !strings.Contains(strings.ReplaceAll(inside, "''", ""), "'")
}

// parseNumber takes only plain numbers. Codes such as 007, +4912, 1e5 and a 20-digit key would change as numbers.
func parseNumber(text string) (number any, ok bool) {
	whole, fraction, isReal := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	if !isDigits(whole) || whole[0] == '0' && len(whole) > 1 || isReal && !isDigits(fraction) {
		return nil, false
	}
	if isReal {
		number, err := strconv.ParseFloat(text, 64)
		return number, err == nil
	}
	integer, err := strconv.ParseInt(text, 10, 64)
	return integer, err == nil
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// Of takes the values that database/sql takes. A time becomes text in UTC, as SQLite's functions spell it.
func Of(value any) (Value, error) {
	converted, err := driver.DefaultParameterConverter.ConvertValue(value)
	switch v := converted.(type) {
	case time.Time:
		converted = v.UTC().Format("2006-01-02 15:04:05.999999")
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			err = fmt.Errorf("%v is not a finite number", v)
		}
	}
	return Value{Go: converted}, err
}

// String spells the value so that Parse gives it back.
func (v Value) String() string {
	if v.Typed != "" {
		return v.Typed
	}
	switch value := v.Go.(type) {
	case nil:
		return "NULL"
	case []byte:
		return "x'" + hex.EncodeToString(value) + "'"
	case string:
		if same, _ := Parse(value).Go.(string); same == value && value != "" {
			return value
		}
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	case float64:
		text := strconv.FormatFloat(value, 'f', -1, 64)
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return text
	}
	return fmt.Sprint(v.Go)
}
