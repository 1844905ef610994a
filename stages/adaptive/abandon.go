package adaptive

// Abandoning a stage: when is it better to start again than to go on?
//
// No measurement of single inputs shows that a join will multiply rows: that depends on how its two sides meet. So the
// engine reports how a stage has gone so far, each time that the rows of a join have grown fourfold. If they are heading
// far past the estimate, the planner corrects that and orders the joins again. It abandons the stage only if the whole
// of the new plan costs clearly less than what is left of the old. Otherwise the stage goes on, and has lost nothing.
//
// That is safe because nothing has read the stage's rows, and all of them are dropped. Its inputs are finished stages,
// which are kept, and tables, which are read again. So each value of a volatile function that reaches the result was
// still drawn once. The result's stage is abandoned only before its first row.

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/planner/logical"
	"github.com/daftui/daftui/planner/optimize/estimate"
	"github.com/daftui/daftui/planner/optimize/joinorder"
	"github.com/daftui/daftui/stages"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/stages/split"
)

const (
	// A join is first looked at when it has given leastOverrun rows. It overruns if those are overrunFactor times its
	// estimate, or if it is heading for projectedFactor times as many. That is higher since first rows may be unusual.
	leastOverrun                   = 128 << 10
	overrunFactor, projectedFactor = 2, 3
	// mostAbandoned bounds the stages that one query abandons.
	mostAbandoned = 2
	// Inputs of up to freeInputBytes are kept for any stage. Larger ones, up to keptInputShare of the memory limit,
	// are kept only where a build side repeats its keys.
	freeInputBytes = 4 << 20
	keptInputShare = 1.0 / 8
)

// restart is a plan that is to replace the running stage.
type restart struct {
	root    logical.Node
	change  joinorder.Change
	join    *logical.Join
	overrun stages.Overrun
}

// Watch says what the engine is to report of the stage that Next gave.
func (p *Planner) Watch() stages.Watch {
	if !p.options.Adaptive || p.options.Minimal || len(p.options.JoinOrder) > 0 || !hasJoin(p.running) {
		return stages.Watch{}
	}
	return stages.Watch{RowLimits: p.rowLimits(), Movable: p.movableJoins(), TrialRows: p.trialRows()}
}

func (p *Planner) isEager() bool { return p.options.EagerRows > 0 }

// runningJoins lists the joins of the running stage, the first to be probed first.
func (p *Planner) runningJoins() (joins []*logical.Join) {
	for _, member := range p.running.Members {
		if n, ok := member.(*logical.Join); ok {
			joins = append(joins, n)
		}
	}
	return joins
}

// rowLimits is nil for a stage that no other plan could replace, or whose inputs cost too much to keep.
func (p *Planner) rowLimits() map[int]int64 {
	c, joins := p.running, p.runningJoins()
	if p.abandoned == mostAbandoned || len(joins) == 1 && c.Join == nil || stages.Pipeline(c.Stage.Root) == nil {
		return nil
	}
	limits, room := map[int]int64{}, float64(freeInputBytes)
	for _, n := range joins {
		join := p.splitter.Operator(n)
		limits[join.ID] = cmp.Or(p.options.EagerRows, leastOverrun)
		if p.mayMultiply(join) {
			room = math.Inf(1)
		}
	}
	room = min(room, keptInputShare*float64(p.options.MemoryLimit))
	for _, input := range stages.Inputs(c.Stage) {
		room -= float64(p.results[input].measured.Bytes)
	}
	if room < 0 {
		return nil
	}
	return limits
}

// mayMultiply is false for a join whose build side was measured to have each key about once.
func (p *Planner) mayMultiply(n *stages.Join) bool {
	const fewRepeats = 1.5
	build := p.results[n.Build.Stage].measured
	return n.Kind.GivesPairs() && !slices.ContainsFunc(n.Keys, func(key stages.JoinKey) bool {
		source := n.Build.Sources[expr.Position(n.Build.Columns, key.Build)]
		return fewRepeats*build.Columns[source].Distinct >= float64(build.Rows)
	})
}

// Reconsider reports whether the running stage should be abandoned. If so, the engine stops it and calls Abandon.
func (p *Planner) Reconsider(overrun stages.Overrun) bool {
	joins := p.runningJoins()
	join := joins[slices.IndexFunc(joins, func(n *logical.Join) bool { return p.splitter.Operator(n).ID == overrun.Join })]
	expected, rows := p.splitter.Operator(join).EstimatedRows, float64(overrun.Rows)
	overruns := rows > overrunFactor*expected || overrun.Projected[overrun.Join] > projectedFactor*expected
	if !overruns && !p.isEager() || !p.budget.spend(true) {
		return false
	}
	root, estimator := p.remainingPlan(false), p.estimator.Fork()
	p.learnOverrun(estimator, overrun)
	share, saving := split.LeastShare, p.leastSaving()
	if p.isEager() {
		share, saving = 0, 0
	}
	root, changes := p.optimizer.Reorder(root, estimator, share, saving)
	done := min(1, rows/overrun.Projected[overrun.Join])
	for _, change := range changes {
		if p.hasJoin(change.Before, change.Inputs, join) && (p.isEager() || p.pays(change, join, done, overrun)) {
			p.restart = &restart{root: root, change: change, join: join, overrun: overrun}
			return true
		}
	}
	return false
}

func (p *Planner) hasJoin(root logical.Node, inputs []logical.Node, join logical.Node) bool {
	return len(p.missing([]logical.Node{join}, joinsOf(root, inputs))) == 0
}

// pays reports whether a new order is worth the work that is lost, if the stage has done a share of its own.
func (p *Planner) pays(change joinorder.Change, join *logical.Join, done float64, overrun stages.Overrun) bool {
	const mostLost = 0.75 // Of the saving, which is only an estimate.
	if done*change.CostBefore > mostLost*(change.CostBefore-change.CostAfter) {
		return false
	}
	if !p.hasJoin(change.After, change.Inputs, join) {
		return true
	}
	// The join is still needed, and the plan after it can as well change once the stage has ended. All that a fresh
	// start saves for sure is storing the stage's rows, if the new plan streams them.
	c := p.running
	isStored := len(p.missing([]logical.Node{c.Node}, buildSides(joinsOf(change.After, change.Inputs)))) == 0
	if c.Role != split.RoleBuild || isStored {
		return false
	}
	width := c.Expected.Width(logical.SetOf(c.Stage.Root.Info().Columns))
	storing := (1 - done) * estimate.CopyCost(overrun.Projected[c.Stage.Root.Info().ID], width)
	return storing > done*p.layout.Work(c).Total()+leastStake
}

// learnOverrun corrects the estimates of the running stage's scan and joins.
func (p *Planner) learnOverrun(estimator *estimate.Estimator, overrun stages.Overrun) {
	excess := func(node stages.Node) float64 {
		return max(overrun.Projected[node.Info().ID], 1) / max(node.Info().EstimatedRows, 1)
	}
	// What a scan's own conditions cannot explain is due to its runtime filters, and so to a join.
	unexplained := excess(stages.Pipeline(p.running.Stage.Root)[0])
	if scan, ok := p.running.Members[0].(*logical.Scan); ok {
		expected := estimator.Of(scan).Rows
		fewest, most := estimator.Bounds(scan)
		rows := min(max(expected*unexplained, fewest), most)
		estimator.Learn(scan, estimator.Supposing(scan, rows))
		unexplained = p.learnFilterShare(estimator, scan, unexplained*expected/rows)
	}
	for _, n := range p.runningJoins() {
		if join := p.splitter.Operator(n); n.Kind.GivesPairs() {
			estimator.CorrectJoin(n, unexplained*excess(join)/excess(join.Probe))
			unexplained = 1
		}
	}
}

// learnFilterShare puts a scan's excess of rows down to the runtime filter that was to drop most, if that comes from
// a join of the running stage. It gives the excess that is left.
func (p *Planner) learnFilterShare(estimator *estimate.Estimator, scan *logical.Scan, excess float64) float64 {
	source, scans := stages.Pipeline(p.running.Stage.Root)[0].(*stages.Scan)
	if !scans || len(source.RuntimeFilters) == 0 {
		return excess
	}
	filter := source.RuntimeFilters[0]
	for _, n := range p.runningJoins() {
		join := p.splitter.Operator(n)
		at := slices.IndexFunc(join.Keys, func(key stages.JoinKey) bool { return key.Probe == filter.Column })
		if at < 0 || join.Build.Stage != filter.Stage {
			continue
		}
		_, build := split.Sides(n)
		if leaf := p.finishedLeaf(build); leaf != nil {
			build = leaf
		}
		return estimator.Concentrate(scan, build, filter.Column, join.Keys[at].Build, excess)
	}
	return excess
}

// describeRestart names the first join that the stage's source now has, in place of the one that overran.
func (p *Planner) describeRestart(next *restart) record.Effect {
	change, source := next.change, p.splitter.Identify(p.running.Members[0])
	effect := record.Effect{Kind: record.EffectAbandoned, Saving: record.Known(1 - change.CostAfter/change.CostBefore)}
	for _, join := range joinsOf(change.After, change.Inputs) {
		readsSource := false
		logical.Visit(join, func(n logical.Node) { readsSource = readsSource || p.splitter.Identify(n) == source })
		if readsSource && !p.hasJoin(change.After, change.Inputs, next.join) {
			effect.Now, effect.Was = []string{shape(join)}, []string{shape(next.join)}
			break
		}
	}
	return effect
}

// Abandon replaces the running stage by the plan for which Reconsider gave it up.
func (p *Planner) Abandon(ctx context.Context) error {
	next, stage, join := p.restart, p.running.Stage.ID, p.splitter.Operator(p.restart.join)
	p.learnOverrun(p.estimator, next.overrun)
	effect := p.describeRestart(next)
	p.add(record.Replan{
		Kind: record.ReplanAbandonedStage, DuringStage: &stage, Subject: shape(next.join), Effect: &effect,
		Evidence: &record.Evidence{
			Kind: record.EvidenceOverrun, Operator: join.ID,
			MostRows: stages.WholeRows(next.overrun.Projected[join.ID]),
		},
		ExpectedRows: stages.WholeRows(join.EstimatedRows), MeasuredRows: &next.overrun.Rows,
		Before: shape(next.change.Before), After: shape(next.change.After),
	})
	p.running, p.restart, p.lastFinished = nil, nil, &stage
	p.abandoned++
	clear(p.examined)
	return p.adopt(ctx, next.root, false)
}
