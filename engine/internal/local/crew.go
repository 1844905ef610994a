package local

import (
	"runtime"
	"time"
)

// alert is how long a goroutine polls for its next message before it sleeps. A short query has dozens of phases, and a
// thread that is woken may wait milliseconds for a core.
const alert = 4 * time.Millisecond

// crew is the goroutines that help a query's leading one. Only that one may call it.
type crew struct {
	jobs []chan func()
	done chan struct{}
	// patience is alert, or zero if polling would take a core from a worker.
	patience time.Duration
}

// newCrew starts the helpers early, so that they are running by the time that the query is planned.
func newCrew(helpers int) *crew {
	c := &crew{done: make(chan struct{}, helpers)}
	if helpers < runtime.GOMAXPROCS(0) {
		c.patience = alert
	}
	for i := range helpers {
		c.jobs = append(c.jobs, make(chan func(), 1))
		go c.help(c.jobs[i])
	}
	return c
}

// run does job 0 itself and the others on helpers, and returns when all have ended. No job may panic.
func (c *crew) run(jobs int, job func(i int)) {
	for i := 1; i < jobs; i++ {
		c.jobs[i-1] <- func() { job(i) }
	}
	job(0)
	for range jobs - 1 {
		receive(c.done, c.patience)
	}
}

func (c *crew) help(jobs <-chan func()) {
	for job := receive(jobs, c.patience); job != nil; job = receive(jobs, c.patience) {
		job()
		c.done <- struct{}{}
	}
}

// dismiss ends the helpers.
func (c *crew) dismiss() {
	for _, jobs := range c.jobs {
		close(jobs)
	}
}

func receive[T any](from <-chan T, patience time.Duration) T {
	const looksPerYield = 2000 // Yielding takes the scheduler's one lock.
	for start := time.Now(); time.Since(start) < patience; runtime.Gosched() {
		for range looksPerYield {
			select {
			case message := <-from:
				return message
			default:
			}
		}
	}
	return <-from
}
