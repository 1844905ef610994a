package sqlite

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/daftui/daftui/sources/internal/sqlite/capi"
)

// begin opens the snapshot's connections, and starts a read transaction on each, all on one commit.
func (s *Snapshot) begin(ctx context.Context) error {
	options := capi.Options{
		Parameters: s.access.parameters,
		Resources:  capi.Resources{Resources: s.options.Resources, Prepaid: planningBytes},
		Now:        time.Now(),
	}
	for range s.options.Connections {
		conn, err := capi.Open(s.access.path, options)
		if err != nil && len(s.conns) > 0 {
			break // Out of descriptors, most likely. Readers can share connections.
		}
		if err != nil {
			return err
		}
		s.conns = append(s.conns, conn)
		s.addFullText(conn)
		if s.access.setup != "" {
			if err := conn.Exec(ctx, s.access.setup); err != nil {
				return err
			}
			break // Each connection would index the log by itself.
		}
	}
	first, log := s.conns[0], statOrNil(s.access.path+walSuffix)
	if _, err := s.startReading(ctx, first); err != nil {
		return err
	}
	var h header
	if err := first.ReadAt(h[:], 0); err != nil {
		return err
	}
	hasLog := statOrNil(s.access.path+walSuffix) != nil
	if hasLog && s.access.locks() && h.isWAL() {
		if err := s.alignOnLog(ctx, &h); err != nil {
			return err
		}
		var head walIndexHead
		if indexed, file := first.ReadWALIndex(0, head[:]), statOrNil(s.access.path); indexed && file != nil {
			s.access.checkpoints = &checkpointWatch{file: file, marks: head.marks()}
		} else if !indexed && log != nil {
			s.pages = pagesFromLog(s.access.path, &h, log)
		}
		return nil
	}
	// The first connection's lock now keeps every writer from committing.
	for _, conn := range s.conns[1:] {
		if _, err := s.startReading(ctx, conn); err != nil {
			return err
		}
	}
	s.access.blocksWriters = s.access.locks() && !h.isWAL()
	if s.access.blocksWriters && !hasLog {
		s.access.frozen = statOrNil(s.access.path)
	}
	if !hasLog {
		s.pages = newPageSource(first, s.access.path, &h, nil)
	} else if log != nil && h.isWAL() {
		s.pages = pagesFromLog(s.access.path, &h, log)
	}
	return nil
}

// alignOnLog starts the transactions of a WAL database, whose writers never wait
// for readers. All connections see the same state if no commit falls between the
// first start and the last. It retries until none does, with fewer and fewer
// connections, and a single one always succeeds.
func (s *Snapshot) alignOnLog(ctx context.Context, h *header) error {
	const triesBeforeHalving = 8
	for try := 1; ; try++ {
		first := s.conns[0]
		if err := first.Exec(ctx, "ROLLBACK"); err != nil {
			return err
		}
		before, err := s.dataVersion(ctx, first)
		if err != nil {
			return err
		}
		var headBefore, head walIndexHead
		indexed := first.ReadWALIndex(0, headBefore[:])
		for _, conn := range s.conns[1:] {
			if _, err := s.startReading(ctx, conn); err != nil {
				return err
			}
		}
		after, err := s.startReading(ctx, first)
		if err != nil {
			return err
		}
		indexed = indexed && first.ReadWALIndex(0, head[:])
		lastTry := try%triesBeforeHalving == 0
		switch {
		case before == after && indexed && head.sameCommit(&headBefore):
			s.pages = newPageSource(first, s.access.path, h, &head)
			return nil
		case before == after && !indexed, lastTry && len(s.conns) == 1:
			return nil
		case lastTry:
			keep := len(s.conns) / 2
			for _, conn := range s.conns[keep:] {
				conn.Close()
			}
			s.conns = s.conns[:keep]
		}
		for _, conn := range s.conns[1:] {
			if err := conn.Exec(ctx, "ROLLBACK"); err != nil {
				return err
			}
		}
	}
}

// startReading begins a transaction and takes its read lock.
func (s *Snapshot) startReading(ctx context.Context, conn *capi.Conn) (version int64, err error) {
	if err := conn.Exec(ctx, "BEGIN"); err != nil {
		return 0, err
	}
	return s.dataVersion(ctx, conn)
}

// dataVersion is a number that changes when the connection first sees another's
// commit. It needs a read lock, for which it waits a bounded time.
func (s *Snapshot) dataVersion(ctx context.Context, conn *capi.Conn) (int64, error) {
	deadline := time.Now().Add(s.options.LockWait)
	for {
		rows, err := conn.Query(ctx, "PRAGMA data_version")
		switch {
		case err == nil:
			return rows[0][0].Int, nil
		case !capi.HasCode(err, capi.CodeBusy) && !capi.HasCode(err, capi.CodeProtocol):
			return 0, err
		case time.Now().After(deadline):
			return 0, fmt.Errorf("the database is locked by another program, and still was after %v; "+
				"try again when it has finished writing", s.options.LockWait)
		}
		// A busy writer leaves only short gaps between its commits.
		time.Sleep(500 * time.Microsecond)
	}
}

// fail says which file an error is about, and what can be done.
func (s *Snapshot) fail(err error) error {
	switch {
	case err == nil, errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case s.access != nil && s.access.checkUnchanged(nil) != nil:
		err = s.access.checkUnchanged(nil)
	case capi.HasCode(err, capi.CodeHotJournal):
		return fmt.Errorf("%s: a program stopped halfway through writing this database, "+
			"and daftui never writes to a source; "+
			"open it once with that program or with sqlite3, which undoes the unfinished change", s.path)
	case capi.HasCode(err, capi.CodeCorrupt), capi.HasCode(err, capi.CodeNotADB):
		return fmt.Errorf("%s is damaged or cut short: %w; "+
			"the .recover command of sqlite3 can save what is left", s.path, err)
	}
	return fmt.Errorf("%s: %w", s.path, err)
}
