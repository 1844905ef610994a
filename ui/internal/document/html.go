package document

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"

	"github.com/daftui/daftui/ui/internal/text"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string
)

// HTML writes one file that needs nothing else. It holds no script, and its policy lets it load nothing.
func (d *Document) HTML(out io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(palette() + pageStyle) },
		"safe":    text.Safe,
		"blocks":  withContent,
		"filled":  func(t *Table) *Table { return t.filled(true) },
		"phrases": phrases,
		"class":   class,
		"percent": percent,
		"length":  func(b Bar) string { return percent(b.To - b.From) },
		"outline": outline,
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	var whole bytes.Buffer
	if err := page.Execute(&whole, d); err != nil {
		return err
	}
	_, err = whole.WriteTo(out)
	return err
}

// phrase is a stretch of text in one style.
type phrase struct {
	Text, Class string
	Link        Link
}

func phrases(line text.Line) []phrase {
	all := make([]phrase, len(line))
	for i, span := range line {
		content, style, tag := span.Parts()
		link, _ := tag.(Link)
		all[i] = phrase{content, class(style), link}
	}
	return all
}

func class(style text.Style) string {
	var names []string
	if style.Colour() != text.Plain {
		names = append(names, fmt.Sprintf("c%d", style.Colour()))
	}
	if style&text.Bold != 0 {
		names = append(names, "bold")
	}
	return strings.Join(names, " ")
}

// palette gives the explorer's colours, each for a light and for a dark page.
func palette() string {
	var onLight, onDark strings.Builder
	for colour := text.Plain + 1; colour < text.Colours; colour++ {
		light, dark := colour.Shades()
		fmt.Fprintf(&onLight, ".c%d{color:%s;--tone:%[2]s}", colour, light)
		fmt.Fprintf(&onDark, ".c%d{color:%s;--tone:%[2]s}", colour, dark)
	}
	return fmt.Sprintf("%s\n@media (prefers-color-scheme:dark){%s}\n", &onLight, &onDark)
}

// fraction keeps a figure from a damaged record inside its track.
func fraction(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return min(max(value, 0), 1)
}

func percent(value float64) string { return fmt.Sprintf("%.2f", 100*fraction(value)) }

// outline gives the points of the area under a curve, in a box of 100 by 100.
func outline(curve []float64) string {
	var points strings.Builder
	points.WriteString("0,100")
	for i, value := range curve {
		from, to := percent(float64(i)/float64(len(curve))), percent(float64(i+1)/float64(len(curve)))
		fmt.Fprintf(&points, " %s,%[3]s %[2]s,%[3]s", from, to, percent(1-fraction(value)))
	}
	return points.String() + " 100,100"
}
