package parse

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode gives the text of a query that is in UTF-8, or in UTF-16 with a byte order mark.
// It refuses other bytes, because a wrong guess at their encoding would change the query's literals.
// The error names the line, and the command that converts the file at path, which is empty if there is no file.
func Decode(content []byte, path string) (string, error) {
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator),
		content)
	refuse := func(at int, likely string) (string, error) {
		return "", fmt.Errorf("line %d of the query is not UTF-8; retype it, or if the whole query is in %s, run: %s",
			1+bytes.Count(text[:at], []byte("\n")), likely, convertCommand(likely, path))
	}
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return refuse(at, wideEncoding(content))
	}
	if err != nil {
		return refuse(len(text), "WINDOWS-1252")
	}
	// The UTF-16 decoder reports half a character only by putting U+FFFD in its place.
	if at := bytes.IndexRune(text, utf8.RuneError); at >= 0 && !utf8.Valid(content) {
		return "", fmt.Errorf("line %d of the query has a damaged UTF-16 character; retype it, and save it as UTF-8",
			1+bytes.Count(text[:at], []byte("\n")))
	}
	return string(text), nil
}

// wideEncoding names the likely encoding of text with zero bytes in it.
func wideEncoding(content []byte) string {
	switch {
	case bytes.Contains(content[:min(len(content), 4)], []byte{0, 0}):
		return "UTF-32"
	case content[0] == 0:
		return "UTF-16BE"
	}
	return "UTF-16LE"
}

func convertCommand(from, path string) string {
	command := "iconv -f " + from + " -t UTF-8"
	if path == "" {
		return command
	}
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	return command + " < " + quote(path) + " > " + quote(strings.TrimSuffix(path, ".sql")+".utf8.sql")
}
