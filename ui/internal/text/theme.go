package text

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

// Style is one colour, named for its meaning, and any attributes: Warn|Bold.
type Style uint16

// The colours. Plain is the terminal's own foreground.
const (
	Plain Style = iota
	Dim
	Faint
	Accent
	Info
	Good
	Warn
	Bad
	Change
	firstStage

	stageColours       = 6
	colourMask   Style = 0xff
	// Colours counts them, from Plain.
	Colours = firstStage + stageColours
)

// The attributes.
const (
	Bold Style = 0x100 << iota
	Underline
	Reverse
	// Selected is the background of the row under the cursor.
	Selected
)

// StageStyle is the colour that a stage has on every screen.
func StageStyle(id int) Style { return firstStage + Style(uint(id-1)%stageColours) }

// Colour is the style without its attributes.
func (s Style) Colour() Style { return s & colourMask }

// Shades gives a style's colour as #rrggbb, for a light and for a dark background. Plain has none.
func (s Style) Shades() (light, dark string) {
	return shades[s.Colour()].light, shades[s.Colour()].dark
}

// shade gives a colour for true-colour and 256-colour terminals, each on a
// dark and on a light background, and for 16-colour ones on either.
type shade struct{ dark, light, dark256, light256, basic string }

var shades = [...]shade{
	Dim:            {"#9099b5", "#5c6370", "246", "241", ""},
	Faint:          {"#565f7e", "#9ca3b0", "240", "248", "8"},
	Accent:         {"#7aa2f7", "#1f5fd1", "111", "26", "12"},
	Info:           {"#7dcfff", "#0b7285", "117", "30", "6"},
	Good:           {"#9ece6a", "#237a33", "149", "28", "2"},
	Warn:           {"#f0b860", "#a35a00", "215", "130", "3"},
	Bad:            {"#f7768e", "#c92a3a", "204", "160", "1"},
	Change:         {"#c49bf9", "#8035c9", "177", "92", "5"},
	firstStage:     {"#5fd7c3", "#087f6f", "79", "29", "6"},
	firstStage + 1: {"#7aa2f7", "#1f5fd1", "111", "26", "12"},
	firstStage + 2: {"#f29fd0", "#b3267d", "218", "162", "5"},
	firstStage + 3: {"#b5d66b", "#55780a", "149", "64", "2"},
	firstStage + 4: {"#ff9e64", "#b84e0c", "209", "166", "3"},
	firstStage + 5: {"#a9a1ff", "#5f48d1", "147", "62", "13"},
}

var selection = shade{"#2a3152", "#dfe7f8", "236", "254", ""}

// Depth is how much styling a terminal takes.
type Depth int

// The depths. Monochrome keeps bold, underline and reverse, as NO_COLOR allows.
const (
	Unstyled Depth = iota
	Monochrome
	Colours16
	Colours256
	TrueColour
)

// DetectDepth tells a terminal's depth from the environment, without asking it anything.
func DetectDepth(terminal io.Writer) Depth {
	switch termenv.NewOutput(terminal, termenv.WithTTY(true)).EnvColorProfile() {
	case termenv.TrueColor:
		return TrueColour
	case termenv.ANSI256:
		return Colours256
	case termenv.ANSI:
		return Colours16
	default:
		return Monochrome
	}
}

// Theme turns lines into what a terminal is sent. It is for one goroutine.
type Theme struct {
	depth    Depth
	dark     bool
	renderer *lipgloss.Renderer
	// opening caches the escape sequence that starts each style.
	opening map[Style]string
}

// NewTheme makes the theme for a depth and a background.
func NewTheme(depth Depth, dark bool) *Theme {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(termenv.TrueColor)
	return &Theme{depth: depth, dark: dark, renderer: renderer, opening: map[Style]string{}}
}

// Render joins lines with newlines.
func (t *Theme) Render(lines ...Line) string {
	const reset = "\x1b[0m"
	var out strings.Builder
	for y, line := range lines {
		if y > 0 {
			out.WriteByte('\n')
		}
		open := ""
		for _, span := range line {
			if next := t.open(span.style); next != open {
				if open != "" {
					out.WriteString(reset)
				}
				out.WriteString(next)
				open = next
			}
			out.WriteString(span.text)
		}
		if open != "" {
			out.WriteString(reset)
		}
	}
	return out.String()
}

func (t *Theme) open(style Style) string {
	if t.depth == Unstyled || style == Plain {
		return ""
	}
	sequence, found := t.opening[style]
	if !found {
		sequence, _, _ = strings.Cut(t.lipgloss(style).Render("|"), "|")
		t.opening[style] = sequence
	}
	return sequence
}

func (t *Theme) lipgloss(style Style) lipgloss.Style {
	colour, selected, rich := style&colourMask, style&Selected != 0, t.depth >= Colours256
	gloss := t.renderer.NewStyle().
		Bold(style&Bold != 0 || selected && !rich).
		Underline(style&Underline != 0).
		Reverse(style&Reverse != 0).
		Faint(!rich && !selected && (colour == Dim || colour == Faint && t.depth == Monochrome)).
		Foreground(t.pick(shades[colour]))
	if selected && style&Reverse == 0 {
		gloss = gloss.Background(t.pick(selection))
	}
	return gloss
}

func (t *Theme) pick(s shade) lipgloss.TerminalColor {
	dark, light := "", ""
	switch t.depth {
	case TrueColour:
		dark, light = s.dark, s.light
	case Colours256:
		dark, light = s.dark256, s.light256
	case Colours16:
		dark, light = s.basic, s.basic
	}
	switch {
	case dark == "":
		return lipgloss.NoColor{}
	case t.dark:
		return lipgloss.Color(dark)
	default:
		return lipgloss.Color(light)
	}
}
