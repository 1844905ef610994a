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
var patterns = sync.OnceValue(func() (p struct{ url, password, user, parameter, sourceInSQL *regexp.Regexp }) {
	// A URL that was cleaned as a path has only one slash after its scheme.
	p.url = regexp.MustCompile(`[a-zA-Z][\w+.-]*://?[^\s/]\S*`)
	// A secret key can hold slashes, so a password runs to the last @. In a URL that was cut short it runs to the end.
	// A colon before a port starts no password. \x60 is a backtick.
	const scheme, notPort = `^[^/]*/+`, `[^\d/?;#'"\x60,)\]:]`
	p.password = regexp.MustCompile(scheme + `([^/\[:?;]*:(?:\d*@|\d*` + notPort + `.*@|/.*@)` +
		`|[^/\[:?;@]*:` + notPort + `[^@'"]*$)`)
	p.user = regexp.MustCompile(scheme + `([^/?;]*@)`)
	p.parameter = regexp.MustCompile(`[?&;][\w.-]+=([^&;'"\x60]*)`)
	p.sourceInSQL = regexp.MustCompile(`(?i)\bread_\w+\s*\((?:[^')]|'[^']*')*(?:'[^']*$)?` +
		`|\b(?:from|join)\s+['"\x60]\S*|\w\.\x60\S*`)
	return p
})

// Text masks the user, the password and the values of the parameters in each URL.
func Text(text string) string {
	if !strings.Contains(text, ":/") {
		return text
	}
	return patterns().url.ReplaceAllStringFunc(text, maskURL)
}

func maskURL(url string) string {
	if strings.Contains(url, "://HOST:PORT") { // A message that shows how to write an address.
		return url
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
	if login != nil {
		mask(login[2], len(strings.TrimSuffix(url[:login[3]], "@")))
	}
	for _, value := range p.parameter.FindAllStringSubmatchIndex(url, -1) {
		mask(value[2], value[3])
	}
	return string(masked)
}

// SQL masks the URLs that a query reads from: in a call such as read_parquet, and after FROM or JOIN.
// Other URLs are the query's own values, and stay, so that the query can be run again from its record.
func SQL(sql string) string {
	if !strings.Contains(sql, "://") {
		return sql
	}
	return patterns().sourceInSQL.ReplaceAllStringFunc(sql, Text)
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
