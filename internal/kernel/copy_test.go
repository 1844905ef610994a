package kernel

import (
	"strings"
	"testing"
)

func TestCopyTextStaysInItsRoom(t *testing.T) {
	source := strings.Repeat("0123456789abcdefg", 500) // It spans pages of memory.
	for start := 0; start < len(source)-40; start += 7 {
		text, block := source[start:start+start%40], []byte(strings.Repeat(".", 100))
		room := len(text) + start%37
		CopyText(block[:room], text)
		if string(block[:len(text)]) != text || strings.Trim(string(block[room:]), ".") != "" {
			t.Fatalf("copying %q to %d bytes left %q", text, room, block)
		}
	}
}
