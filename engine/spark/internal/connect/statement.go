package connect

import "strings"

// Statement is SQL, and a value for each :name in it.
type Statement struct {
	SQL string
	// Arguments are each nil, or a bool, int64, float64, Decimal, string or []byte.
	Arguments map[string]any
}

// Decimal is an exact number with a fraction, such as "-1.50".
type Decimal string

func (s Statement) plan() Message {
	const root, sql, query, namedArguments, key, value, literalExpression = 1, 10, 1, 4, 1, 2, 1
	relation := text(query, s.SQL)
	for name, argument := range s.Arguments {
		relation = relation.With(namedArguments, text(key, name).With(value, nest(literalExpression, literal(argument))))
	}
	return nest(root, nest(sql, relation))
}

// literal gives a value the type that it would have if it were written in the SQL.
func literal(value any) Message {
	const null, binary, boolean, integer, long, double, decimal, str = 1, 2, 3, 6, 7, 11, 12, 13
	const nullType, digits, precision, scale = 1, 1, 2, 3
	switch value := value.(type) {
	case bool:
		if value {
			return Message{}.WithNumber(boolean, 1)
		}
		return Message{}.WithNumber(boolean, 0)
	case int64:
		if value == int64(int32(value)) {
			return Message{}.WithNumber(integer, value)
		}
		return Message{}.WithNumber(long, value)
	case float64:
		return Message{}.WithDouble(double, value)
	case Decimal:
		whole, fraction, _ := strings.Cut(strings.TrimLeft(string(value), "-0"), ".")
		return nest(decimal, text(digits, string(value)).
			WithNumber(precision, int64(len(whole)+len(fraction))).WithNumber(scale, int64(len(fraction))))
	case string:
		return text(str, value)
	case []byte:
		return nest(binary, value)
	}
	return nest(null, nest(nullType, nil))
}
