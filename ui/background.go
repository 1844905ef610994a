package ui

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// answerWait bounds the wait for a terminal that answers nothing at all.
const answerWait = time.Second

// hasDarkBackground goes by DAFTUI_THEME, else by the terminal's answer, else by
// COLORFGBG. It also returns what the user typed while it waited. Lip Gloss's
// own query is a fallback, because that skips tmux and can wait five seconds.
func hasDarkBackground() (dark bool, typed string) {
	if theme := os.Getenv("DAFTUI_THEME"); theme == "dark" || theme == "light" {
		return theme == "dark", ""
	}
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return true, ""
	}
	defer tty.Close()
	if tty.SetReadDeadline(time.Now().Add(answerWait)) != nil {
		return lipgloss.NewRenderer(os.Stdout).HasDarkBackground(), ""
	}
	state, err := term.MakeRaw(os.Stdout.Fd())
	if err != nil {
		return true, ""
	}
	defer func() { _ = term.Restore(os.Stdout.Fd(), state) }()

	// Every terminal answers the second question, so its answer ends the wait.
	_, err = tty.WriteString(ansi.RequestBackgroundColor + ansi.RequestPrimaryDeviceAttributes)
	attributes := regexp.MustCompile(`\x1b\[\?[\d;]*c`)
	var input []byte
	for chunk := make([]byte, 256); err == nil && !attributes.Match(input); {
		var n int
		n, err = tty.Read(chunk)
		input = append(input, chunk[:n]...)
	}
	return readBackground(attributes.ReplaceAllString(string(input), ""), os.Getenv("COLORFGBG"))
}

func readBackground(input, colorFgBg string) (dark bool, typed string) {
	answer := regexp.MustCompile(`\x1b\]11;([^\a\x1b]*)(?:\a|\x1b\\)`)
	if typed = answer.ReplaceAllString(input, ""); strings.Contains(typed, "\x1b") {
		typed = ""
	}
	if match := answer.FindStringSubmatch(input); match != nil {
		if colour := ansi.XParseColor(match[1]); colour != nil {
			r, g, b, _ := colour.RGBA()
			return 299*r+587*g+114*b < 1000*0x8000, typed
		}
	}
	background, err := strconv.Atoi(colorFgBg[strings.LastIndexByte(colorFgBg, ';')+1:])
	return err != nil || background != 7 && background < 9, typed
}
