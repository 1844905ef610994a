package function

import (
	"crypto/md5"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/daftui/daftui/internal/types"
)

func encodingTopic() topic {
	ofBytes := func(f func(dst, data []byte) []byte) []form {
		kernel := each1(func(c *Call, s string) string { return c.keep(f(c.buffer(), bytesOf(s))) })
		return []form{takes{text}.gives(text, kernel), takes{blob}.gives(text, kernel)}
	}
	return topic{title: "Formatting and encoding", kind: KindScalar, definitions: []definition{
		{
			names:   "printf",
			usage:   "printf(pattern, x, ...)",
			example: "printf('%s: %05.1f%%', 'hit', 9.35)",
			forms:   []form{anyValues(1, prepared(0, compilePrintf, printf)).fallible()},
			doc: "Fills in `%s`, `%d`, `%f`, `%e`, `%g`, `%x` and `%o`, with C's flags, width and precision, and " +
				"`,` to group digits. " +
				"`%L` quotes a literal and `%I` a name, and `%2$s` takes the second value. NULL is the empty text.",
		},
		{
			names:   "format",
			usage:   "format(pattern, x, ...)",
			example: "format('{}: {:,.2f}', 'sum', 1234.5)",
			forms:   []form{anyValues(1, prepared(0, compileFormat, printf)).fallible()},
			doc: "`printf`, unless the pattern has DuckDB's fields in braces, such as `{}`, `{1}`, `{:>8}`, " +
				"`{:.2f}` or `{:,}`.",
		},
		{
			names:   "to_char",
			usage:   "to_char(number, pattern)",
			example: "to_char(1234.5, 'FM9,999.00')",
			doc: "A number in a pattern of `9`, `0`, `,` and `.`, with a place for the sign. " +
				"`FM` drops the padding.",
			forms: []form{toCharForm},
		},
		{
			names:   "quote_literal quote",
			usage:   "quote_literal(text)",
			doc:     "The text as an SQL literal, in quotes.",
			example: "quote_literal('it''s')",
			forms: []form{
				takes{text}.gives(text, pure1(func(s string) string { return types.TextValue(s).SQL() })),
			},
		},
		{
			names:   "md5",
			usage:   "md5(text); md5(blob)",
			doc:     "The MD5 digest, in hexadecimal.",
			example: "md5('abc')",
			forms: ofBytes(func(dst, data []byte) []byte {
				sum := md5.Sum(data)
				return hex.AppendEncode(dst, sum[:])
			}),
		},
		{
			names:   "sha256",
			usage:   "sha256(text); sha256(blob)",
			doc:     "The SHA-256 digest, in hexadecimal.",
			example: "left(sha256('abc'), 16)",
			forms: ofBytes(func(dst, data []byte) []byte {
				sum := sha256.Sum256(data)
				return hex.AppendEncode(dst, sum[:])
			}),
		},
		{
			names:   "hex",
			usage:   "hex(text); hex(blob)",
			doc:     "The bytes in hexadecimal, in upper case.",
			example: "hex('é')",
			forms:   ofBytes(func(dst, data []byte) []byte { return appendUpperHex(dst, data) }),
		},
		{
			names:   "unhex from_hex",
			usage:   "unhex(text)",
			doc:     "The bytes that hexadecimal digits spell, or NULL.",
			example: "unhex('0AFF')",
			forms:   []form{takes{text}.gives(blob, each1(unhex))},
		},
		{
			names:   "to_hex",
			usage:   "to_hex(integer)",
			doc:     "An integer in hexadecimal.",
			example: "to_hex(255)",
			forms: []form{
				takes{integer}.gives(text, each1(func(c *Call, n int64) string {
					return c.keep(strconv.AppendUint(c.buffer(), uint64(uint32(n)), 16))
				})),
				takes{bigint}.gives(text, each1(func(c *Call, n int64) string {
					return c.keep(strconv.AppendUint(c.buffer(), uint64(n), 16))
				})),
			},
		},
		{
			names:   "encode",
			usage:   "encode(blob, 'hex'); encode(blob, 'base64')",
			doc:     "Bytes as text.",
			example: "encode('abc', 'base64')",
			forms: []form{
				checking(takes{blob, text}.gives(text, prepared(1, lookUpCodec, encode)), 1, lookUpCodec),
			},
		},
		{
			names:   "decode",
			usage:   "decode(text, 'hex'); decode(text, 'base64')",
			doc:     "The bytes that such a text encodes.",
			example: "decode('YWJj', 'base64')",
			forms: []form{
				checking(takes{text, text}.gives(blob, prepared(1, lookUpCodec, decode)), 1, lookUpCodec).fallible(),
			},
		},
		{
			names:   "convert_to",
			usage:   "convert_to(text, 'UTF8')",
			doc:     "The bytes of a text.",
			example: "convert_to('é', 'UTF8')",
			forms:   []form{takes{text, text}.gives(blob, each2(convertUTF8)).fallible()},
		},
		{
			names:   "convert_from",
			usage:   "convert_from(blob, 'UTF8')",
			doc:     "The text that bytes spell.",
			example: `convert_from('\x616263', 'UTF8')`,
			forms: []form{
				takes{blob, text}.gives(text, each2(convertUTF8)).fallible(),
			},
		},
	}}
}

func appendUpperHex(dst, data []byte) []byte {
	out := hex.AppendEncode(dst, data)
	flipCase(out[len(dst):], 'a')
	return out
}

// bytesOf gives the bytes of a string without a copy. They must not be written.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

type codec struct {
	encode func(dst, src []byte) []byte
	decode func(dst, src []byte) ([]byte, error)
}

func lookUpCodec(name string) (codec, error) {
	switch strings.ToLower(name) {
	case "hex":
		return codec{hex.AppendEncode, hex.AppendDecode}, nil
	case "base64":
		return codec{base64.StdEncoding.AppendEncode, base64.StdEncoding.AppendDecode}, nil
	}
	return codec{}, fmt.Errorf("unknown encoding %s; use 'hex' or 'base64'", types.TextValue(name).Brief())
}

func encode(c *Call, k codec) string { return c.keep(k.encode(c.buffer(), bytesOf(at[string](c, 0)))) }

func decode(c *Call, k codec) string {
	out, err := k.decode(c.buffer(), bytesOf(at[string](c, 0)))
	if err != nil {
		c.fail(fmt.Errorf("%s is not valid %s", c.value(0).Brief(), at[string](c, 1)))
	}
	return c.keep(out)
}

func unhex(c *Call, digits string) string {
	out, err := hex.AppendDecode(c.buffer(), bytesOf(digits))
	if err != nil {
		c.null()
	}
	return c.keep(out)
}

func convertUTF8(c *Call, s, encoding string) string {
	if !strings.EqualFold(encoding, "UTF8") && !strings.EqualFold(encoding, "UTF-8") {
		c.fail(fmt.Errorf("unknown encoding %s; only 'UTF8' is supported", c.value(1).Brief()))
	} else if !utf8.ValidString(s) {
		c.fail(fmt.Errorf("%s is not valid UTF-8", c.value(0).Brief()))
	}
	return s
}
