package store

import (
	"context"
	"sort"
	"sync"

	"github.com/daftui/daftui/internal/memory"
	"github.com/daftui/daftui/planner/catalog"
)

// Prefetcher serves the readers of one scan. It reads local files as it is asked to. For remote ones it turns the
// needs into few requests, and sends those ahead of the readers, so that many are in flight while the readers decode.
//
// Blocks are fetched in the order of the needs, which is the order in which workers take tasks. Those fetched ahead
// fill half of the readers' memory. The other half is for the blocks that the readers are at: one for each range.
// A block is freed when a reader moves to the next one of its range, or drops its need. All of this only saves time:
// whatever is in no block, or finds no memory, is read when it is asked for.
type Prefetcher struct {
	ctx   context.Context
	store Store
	needs []Need
	// blocks has those of each need, and queue those that have not yet been considered for fetching ahead.
	blocks      [][]*block
	readerBytes int64
	// mayStop says that the scan may end, or rule needs out, at any time. Then it looks only as far ahead as it has come.
	mayStop bool

	mu      sync.Mutex
	queue   []*block
	cursors int
	started int
	// ahead is what the blocks that no reader has come to are charged, and aheadNeeds counts the needs that had any.
	ahead                int64
	aheadNeeds, lastNeed int
	fetching             sync.WaitGroup
}

// block is the answer to one request.
type block struct {
	Range
	need int
	// before is the block that precedes this one in its range, and reached the share of the range before it.
	before  *block
	reached float64

	// These are guarded by Prefetcher.mu. Fetch is nil unless the block is on its way or held.
	fetch   *fetch
	isAhead bool
	dropped bool
}

// fetch is a request and its buffer. Err is set before done is closed.
type fetch struct {
	account *memory.Account
	data    []byte
	cancel  context.CancelFunc
	done    chan struct{}
	err     error
	// holders counts the request and the block. The last to let go frees the buffer.
	holders int
}

// charge is never small, so that the memory also bounds the number of goroutines.
func (b *block) charge() int64 { return max(int64(memory.BlockSize(int(b.Length))), leastBlockBytes) }

// NewPrefetcher plans a scan's requests, and sends none yet. Needs are in the order of the tasks.
func NewPrefetcher(ctx context.Context, from Store, request *catalog.ScanRequest, needs []Need) *Prefetcher {
	const leastReaderBytes = 1 << 20
	p := &Prefetcher{
		ctx: catalog.InBackground(ctx), store: from, needs: needs, blocks: make([][]*block, len(needs)), lastNeed: -1,
		mayStop: request.Limit > 0 || request.Threshold != nil || request.Extremes != nil,
	}
	share, mostRanges := max(request.AheadBytes/int64(max(request.Workers, 1)), leastReaderBytes), 1
	for i := range needs {
		mostRanges = max(mostRanges, len(needs[i].Ranges))
	}
	blockBytes := int64(mostBlockBytes)
	for blockBytes > leastBlockBytes && blockBytes*int64(mostRanges) > share/2 {
		blockBytes /= 2
	}
	var total, largest int64
	for i := range needs {
		p.blocks[i] = needs[i].cut(blockBytes)
		var atOnce int64
		for _, b := range p.blocks[i] {
			if b.need, total = i, total+b.charge(); b.before == nil {
				atOnce += b.charge()
			}
		}
		largest = max(largest, atOnce)
		if len(p.blocks[i]) > 0 {
			p.queue = append(p.queue, needs[i].inOrderOfUse(p.blocks[i])...)
		}
	}
	p.readerBytes = min(max(share, 2*largest), 2*total)
	return p
}

// ReaderBytes is the memory that each cursor adds to the scan.
func (p *Prefetcher) ReaderBytes() int64 { return p.readerBytes }

// advance sends the requests for which there is room.
func (p *Prefetcher) advance(account *memory.Account) {
	for ; len(p.queue) > 0; p.queue = p.queue[1:] {
		b := p.queue[0]
		if b.fetch != nil || b.dropped {
			continue
		}
		tooFar := p.mayStop && b.need != p.lastNeed && p.aheadNeeds >= 2*(p.started-1)
		if tooFar || p.ahead+b.charge() > int64(p.cursors)*p.readerBytes/2 || !p.send(b, account) {
			return
		}
		if b.need != p.lastNeed {
			p.aheadNeeds, p.lastNeed = p.aheadNeeds+1, b.need
		}
		b.isAhead, p.ahead = true, p.ahead+b.charge()
	}
}

// send starts a block's request, unless there is no memory for it.
func (p *Prefetcher) send(b *block, account *memory.Account) bool {
	data, err := account.Alloc(int(b.Length))
	if err != nil {
		return false
	}
	ctx, cancel := context.WithCancel(p.ctx)
	f := &fetch{account: account, data: data[:b.Length], cancel: cancel, done: make(chan struct{}), holders: 2}
	b.fetch = f
	p.fetching.Go(func() {
		var file File
		if file, f.err = p.store.Open(ctx, *p.needs[b.need].File); f.err == nil {
			f.err = file.ReadAt(ctx, f.data, b.Offset)
			file.Close()
		}
		close(f.done)
		p.mu.Lock()
		defer p.mu.Unlock()
		f.release()
	})
	return true
}

func (f *fetch) release() {
	if f.holders--; f.holders == 0 {
		f.account.Free(f.data)
	}
}

// arrive notes that a block no longer lies ahead of the readers.
func (p *Prefetcher) arrive(b *block) {
	if b.isAhead {
		b.isAhead, p.ahead = false, p.ahead-b.charge()
	}
}

func (p *Prefetcher) drop(b *block) {
	p.arrive(b)
	if b.dropped = true; b.fetch != nil {
		b.fetch.cancel()
		b.fetch.release()
		b.fetch = nil
	}
}

// Cursor is one reader's access to the files of a scan. No two cursors work on one need.
type Cursor struct {
	*Prefetcher
	account *memory.Account
	need    int
	closed  bool
	// file is the one that the last direct read went to, and opened what it was opened as.
	file   File
	opened *Info
}

// NewCursor adds a reader, whose blocks come from account.
func (p *Prefetcher) NewCursor(account *memory.Account) *Cursor {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cursors++
	return &Cursor{Prefetcher: p, account: account}
}

// Start moves to a need, and asks for the beginnings of all its ranges at once.
func (c *Cursor) Start(need int) {
	if c.need = need; len(c.blocks[need]) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.started++
	for _, b := range c.blocks[need] {
		if b.before != nil {
			continue
		}
		if c.arrive(b); b.fetch == nil {
			c.send(b, c.account)
		}
	}
	c.advance(c.account)
}

// Drop frees the blocks of a need that has been read, or will not be.
func (c *Cursor) Drop(need int) {
	if len(c.blocks[need]) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range c.blocks[need] {
		c.drop(b)
	}
}

// ReadAt fills p from the file of the current need.
func (c *Cursor) ReadAt(ctx context.Context, p []byte, offset int64) error {
	for len(p) > 0 {
		b, f := c.hold(offset)
		if f == nil {
			return c.readDirectly(ctx, p, offset)
		}
		if err := f.wait(ctx); err != nil {
			return err
		}
		n := copy(p, f.data[offset-b.Offset:])
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

// hold finds the block that has a byte, and makes it the one that its range is at. It gives nil if there is none.
func (c *Cursor) hold(offset int64) (*block, *fetch) {
	blocks := c.blocks[c.need]
	i := sort.Search(len(blocks), func(i int) bool { return blocks[i].end() > offset })
	if i == len(blocks) || blocks[i].Offset > offset {
		return nil, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	b := blocks[i]
	for passed := b.before; passed != nil && (passed.fetch != nil || !passed.dropped); passed = passed.before {
		c.drop(passed)
	}
	if c.arrive(b); b.fetch == nil {
		c.send(b, c.account)
	}
	c.advance(c.account)
	return b, b.fetch
}

func (f *fetch) wait(ctx context.Context) error {
	select {
	case <-f.done:
	default:
		defer catalog.MeterOf(ctx).Wait()()
		select {
		case <-f.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if f.err != nil {
		return f.err
	}
	return ctx.Err()
}

func (c *Cursor) readDirectly(ctx context.Context, p []byte, offset int64) (err error) {
	need := &c.needs[c.need]
	if need.Content != nil {
		return InMemory(*need.File, need.Content).ReadAt(ctx, p, offset)
	}
	if c.opened != need.File {
		c.closeFile()
		if c.file, err = c.store.Open(ctx, *need.File); err != nil {
			return err
		}
		c.opened = need.File
	}
	return c.file.ReadAt(ctx, p, offset)
}

func (c *Cursor) closeFile() {
	if c.opened != nil {
		c.file.Close()
	}
	c.file, c.opened = nil, nil
}

// Close ends the reader. The last one cancels the requests in flight, and waits until their memory is freed.
func (c *Cursor) Close() {
	if c.closed {
		return
	}
	c.closed = true
	c.closeFile()
	c.mu.Lock()
	c.cursors--
	isLast := c.cursors == 0
	for i := 0; isLast && i < len(c.blocks); i++ {
		for _, b := range c.blocks[i] {
			c.drop(b)
		}
	}
	c.mu.Unlock()
	if isLast {
		c.fetching.Wait()
	}
}
