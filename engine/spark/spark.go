// Package spark runs queries on a Spark Connect server, and reads Spark's event
// logs, into the same run record as the local engine writes.
// It is not offered to other programs.
package spark

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/engine/spark/internal/connect"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/stages/record"
)

const greetingTimeout = 30 * time.Second

// View is a Parquet file, folder or glob, by its path as the cluster sees it.
// It is made anew for each query that names it.
type View struct{ Name, Path string }

// Options are what a connection string does not say.
type Options struct {
	// UI is the address of Spark's web UI. Without it, no call is made but to the Connect server.
	UI string
}

// CheckAddress reports a malformed connection string, without quoting it.
func CheckAddress(address string) error {
	_, err := connect.ParseAddress(address)
	return err
}

// Redact gives a connection string without its parameters, fit to show and to store.
func Redact(address string) string {
	parsed, err := connect.ParseAddress(address)
	if err != nil {
		return "sc://?"
	}
	return parsed.String()
}

type cluster struct {
	address connect.Address
	client  *connect.Client
	views   []View
	ui      *webUI

	mu sync.Mutex
	// Settings belong to a session, so each combination of them has its own.
	sessions map[sessionKey]*session
}

// Connect checks the address and the options. The first query makes the connection.
func Connect(_ context.Context, address string, views []View, options Options) (backend.Backend, error) {
	parsed, err := connect.ParseAddress(address)
	if err != nil {
		return nil, err
	}
	c := &cluster{address: parsed, views: views, sessions: map[sessionKey]*session{}}
	if options.UI != "" {
		if c.ui, err = newWebUI(options.UI); err != nil {
			return nil, err
		}
	}
	if c.client, err = connect.NewClient(parsed); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *cluster) Explain(ctx context.Context, query backend.Query) (*record.Run, error) {
	prepared, err := c.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return prepared.run, nil
}

func (c *cluster) Start(ctx context.Context, query backend.Query) (backend.Handle, error) {
	prepared, err := c.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return start(ctx, prepared, c.ui), nil
}

func (c *cluster) prepare(ctx context.Context, query backend.Query) (*prepared, error) {
	if err := checkReadOnly(query.SQL); err != nil {
		return nil, err
	}
	if err := parse.RefuseAsOf(query.SQL, "Spark", "use JOIN LATERAL (... ORDER BY ... LIMIT 1)"); err != nil {
		return nil, err
	}
	if len(query.Splits) > 0 || len(query.TextColumns) > 0 {
		return nil, errors.New("splits and text columns are for SQLite tables, which Spark cannot read")
	}
	bound, err := bind(query.SQL, query.Parameters)
	if err != nil {
		return nil, err
	}
	key := keyOf(query.Settings)
	c.mu.Lock()
	s := c.sessions[key]
	if s == nil {
		s = newSession(c, key)
		c.sessions[key] = s
	}
	c.mu.Unlock()
	prepared, err := s.prepare(ctx, bound)
	return prepared, bound.explainError(err)
}

// Close releases the sessions. A server that cannot be reached expires them by itself, so that is no error.
func (c *cluster) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), connect.ReleaseTimeout)
	defer cancel()
	for _, s := range c.sessions {
		s.release(ctx)
	}
	clear(c.sessions)
	c.client.Close()
	if c.ui != nil {
		c.ui.client.CloseIdleConnections()
	}
	return nil
}
