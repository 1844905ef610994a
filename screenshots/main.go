// Screenshots makes the pictures in this folder again, from real runs of daftui
// in tmux. From the project's root:
//
//	go run ./screenshots [-spark RUN | -spark sc://HOST:PORT -spark-ui URL]
//
// It needs tmux, fontconfig and the DejaVu fonts, and uses JetBrains Mono if
// that is installed. TPC-H data is generated into the cache on first use.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
)

func main() {
	out := flag.String("out", "screenshots", "the `folder` to write to")
	spark := flag.String("spark", "", "make spark.png too, from Spark's `run` record, event log or server (sc://HOST:PORT)")
	sparkUI := flag.String("spark-ui", "", "with a server, the `URL` of its web UI, which has the stages' times")
	only := flag.String("only", "", "shoot one `scene`: tour, live, compare or spark")
	paint := flag.String("paint", "", "only draw the output of tmux capture-pane -peN, from stdin, into this `file`")
	onLight := flag.Bool("light", false, "with -paint, on a light background")
	flag.Parse()
	var err error
	if *paint != "" {
		err = paintCapture(*paint, map[bool]scheme{false: dark, true: light}[*onLight])
	} else {
		err = shootAll(*out, *spark, *sparkUI, *only)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "screenshots:", err)
		os.Exit(1)
	}
}

func paintCapture(path string, colours scheme) error {
	capture, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	p, err := newPainter(9)
	if err != nil {
		return err
	}
	cells, widest := parse(string(capture), colours), 0
	for _, row := range cells {
		widest = max(widest, len(row))
	}
	return writePNG(path, p.paint(cells, widest, "daftui", colours))
}

func shootAll(out, spark, sparkUI, only string) error {
	work, err := os.MkdirTemp("", "daftui-screenshots")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	s := &studio{work: work, out: out}
	if s.still, err = newPainter(12); err != nil {
		return err
	}
	if s.movie, err = newPainter(9); err != nil {
		return err
	}
	if output, err := exec.Command("go", "build", "-o", s.binary(), "./cmd/daftui").CombinedOutput(); err != nil {
		return fmt.Errorf("building daftui: %w\n%s", err, output)
	}
	s.tmux("new-session", "-d", "cat")
	defer (&studio{work: work}).tmux("kill-server")
	s.tmux("set-option", "-g", "remain-on-exit", "on")
	s.tmux("set-option", "-g", "status", "off")
	scenes := map[string]func(){"tour": s.tourScene, "live": s.liveScene, "compare": s.compareScene}
	if spark != "" {
		scenes["spark"] = func() { s.sparkScene(spark, sparkUI) }
	}
	if only != "" && scenes[only] == nil {
		return fmt.Errorf("there is no scene %q, or it needs -spark", only)
	}
	for _, name := range []string{"tour", "live", "compare", "spark"} {
		if scene := scenes[name]; scene != nil && (only == "" || only == name) {
			scene()
		}
	}
	return s.err
}
