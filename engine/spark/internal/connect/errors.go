package connect

import (
	"cmp"
	"context"
	"strings"
	"time"

	"google.golang.org/grpc/status"
)

const detailsTimeout = 5 * time.Second

// ServerError is a failure that Spark itself reported.
type ServerError struct {
	Message string
	// Cause is the message of the exception at the bottom of the chain, if that is another one.
	Cause string
	// Fragment is the part of the query that failed, if Spark names one. It begins at the character Start.
	Fragment string
	Start    int
}

func (e *ServerError) Error() string { return e.Message }

// Condition gives Spark's name for the error, such as "INVALID_HANDLE.SESSION_CLOSED", or "".
func (e *ServerError) Condition() string { return conditionOf(e.Message) }

func conditionOf(message string) string {
	rest, opens := strings.CutPrefix(strings.TrimSpace(message), "[")
	if condition, _, closes := strings.Cut(rest, "]"); opens && closes {
		return condition
	}
	return ""
}

// detail gives one of the google.rpc messages that come with a status, or nil.
func detail(s *status.Status, name string) Message {
	for _, one := range s.Proto().GetDetails() {
		if strings.HasSuffix(one.GetTypeUrl(), "/google.rpc."+name) {
			return append(Message{}, one.GetValue()...)
		}
	}
	return nil
}

// failure turns gRPC's error into the one that a user is to see.
func (s *Session) failure(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	outcome := status.Convert(err)
	if err := s.client.explain(outcome); err != nil {
		return err
	}
	fault := &ServerError{Message: cmp.Or(outcome.Message(), "gRPC status "+outcome.Code().String())}
	const metadata, key, value = 3, 1, 2
	for _, entry := range detail(outcome, "ErrorInfo").All(metadata) {
		if entry.Text(key) == "errorId" {
			s.addDetails(ctx, fault, entry.Text(value))
		}
	}
	scrub := s.client.address.Scrub
	fault.Message, fault.Cause = scrub(fault.Message), scrub(fault.Cause)
	return fault
}

// addDetails asks for what a status leaves out: the message past 2,048 characters, its causes and its place.
// Without them the error is still true, so a failure here is passed over.
func (s *Session) addDetails(ctx context.Context, fault *ServerError, id string) {
	const errorID, chain, message, throwable, contexts = 3, 2, 2, 5, 3
	const objectType, startIndex, fragment = 1, 3, 5
	ctx, cancel := context.WithTimeout(ctx, detailsTimeout)
	defer cancel()
	response, _ := s.client.callOnce(ctx, fetchErrorDetails.name, s.request(fetchErrorDetails).WithText(errorID, id))
	for i, link := range response.All(chain) {
		if text := link.Text(message); i == 0 {
			fault.Message = cmp.Or(text, fault.Message)
		} else {
			fault.Cause = cmp.Or(text, fault.Cause)
		}
		for _, place := range link.Get(throwable).All(contexts) {
			if inQuery := place.Text(objectType) == ""; inQuery && fault.Fragment == "" {
				fault.Fragment, fault.Start = place.Text(fragment), int(place.Int(startIndex))
			}
		}
	}
}
