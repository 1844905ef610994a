package connect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/status"
)

const (
	// chunkBytes is the largest piece in which Spark is asked to send a batch of rows. The driver keeps each piece
	// in an array until it is sent, and Java's collector lays arrays into regions of 1 MiB or more. Eight of these fill
	// one, where an array of 1 MiB would take two, and a paused reader would cost the driver twice its result.
	chunkBytes = 127 << 10
	// ReleaseTimeout bounds the calls that are made after the caller's context has ended.
	ReleaseTimeout = 3 * time.Second
)

// Operation is one reattachable execution of a plan.
//
// Spark numbers its responses with ids, and keeps each until it is released. A stream of them can end at any point:
// Spark ends it every two minutes, and a connection can drop. The next stream then begins after the last id that was
// handed on, so no response is lost or repeated. Only the response ResultComplete says that there are no more.
//
// Spark gives up an operation that has had no stream for five minutes, and a session that has had no call for an hour.
// So a stream that stands still, because the reader has paused, is renewed, and heartbeats go on meanwhile.
type Operation struct {
	// ID is also in a tag of each of the operation's jobs. It can change until the first response.
	ID string

	session *Session
	plan    Message
	// last is the id of the last response that was handed on.
	last atomic.Pointer[string]
	// reconnections counts the times that the operation went on after a lost connection.
	reconnections atomic.Int64
}

func (s *Session) newOperation(plan Message) *Operation {
	return &Operation{ID: NewID(), session: s, plan: plan}
}

// Reconnections says how often the operation went on after a lost connection.
func (o *Operation) Reconnections() int64 { return o.reconnections.Load() }

// Release stops the operation if it still runs, and frees what the server holds for it.
// A server that cannot be told does the same when the operation or the session expires.
func (o *Operation) Release() {
	const releaseAll = 5
	ctx, cancel := context.WithTimeout(context.Background(), ReleaseTimeout)
	defer cancel()
	_, _ = o.session.call(ctx, releaseExecute, o.request(releaseExecute).With(releaseAll, nil))
}

func (o *Operation) request(m method) Message {
	const operationID = 3
	return o.session.request(m).WithText(operationID, o.ID)
}

// run hands each response to receive, once and in order. It returns nil only if that was all of them.
func (o *Operation) run(ctx context.Context, receive func(Message) error) error {
	var background sync.WaitGroup
	defer background.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	responses := make(chan Message)
	var failure error
	background.Go(func() {
		defer close(responses)
		failure = o.follow(ctx, responses)
	})
	background.Go(func() { o.beat(ctx) })
	for response := range responses {
		if err := receive(response); err != nil {
			return err
		}
	}
	return failure
}

// beat releases what was received, which also tells the server that the session is in use.
// Between two beats the server holds no more than 10 MB of what it has sent.
func (o *Operation) beat(ctx context.Context) {
	const releaseUntil, responseID = 6, 1
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(o.session.client.Timing.Heartbeat):
		}
		if last := o.last.Load(); last != nil {
			// A lost connection is for the stream to report.
			request := o.request(releaseExecute).With(releaseUntil, text(responseID, *last))
			_, _ = o.session.client.callOnce(ctx, releaseExecute.name, request)
		}
	}
}

// The ways in which a stream ends without a failure.
var (
	errComplete = errors.New("the result is complete")
	errMore     = errors.New("the stream ended before the result did")
)

// follow attaches one stream after another, until the result is complete or cannot be had.
func (o *Operation) follow(ctx context.Context, responses chan<- Message) error {
	client, began, start := o.session.client, time.Now(), true
	var giveUp time.Time
	answered := func() {
		if !giveUp.IsZero() {
			giveUp = time.Time{}
			o.reconnections.Add(1)
		}
	}
	for {
		err := o.attach(ctx, start, responses, answered)
		message := status.Convert(err).Message()
		condition, unheard := conditionOf(message), !start && o.last.Load() == nil
		// The first request may never have arrived. And if a second overtakes it, Spark drops the operation for good.
		start = unheard && condition == "INVALID_HANDLE.OPERATION_NOT_FOUND"
		if unheard && strings.Contains(message, "orphaned") {
			start, o.ID = true, NewID()
		}
		switch {
		case errors.Is(err, errComplete):
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errMore):
		case start || client.isTransient(err) || condition == "INVALID_HANDLE.OPERATION_ALREADY_EXISTS":
			if giveUp.IsZero() {
				giveUp = time.Now().Add(min(max(client.Timing.Patience, time.Since(began)), client.Timing.MostPatience))
			}
			if !pause(ctx, giveUp) {
				return o.session.failure(ctx, err)
			}
		case strings.HasPrefix(condition, "INVALID_HANDLE.") || strings.HasPrefix(condition, "INVALID_CURSOR."):
			return fmt.Errorf("the query is gone from Spark at %s (%s), as after a restart or a long loss of the "+
				"connection; any rows so far are incomplete, so run the query again", client.address, condition)
		default:
			return o.session.failure(ctx, err)
		}
	}
}

// attach reads one stream: the first, which starts the operation, or a later one. It gives errComplete, errMore or
// gRPC's error, and calls answered whenever the server has been heard.
func (o *Operation) attach(ctx context.Context, start bool, responses chan<- Message, answered func()) error {
	const responseID, resultComplete = 13, 14
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	method, request := o.attachment(start)
	stream, err := o.session.client.open(ctx, method.name, request)
	for err == nil {
		var response Message
		if err = stream.RecvMsg(&response); err != nil {
			break
		}
		answered()
		select {
		case responses <- response:
		case <-time.After(o.session.client.Timing.Renewal):
			return errMore
		case <-ctx.Done():
			return ctx.Err()
		}
		if response.Get(resultComplete) != nil {
			return errComplete
		}
		o.last.Store(new(response.Text(responseID)))
	}
	if errors.Is(err, io.EOF) {
		answered()
		return errMore
	}
	return err
}

func (o *Operation) attachment(start bool) (method, Message) {
	const plan, options, operationID, lastResponseID = 3, 5, 6, 5
	const reattachOptions, reattachable, chunkingOptions, allowChunks, chunkSize = 1, 1, 2, 1, 2
	if start {
		chunking := Message{}.WithNumber(allowChunks, 1).WithNumber(chunkSize, chunkBytes)
		return executePlan, o.session.request(executePlan).With(plan, o.plan).WithText(operationID, o.ID).
			With(options, nest(reattachOptions, Message{}.WithNumber(reattachable, 1))).
			With(options, nest(chunkingOptions, chunking))
	}
	request := o.request(reattachExecute)
	if last := o.last.Load(); last != nil {
		request = request.WithText(lastResponseID, *last)
	}
	return reattachExecute, request
}
