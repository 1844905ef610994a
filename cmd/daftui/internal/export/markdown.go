package export

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/daftui/daftui/internal/figure"
	"github.com/daftui/daftui/stages/record"
)

const unknown = "–"

// document builds Markdown. Its methods escape the text of cells and items.
type document struct{ strings.Builder }

func (d *document) paragraph(format string, args ...any) {
	fmt.Fprintf(d, format+"\n\n", args...)
}

// table takes an alignment, l or r, for each column.
func (d *document) table(alignments string, head []string, rows [][]string) {
	d.row(head)
	d.WriteString("|" + strings.NewReplacer("l", "---|", "r", "--:|").Replace(alignments) + "\n")
	for _, row := range rows {
		d.row(row)
	}
	d.WriteByte('\n')
}

func (d *document) row(cells []string) {
	for _, cell := range cells {
		d.WriteString("| " + markdownText(cell) + " ")
	}
	d.WriteString("|\n")
}

func (d *document) writeTo(out io.Writer) error {
	_, err := io.WriteString(out, strings.TrimRight(d.String(), "\n")+"\n")
	return err
}

// ComparisonMarkdown writes a comparison as a report.
func ComparisonMarkdown(out io.Writer, c *record.Comparison) error {
	var d document
	a, b := c.Baseline, c.Candidate
	title := a.Name + " beside " + b.Name
	if c.Label != "" {
		title = c.Label + ": " + title
	}
	d.paragraph("## %s", markdownText(title))
	d.paragraph("**%s: %s.** %s", markdownText(b.Name), c.Summary(), agreementSentence(c.Rows))
	d.table("lrrrrrrr", []string{"", "median ms", "min – max ms", "runs", "rows", "peak memory", "spilled", "re-plans"},
		[][]string{sideRow(a), sideRow(b)})
	if clause := settingsClause(a.Run.Settings); clause != "" && clause == settingsClause(b.Run.Settings) {
		d.paragraph("Both ran with %s.", strings.TrimPrefix(clause, ", "))
	}
	var rows [][]string
	for _, setting := range c.Settings {
		if setting.Name != record.SettingSQL {
			rows = append(rows, []string{setting.Name, setting.Baseline, setting.Candidate})
		}
	}
	if len(rows) > 0 {
		d.table("lll", []string{"setting", a.Name, b.Name}, rows)
	}
	for _, side := range []record.Side{a, b} {
		if len(side.Run.Replans) > 0 {
			d.paragraph("### Decisions in %s", markdownText(side.Name))
			for i, replan := range side.Run.Replans {
				fmt.Fprintf(&d, "%d. %s: %s\n", i+1, markdownText(strings.ReplaceAll(replan.Kind, "_", " ")),
					markdownText(replan.Reason))
			}
			d.WriteByte('\n')
		}
	}
	d.queries(a, b)
	d.paragraph("### Plans")
	d.planDiff(c)
	return d.writeTo(out)
}

func sideRow(side record.Side) []string {
	rows := unknown
	if side.Run.Rows != nil {
		rows = figure.Exact(*side.Run.Rows)
	}
	return []string{
		side.Name, milliseconds(side.Timing.Median),
		milliseconds(side.Timing.Min) + " – " + milliseconds(side.Timing.Max),
		strconv.Itoa(len(side.Timing.Seconds)), rows, figure.Of(side.Run.PeakMemoryBytes, figure.Bytes),
		figure.Of(side.Run.SpilledBytes, figure.Bytes),
		strconv.Itoa(len(side.Run.Replans)),
	}
}

func agreementSentence(rows record.Agreement) string {
	switch rows {
	case record.Agree:
		return "The rows agree."
	case record.Differ:
		return "**The rows differ.**"
	}
	return "The rows were not compared."
}

func (d *document) planDiff(c *record.Comparison) {
	lines := []string{"--- " + c.Baseline.Name, "+++ " + c.Candidate.Name}
	add := func(mark string, line *record.PlanLine) {
		if line == nil {
			return
		}
		text := fmt.Sprintf("%s %s#%d %s", mark, strings.Repeat("  ", line.Depth), line.Operator,
			strings.TrimSpace(line.Kind+" "+line.Detail))
		if line.Exchange != "" {
			text += " → " + line.Exchange
		}
		if line.Rows != nil {
			text += " (" + figure.Exact(*line.Rows) + " rows)"
		}
		lines = append(lines, text)
	}
	for _, change := range c.Plan {
		if change.Kind == record.ChangeSame {
			add(" ", change.Candidate)
		} else {
			add("-", change.Baseline)
			add("+", change.Candidate)
		}
		for _, index := range change.Replans {
			lines[len(lines)-1] += fmt.Sprintf("  ← decision %d", index+1)
		}
	}
	d.code("diff", lines)
}

// code writes a block whose fence is longer than any run of backticks in it. It keeps tabs, and no other control.
func (d *document) code(language string, lines []string) {
	fence := "```"
	for i, line := range lines {
		parts := strings.Split(strings.TrimSuffix(line, "\r"), "\t")
		for j := range parts {
			parts[j] = oneLine(parts[j])
		}
		for lines[i] = strings.Join(parts, "\t"); strings.Contains(lines[i], fence); {
			fence += "`"
		}
	}
	d.paragraph("%s%s\n%s\n%s", fence, language, strings.Join(lines, "\n"), fence)
}

// queries writes the SQL of both sides, or once if it is the same.
func (d *document) queries(a, b record.Side) {
	write := func(title, sql string) {
		if sql = strings.Trim(sql, "\r\n"); sql != "" {
			d.paragraph("### %s", markdownText(title))
			d.code("sql", strings.Split(sql, "\n"))
		}
	}
	if a.Run.SQL == b.Run.SQL {
		write("Query", a.Run.SQL)
		return
	}
	write("Query of "+a.Name, a.Run.SQL)
	write("Query of "+b.Name, b.Run.SQL)
}

// SuiteMarkdown writes a TPC-H suite as a report.
func SuiteMarkdown(out io.Writer, suite *record.Suite) error {
	var d document
	for _, set := range suite.Sets {
		d.paragraph("## TPC-H on %s (%s)", markdownText(set.Name), markdownText(set.Format))
		alignments := "lrrlrrrl"
		head := []string{
			"query", "static ms", "adaptive ms", "adaptive is", "static spilled", "adaptive spilled", "re-plans",
			"rows",
		}
		var rows [][]string
		for _, query := range set.Queries {
			rows = append(rows, queryRow(query))
		}
		t := set.Total
		rows = append(rows, []string{
			fmt.Sprintf("total of %d", t.Queries), milliseconds(t.StaticSeconds), milliseconds(t.AdaptiveSeconds),
			t.Summary(),
			figure.Of(t.StaticSpilledBytes, figure.Bytes), figure.Of(t.AdaptiveSpilledBytes, figure.Bytes), "", "",
		})
		if suite.Peer != "" {
			alignments, head = alignments+"rl", append(head, suite.Peer+" ms", "its rows")
			for i, query := range set.Queries {
				rows[i] = append(rows[i], peerCells(query.Peer)...)
			}
			rows[len(rows)-1] = append(rows[len(rows)-1], milliseconds(t.PeerSeconds), "")
		}
		d.table(alignments, head, rows)
	}
	m := suite.Machine
	d.paragraph("Medians of %d runs after a warm-up, with daftui %s on %s (%d cores, %s, %s/%s)%s. "+
		"These timings are not comparable to official TPC results.",
		suite.Repeat, markdownText(m.Program), markdownText(m.CPU), m.Cores, figure.Of(m.MemoryBytes, figure.Bytes),
		m.OS, m.Arch, settingsClause(suite.Settings))
	return d.writeTo(out)
}

func queryRow(query record.SuiteQuery) []string {
	c := query.Comparison
	if c == nil {
		return []string{
			query.Label, unknown, unknown, strings.TrimSuffix(string(query.Status)+": "+query.Error, ": "), unknown,
			unknown, unknown, unknown,
		}
	}
	return []string{
		query.Label, milliseconds(c.Baseline.Timing.Median), milliseconds(c.Candidate.Timing.Median), c.Summary(),
		figure.Of(c.Baseline.Run.SpilledBytes, figure.Bytes), figure.Of(c.Candidate.Run.SpilledBytes, figure.Bytes),
		strconv.Itoa(len(c.Candidate.Run.Replans)), string(c.Rows),
	}
}

func peerCells(peer *record.PeerResult) []string {
	switch {
	case peer == nil:
		return []string{unknown, unknown}
	case peer.Error != "":
		return []string{unknown, "failed: " + peer.Error}
	}
	return []string{milliseconds(peer.Timing.Median), string(peer.Rows)}
}

func settingsClause(settings record.Settings) (clause string) {
	if version := settings.Extra[record.ExtraSparkVersion]; version != "" {
		clause += ", Spark " + markdownText(version)
	}
	if settings.Threads != nil {
		clause += fmt.Sprintf(", %d threads", *settings.Threads)
	}
	if settings.MemoryLimitBytes != nil {
		clause += ", memory limit " + figure.Of(settings.MemoryLimitBytes, figure.Bytes)
	}
	if settings.Join != "" {
		clause += ", join " + markdownText(settings.Join)
	}
	if settings.Partitions != nil {
		clause += fmt.Sprintf(", %d partitions", *settings.Partitions)
	}
	if settings.RuntimeFilters != nil && !*settings.RuntimeFilters {
		clause += ", no runtime filters"
	}
	return clause
}

func markdownText(text string) string {
	var out strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>|&~$", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func milliseconds(seconds *float64) string {
	if seconds == nil {
		return unknown
	}
	return strconv.FormatFloat(*seconds*1000, 'f', 1, 64)
}
