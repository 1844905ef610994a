package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// patience bounds the wait for a screen, generating data included.
const patience = 15 * time.Minute

// terminal is a size and a theme.
type terminal struct {
	columns, rows int
	theme         string
}

var usual = terminal{120, 36, "dark"}

// studio runs daftui in a tmux server of its own. After an error, its methods do nothing.
type studio struct {
	// work holds the binary, the socket, and the settings and history.
	work, out string
	// command and theme are those of the daftui that is running.
	command, theme string
	err            error
}

func (s *studio) tmux(args ...string) string {
	if s.err != nil {
		return ""
	}
	server := []string{"-u", "-f", "/dev/null", "-S", filepath.Join(s.work, "socket")}
	output, err := exec.Command("tmux", append(server, args...)...).CombinedOutput()
	if err != nil {
		s.err = fmt.Errorf("tmux %s: %w: %s", args[0], err, output)
	}
	return string(output)
}

func (s *studio) binary() string { return filepath.Join(s.work, "daftui") }

// start replaces the running daftui by one with other arguments.
func (s *studio) start(t terminal, args ...string) {
	s.command, s.theme = "daftui "+strings.Join(args, " "), t.theme
	s.resize(t.columns, t.rows)
	s.tmux(append([]string{
		"respawn-pane", "-k", "-c", s.work, "env", "-u", "NO_COLOR",
		"TERM=xterm-256color", "COLORTERM=truecolor", "DAFTUI_THEME=" + t.theme,
		"XDG_CONFIG_HOME=" + filepath.Join(s.work, "config"), "XDG_STATE_HOME=" + filepath.Join(s.work, "state"),
		s.binary(),
	}, args...)...)
	s.await(`^.*(planned|done)`)
	time.Sleep(300 * time.Millisecond) // The tables and the history arrive a little later.
}

func (s *studio) resize(columns, rows int) {
	s.tmux("resize-window", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows))
}

func (s *studio) capture() string { return s.tmux("capture-pane", "-p", "-e", "-N") }

func (s *studio) press(keys ...string) {
	for _, key := range keys {
		s.tmux("send-keys", key)
		time.Sleep(120 * time.Millisecond)
	}
}

// await polls until the screen matches a pattern, and returns each different screen on the way.
func (s *studio) await(pattern string) []string {
	var screens []string
	wanted := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(patience); s.err == nil; time.Sleep(50 * time.Millisecond) {
		screen := s.capture()
		if len(screens) == 0 || screen != screens[len(screens)-1] {
			screens = append(screens, screen)
		}
		if wanted.MatchString(ansi.Strip(screen)) {
			break
		}
		if time.Now().After(deadline) || strings.Contains(screen, "✗") || strings.Contains(screen, "Pane is dead") {
			s.err = fmt.Errorf("%q did not appear on\n%s", pattern, ansi.Strip(screen))
		}
	}
	return screens
}

// run presses r, and returns the screens from the start of the query to its end.
func (s *studio) run() []string {
	s.tmux("send-keys", "r")
	return s.await(`^.*✓ done`)
}

// check refuses a screen that shows a path of this machine.
func (s *studio) check(screen string) bool {
	home, _ := os.UserHomeDir()
	here, _ := os.Getwd()
	for _, path := range []string{s.work, here, home + "/", os.TempDir() + "/"} {
		if s.err == nil && strings.Contains(ansi.Strip(screen), path) {
			s.err = fmt.Errorf("the path %s is on\n%s", path, ansi.Strip(screen))
		}
	}
	return s.err == nil
}

func (s *studio) shoot(name string) { s.save(name, s.capture()) }

func (s *studio) save(name, screen string) {
	if s.check(screen) {
		path := filepath.Join(s.out, name+".png")
		s.err = picture{screen, s.command, s.theme}.paint(path, stillFont)
		fmt.Println(path)
	}
}

func (s *studio) film(frames *[]frame, screen string, shown time.Duration) {
	if s.check(screen) {
		*frames = append(*frames, frame{picture{screen, s.command, s.theme}, shown})
	}
}
