package spark

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/daftui/daftui/engine/spark/internal/plan"
	"github.com/daftui/daftui/stages/record"
)

const (
	// A busy driver can take tens of seconds over its first REST call.
	webUITimeout     = time.Minute
	webUIDialTimeout = 5 * time.Second
	// maxListedTasks is the most tasks of one stage that the timeline asks for.
	maxListedTasks = 2000
)

// webUI reads the REST API of Spark's web UI. It talks only to the address that
// the user gave: it follows no redirect, uses no proxy and never sends the token.
type webUI struct {
	base   *url.URL
	client *http.Client
}

func newWebUI(address string) (*webUI, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the address of Spark's web UI must be like http://HOST:4040")
	}
	base.RawQuery, base.Fragment = "", ""
	return &webUI{base, &http.Client{
		Transport:     &http.Transport{DialContext: (&net.Dialer{Timeout: webUIDialTimeout}).DialContext},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func (u *webUI) get(ctx context.Context, into any, query string, path ...string) error {
	target := u.base.JoinPath("api/v1/applications").JoinPath(path...)
	target.RawQuery = query
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	response, err := u.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("%s: %w", u.base.Host, failed.Err)
	} else if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered HTTP %s", u.base.Host, response.Status)
	}
	if err := json.NewDecoder(response.Body).Decode(into); err != nil {
		return fmt.Errorf("%s does not answer as Spark does: %w", u.base.Host, err)
	}
	return nil
}

// uiTime is a time on the driver's clock, which reads 2026-01-02T15:04:05.000GMT.
type uiTime struct{ time.Time }

func (t *uiTime) UnmarshalJSON(quoted []byte) (err error) {
	if string(quoted) != "null" {
		t.Time, err = time.Parse(`"2006-01-02T15:04:05.000GMT"`, string(quoted))
	}
	return err
}

type uiJob struct {
	Status                         string
	JobTags                        []string
	StageIDs                       []int
	SubmissionTime, CompletionTime uiTime
}

type uiStage struct {
	Status                                   string
	AttemptID, NumTasks, NumCompletedIndices int
	SubmissionTime, CompletionTime           uiTime
	InputRecords, ShuffleReadRecords         int64
	ShuffleWriteRecords, ShuffleWriteBytes   int64
	MemoryBytesSpilled                       int64
}

type uiTask struct {
	Index              int
	ExecutorID, Status string
	LaunchTime         uiTime
	Duration           int64
	TaskMetrics        struct {
		MemoryBytesSpilled int64
		ShuffleReadMetrics struct{ RecordsRead int64 }
	}
}

// works gives the scheduler's stages of an operation that began at the given time and has just ended.
func (u *webUI) works(ctx context.Context, operation string, began time.Time) ([]*plan.Work, error) {
	ended := time.Now()
	ctx, cancel := context.WithTimeout(ctx, webUITimeout)
	defer cancel()
	var applications []struct{ ID string }
	if err := u.get(ctx, &applications, "status=running&limit=2"); err != nil {
		return nil, err
	}
	if len(applications) != 1 {
		return nil, fmt.Errorf("%s is not the UI of one running application; give the driver's, usually on port 4040",
			u.base.Host)
	}
	application := url.PathEscape(applications[0].ID)
	jobs, err := u.jobs(ctx, application, operation)
	if err != nil {
		return nil, err
	}
	var ids []int
	for _, job := range jobs {
		ids = append(ids, job.StageIDs...)
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)

	zero := driverStart(jobs, began, ended)
	works := make([]*plan.Work, len(ids))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i, id := range ids {
		group.Go(func() (err error) {
			works[i], err = u.work(ctx, application, id, zero)
			return err
		})
	}
	return works, group.Wait()
}

// jobs waits a little for the UI, which hears of a job's end after the client does.
func (u *webUI) jobs(ctx context.Context, application, operation string) ([]uiJob, error) {
	for attempt := 1; ; attempt++ {
		var jobs []uiJob
		if err := u.get(ctx, &jobs, "", application, "jobs"); err != nil {
			return nil, err
		}
		jobs = slices.DeleteFunc(jobs, func(job uiJob) bool {
			return !slices.ContainsFunc(job.JobTags, func(tag string) bool { return strings.HasSuffix(tag, operation) })
		})
		switch {
		case len(jobs) > 0 && !slices.ContainsFunc(jobs, func(job uiJob) bool { return job.Status == "RUNNING" }):
			return jobs, nil
		case attempt == 20:
			return nil, fmt.Errorf("%s shows no finished jobs for this query; is it the UI of the same driver?",
				u.base.Host)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// driverStart gives the query's start on the driver's clock. Where the two
// clocks disagree, the last job is taken to have ended when the query did.
func driverStart(jobs []uiJob, began, ended time.Time) time.Time {
	bySubmission := func(a, b uiJob) int { return a.SubmissionTime.Compare(b.SubmissionTime.Time) }
	first := slices.MinFunc(jobs, bySubmission).SubmissionTime
	byCompletion := func(a, b uiJob) int { return a.CompletionTime.Compare(b.CompletionTime.Time) }
	last := slices.MaxFunc(jobs, byCompletion).CompletionTime
	if first.Before(began) || last.After(ended) {
		return last.Add(-ended.Sub(began))
	}
	return began
}

func (u *webUI) work(ctx context.Context, application string, id int, zero time.Time) (*plan.Work, error) {
	var attempts []uiStage
	if err := u.get(ctx, &attempts, "details=false", application, "stages", strconv.Itoa(id)); err != nil {
		return nil, err
	}
	since := func(t time.Time) float64 { return max(0, t.Sub(zero).Seconds()) }
	work := &plan.Work{ID: id, Status: record.Skipped}
	slices.SortFunc(attempts, func(a, b uiStage) int { return a.AttemptID - b.AttemptID })
	for _, attempt := range attempts {
		if attempt.SubmissionTime.IsZero() {
			continue
		}
		if work.Totals == nil {
			work.Status, work.Tasks, work.Totals = record.Done, attempt.NumTasks, &plan.Totals{}
			work.Start = record.Known(since(attempt.SubmissionTime.Time))
		}
		if !attempt.CompletionTime.IsZero() {
			work.End = record.Known(since(attempt.CompletionTime.Time))
		}
		work.TasksDone += attempt.NumCompletedIndices
		work.Totals.ScannedRows += attempt.InputRecords
		work.Totals.ReadRows += attempt.ShuffleReadRecords
		work.Totals.WrittenRows += attempt.ShuffleWriteRecords
		work.Totals.WrittenBytes += attempt.ShuffleWriteBytes
		work.Totals.SpilledBytes += attempt.MemoryBytesSpilled

		var tasks []uiTask
		path := []string{application, "stages", strconv.Itoa(id), strconv.Itoa(attempt.AttemptID), "taskList"}
		if err := u.get(ctx, &tasks, "length="+strconv.Itoa(maxListedTasks), path...); err != nil {
			return nil, err
		}
		for _, task := range tasks {
			start := since(task.LaunchTime.Time)
			var read *int64
			if task.Status == "SUCCESS" {
				read = &task.TaskMetrics.ShuffleReadMetrics.RecordsRead
			}
			work.TaskLog = append(work.TaskLog, plan.Task{
				Index: task.Index, Executor: task.ExecutorID, Start: start, End: start + float64(task.Duration)/1000,
				SpilledBytes: task.TaskMetrics.MemoryBytesSpilled, ReadRows: read,
			})
		}
	}
	return work, nil
}
