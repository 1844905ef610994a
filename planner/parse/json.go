package parse

import (
	"slices"
	"strconv"
	"strings"
)

// treeReader reads libpg_query's JSON, which is well formed and has no white
// space. The library's protobuf form would give typed structs, but setting up
// their reflection costs every process milliseconds, and a long list takes
// several times as long to write and read.
type treeReader struct {
	json string
	at   int
	// fields is a stack of those of the objects being read.
	fields []field
	// finish sees each node once it is complete, with its offset as in the JSON.
	finish func(*node)
}

// object reads {"Kind":{fields}} or {fields}. Only kinds start with a capital.
func (r *treeReader) object() *node {
	n := &node{at: noToken}
	wrapped := r.json[r.at+1] == '"' && 'A' <= r.json[r.at+2] && r.json[r.at+2] <= 'Z'
	if wrapped {
		r.at++
		n.kind = r.key()
	}
	base := len(r.fields)
	for r.at++; r.more('}'); {
		f := field{name: r.key()}
		r.value(&f)
		if f.name == "location" {
			offset, _ := strconv.Atoi(f.text)
			n.at = int32(offset)
		} else {
			r.fields = append(r.fields, f)
		}
	}
	n.fields, r.fields = slices.Clone(r.fields[base:]), r.fields[:base]
	if wrapped {
		r.at++
	}
	r.finish(n)
	return n
}

// more steps over a comma, or over the closing character and gives false.
func (r *treeReader) more(closing byte) bool {
	c := r.json[r.at]
	if c == ',' || c == closing {
		r.at++
	}
	return c != closing
}

func (r *treeReader) key() string {
	key := r.text()
	r.at++
	return key
}

func (r *treeReader) value(f *field) {
	switch r.json[r.at] {
	case '{':
		f.node = r.object()
	case '[':
		for r.at++; r.more(']'); {
			var item field
			r.value(&item)
			f.list = append(f.list, item.node)
		}
	case '"':
		f.text = r.text()
	default:
		start := r.at
		for r.json[r.at] != ',' && r.json[r.at] != '}' && r.json[r.at] != ']' {
			r.at++
		}
		f.text = r.json[start:r.at]
	}
}

func (r *treeReader) text() string {
	start, escaped := r.at, false
	for r.at++; r.json[r.at] != '"'; r.at++ {
		if r.json[r.at] == '\\' {
			r.at, escaped = r.at+1, true
		}
	}
	r.at++
	if !escaped {
		return r.json[start+1 : r.at-1]
	}
	// The escapes that libpg_query writes are all Go's too.
	text, _ := strconv.Unquote(strings.ToValidUTF8(r.json[start:r.at], "\ufffd"))
	return text
}
