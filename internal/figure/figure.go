// Package figure spells numbers, times and sizes for people.
package figure

import (
	"fmt"
	"math"
	"strconv"
)

// Unknown stands for a figure that was not measured.
const Unknown = "–"

// Of spells a figure that may not be known.
func Of[T any](figure *T, spell func(T) string) string {
	if figure == nil {
		return Unknown
	}
	return spell(*figure)
}

// Value is a figure, or zero if it is not known. It is for sizing bars, never for showing.
func Value[T any](figure *T) (value T) {
	if figure != nil {
		value = *figure
	}
	return value
}

// Count is short: 175, 10.7k, 6.0M.
func Count(n int64) string {
	if n < 10_000 {
		return Exact(n)
	}
	value, units := float64(n)/1000, "kMGTPE"
	for value >= 999.5 {
		value, units = value/1000, units[1:]
	}
	return short(value) + units[:1]
}

// Exact keeps every digit: 6,001,215.
func Exact(n int64) string {
	digits, first := strconv.FormatInt(n, 10), 0
	if n < 0 {
		first = 1
	}
	for i := len(digits) - 3; i > first; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Plural counts things: "1 row", "1,200 rows".
func Plural[N int | int64](n N, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return Exact(int64(n)) + " " + thing
}

// Bytes uses binary units: 83 KiB, 1.5 GiB.
func Bytes(n int64) string {
	if n < 1000 {
		return fmt.Sprintf("%d B", n)
	}
	value, units := float64(n)/1024, "KMGTPE"
	for value >= 999.5 {
		value, units = value/1024, units[1:]
	}
	if value < 9.95 {
		return fmt.Sprintf("%.1f %ciB", value, units[0])
	}
	return fmt.Sprintf("%.0f %ciB", value, units[0])
}

// Seconds picks its unit: 0.4 ms, 212 ms, 1.52 s, 2m05s.
func Seconds(s float64) string {
	switch {
	case s <= 0:
		return "0 ms"
	case s < 0.00005:
		return "<0.1 ms"
	case s < 0.00995:
		return fmt.Sprintf("%.1f ms", s*1000)
	case s < 0.9995:
		return fmt.Sprintf("%.0f ms", s*1000)
	case s < 9.995:
		return fmt.Sprintf("%.2f s", s)
	case s < 59.95:
		return fmt.Sprintf("%.1f s", s)
	}
	whole := int64(math.Round(s))
	if whole < 3600 {
		return fmt.Sprintf("%dm%02ds", whole/60, whole%60)
	}
	return fmt.Sprintf("%dh%02dm", whole/3600, whole/60%60)
}

// Percent shows neither 0% for a little nor 100% for nearly all.
func Percent(fraction float64) string {
	switch {
	case fraction > 0 && fraction <= 0.005:
		return "<1%"
	case fraction >= 0.995 && fraction < 1:
		return "99%"
	}
	return fmt.Sprintf("%.0f%%", fraction*100)
}

// Factor is a ratio of at least one: 3.7, 12, 40.0k.
func Factor(ratio float64) string {
	if ratio < 9.95 {
		return fmt.Sprintf("%.1f", ratio)
	}
	return Count(int64(min(math.Round(ratio), 1e18)))
}

// ExcerptCharacters is as much of a value as a summary shows.
const ExcerptCharacters = 200

// Excerpt cuts a long value, and then ends it with an ellipsis.
func Excerpt(value string) string {
	characters := 0
	for at := range value {
		if characters++; characters > ExcerptCharacters {
			return value[:at] + "…"
		}
	}
	return value
}

func short(value float64) string {
	if value < 99.95 {
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}
