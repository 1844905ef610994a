package connect

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const (
	servicePath = "/spark.connect.SparkConnectService/"
	dialTimeout = 10 * time.Second
	// A gRPC frame is a compression flag, a 32-bit length and a message.
	frameHeaderBytes = 5
)

// The gRPC status codes that change what the user is told.
const (
	codePermissionDenied = 7
	codeUnimplemented    = 12
	codeUnavailable      = 14
	codeUnauthenticated  = 16
)

// ServerError is a failure that Spark itself reported.
type ServerError struct{ Message string }

func (e *ServerError) Error() string { return e.Message }

// Client makes gRPC calls over the standard library's HTTP/2. grpc-go would add
// its start-up time to every run of the program, most of which never see Spark.
type Client struct {
	address   Address
	transport *http.Transport
}

// NewClient does not connect: the first call does.
func NewClient(address Address) *Client {
	var protocols http.Protocols
	protocols.SetHTTP2(true)
	protocols.SetUnencryptedHTTP2(true)
	// TCP probes notice a vanished server. HTTP/2 pings would too, but gRPC
	// servers hang up on a client that sends them often.
	probes := net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 4}
	dialer := net.Dialer{Timeout: dialTimeout, KeepAliveConfig: probes}
	return &Client{address, &http.Transport{
		Protocols:           &protocols,
		DialContext:         dialer.DialContext,
		TLSHandshakeTimeout: dialTimeout,
		DisableCompression:  true,
	}}
}

// Close drops the connection once no call uses it.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// call makes a request that has one response.
func (c *Client) call(ctx context.Context, method string, request Message) (Message, error) {
	var response Message
	err := c.stream(ctx, method, request, func(m Message) error {
		response = m
		return nil
	})
	return response, err
}

// stream hands each response to receive. It returns nil only if the server said that there were no more.
func (c *Client) stream(ctx context.Context, method string, request Message, receive func(Message) error) error {
	response, err := c.post(ctx, method, request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return c.failure(ctx, "cannot trust the server at %s: %s; "+
			"check the host's name, and name a private authority's certificate in SSL_CERT_FILE", err)
	}
	if err != nil {
		return c.failure(ctx, "cannot reach Spark at %s: %s; "+
			"check the address, that the Connect server runs, and whether it needs use_ssl=true", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return c.failure(ctx, "%s answered HTTP %s; check the token, and that this is the Spark Connect port",
			errors.New(response.Status))
	}
	for {
		message, err := readFrame(response.Body)
		if err == io.EOF { //nolint:errorlint // Only the bare value is a clean end.
			return c.status(ctx, response)
		}
		if err != nil {
			return c.lost(ctx, err)
		}
		if err := receive(message); err != nil {
			return err
		}
	}
}

func (c *Client) post(ctx context.Context, method string, message Message) (*http.Response, error) {
	host := net.JoinHostPort(c.address.host, c.address.port)
	target := url.URL{Scheme: "http", Host: host, Path: servicePath + method}
	if c.address.tls {
		target.Scheme = "https"
	}
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(frame))
	if err != nil {
		return nil, err
	}
	request.Header = c.address.headers.Clone()
	request.Header.Set("Content-Type", "application/grpc")
	request.Header.Set("Te", "trailers")
	request.Header.Set("User-Agent", c.address.userAgent)
	return c.transport.RoundTrip(request)
}

// readFrame sets no limit on a message's size, and allocates only as the bytes arrive.
func readFrame(body io.Reader) (Message, error) {
	var header [frameHeaderBytes]byte
	if _, err := io.ReadFull(body, header[:]); err != nil {
		return nil, err
	}
	if header[0] != 0 {
		return nil, errors.New("the answer is not plain gRPC")
	}
	length := int64(binary.BigEndian.Uint32(header[1:]))
	message := bytes.NewBuffer(make([]byte, 0, min(length, 8<<20)+bytes.MinRead))
	if _, err := io.CopyN(message, body, length); err != nil {
		return nil, fmt.Errorf("a message was cut short (%w)", err)
	}
	if !Message(message.Bytes()).wellFormed() {
		return nil, errors.New("a message is damaged")
	}
	return message.Bytes(), nil
}

// status reads the outcome of a call, which is in the headers if there was no message.
func (c *Client) status(ctx context.Context, response *http.Response) error {
	fields := response.Trailer
	if fields.Get("Grpc-Status") == "" {
		fields = response.Header
	}
	code, err := strconv.Atoi(fields.Get("Grpc-Status"))
	if err != nil {
		return c.lost(ctx, errors.New("the answer ended without a gRPC status"))
	}
	message := fields.Get("Grpc-Message")
	if decoded, err := url.PathUnescape(message); err == nil {
		message = decoded
	}
	if message == "" {
		message = fmt.Sprintf("gRPC status %d", code)
	}
	switch code {
	case 0:
		return nil
	case codeUnauthenticated, codePermissionDenied:
		return c.failure(ctx, "Spark at %s refused access: %s; check the token in the address", errors.New(message))
	case codeUnimplemented:
		return c.failure(ctx, "%s does not serve this Spark Connect call: %s", errors.New(message))
	case codeUnavailable:
		return c.lost(ctx, errors.New(message))
	default:
		return &ServerError{c.address.Scrub(message)}
	}
}

func (c *Client) lost(ctx context.Context, cause error) error {
	return c.failure(ctx, "lost the connection to Spark at %s: %s; "+
		"any rows so far are incomplete, so run the query again", cause)
}

// failure fills format with the address and the cause.
// The cause is not wrapped, so that its text is seen only scrubbed.
func (c *Client) failure(ctx context.Context, format string, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf(format, c.address, c.address.Scrub(cause.Error()))
}
