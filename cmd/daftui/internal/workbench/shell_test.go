package workbench

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/daftui/daftui/ui"
)

func TestAShellReadsACommandBackFromTheScreen(t *testing.T) {
	words := []string{
		"plain", "", "#shop", "=x", "~", "*", "it's", "a b", `$(false) "\`, "{a,b}", "été", "two\nlines",
		"SELECT\r\n\t'a\\n'", "\x1b[2J7", "\xff", "\u202e",
	}
	lines := strings.Split(shellLine(words...), "\n")
	for i := range lines {
		lines[i] = ui.Safe(lines[i])
	}
	out, err := exec.CommandContext(t.Context(), "bash", "-c", `printf '%s\0' `+strings.Join(lines, "\n")).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
		t.Errorf("it read %q: %v", got, err)
	}
}
