package store

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/daftui/daftui/planner/catalog"
)

// The client retries by itself, and not through the S3 library, because that covers only the headers of an answer.
// Most of the time, and so most faults, lie in the body.
const (
	mostTries = 9
	// fewTries are for a server that cannot be reached, or is silent. It seldom comes back at once.
	fewTries     = 3
	longestPause = 10 * time.Second
)

// refusal is an answer with a status that is no success.
type refusal struct {
	status  int
	message string
	// again says that the same request may succeed later, and after is the pause that the server asked for.
	again bool
	after time.Duration
}

var errNoSuchKey = &refusal{status: http.StatusNotFound, message: "there is no such object or prefix"}

func newRefusal(response *http.Response) *refusal {
	status := response.StatusCode
	r := &refusal{status: status, message: fmt.Sprintf("the server answered %d %s", status, http.StatusText(status))}
	r.again = status >= 500 && status != http.StatusNotImplemented ||
		status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		r.after = time.Duration(seconds) * time.Second
	}
	return r
}

func (r *refusal) Error() string { return r.message }

func (r *refusal) Is(target error) bool {
	return target == fs.ErrNotExist && r.status == http.StatusNotFound ||
		target == fs.ErrPermission && r.isDenial()
}

func (r *refusal) isDenial() bool {
	return r.status == http.StatusForbidden || r.status == http.StatusUnauthorized
}

// meansChanged reports that the version or the range is gone, which the file was known to have.
func (r *refusal) meansChanged() bool {
	return r.status == http.StatusPreconditionFailed || r.status == http.StatusRequestedRangeNotSatisfiable
}

// broken is a fault of the connection.
type broken struct{ cause error }

func (b *broken) Unwrap() error { return b.cause }

// Error leaves out what the HTTP library quotes: the URL, or a header that it cannot parse. Either may be signed.
func (b *broken) Error() string {
	cause := b.cause
	if quoting, is := errors.AsType[*url.Error](cause); is {
		cause = quoting.Err
	}
	unquoted, _, _ := strings.Cut(cause.Error(), ` "`)
	return "the connection failed: " + unquoted
}

var errSilent = errors.New("the server sent nothing")

// triesFor says how often a request is sent that fails in some way.
func triesFor(err error) int {
	if refused, is := errors.AsType[*refusal](err); is && refused.again {
		return mostTries
	}
	_, isBroken := errors.AsType[*broken](err)
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, isUnknown := errors.AsType[*net.DNSError](err)
	switch {
	case isUnknown || errors.Is(err, errSilent) || errors.Is(err, syscall.ECONNREFUSED):
		return fewTries
	case isBroken && !isUntrusted && !errors.Is(err, http.ErrSchemeMismatch):
		return mostTries
	}
	return 1
}

// attempt sends one request, and reads its answer. It tells progress of each piece of the body.
type attempt func(ctx context.Context, progress func(bytes int)) error

// request makes attempts until one succeeds. The pauses double, and are drawn at random so that requests which
// failed together do not come back together. A request keeps its slot meanwhile, which slows a throttled client down.
func (c *Client) request(ctx context.Context, path string, send attempt) error {
	meter := catalog.MeterOf(ctx)
	defer meter.Wait()()
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for tries := 1; ; tries++ {
		err := c.try(ctx, meter, send)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case tries >= triesFor(err) && tries > 1:
			return &Error{path, fmt.Errorf("%w (tried %d times)", err, tries)}
		case tries >= triesFor(err):
			return &Error{path, err}
		}
		most := c.firstPause << (tries - 1)
		pause := most/2 + rand.N(most/2+1) //nolint:gosec // It guards nothing.
		if refused, is := errors.AsType[*refusal](err); is {
			pause = max(pause, refused.after)
		}
		select {
		case <-time.After(min(pause, longestPause)):
			meter.Retries.Add(1)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// try ends an attempt that has received nothing for too long. A slow one that goes on receiving has no limit.
func (c *Client) try(ctx context.Context, meter *catalog.Meter, send attempt) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.patience, func() { cancel(errSilent) })
	defer watchdog.Stop()
	err := send(ctx, func(bytes int) {
		meter.Bytes.Add(int64(bytes))
		watchdog.Reset(c.patience)
	})
	if err != nil && errors.Is(context.Cause(ctx), errSilent) {
		return fmt.Errorf("%w for %v", errSilent, c.patience)
	}
	return err
}
