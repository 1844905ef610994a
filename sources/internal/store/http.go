package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
)

// tune lets a transport keep a connection for each request in flight. Ranges are of the bytes as they are stored,
// so it must not ask for compression.
func tune(transport *http.Transport) {
	transport.MaxIdleConnsPerHost, transport.DisableCompression = MostRequests, true
}

// stayOnServer follows a redirect only within the server that the user named.
func stayOnServer(next *http.Request, earlier []*http.Request) error {
	const mostRedirects = 10
	named := earlier[0].URL
	if next.URL.Scheme != named.Scheme || next.URL.Host != named.Host || len(earlier) > mostRedirects {
		return http.ErrUseLastResponse
	}
	sent(next.Context())
	return nil
}

// webClient gives the URL that a path stands for, or "", and the client for it.
func (c *Client) webClient(path string) (string, *http.Client) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.web == nil {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		tune(transport)
		c.web = &http.Client{Transport: transport, CheckRedirect: stayOnServer}
	}
	return c.named[path], c.web
}

func (c *Client) getHTTP(ctx context.Context, path, span, tag string) (answer, error) {
	address, client := c.webClient(path)
	if address == "" {
		return answer{}, errors.New("an HTTP URL is read only if it is given as a source, or named in the query")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Host == "" {
		return answer{}, errors.New("it is not a valid URL") // The library's message would quote it.
	}
	request.Header.Set("Range", span)
	if tag != "" {
		request.Header.Set("If-Match", tag)
	}
	sent(ctx)
	response, err := client.Do(request)
	if err != nil {
		return answer{}, &broken{err}
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		_ = response.Body.Close() // It was only read.
		return answer{}, explainHTTP(response)
	}
	header := response.Header
	a := answer{Info: Info{Path: path}, body: response.Body}
	a.Version.tag = cmp.Or(header.Get("ETag"), header.Get("Last-Modified"))
	a.Modified, _ = http.ParseTime(header.Get("Last-Modified")) // It is zero if the server gives none.
	err = a.locate(header.Get("Content-Range"), response.ContentLength)
	return a, err
}

func explainHTTP(response *http.Response) error {
	r := newRefusal(response)
	target, err := response.Location()
	switch {
	case r.isDenial():
		r.message = "access is denied: " + r.message + "; if the URL is signed, it may have expired"
	case r.status == http.StatusNotFound:
		r.message = "there is no such file: " + r.message
	case err == nil:
		bare := url.URL{Scheme: target.Scheme, Host: target.Host, Path: target.Path}
		r.message = fmt.Sprintf("it redirects to %s, and only the server that you name is contacted; "+
			"to read from there, name the URL that `curl -I` shows as its Location", &bare)
	}
	return r
}
