package setting

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/daftui/daftui/internal/joinshape"
)

// Value reads and writes one setting's field as text. It is also a pflag.Value.
type Value interface {
	// String gives text that Set takes, or nothing for a default that has no spelling. A List is only for show.
	String() string
	// Set refuses text that is no valid value. The error says what to give.
	Set(text string) error
	// Type names the flag's argument in the help.
	Type() string
	// Stored gives the value as the stored settings hold it.
	Stored() any
	// check reports a field that a program has set to no valid value.
	check() error
	// reset goes back to the default.
	reset()
}

// Choice is one of a few words, of which the first is the default.
type Choice struct {
	field *string
	Words []string
}

func (v Choice) String() string { return cmp.Or(*v.field, v.Words[0]) }
func (v Choice) Type() string   { return "WORD" }
func (v Choice) Stored() any    { return v.String() }
func (v Choice) reset()         { *v.field = v.Words[0] }

func (v Choice) Set(text string) error {
	if text = strings.ToLower(text); !slices.Contains(v.Words, text) {
		return fmt.Errorf("choose %s", OrList(v.Words))
	}
	*v.field = text
	return nil
}

func (v Choice) check() error {
	if !slices.Contains(v.Words, v.String()) {
		return fmt.Errorf("choose %s, not %q", OrList(v.Words), *v.field)
	}
	return nil
}

// OrList gives "a, b or c".
func OrList(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// Count is a whole number from 1 to a limit. Zero stands for the default.
type Count struct {
	field *int
	most  int
}

func (v Count) Type() string { return "N" }
func (v Count) Stored() any  { return *v.field }
func (v Count) reset()       { *v.field = 0 }

func (v Count) String() string {
	if *v.field == 0 {
		return ""
	}
	return strconv.Itoa(*v.field)
}

func (v Count) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > v.most {
		return fmt.Errorf("give a whole number from 1 to %d", v.most)
	}
	*v.field = n
	return nil
}

func (v Count) check() error {
	if *v.field == 0 {
		return nil
	}
	return v.Set(v.String())
}

// Switch is on by default. Its field says that it is off, so that the zero value is the default.
type Switch struct{ off *bool }

func (v Switch) String() string { return strconv.FormatBool(!*v.off) }
func (v Switch) Type() string   { return "bool" }
func (v Switch) Stored() any    { return !*v.off }
func (v Switch) reset()         { *v.off = false }
func (v Switch) check() error   { return nil }

func (v Switch) Set(text string) error {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return errors.New("give true or false")
	}
	*v.off = !on
	return nil
}

// Folder is a path.
type Folder struct{ field *string }

func (v Folder) String() string { return *v.field }
func (v Folder) Type() string   { return "DIR" }
func (v Folder) Stored() any    { return *v.field }
func (v Folder) reset()         { *v.field = "" }
func (v Folder) check() error   { return nil }

func (v Folder) Set(text string) error {
	*v.field = text
	return nil
}

// Shape is an order of joins.
type Shape struct{ field *string }

func (v Shape) String() string { return *v.field }
func (v Shape) Type() string   { return "SHAPE" }
func (v Shape) Stored() any    { return *v.field }
func (v Shape) reset()         { *v.field = "" }

func (v Shape) Set(text string) error {
	if _, err := joinshape.Parse(text); err != nil {
		return err
	}
	*v.field = text
	return nil
}

func (v Shape) check() error {
	if *v.field == "" {
		return nil
	}
	return v.Set(*v.field)
}

// Duration is a positive length of time. Zero stands for the default.
type Duration struct{ field *time.Duration }

// DurationOf gives access to a duration that is no setting, so that all are spelt alike.
func DurationOf(field *time.Duration) Duration { return Duration{field} }

func (v Duration) Type() string { return "TIME" }
func (v Duration) Stored() any  { return v.String() }
func (v Duration) reset()       { *v.field = 0 }

func (v Duration) String() string {
	if *v.field == 0 {
		return ""
	}
	return v.field.String()
}

func (v Duration) Set(text string) error {
	length, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil || length <= 0 {
		return errors.New("give a time with its unit, such as 500ms, 30s or 5m")
	}
	*v.field = length
	return nil
}

func (v Duration) check() error {
	if *v.field < 0 {
		return fmt.Errorf("give a positive time, not %s", *v.field)
	}
	return nil
}

// List is a setting whose flag may be repeated: each Set adds an item.
type List struct {
	field *[]string
	// form shows how an item is written, and valid says whether one is.
	form  string
	valid func(item string) bool
}

func (v List) String() string { return strings.Join(*v.field, ", ") }
func (v List) Type() string   { return v.form }
func (v List) Stored() any    { return *v.field }
func (v List) reset()         { *v.field = nil }

func (v List) Set(text string) error {
	if !v.valid(text) {
		return fmt.Errorf("give %s", v.form)
	}
	*v.field = append(*v.field, text)
	return nil
}

func (v List) check() error {
	for _, item := range *v.field {
		if !v.valid(item) {
			return fmt.Errorf("give %s, not %q", v.form, item)
		}
	}
	return nil
}

func namesColumn(text string) bool {
	table, column, _ := strings.Cut(text, ":")
	return table != "" && column != ""
}

func namesParameter(text string) bool {
	name, _, hasValue := strings.Cut(text, "=")
	return hasValue && strings.TrimLeft(name, "?$:@") != ""
}

func isSplit(text string) bool {
	cut := strings.LastIndexByte(text, ':')
	ranges, err := strconv.Atoi(text[cut+1:])
	return err == nil && ranges >= 1 && namesColumn(text[:max(cut, 0)])
}

// Size is a positive number of bytes, written as 512MiB, 1.5GB or 2g. Zero stands for the default.
type Size struct{ field *int64 }

var sizeUnits = map[string]float64{
	"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40,
	"ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

func (v Size) Type() string { return "SIZE" }
func (v Size) Stored() any  { return v.String() }
func (v Size) reset()       { *v.field = 0 }

// String uses the largest unit that gives a whole number, so that nothing is rounded.
func (v Size) String() string {
	if *v.field == 0 {
		return ""
	}
	for _, unit := range []string{"TiB", "TB", "GiB", "GB", "MiB", "MB", "KiB", "kB"} {
		if bytes := int64(sizeUnits[strings.ToLower(unit)]); *v.field%bytes == 0 {
			return strconv.FormatInt(*v.field/bytes, 10) + unit
		}
	}
	return strconv.FormatInt(*v.field, 10)
}

func (v Size) Set(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if size := number * sizeUnits[text[len(digits):]]; err == nil && size >= 1 && size < math.MaxInt64/4 {
		*v.field = int64(size)
		return nil
	}
	return errors.New("give a size such as 512MiB or 4GB")
}

func (v Size) check() error {
	if *v.field < 0 {
		return fmt.Errorf("give a positive size, not %d", *v.field)
	}
	return nil
}
