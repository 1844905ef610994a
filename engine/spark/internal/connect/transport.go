package connect

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const (
	servicePath = "/spark.connect.SparkConnectService/"
	dialTimeout = 10 * time.Second
	// retryPause is the time between two attempts at a call, and at a connection.
	retryPause = 250 * time.Millisecond
	// windowBytes is how much the server may send ahead of what we have read. With chunkBytes, it keeps the bytes
	// that a dropped connection can lose below the 10 MB that Spark holds for sending again.
	windowBytes = 4 << 20
)

// Timing says how a client waits. Only tests change it.
type Timing struct {
	// Patience is how long a lost connection is tried again. A query that has run for longer is worth more: it is
	// tried for as long as it has run, up to MostPatience.
	Patience, MostPatience time.Duration
	// Heartbeat is the time between the calls that keep a running query's session alive.
	Heartbeat time.Duration
	// Renewal is how long a response may wait for its reader before the stream is attached anew.
	Renewal time.Duration
}

// Client makes the gRPC calls of any number of sessions.
type Client struct {
	Timing Timing

	address    Address
	connection *grpc.ClientConn
	// reached is set once the server has answered. Until then a failure is more likely a wrong address, and is not
	// tried again.
	reached atomic.Bool
}

// NewClient does not connect: the first call does.
func NewClient(address Address) (*Client, error) {
	security := insecure.NewCredentials()
	if address.tls {
		security = credentials.NewTLS(nil)
	}
	return newClient(address, security)
}

func newClient(address Address, security credentials.TransportCredentials) (*Client, error) {
	connection, err := grpc.NewClient("passthrough:///"+net.JoinHostPort(address.host, address.port),
		grpc.WithTransportCredentials(security),
		grpc.WithUserAgent(address.userAgent),
		grpc.WithNoProxy(),
		grpc.WithInitialWindowSize(windowBytes),
		grpc.WithInitialConnWindowSize(windowBytes),
		grpc.WithDefaultCallOptions(grpc.ForceCodec(codec{}), grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: retryPause, Multiplier: 1.5, MaxDelay: time.Second},
			MinConnectTimeout: dialTimeout,
		}),
		// Spark hangs up on a client that pings more often than every five minutes. The timeout also bounds the wait
		// for TCP to acknowledge a heartbeat, which is how a vanished server is noticed.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 6 * time.Minute, Timeout: 20 * time.Second}),
		grpc.WithIdleTimeout(time.Minute),
	)
	timing := Timing{
		Patience: 15 * time.Second, MostPatience: 10 * time.Minute,
		Heartbeat: 5 * time.Second, Renewal: 30 * time.Second,
	}
	return &Client{Timing: timing, address: address, connection: connection}, err
}

// Close drops the connection, and ends any call that still uses it.
func (c *Client) Close() { _ = c.connection.Close() }

// codec passes encoded messages through gRPC as they are.
type codec struct{}

func (codec) Name() string { return "proto" }

func (codec) Marshal(message any) ([]byte, error) { return message.(Message), nil }

func (codec) Unmarshal(data []byte, into any) error {
	if !Message(data).wellFormed() {
		return errors.New("a message is damaged")
	}
	*into.(*Message) = data
	return nil
}

// callOnce makes a request that has one response. Its error is gRPC's.
func (c *Client) callOnce(ctx context.Context, method string, request Message) (response Message, err error) {
	ctx = metadata.NewOutgoingContext(ctx, c.address.headers)
	if err = c.connection.Invoke(ctx, servicePath+method, request, &response); err == nil {
		c.reached.Store(true)
	}
	return response, err
}

// open makes a request that has a stream of responses, which lasts until ctx ends. Its error is gRPC's.
func (c *Client) open(ctx context.Context, method string, request Message) (grpc.ClientStream, error) {
	ctx = metadata.NewOutgoingContext(ctx, c.address.headers)
	stream, err := c.connection.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, servicePath+method)
	if err != nil {
		return nil, err
	}
	if err := stream.SendMsg(request); err != nil {
		return nil, err
	}
	return stream, stream.CloseSend()
}

// isTransient reports whether a call that failed may succeed if it is made again.
func (c *Client) isTransient(err error) bool {
	s := status.Convert(err)
	switch s.Code() {
	case codes.Unavailable:
		return c.reached.Load()
	case codes.Internal:
		// A proxy resets a stream when it loses its own connection.
		return strings.Contains(s.Message(), "RST_STREAM") || conditionOf(s.Message()) == "INVALID_CURSOR.DISCONNECTED" ||
			detail(s, "RetryInfo") != nil
	}
	return detail(s, "RetryInfo") != nil
}

// pause waits before the next attempt, and reports whether there is to be one.
func pause(ctx context.Context, giveUp time.Time) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(retryPause):
		return time.Now().Before(giveUp)
	}
}

// explain words a failure of the connection or of access. It gives nil for a failure that Spark itself reported.
// The cause is not wrapped, so that its text is seen only scrubbed.
func (c *Client) explain(s *status.Status) error {
	var format string
	switch code, text := s.Code(), s.Message(); {
	case code == codes.Unauthenticated || code == codes.PermissionDenied:
		format = "Spark at %s refused access: %s; check the token in the address"
	case strings.Contains(text, "unexpected HTTP status code") && !c.reached.Load():
		format = "%s is no Spark Connect server, or wants another token: %s"
	case code == codes.Unimplemented:
		format = "%s does not serve this Spark Connect call: %s"
	case strings.Contains(text, "failed to verify certificate"):
		format = "cannot trust the server at %s: %s; " +
			"check the host's name, and name a private authority's certificate in SSL_CERT_FILE"
	case c.isTransient(s.Err()):
		format = "lost the connection to Spark at %s, and could not restore it: %s; " +
			"any rows so far are incomplete, so run the query again"
	case code == codes.Unavailable:
		format = "cannot reach Spark at %s: %s; " +
			"check the address, that the Connect server runs, and whether it needs use_ssl=true"
	default:
		return nil
	}
	cause := s.Message()
	if _, inner, wrapped := strings.Cut(cause, `connection error: desc = "`); wrapped {
		cause = strings.TrimPrefix(strings.TrimSuffix(inner, `"`), "transport: ")
	}
	return fmt.Errorf(format, c.address, c.address.Scrub(strings.TrimPrefix(cause, "Error while dialing: ")))
}
