// Package connect is a small client of Spark Connect: the few calls that run
// and explain SQL, with their progress and metrics.
package connect

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/grpc/metadata"
)

const (
	scheme      = "sc://"
	defaultPort = "15002"
)

var (
	hostPattern   = regexp.MustCompile(`^(?:([\w.-]+)|\[([0-9a-fA-F:.]+)\])(?::(\d+))?$`)
	headerPattern = regexp.MustCompile(`^[\w.-]+$`)
	valuePattern  = regexp.MustCompile(`^[ -~]*$`)
)

// Address is a parsed connection string. It prints without its parameters.
type Address struct {
	host, port string
	tls        bool
	user       string
	userAgent  string
	// headers go with every call. secrets are those of their values that no message may show.
	headers metadata.MD
	secrets []string
}

// ParseAddress reads sc://HOST[:PORT][/;NAME=VALUE...]. Its errors never quote
// the text, since a slip of the keyboard can put the token anywhere in it.
func ParseAddress(text string) (Address, error) {
	const form = "write sc://HOST:PORT, then any parameters as in sc://HOST:PORT/;use_ssl=true;token=TOKEN"
	rest, ok := strings.CutPrefix(text, scheme)
	if !ok {
		return Address{}, errors.New("a Spark Connect address begins with sc://; " + form)
	}
	parts := strings.Split(rest, ";")
	match := hostPattern.FindStringSubmatch(strings.TrimSuffix(parts[0], "/"))
	if match == nil {
		return Address{}, errors.New("the Spark Connect address has no valid host and port; " + form)
	}
	a := Address{
		host: match[1] + match[2], port: defaultPort,
		user: os.Getenv("USER"), userAgent: "daftui", headers: metadata.MD{},
	}
	if match[3] != "" {
		if port, err := strconv.ParseUint(match[3], 10, 16); err != nil || port == 0 {
			return Address{}, errors.New("the port of the Spark Connect address must be from 1 to 65535")
		}
		a.port = match[3]
	}
	parameters := map[string]string{"token": os.Getenv("SPARK_CONNECT_AUTHENTICATE_TOKEN")}
	for i, part := range parts[1:] {
		if part == "" {
			continue
		}
		name, escaped, found := strings.Cut(part, "=")
		value, err := url.PathUnescape(escaped)
		if !found || err != nil || !headerPattern.MatchString(name) || !valuePattern.MatchString(value) {
			return Address{}, fmt.Errorf("parameter %d of the Spark Connect address is not "+
				"NAME=VALUE with a URL-encoded ASCII value", i+1)
		}
		parameters[strings.ToLower(name)] = value
	}
	if err := a.apply(parameters); err != nil {
		return Address{}, err
	}
	return a, nil
}

func (a *Address) apply(parameters map[string]string) error {
	for name, value := range parameters {
		switch name {
		case "token", "use_ssl", "grpc_max_message_size":
		case "user_id":
			a.user = value
		case "user_agent":
			a.userAgent = value
		case "session_id":
			return errors.New("remove session_id from the Spark Connect address: " +
				"daftui changes settings and views, so it opens sessions of its own")
		default:
			a.headers.Set(name, value)
			// A header may hold a credential; a short value would blank out ordinary words.
			if len(value) >= 8 {
				a.secrets = append(a.secrets, value)
			}
		}
	}
	token, ssl := parameters["token"], strings.ToLower(parameters["use_ssl"])
	if ssl != "" && ssl != "true" && ssl != "false" {
		return errors.New("use_ssl in the Spark Connect address must be true or false")
	}
	// As in Spark's own clients, a token leaves this machine only under TLS.
	a.tls = ssl == "true" || token != "" && !a.isLoopback()
	if a.tls && ssl == "false" {
		return errors.New("a token is sent to another machine only under TLS: " +
			"remove use_ssl=false from the Spark Connect address")
	}
	if token != "" {
		a.headers.Set("Authorization", "Bearer "+token)
		a.secrets = append(a.secrets, token, url.QueryEscape(token))
	}
	return nil
}

func (a Address) isLoopback() bool {
	return strings.EqualFold(a.host, "localhost") || net.ParseIP(a.host).IsLoopback()
}

func (a Address) String() string { return scheme + net.JoinHostPort(a.host, a.port) }

// Scrub removes the address's secrets from text that the server or a proxy wrote.
func (a Address) Scrub(text string) string {
	for _, secret := range a.secrets {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return text
}
