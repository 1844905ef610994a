package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// ErrNotRecord is wrapped by the error for a document that is no run record at all.
var ErrNotRecord = errors.New("not a daftui run record")

// maxBytes is far above any real record, whose lists are all bounded.
const maxBytes = 256 << 20

// Read decodes a run record of this or any earlier version. In the result no
// operator is nil, stage ids are unique, and inputs name only earlier stages.
func Read(r io.Reader) (*Run, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBytes {
		return nil, fmt.Errorf("%w: it is larger than %d MiB", ErrNotRecord, maxBytes>>20)
	}
	text = bytes.TrimPrefix(text, []byte("\xef\xbb\xbf"))
	if err := checkHead(text); err != nil {
		return nil, err
	}
	run := new(Run)
	if err := json.Unmarshal(text, run); err != nil {
		return nil, fmt.Errorf("the run record is damaged: %w", err)
	}
	if err := run.checkStages(); err != nil {
		return nil, fmt.Errorf("the run record is damaged: %w", err)
	}
	run.normalize()
	return run, nil
}

// checkHead comes first because a newer version may have changed a field's type.
func checkHead(text []byte) error {
	var head struct {
		Format  string `json:"format"`
		Version int    `json:"version"`
	}
	err := json.Unmarshal(text, &head)
	switch {
	case err != nil && bytes.Contains(text[:min(len(text), 256)], []byte(`"`+Format+`"`)):
		return fmt.Errorf("the run record is damaged or cut short: %w", err)
	case err != nil:
		return fmt.Errorf("%w: %w", ErrNotRecord, err)
	case head.Format != Format:
		return fmt.Errorf("%w: its format is %q, not %q", ErrNotRecord, head.Format, Format)
	case head.Version > Version:
		return fmt.Errorf("the run record has version %d, and this daftui reads up to version %d; "+
			"upgrade daftui to open it", head.Version, Version)
	case head.Version < 1:
		return errors.New("the run record is damaged: it has no version")
	}
	return nil
}

func (r *Run) checkStages() error {
	earlier := map[int]bool{}
	for _, stage := range r.Stages {
		if earlier[stage.ID] {
			return fmt.Errorf("it lists stage %d twice", stage.ID)
		}
		for _, input := range stage.Inputs {
			if !earlier[input] {
				return fmt.Errorf("stage %d reads stage %d, which is not listed before it", stage.ID, input)
			}
		}
		earlier[stage.ID] = true
	}
	return nil
}

// Write encodes the run as JSON, which is indented unless its plans are very deep. Equal runs give equal bytes.
func (r *Run) Write(w io.Writer) error {
	own := r.Clone()
	own.normalize()
	return writeJSON(w, own, own.isDeep())
}

// Write encodes the comparison, with both of its runs, as JSON.
func (c *Comparison) Write(w io.Writer) error {
	own := deepCopy(c)
	own.normalize()
	return writeJSON(w, own, own.isDeep())
}

// Write encodes the suite, with all of its runs, as JSON.
func (s *Suite) Write(w io.Writer) error {
	own, deep := deepCopy(s), false
	for _, set := range own.Sets {
		for _, query := range set.Queries {
			if query.Comparison != nil {
				query.Comparison.normalize()
				deep = deep || query.Comparison.isDeep()
			}
		}
	}
	return writeJSON(w, own, deep)
}

// isDeep reports whether indenting would add megabytes to a record. It grows with the square of a plan's depth:
// 100 joins would take 20 MiB of spaces.
func (r *Run) isDeep() bool {
	const mostLevels = 15_000
	if r == nil {
		return false
	}
	levels := r.Plans.Bound.levels(1) + r.Plans.Optimized.levels(1)
	for _, step := range r.Plans.Rules {
		levels += step.Plan.levels(1)
	}
	for _, stage := range slices.Concat(r.Stages, r.InitialStages) {
		levels += stage.Root.levels(1)
	}
	return levels > mostLevels
}

func (c *Comparison) isDeep() bool { return c.Baseline.Run.isDeep() || c.Candidate.Run.isDeep() }

// levels adds up the depths of an operator and of all below it.
func (o *Operator) levels(depth int) int {
	if o == nil {
		return 0
	}
	sum := depth
	for _, child := range o.Children {
		sum += child.levels(depth + 1)
	}
	return sum
}

func writeJSON(w io.Writer, document any, deep bool) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if !deep {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(document)
}

func (c *Comparison) normalize() {
	neverNull(&c.Settings)
	neverNull(&c.SQL)
	neverNull(&c.CTEs)
	neverNull(&c.Plan)
	if c.Difference != nil {
		neverNull(&c.Difference.Key)
		neverNull(&c.Difference.Columns)
	}
	for _, side := range []*Side{&c.Baseline, &c.Candidate} {
		neverNull(&side.Timing.Seconds)
		if side.Run != nil {
			side.Run.normalize()
		}
	}
}

// normalize makes every list a list, so that null only ever means "not known".
func (r *Run) normalize() {
	r.Format, r.Version = Format, Version
	neverNull(&r.Lines)
	neverNull(&r.CTEs)
	neverNull(&r.Sources)
	neverNull(&r.Columns)
	neverNull(&r.Stages)
	neverNull(&r.Replans)
	neverNull(&r.Warnings)
	neverNull(&r.Plans.Rules)
	neverNull(&r.Timeline.Spans)
	neverNull(&r.Timeline.Points)
	r.Plans.Bound.normalize()
	r.Plans.Optimized.normalize()
	for _, step := range r.Plans.Rules {
		step.Plan.normalize()
	}
	for _, stages := range [][]Stage{r.Stages, r.InitialStages} {
		for i := range stages {
			stage := &stages[i]
			neverNull(&stage.Inputs)
			stage.Root.normalize()
			if stage.Exchange != nil {
				neverNull(&stage.Exchange.Keys)
				neverNull(&stage.Exchange.Partitions)
			}
		}
	}
	r.StoredFindings = r.Findings()
	neverNull(&r.StoredFindings)
}

// maxDepth bounds a tree of operators. Each takes two levels of JSON, of which a decoder admits 10,000.
const maxDepth = 4000

// cutBelow drops the operators that are more than so many levels down.
func (o *Operator) cutBelow(levels int) {
	if o == nil {
		return
	}
	if levels == 1 && len(o.Children) > 0 {
		o.Children = nil
		o.Properties = append(o.Properties, Property{Name: "inputs", Value: "too deep to record"})
	}
	for _, child := range o.Children {
		child.cutBelow(levels - 1)
	}
}

func (o *Operator) normalize() {
	o.cutBelow(maxDepth)
	o.Walk(func(each *Operator) {
		each.Children = slices.DeleteFunc(each.Children, func(child *Operator) bool { return child == nil })
		if each.Origin != nil {
			neverNull(&each.Origin.Spans)
		}
		if each.Scan != nil {
			neverNull(&each.Scan.Tasks)
		}
	})
}

func neverNull[T any](list *[]T) {
	if *list == nil {
		*list = []T{}
	}
}
