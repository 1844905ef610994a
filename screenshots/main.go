// Screenshots makes the pictures in this folder again, from real runs of daftui
// in tmux. From the project's root:
//
//	go run ./screenshots [-spark RUN | -spark sc://HOST:PORT -spark-ui URL]
//
// It needs tmux, Sakura, Xvfb, ImageMagick, and the JetBrains Mono and DejaVu fonts.
// TPC-H data is generated into the cache on first use.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

func main() {
	out := flag.String("out", "screenshots", "the `folder` to write to")
	spark := flag.String("spark", "", "make spark.png too, from a `run` record, an event log or a server")
	sparkUI := flag.String("spark-ui", "", "with a server, the `URL` of its web UI, which has the stages' times")
	only := flag.String("only", "", "shoot one `scene`: model, tour, live, compare, tune, profile or spark")
	paint := flag.String("paint", "", "only draw the output of tmux capture-pane -peN, from stdin, into this `file`")
	onLight := flag.Bool("light", false, "with -paint, on a light background")
	flag.Parse()
	var err error
	if *paint != "" {
		err = paintCapture(*paint, map[bool]string{false: "dark", true: "light"}[*onLight])
	} else {
		err = shootAll(*out, *spark, *sparkUI, *only)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "screenshots:", err)
		os.Exit(1)
	}
}

func paintCapture(path, theme string) error {
	capture, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	return picture{string(capture), "daftui", theme}.paint(path, filmFont)
}

func shootAll(out, spark, sparkUI, only string) error {
	work, err := os.MkdirTemp("", "daftui-screenshots")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	s := &studio{work: work, out: out}
	if err := execute("go", "build", "-o", s.binary(), "./cmd/daftui"); err != nil {
		return err
	}
	s.tmux("new-session", "-d", "cat")
	defer (&studio{work: work}).tmux("kill-server")
	s.tmux("set-option", "-g", "remain-on-exit", "on")
	s.tmux("set-option", "-g", "status", "off")
	scenes := map[string]func(){
		"model": s.modelScene, "tour": s.tourScene, "live": s.liveScene, "compare": s.compareScene,
		"tune": s.tuneScene, "profile": s.profileScene,
	}
	if spark != "" {
		scenes["spark"] = func() { s.sparkScene(spark, sparkUI) }
	}
	if only != "" && scenes[only] == nil {
		return fmt.Errorf("there is no scene %q, or it needs -spark", only)
	}
	for _, name := range []string{"model", "tour", "live", "compare", "tune", "profile", "spark"} {
		if scene := scenes[name]; scene != nil && (only == "" || only == name) {
			// Settings that one scene saves must not show in the next.
			if err := os.RemoveAll(filepath.Join(work, "config")); err != nil {
				return err
			}
			scene()
		}
	}
	return s.err
}
