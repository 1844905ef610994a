package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/daftui/daftui/internal/redact"
	"github.com/daftui/daftui/planner/catalog"
)

// Client is the store for paths of every kind: local ones, S3 URLs, and the HTTP URLs that it has been told of.
// It keeps connections and credentials from one query to the next, and nothing that it has read.
type Client struct {
	// slots has an element for each request in flight.
	slots chan struct{}
	// patience is how long a request may go without receiving anything, and firstPause the most before the first retry.
	patience, firstPause time.Duration

	mu sync.Mutex
	// named has each HTTP URL by the path that stands for it.
	named map[string]string
	web   *http.Client

	s3Mu sync.Mutex
	s3   *s3Client
}

// NewClient makes a client. It contacts nothing, and reads no settings, before it is given a URL.
func NewClient() *Client {
	return &Client{
		slots: make(chan struct{}, MostRequests), patience: 30 * time.Second, firstPause: 50 * time.Millisecond,
		named: map[string]string{},
	}
}

// Name allows requests to a URL that the user has named, and gives the path to use for it. That path has no
// credentials, so no message or record can come by them. Other paths than HTTP URLs need no naming.
func (c *Client) Name(path string) string {
	if !IsHTTP(path) {
		return path
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	masked := redact.Text(path)
	public := masked
	for n := 2; c.named[public] != "" && c.named[public] != path; n++ {
		public = fmt.Sprintf("%s#%d", masked, n)
	}
	c.named[public] = path
	return public
}

// Close closes the idle connections. The client can still be used.
func (c *Client) Close() {
	c.mu.Lock()
	if c.web != nil {
		c.web.CloseIdleConnections()
	}
	c.mu.Unlock()
	c.s3Mu.Lock()
	defer c.s3Mu.Unlock()
	if c.s3 != nil {
		c.s3.http.CloseIdleConnections()
	}
}

// Stat implements Store. In a bucket, a folder is a prefix that some key has.
func (c *Client) Stat(ctx context.Context, path string) (Info, error) {
	if !IsURL(path) {
		return Local.Stat(ctx, path)
	}
	info, err := Info{Path: path}, CannotRead(path, errNoSuchKey)
	if _, key := splitS3(path); IsHTTP(path) || key != "" && !strings.HasSuffix(key, "/") {
		// Some tools mark a folder with an empty object.
		info, err = c.statFile(ctx, path)
		if IsHTTP(path) || info.Size > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return info, err
		}
	}
	switch isFolder, listErr := c.hasKeys(ctx, path); {
	case listErr != nil:
		return info, listErr
	case isFolder:
		return Info{Path: path, IsFolder: true}, nil
	}
	return info, err
}

// statFile asks for the first byte. HEAD would not do: a signed URL allows one method, and an answer to HEAD has no
// body to say what is wrong.
func (c *Client) statFile(ctx context.Context, path string) (info Info, err error) {
	err = c.request(ctx, path, func(ctx context.Context, progress func(int)) error {
		a, err := c.get(ctx, path, Range{0, 1}, "")
		if failed, is := errors.AsType[*refusal](err); is && failed.status == http.StatusRequestedRangeNotSatisfiable {
			info = Info{Path: path, Version: Version{tag: "empty"}}
			return nil
		}
		if err != nil {
			return err
		}
		defer a.body.Close()
		info = a.Info
		return a.read(make([]byte, min(a.Size, 1)), 0, progress)
	})
	return info, err
}

// Open implements Store. It sends no request if it is given the size.
func (c *Client) Open(ctx context.Context, file Info) (_ File, err error) {
	if !IsURL(file.Path) {
		return Local.Open(ctx, file)
	}
	if file.Size == 0 && file.Version == (Version{}) {
		if file, err = c.statFile(ctx, file.Path); err != nil {
			return nil, err
		}
	}
	return &object{client: c, info: file}, nil
}

// object is a remote file.
type object struct {
	client *Client
	mu     sync.Mutex
	info   Info
}

func (o *object) Info() Info {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.info
}

func (o *object) Close() {}

// ReadAt asks the server to refuse another version, and checks the answer too, since not every server obeys.
func (o *object) ReadAt(ctx context.Context, p []byte, offset int64) error {
	info := o.Info()
	switch {
	case len(p) == 0:
		return nil
	case offset < 0 || offset+int64(len(p)) > info.Size:
		return CannotRead(info.Path, io.ErrUnexpectedEOF)
	}
	return o.client.request(ctx, info.Path, func(ctx context.Context, progress func(int)) error {
		a, err := o.client.get(ctx, info.Path, Range{offset, int64(len(p))}, o.Info().Version.tag)
		if failed, is := errors.AsType[*refusal](err); is && failed.meansChanged() {
			return ErrChanged
		}
		if err != nil {
			return err
		}
		defer a.body.Close()
		if !o.pin(a.Info) {
			return ErrChanged
		}
		return a.read(p, offset, progress)
	})
}

// pin takes the version of the first answer, if it has none yet, and reports whether an answer is of its version.
func (o *object) pin(answered Info) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.info.Version == (Version{}) {
		o.info.Version = answered.Version
	}
	return o.info.Size == answered.Size && o.info.Version == answered.Version
}

// answer is the beginning of a server's answer to a request for a range.
type answer struct {
	Info
	// body holds the file from start on.
	body  io.ReadCloser
	start int64
}

// get sends one request. A tag that is a strong ETag makes it conditional.
func (c *Client) get(ctx context.Context, path string, r Range, tag string) (answer, error) {
	if !strings.HasPrefix(tag, `"`) {
		tag = ""
	}
	span := fmt.Sprintf("bytes=%d-%d", r.Offset, r.end()-1)
	if IsHTTP(path) {
		return c.getHTTP(ctx, path, span, tag)
	}
	return c.getS3(ctx, path, span, tag)
}

// mostBytesWithoutRanges is the largest file that is read from a server which ignores ranges. Each read then
// downloads all that lies before it.
const mostBytesWithoutRanges = 32 << 20

// locate fills in the file's size and the body's place in it, from the headers Content-Range and Content-Length.
func (a *answer) locate(contentRange string, length int64) (err error) {
	var last int64
	if contentRange == "" {
		if a.Size = length; length < 0 || length > mostBytesWithoutRanges {
			err = fmt.Errorf("the server sends only whole files, which will do only for those of a stated size "+
				"up to %d MiB; copy it to this machine first", mostBytesWithoutRanges>>20)
		}
	} else if _, err = fmt.Sscanf(contentRange, "bytes %d-%d/%d", &a.start, &last, &a.Size); err != nil || a.Size < 0 {
		err = errors.New("the server does not say how large it is")
	}
	if err != nil {
		_ = a.body.Close() // It was only read.
	}
	return err
}

// read fills p from the body, and tells progress of the bytes as they come.
func (a *answer) read(p []byte, offset int64, progress func(int)) error {
	if a.start > offset {
		return errors.New("the server sent another range than was asked for")
	}
	body := counted{a.body, progress}
	_, err := io.CopyN(io.Discard, body, offset-a.start)
	if err == nil {
		_, err = io.ReadFull(body, p)
	}
	if err != nil {
		return &broken{err}
	}
	return nil
}

type counted struct {
	io.Reader
	progress func(int)
}

func (c counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.progress(n)
	return n, err
}

// sent counts a request that is about to leave.
func sent(ctx context.Context) { catalog.MeterOf(ctx).Requests.Add(1) }
