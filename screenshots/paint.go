package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// Font sizes in points, at which a cell is a whole number of pixels wide.
const (
	stillFont = "15"
	filmFont  = "11.25"
)

// themes has the terminal's own colours.
var themes = map[string]struct{ foreground, background string }{
	"dark":  {"#d5dcf5", "#16171f"},
	"light": {"#1f2328", "#ffffff"},
}

// picture is a screen as tmux capture-pane -peN gives it, with the command that made it.
type picture struct{ screen, command, theme string }

// photograph runs inside the terminal. The terminal answers the query for its attributes only after it has taken
// in all that came before, and the pause lets it finish drawing.
const photograph = `printf '\e[?25l%s\e[c' "$(cat screen)"
read -rsd c
sleep 0.5
import -window "$WINDOWID" window.png
`

// paint shows the picture in a terminal on a virtual display, and writes a PNG file of its window.
// The terminal is Sakura: its VTE library draws lines and blocks without gaps, and does not clip a wide symbol.
func (p picture) paint(path, fontSize string) error {
	work, err := os.MkdirTemp("", "daftui-paint")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	theme := themes[p.theme]
	content := ansi.SetForegroundColor(theme.foreground) + ansi.SetBackgroundColor(theme.background) +
		"\x1b[2m $ " + p.command + "\x1b[0m\n\n" + strings.TrimSuffix(p.screen, "\n")
	for name, text := range map[string]string{"screen": content, "photograph": photograph} {
		if err := os.WriteFile(filepath.Join(work, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	lines, columns := strings.Split(content, "\n"), 0
	for _, line := range lines {
		columns = max(columns, ansi.StringWidth(line))
	}
	// The user's own display and terminal settings are kept out of it.
	err = execute("env", "-C", work, "LC_ALL=C.UTF-8", "XDG_CONFIG_HOME="+work, "GDK_BACKEND=x11", "NO_AT_BRIDGE=1",
		"GSETTINGS_BACKEND=memory", "xvfb-run", "-a", "-s", "-screen 0 3600x2200x24 -dpi 96",
		"sakura", "-c", strconv.Itoa(columns), "-r", strconv.Itoa(len(lines)), "-f", "JetBrains Mono "+fontSize,
		"-x", "bash photograph")
	if err != nil {
		return err
	}
	return execute("convert", filepath.Join(work, "window.png"), "-bordercolor", theme.background, "-border", "12",
		"+dither", "-colors", "256", "-strip", path)
}

// frame is a picture of a film, and how long it is shown.
type frame struct {
	picture
	shown time.Duration
}

// animate writes a GIF file, by way of a PNG file for each frame in the folder work.
func animate(path string, frames []frame, work string) error {
	var inputs []string
	for i, f := range frames {
		file := filepath.Join(work, fmt.Sprintf("frame-%d.png", i))
		if err := f.paint(file, filmFont); err != nil {
			return err
		}
		inputs = append(inputs, "-delay", strconv.Itoa(int(f.shown/(10*time.Millisecond))), file)
	}
	return execute("convert", slices.Concat(inputs, []string{"-loop", "0", "-layers", "OptimizeFrame", path})...)
}

func execute(program string, args ...string) error {
	if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}
