package tpch

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// The formats that Generate writes.
const (
	FormatParquet = "parquet"
	FormatSQLite  = "sqlite"
	FormatTbl     = "tbl"
)

// batchRows is the size of one task, and so of a Parquet row group.
const batchRows = 120_000

// Options says which data to generate, and where.
type Options struct {
	Scale float64
	// Skew gives the tables hot keys.
	Skew bool
	// Format is one of the Format constants; empty means Parquet. Path is the
	// folder for the tables' files, or the SQLite file.
	Format, Path string
	// With Parts above 1, only share Part (from 1) of each table is written,
	// into a folder named after the table. Threads is the cores available if zero.
	Part, Parts, Threads int
	// Progress, if set, is called from one goroutine at a time, first with done
	// at zero and last with done equal to total. Both count rows, roughly.
	Progress func(done, total int64)
}

func (o *Options) check() error {
	checkScale := CheckScale
	if o.Skew {
		checkScale = CheckSkewedScale
	}
	if err := checkScale(o.Scale); err != nil {
		return err
	}
	switch {
	case o.Format != FormatParquet && o.Format != FormatSQLite && o.Format != FormatTbl:
		return fmt.Errorf("unknown TPC-H format %q: choose parquet, sqlite or tbl", o.Format)
	case o.Path == "":
		return errors.New("no path to write the TPC-H tables to")
	case o.Part < 1 || o.Part > o.Parts:
		return fmt.Errorf("there is no part %d of %d: parts count from 1", o.Part, o.Parts)
	case o.Parts > 1 && o.Format == FormatSQLite:
		return errors.New("a SQLite file cannot be generated in parts: choose parquet or tbl")
	}
	return nil
}

// output stores batches in one format. Nothing appears under its final name before commit.
type output interface {
	// newEncoder returns the state of one worker.
	newEncoder() encoder
	commit() error
	// discard removes whatever was not committed.
	discard()
}

type encoder interface {
	// encode prepares a batch, beside other encoders.
	encode(b *batch)
	// write stores the prepared batch. Writes come one at a time, in row order.
	write(b *batch) error
}

// Generate writes the eight tables. The bytes do not depend on the number of
// threads. If it fails or ctx ends, what was at the path before is left as it was.
func Generate(ctx context.Context, options Options) error {
	if options.Format == "" {
		options.Format = FormatParquet
	}
	if options.Part == 0 && options.Parts == 0 {
		options.Part, options.Parts = 1, 1
	}
	if options.Threads <= 0 {
		options.Threads = runtime.GOMAXPROCS(0)
	}
	if options.Progress == nil {
		options.Progress = func(int64, int64) {}
	}
	if err := options.check(); err != nil {
		return err
	}
	scale := sizeOf(options.Scale)
	shares := sharesOf(scale, int64(options.Part), int64(options.Parts))

	var out output
	var err error
	if options.Format == FormatSQLite {
		out, err = createDatabase(options.Path, scale, shares)
	} else {
		out, err = createFolder(options, shares)
	}
	if err != nil {
		return err
	}
	defer out.discard()
	if err := writeShares(ctx, out, scale, shares, options); err != nil {
		return err
	}
	return out.commit()
}

// share is a range of a table's units. It is empty if last is below first.
type share struct {
	table       *table
	first, last int64
}

func (s share) rows() int64 { return (s.last - s.first + 1) * s.table.rowsPerUnit }

func sharesOf(scale size, part, parts int64) []share {
	var shares []share
	for _, t := range allTables() {
		units := t.units(scale)
		boundary := func(part int64) int64 { return units/parts*part + min(part, units%parts) }
		if !t.fixed {
			shares = append(shares, share{t, boundary(part-1) + 1, boundary(part)})
		} else if part == 1 {
			shares = append(shares, share{t, 1, units})
		}
	}
	return shares
}

// task is one batch. It may be written once turn is closed, and then closes next.
type task struct {
	share
	turn, next chan struct{}
}

// writeShares has each worker hold one batch at a time, which bounds the memory.
func writeShares(ctx context.Context, out output, scale size, shares []share, options Options) error {
	var done, total int64
	for _, s := range shares {
		total += s.rows()
	}
	options.Progress(0, total)

	group, ctx := errgroup.WithContext(ctx)
	tasks := make(chan task)
	group.Go(func() error { return sendTasks(ctx, shares, tasks) })
	for range options.Threads {
		group.Go(func() error {
			var b batch
			encoder := out.newEncoder()
			for t := range tasks {
				b.reset(t.table)
				t.table.fill(&b, scale, t.first, t.last)
				if options.Skew && t.table.skew != nil {
					t.table.skew(&b, scale)
				}
				encoder.encode(&b)
				select {
				case <-t.turn:
				case <-ctx.Done():
					return ctx.Err()
				}
				if err := encoder.write(&b); err != nil {
					return fmt.Errorf("writing %s: %w", t.table.name, err)
				}
				done += t.rows()
				options.Progress(done, total)
				close(t.next)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func sendTasks(ctx context.Context, shares []share, tasks chan<- task) error {
	defer close(tasks)
	turn := make(chan struct{})
	close(turn)
	for _, s := range shares {
		step := batchRows / s.table.rowsPerUnit
		for first := s.first; first <= s.last; first += step {
			t := task{share{s.table, first, min(first+step-1, s.last)}, turn, make(chan struct{})}
			select {
			case tasks <- t:
			case <-ctx.Done():
				return ctx.Err()
			}
			turn = t.next
		}
	}
	return nil
}
