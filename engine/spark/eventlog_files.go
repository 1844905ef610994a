package spark

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/internal/redact"
	"github.com/daftui/daftui/stages/record"
)

const eventPrefix = `{"Event":`

// IsEventLog reports whether ReadEventLog is the reader for a path: a log's
// file, a rolling log's folder, or a folder of either.
func IsEventLog(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if info.IsDir() {
		return len(rollingFiles(path)) > 0 || len(logsIn(path)) > 0
	}
	if !info.Mode().IsRegular() {
		return false // Looking into a pipe would take its bytes from the reader that follows.
	}
	var start [len(eventPrefix)]byte
	err = withContent(path, func(content io.Reader) error {
		_, err := io.ReadFull(content, start[:])
		return err
	})
	return err == nil && string(start[:]) == eventPrefix
}

// ReadEventLog returns the SQL and DataFrame queries of a log in the order in
// which they began. The log of an application that still runs is read as far as it goes.
func ReadEventLog(path string) ([]*record.Run, error) {
	files, err := logFiles(path)
	if err != nil {
		return nil, err
	}
	log := newEventLog()
	previous := 0
	for i, file := range files {
		number, isCompacted := rollingNumber(filepath.Base(file)), strings.HasSuffix(file, ".compact")
		if isCompacted {
			log.warnings = append(log.warnings,
				"the log is incomplete: Spark has compacted it, which removes the queries that had ended by then")
		} else if number > previous+1 {
			log.noteGap(previous+1, number-1)
		}
		previous = number
		err := withContent(file, func(content io.Reader) error { return readEvents(content, log.add) })
		if errors.Is(err, io.ErrUnexpectedEOF) && i == len(files)-1 {
			continue // Spark is still writing it, or was killed. Queries without an end say so.
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the event log %s: %w", file, err)
		}
	}
	runs := log.runs()
	if len(runs) == 0 {
		return nil, fmt.Errorf("the event log %s holds no SQL or DataFrame query%s",
			path, strings.Join(slices.Insert(log.warnings, 0, ""), "; "))
	}
	redact.All(&runs)
	return runs, nil
}

func logFiles(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	if files := rollingFiles(path); len(files) > 0 {
		return files, nil
	}
	switch logs := logsIn(path); len(logs) {
	case 0:
		return nil, fmt.Errorf("%s holds no Spark event log", path)
	case 1:
		return logFiles(logs[0])
	default:
		return nil, fmt.Errorf("%s holds the logs of %d applications; open one of them, such as %s",
			path, len(logs), logs[len(logs)-1])
	}
}

// logsIn lists the applications' logs in a folder such as spark.eventLog.dir.
func logsIn(folder string) (logs []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if entry.IsDir() && len(rollingFiles(path)) > 0 || entry.Type().IsRegular() && IsEventLog(path) {
			logs = append(logs, path)
		}
	}
	return logs
}

// rollingNumber gives the N of events_N_APP, or -1 for any other name.
func rollingNumber(name string) int {
	rest, found := strings.CutPrefix(name, "events_")
	digits, _, separated := strings.Cut(rest, "_")
	if n, err := strconv.Atoi(digits); found && separated && err == nil {
		return n
	}
	return -1
}

// rollingFiles gives events_N_APP in order of N, from the last compacted one, which replaces all before it.
// Of two with one number, such as a file and its unpacked copy, it gives one.
func rollingFiles(folder string) []string {
	number := func(entry os.DirEntry) int { return rollingNumber(entry.Name()) }
	entries, _ := os.ReadDir(folder)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return number(entry) < 0 })
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return number(a) - number(b) })
	var files []string
	for i, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".compact") {
			files = nil
		} else if i > 0 && number(entry) == number(entries[i-1]) {
			continue
		}
		files = append(files, filepath.Join(folder, entry.Name()))
	}
	return files
}

// readEvents hands on each line, however long. A last line that is cut short gives io.ErrUnexpectedEOF.
func readEvents(content io.Reader, add func(line []byte) error) error {
	lines := bufio.NewReaderSize(content, 256<<10)
	for number := 1; ; number++ {
		line, readErr := lines.ReadBytes('\n')
		if line = bytes.TrimSpace(line); len(line) > 0 {
			if err := add(line); err != nil && readErr == nil {
				return fmt.Errorf("line %d is damaged: %w", number, err)
			} else if err != nil && errors.Is(readErr, io.EOF) {
				return io.ErrUnexpectedEOF
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		} else if readErr != nil {
			return readErr
		}
	}
}
