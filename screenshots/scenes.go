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

// modelScene finds the two faults of revenue.sql, as docs/tour.md does.
func (s *studio) modelScene() {
	s.link("screenshots/revenue.sql", "revenue.sql")
	s.start(terminal{160, 36, "dark"}, "tpch:1", "-f", "revenue.sql")
	s.run()
	s.press("j", "j", "j", "j")
	s.shoot("costs")
	s.resize(100, 18)
	s.press("/", "late AS", "Enter", "Escape", "p")
	s.await(`Rows of late ─`)
	s.shoot("peek")
	s.resize(120, 24)
	s.press("Escape", "f", "j", "o")
	s.shoot("expressions")
}

// spillingQuery has a spill, a wrong estimate and a re-plan.
var spillingQuery = []string{"tpch:1", "--tpch", "18", "--memory-limit", "32MiB"}

// tourScene shoots one run on most screens, and films the tour on the way.
func (s *studio) tourScene() {
	var tour []frame
	hold := func(seconds float64) { s.film(&tour, s.capture(), time.Duration(seconds*float64(time.Second))) }

	s.start(usual, spillingQuery...)
	hold(2)
	for _, screen := range s.run() {
		s.film(&tour, screen, 400*time.Millisecond)
	}
	s.shoot("stages")
	hold(3.5)
	s.press("j", "j")
	s.shoot("replan")
	hold(2.5)
	s.press("2")
	s.shoot("plan")
	hold(2)
	s.press("4")
	hold(1)
	for range 6 {
		s.press("L")
		hold(0.3)
	}
	s.shoot("timeline")
	hold(1.5)
	s.press("Escape", "6")
	s.shoot("results")
	hold(1.5)
	s.press("c")
	s.await(`rows agree`)
	hold(3)
	if s.err == nil {
		s.err = animate(filepath.Join(s.out, "tour.gif"), tour, s.work)
	}

	s.start(terminal{80, 24, "light"}, spillingQuery...)
	s.run()
	s.shoot("light")
}

// liveScene reads SQLite, which is slow enough to be caught in the middle of a run.
func (s *studio) liveScene() {
	s.start(usual, "tpch-sqlite:0.5", "--tpch", "5")
	s.save("running", s.nearest(60, s.run()))
	s.press("Enter", "Enter", "j", "j", "j", "j", "j", "j")
	s.shoot("operators")
}

// nearest picks the screen whose header shows the progress nearest to a percentage.
func (s *studio) nearest(percent int, screens []string) (best string) {
	progress, least := regexp.MustCompile(`^.*● running.* (\d+)%`), 100
	for _, screen := range screens {
		if match := progress.FindStringSubmatch(ansi.Strip(screen)); match != nil {
			shown, _ := strconv.Atoi(match[1])
			if distance := max(shown-percent, percent-shown); distance < least {
				best, least = screen, distance
			}
		}
	}
	if best == "" && s.err == nil {
		s.err = fmt.Errorf("the query ended before any of %d screens showed its progress", len(screens))
	}
	return best
}

// compareScene compares the modes on a query whose estimates are wrong, and then on all of TPC-H.
func (s *studio) compareScene() {
	s.link("screenshots/low-stock.sql", "low-stock.sql")
	s.start(usual, "tpch:1", "-f", "low-stock.sql", "--memory-limit", "64MiB")
	s.press("s", "Up", "Up", "9", "Enter") // Nine repeats, so that noise is seldom taken for a difference.
	s.run()
	s.press("h")
	s.shoot("query")
	s.press("c")
	s.await(`rows agree`)
	s.shoot("compare")
	s.press("7", "r")
	s.await(`22 of 22`)
	s.await(`^.*✓ done`)
	s.press("g")
	s.shoot("tpch")
}

// tuneScene tunes a query that reads all of a table for one week's rows.
func (s *studio) tuneScene() {
	s.link("screenshots/one-week.sql", "one-week.sql")
	s.start(terminal{130, 22, "dark"}, "tpch:0.5", "-f", "one-week.sql")
	s.press("t")
	s.await(`^.*● tuning`)
	s.await(`^.*○ planned`)
	s.shoot("tune")
}

// profileScene profiles a table of made-up rides.
func (s *studio) profileScene() {
	if s.err == nil {
		s.err = execute(s.binary(), "run", "-f", "screenshots/rides.sql", "-o", filepath.Join(s.work, "rides"),
			"--partition-by", "month")
	}
	s.start(terminal{124, 36, "dark"}, "rides", "-q", "FROM rides")
	s.command = "daftui rides -q 'FROM rides'"
	s.press("l", "d")
	s.await(`read in`)
	s.press("j")
	s.shoot("profile")
}

// sparkScene opens a saved run of Spark's, or first makes one on a server.
func (s *studio) sparkScene(runOrServer, webUI string) {
	const name = "spark-run.json"
	if !strings.HasPrefix(runOrServer, "sc://") {
		s.link(runOrServer, name)
	} else {
		// The first run warms the server and its web UI up.
		for round := 0; round < 2 && s.err == nil; round++ {
			run := exec.Command(s.binary(), "run", "tpch:1", "--tpch", "8", "--engine", runOrServer,
				"--spark-ui", webUI, "--record", filepath.Join(s.work, name))
			output, err := run.CombinedOutput()
			if err != nil || round == 1 && strings.Contains(string(output), "warning") {
				s.err = fmt.Errorf("the run on Spark failed, or gave a warning:\n%s", output)
			}
		}
	}
	s.start(usual, "open", name)
	s.shoot("spark")
}

// link gives a file a name in daftui's folder, so that no path shows.
func (s *studio) link(file, name string) {
	if s.err != nil {
		return
	}
	path, err := filepath.Abs(file)
	if s.err = err; err == nil {
		s.err = os.Symlink(path, filepath.Join(s.work, name))
	}
}
