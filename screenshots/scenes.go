package main

import (
	"os"
	"path/filepath"
	"time"
)

// scenes shoots each screen, and films the tour on the way.
func (s *studio) scenes() {
	var tour animation
	hold := func(seconds float64) { s.film(&tour, s.capture(), time.Duration(seconds*float64(time.Second))) }

	s.start("dark", "tpch:1", "--tpch", "18", "--memory-limit", "32MiB")
	hold(2)
	live := s.run()
	if s.err != nil {
		return
	}
	for _, screen := range live {
		s.film(&tour, screen, 300*time.Millisecond)
	}
	s.save("running", live[(len(live)-1)*3/5])
	s.shoot("stages")
	hold(3)
	s.press("Enter")
	s.shoot("operators")
	hold(2.5)
	s.press("Escape", "2")
	s.shoot("plan")
	hold(2)
	s.press("4", "H", "H", "H")
	s.shoot("timeline")
	hold(2.5)
	s.press("Escape", "6")
	s.shoot("results")
	hold(1.5)
	s.press("c")
	s.await(`rows agree`)
	s.shoot("compare")
	hold(3)
	s.press("7", "r")
	s.await(`22 of 22`)
	s.await(`^.*✓ done`)
	s.press("g")
	s.shoot("tpch")
	hold(3)
	s.press("1")
	s.shoot("query")
	if s.err == nil {
		s.err = tour.write(filepath.Join(s.out, "tour.gif"))
	}
}

// sparkScene opens a Spark run through a link, so that the title shows no path.
func (s *studio) sparkScene(run string) {
	const name = "spark-run.json"
	if s.err != nil {
		return
	}
	path, err := filepath.Abs(run)
	if s.err = err; err == nil {
		s.err = os.Symlink(path, filepath.Join(s.work, name))
	}
	s.start("dark", "open", name)
	s.shoot("spark")
}
