package plan

import "strings"

// Spark prints text values unquoted and cuts long lists short, so brackets in
// its plans need not pair up. These functions make do with whatever they get.

// splitList cuts at the commas that are outside brackets.
func splitList(text string) []string { return splitAt(text, ",") }

// conjuncts undoes Spark's "((a AND b) AND (c OR d))", giving a, b and (c OR d).
func conjuncts(condition string) []string {
	inner := unwrap(condition)
	parts := splitAt(inner, " AND ")
	if len(splitAt(inner, " OR ")) > 1 || strings.HasPrefix(inner, "CASE ") {
		return []string{condition}
	}
	if len(parts) != 2 {
		return []string{inner}
	}
	return append(conjuncts(parts[0]), conjuncts(parts[1])...)
}

func splitAt(text, separator string) []string {
	var items []string
	depth, start := 0, 0
	for i, c := range text + " " {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case i == len(text) || depth == 0 && i >= start && strings.HasPrefix(text[i:], separator):
			if item := strings.TrimSpace(text[start:i]); item != "" {
				items = append(items, item)
			}
			start = i + len(separator)
		}
	}
	return items
}

// balanced gives text up to the bracket that closes its first character, or up to where Spark cut it short.
func balanced(text string) string {
	depth := 0
	for i, c := range text {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			if depth--; depth == 0 {
				return text[:i+1]
			}
		case strings.HasPrefix(text[i:], "..., "):
			return text[:i] + "…" + strings.Repeat(")", max(0, depth-1)) + "]"
		}
	}
	return text
}

// unwrap removes one pair of brackets from around the whole text.
func unwrap(text string) string {
	if len(text) >= 2 && strings.ContainsAny(text[:1], "([") && strings.ContainsAny(text[len(text)-1:], ")]") &&
		balanced(text) == text {
		return text[1 : len(text)-1]
	}
	return text
}

// field gives the list or the word that follows a label, or "".
func field(text, label string) string {
	_, value, _ := strings.Cut(text, label)
	if strings.HasPrefix(value, "[") {
		return balanced(value)
	}
	value, _, _ = strings.Cut(value, ",")
	return value
}
