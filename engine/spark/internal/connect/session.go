package connect

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// Session has its own settings and temporary views on the server, which creates it on first use.
type Session struct {
	client *Client
	id     string
	// serverID is the server's own id for the session. Each call repeats it, so that a restarted server refuses the
	// call. It would otherwise answer from a new session, which lacks the settings and the views.
	serverID atomic.Pointer[string]
}

// NewSession makes no call.
func (c *Client) NewSession() *Session { return &Session{client: c, id: NewID()} }

// method is a call of the service. Requests of each have the same few fields under different numbers.
type method struct {
	name                 string
	clientType, serverID protowire.Number
}

var (
	config            = method{"Config", 4, 8}
	analyzePlan       = method{"AnalyzePlan", 3, 17}
	executePlan       = method{"ExecutePlan", 4, 8}
	reattachExecute   = method{"ReattachExecute", 4, 6}
	releaseExecute    = method{"ReleaseExecute", 4, 7}
	fetchErrorDetails = method{"FetchErrorDetails", 4, 5}
	releaseSession    = method{name: "ReleaseSession", clientType: 3}
)

// NewID returns a random UUID, as sessions and operations need.
func NewID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // It never fails.
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

// request begins any request: the session, the user and the kind of client.
func (s *Session) request(m method) Message {
	const sessionID, userContext, userID = 1, 2, 1
	address := s.client.address
	request := text(sessionID, s.id).With(userContext, text(userID, address.user)).
		WithText(m.clientType, address.userAgent)
	if id := s.serverID.Load(); id != nil && m.serverID != 0 {
		request = request.WithText(m.serverID, *id)
	}
	return request
}

// call makes a request that has one response, and that does no harm if it arrives twice.
func (s *Session) call(ctx context.Context, m method, request Message) (Message, error) {
	var giveUp time.Time
	for {
		response, err := s.client.callOnce(ctx, m.name, request)
		if giveUp.IsZero() {
			giveUp = time.Now().Add(s.client.Timing.Patience)
		}
		if err == nil || !s.client.isTransient(err) || !pause(ctx, giveUp) {
			return response, s.failure(ctx, err)
		}
	}
}

func withPairs(m Message, field protowire.Number, pairs map[string]string) Message {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		m = m.With(field, text(1, key).WithText(2, pairs[key]))
	}
	return m
}

// Set changes settings.
func (s *Session) Set(ctx context.Context, settings map[string]string) error {
	const operation, set, pairs, serverID = 3, 1, 1, 4
	response, err := s.call(ctx, config, s.request(config).With(operation, nest(set, withPairs(nil, pairs, settings))))
	if id := response.Text(serverID); id != "" {
		s.serverID.Store(&id)
	}
	return err
}

// Get reads settings that Spark defines, with their defaults.
func (s *Session) Get(ctx context.Context, keys ...string) (map[string]string, error) {
	const get = 2
	return s.ask(ctx, get, keys)
}

// Modifiable gives "true" for each key that is one of Spark's SQL settings, and that a session may change.
func (s *Session) Modifiable(ctx context.Context, keys ...string) (map[string]string, error) {
	const isModifiable = 7
	return s.ask(ctx, isModifiable, keys)
}

func (s *Session) ask(ctx context.Context, question protowire.Number, keys []string) (map[string]string, error) {
	const operation, key, pairs = 3, 1, 2
	var wanted Message
	for _, k := range keys {
		wanted = wanted.WithText(key, k)
	}
	response, err := s.call(ctx, config, s.request(config).With(operation, nest(question, wanted)))
	settings := map[string]string{}
	for _, pair := range response.All(pairs) {
		settings[pair.Text(1)] = pair.Text(2)
	}
	return settings, err
}

func (s *Session) analyze(ctx context.Context, kind protowire.Number, question Message) (Message, error) {
	return s.call(ctx, analyzePlan, s.request(analyzePlan).With(kind, question))
}

// Version returns Spark's version.
func (s *Session) Version(ctx context.Context) (string, error) {
	const ask, answer = 10, 8
	response, err := s.analyze(ctx, ask, nil)
	return response.Text(answer, 1), err
}

// Explain returns the text of EXPLAIN EXTENDED.
func (s *Session) Explain(ctx context.Context, statement Statement) (string, error) {
	const ask, plan, mode, extended, answer = 5, 1, 2, 2, 3
	response, err := s.analyze(ctx, ask, nest(plan, statement.plan()).WithNumber(mode, extended))
	return response.Text(answer, 1), err
}

// Column is a column of a result.
type Column struct {
	Name string
	// Type is Spark's name for a kind of type, such as "long" or "array". It is empty for one that is not known here.
	Type             string
	Precision, Scale int
	// Children are a struct's fields, an array's element, or a map's key and value.
	Children []Column
}

// typeNames names the fields of DataType.
var typeNames = [...]string{
	2: "binary", 3: "boolean", 4: "byte", 5: "short", 6: "integer", 7: "long", 8: "float", 9: "double",
	10: "decimal", 11: "string", 12: "string", 13: "string", 14: "date", 15: "timestamp", 16: "timestamp_ntz",
	17: "interval", 18: "interval", 19: "interval", 20: "array", 21: "struct", 22: "map", 28: "time",
}

// Columns returns the columns of a query's result.
func (s *Session) Columns(ctx context.Context, query Query) ([]Column, error) {
	const ask, plan, answer, schema = 4, 1, 2, 1
	response, err := s.analyze(ctx, ask, nest(plan, query.plan()))
	return column("", response.Get(answer, schema)).Children, err
}

func column(name string, dataType Message) Column {
	const scale, precision, element, key, value, fields, fieldName, fieldType = 1, 2, 1, 1, 2, 1, 1, 2
	const userDefined, storedType = 23, 5
	if stored := dataType.Get(userDefined, storedType); stored != nil {
		return column(name, stored)
	}
	c := Column{Name: name}
	var details Message
	for kind, typeName := range typeNames {
		if found := dataType.Get(protowire.Number(kind)); found != nil {
			c.Type, details = typeName, found
		}
	}
	switch c.Type {
	case "decimal":
		c.Precision, c.Scale = int(details.Int(precision)), int(details.Int(scale))
	case "array":
		c.Children = []Column{column("", details.Get(element))}
	case "map":
		c.Children = []Column{column("key", details.Get(key)), column("value", details.Get(value))}
	case "struct":
		for _, field := range details.All(fields) {
			c.Children = append(c.Children, column(field.Text(fieldName), field.Get(fieldType)))
		}
	}
	return c
}

// Release ends the session, and with it whatever still runs in it.
func (s *Session) Release(ctx context.Context) error {
	_, err := s.call(ctx, releaseSession, s.request(releaseSession))
	return err
}
