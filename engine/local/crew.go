package local

import (
	"runtime"
	"time"
)

// alert is how long a goroutine looks for its next message before it sleeps. A
// short query has dozens of phases, and waking a thread for each takes a tenth of its time.
const alert = 700 * time.Microsecond

// crew is the goroutines that help a query's leading one. Only that one may call it.
type crew struct {
	jobs []chan func()
	done chan struct{}
}

// run does job 0 itself and the others on helpers, and returns when all have ended. No job may panic.
func (c *crew) run(jobs int, job func(i int)) {
	if c.done == nil {
		c.done = make(chan struct{}, 1)
	}
	for i := 1; i < jobs; i++ {
		if i > len(c.jobs) {
			c.jobs = append(c.jobs, make(chan func(), 1))
			go help(c.jobs[i-1], c.done)
		}
		c.jobs[i-1] <- func() { job(i) }
	}
	job(0)
	for range jobs - 1 {
		receive(c.done)
	}
}

func help(jobs <-chan func(), done chan<- struct{}) {
	for job := receive(jobs); job != nil; job = receive(jobs) {
		job()
		done <- struct{}{}
	}
}

// dismiss ends the helpers.
func (c *crew) dismiss() {
	for _, jobs := range c.jobs {
		close(jobs)
	}
}

func receive[T any](from <-chan T) T {
	for start := time.Now(); time.Since(start) < alert; runtime.Gosched() {
		select {
		case message := <-from:
			return message
		default:
		}
	}
	return <-from
}
