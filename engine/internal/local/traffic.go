package local

import (
	"context"
	"time"

	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/stages/record"
)

// aheadBytes is the memory that a scan may fill with what it fetches ahead. More would not keep more requests in flight.
func (x *stageRun) aheadBytes() int64 {
	const most = 512 << 20
	return min(x.limit/4, most)
}

// metered gives the context in which a worker reads for a scan.
func (x *stageRun) metered(ctx context.Context, m *meter, w *worker) context.Context {
	return x.query.recorder.metered(ctx, &m.traffic, x.log.stage.ID, w.index)
}

func (r *recorder) metered(ctx context.Context, traffic *catalog.Traffic, stage, worker int) context.Context {
	return catalog.WithMeter(ctx, traffic, func(since time.Time) {
		r.addWait(record.Span{Stage: stage, Worker: worker, Start: since.Sub(r.started).Seconds(), End: r.now()})
	})
}

func (r *recorder) addWait(wait record.Span) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waits = append(r.waits, wait); len(r.waits) < r.mostWaits {
		return
	}
	r.waits = joinWaits(r.waits)
	r.mostWaits = max(r.mostWaits, 2*len(r.waits))
}

// joinWaits joins each worker's waits in one stage in pairs. A pair begins when its first wait did, and lasts as long
// as both did, so that no work comes to count as waiting.
func joinWaits(waits []record.Span) (joined []record.Span) {
	single := map[[2]int]int{}
	for _, wait := range waits {
		lane := [2]int{wait.Stage, wait.Worker}
		if at, has := single[lane]; has {
			joined[at].End += wait.End - wait.Start
			delete(single, lane)
		} else {
			single[lane], joined = len(joined), append(joined, wait)
		}
	}
	return joined
}

func describeTraffic(traffic *catalog.Traffic) record.Traffic {
	return record.Traffic{
		Requests: traffic.Requests.Load(), Retries: traffic.Retries.Load(), Bytes: traffic.Bytes.Load(),
		WaitSeconds: time.Duration(traffic.Waiting.Load()).Seconds(),
	}
}

func minus(t, u record.Traffic) record.Traffic {
	return record.Traffic{
		Requests: t.Requests - u.Requests, Retries: t.Retries - u.Retries, Bytes: t.Bytes - u.Bytes,
		WaitSeconds: t.WaitSeconds - u.WaitSeconds,
	}
}

// ifAny leaves traffic out of the record where there was none.
func ifAny(traffic record.Traffic) *record.Traffic {
	if traffic.Requests == 0 {
		return nil
	}
	return &traffic
}

// allTraffic is that of planning and of every scan.
func (r *recorder) allTraffic() record.Traffic {
	all := describeTraffic(&r.planningTraffic)
	for _, log := range r.logs {
		for _, m := range log.meters {
			all = all.Plus(describeTraffic(&m.traffic))
		}
	}
	return all
}
