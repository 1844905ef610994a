// Package redact masks the credentials in URLs, so that they reach no record, history or message.
// Each masked byte becomes a *, so offsets into the text stay valid.
package redact

import (
	"reflect"
	"regexp"
	"strings"
	"sync"
)

// patterns are compiled on first use, to keep the program's start quick.
var patterns = sync.OnceValue(func() (p struct {
	url, password, user, parameter, query, token, keyword *regexp.Regexp
}) {
	// A URL that was cleaned as a path has only one slash after its scheme, and SQLite's file: needs none.
	p.url = regexp.MustCompile(`(?:[a-zA-Z][\w+.-]*://?|\bfile:/*)[^\s/]\S*`)
	// A secret key can hold slashes, so a password runs to the last @. In a URL that was cut short it runs to the end.
	// A colon before a port starts no password. \x60 is a backtick.
	const scheme, notPort = `^[^/]*/+`, `[^\d/?;#'"\x60,)\]:]`
	p.password = regexp.MustCompile(scheme + `([^/\[:?;]*:(?:\d*@|\d*` + notPort + `.*@|/.*@)` +
		`|[^/\[:?;@]*:` + notPort + `[^@'"]*$)`)
	p.user = regexp.MustCompile(scheme + `([^/?;]*@)`)
	p.parameter = regexp.MustCompile(`[?&;][\w.-]+=([^&;'"\x60]*)`)
	// An HTTP URL is no glob, so its parameters can have any name, or none. Their values can hold semicolons.
	p.query = regexp.MustCompile(`[?&#][^=&'"\x60]*=([^&'"\x60]*)`)
	p.token = regexp.MustCompile(`[?&]([^=&'"\x60]+)(?:$|['"\x60&])`)
	// A database's address can also be a list of keywords, as in host=db password=x.
	p.keyword = regexp.MustCompile(`(?i)\b(?:password|pwd)=[^\s&;'"\x60]+`)
	return p
})

// Text masks the user, the password and the values of the parameters in each URL, and what follows password=.
func Text(text string) string {
	if !mayHoldCredentials(text) {
		return text
	}
	text = patterns().url.ReplaceAllStringFunc(text, maskURL)
	return patterns().keyword.ReplaceAllStringFunc(text, func(pair string) string {
		keyword, value, _ := strings.Cut(pair, "=")
		return keyword + "=" + strings.Repeat("*", len(value))
	})
}

// mayHoldCredentials spares most texts the patterns.
func mayHoldCredentials(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, ":/") || strings.Contains(text, "file:") ||
		strings.Contains(text, "password=") || strings.Contains(text, "pwd=")
}

func maskURL(url string) string {
	if strings.Contains(url, "://HOST:PORT") { // A message that shows how to write an address.
		return url
	}
	if strings.HasSuffix(url, "*:") { // A message goes on after a URL that is masked already.
		return maskURL(url[:len(url)-1]) + ":"
	}
	p, masked := patterns(), []byte(url)
	mask := func(from, to int) {
		for i := from; i < to; i++ {
			masked[i] = '*'
		}
	}
	login := p.password.FindStringSubmatchIndex(url)
	// A user without a password is often a token, but in Azure's URLs it is the container.
	if login == nil && !strings.HasPrefix(url, "abfs") && !strings.HasPrefix(url, "wasb") {
		login = p.user.FindStringSubmatchIndex(url)
	}
	if login != nil && !strings.HasPrefix(url, "file:") {
		mask(login[2], len(strings.TrimSuffix(url[:login[3]], "@")))
	}
	for _, value := range p.parameter.FindAllStringSubmatchIndex(url, -1) {
		mask(value[2], value[3])
	}
	if strings.HasPrefix(strings.ToLower(url), "http") {
		for _, pattern := range []*regexp.Regexp{p.query, p.token} {
			for _, value := range pattern.FindAllStringSubmatchIndex(url, -1) {
				mask(value[2], value[3])
			}
		}
	}
	return string(masked)
}

// Error gives an error whose message is masked, and which still wraps err.
func Error(err error) error {
	if err == nil || Text(err.Error()) == err.Error() {
		return err
	}
	return masked{err}
}

type masked struct{ cause error }

func (m masked) Error() string { return Text(m.cause.Error()) }

func (m masked) Unwrap() error { return m.cause }

// All masks every string that a pointer leads to. It goes by reflection, so that no field added later is forgotten.
func All(pointer any) { maskValue(reflect.ValueOf(pointer)) }

func maskValue(value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		if text := Text(value.String()); text != value.String() {
			value.SetString(text)
		}
	case reflect.Pointer:
		maskValue(value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			maskValue(value.Index(i))
		}
	case reflect.Map:
		for key, entry := range value.Seq2() {
			own := reflect.New(entry.Type()).Elem()
			own.Set(entry)
			maskValue(own)
			value.SetMapIndex(key, own)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				maskValue(field)
			}
		}
	}
}
