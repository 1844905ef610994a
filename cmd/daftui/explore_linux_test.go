package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
)

// pty runs the real program on a pseudo-terminal of 120x36.
type pty struct {
	testing.TB
	terminal *os.File
	command  *exec.Cmd
}

func (s *pty) check(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

// ownFolders keeps a program's data, history and settings out of the user's.
func ownFolders(home string) []string {
	return append(os.Environ(), "HOME="+home, "XDG_CACHE_HOME=", "XDG_STATE_HOME=", "XDG_CONFIG_HOME=",
		"TERM=xterm-256color", "DAFTUI_THEME=dark")
}

func startExplorer(t testing.TB, environment []string, args ...string) *pty {
	s := &pty{TB: t, command: exec.CommandContext(t.Context(), "daftui", args...)}
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	s.check(err)
	s.terminal = os.NewFile(uintptr(fd), "terminal")
	s.check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	s.check(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: 120, Row: 36}))
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	s.check(err)
	device, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	s.check(err)
	s.command.Stdin, s.command.Stdout, s.command.Stderr, s.command.Env = device, device, device, environment
	s.command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	s.check(s.command.Start())
	t.Cleanup(func() { _, _, _ = s.command.Wait(), device.Close(), s.terminal.Close() })
	s.press("", "planned")
	return s
}

// press types keys, and reads until what the program then draws matches a pattern.
func (s *pty) press(keys, pattern string) []string {
	s.Helper()
	wanted := regexp.MustCompile(pattern)
	s.check(s.terminal.SetReadDeadline(time.Now().Add(2 * time.Minute)))
	_, err := s.terminal.WriteString(keys)
	var drawn []byte
	for chunk := make([]byte, 1<<16); err == nil; {
		var n int
		n, err = s.terminal.Read(chunk)
		drawn = append(drawn, chunk[:n]...)
		if match := wanted.FindStringSubmatch(ansi.Strip(string(drawn))); match != nil {
			return match
		}
	}
	s.Fatalf("%v, and no %q in\n%s", err, pattern, ansi.Strip(string(drawn)))
	return nil
}

func (s *pty) isRaw() bool {
	var state *unix.Termios
	connection, err := s.terminal.SyscallConn()
	s.check(err)
	s.check(connection.Control(func(fd uintptr) { state, err = unix.IoctlGetTermios(int(fd), unix.TCGETS) }))
	s.check(err)
	return state.Lflag&unix.ECHO == 0
}

// busyQuery keeps every worker busy for hours, and returns no rows meanwhile.
const busyQuery = "SELECT count(*) FROM lineitem a, lineitem b, lineitem c WHERE a.l_comment || b.l_comment < " +
	"c.l_comment"

func TestTheExplorerGivesTheTerminalBack(t *testing.T) {
	environment := ownFolders(t.TempDir())
	for signal, status := range map[syscall.Signal]int{0: 0, syscall.SIGINT: exitInterrupted,
		syscall.SIGTERM: exitInterrupted} {
		s := startExplorer(t, environment, "tpch:0.001", "-q", busyQuery)
		if s.press("r", "running"); !s.isRaw() {
			t.Fatal("the explorer did not take the terminal")
		}
		if signal == 0 {
			s.press("q", "")
		} else {
			s.check(s.command.Process.Signal(signal))
		}
		if err := s.command.Wait(); s.command.ProcessState.ExitCode() != status || s.isRaw() {
			t.Errorf("after %v it ended with %v, and raw mode is %v", signal, err, s.isRaw())
		}
	}
}

// BenchmarkKeyWhileRunning is the time from a key to its screen while a query uses every core.
func BenchmarkKeyWhileRunning(b *testing.B) {
	s := startExplorer(b, ownFolders(b.TempDir()), "tpch:1", "-q", busyQuery)
	s.press("r", `● running \d+\.\d+ s`)
	var waits []float64
	for i := 0; b.Loop(); i++ {
		key, start := strconv.Itoa(1+i%7), time.Now()
		s.press(key, "▸"+key)
		waits = append(waits, time.Since(start).Seconds()*1000)
	}
	slices.Sort(waits)
	b.ReportMetric(waits[len(waits)/2], "median-ms")
	b.ReportMetric(waits[len(waits)*99/100], "p99-ms")
}

// BenchmarkCostOfWatching runs a query by turns in the explorer and without a screen,
// and reports by how much the median of its own times is longer when it is watched.
func BenchmarkCostOfWatching(b *testing.B) {
	environment := ownFolders(b.TempDir())
	query := []string{
		"tpch:1", "-q", "SELECT count(*) FROM lineitem, region WHERE (l_extendedprice + r_regionkey) % 7 < l_tax",
	}
	const done = `✓ done ([\d.]+) (m?)s`
	seconds := func(match []string) float64 {
		value, _ := strconv.ParseFloat(match[1], 64)
		return value / map[string]float64{"": 1, "m": 1000}[match[2]]
	}
	var watched, unwatched []float64
	for b.Loop() {
		s := startExplorer(b, environment, query...)
		watched = append(watched, seconds(s.press("r", done)))
		s.press("q", "")
		s.check(s.command.Wait())

		command := exec.Command("daftui", append([]string{"explain", "--analyze"}, query...)...)
		command.Env = environment
		report, err := command.Output()
		s.check(err)
		unwatched = append(unwatched, seconds(regexp.MustCompile(done).FindStringSubmatch(string(report))))
	}
	slices.Sort(watched)
	slices.Sort(unwatched)
	b.ReportMetric(unwatched[len(unwatched)/2], "unwatched-s")
	b.ReportMetric(100*(watched[len(watched)/2]/unwatched[len(unwatched)/2]-1), "%-longer")
}
