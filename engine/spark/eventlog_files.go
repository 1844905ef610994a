package spark

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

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
	if unreadCodec(path) != "" {
		return true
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
	for i, file := range files {
		if codec := unreadCodec(file); codec != "" {
			return nil, fmt.Errorf("%s is compressed with Spark's %s codec, which daftui does not read; "+
				"set spark.eventLog.compression.codec=zstd", file, codec)
		}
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
		return nil, fmt.Errorf("the event log %s holds no SQL or DataFrame query", path)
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

// rollingFiles gives events_N_APP in order of N, from the last compacted one, which replaces all before it.
func rollingFiles(folder string) []string {
	number := func(name string) int {
		rest, found := strings.CutPrefix(name, "events_")
		digits, _, separated := strings.Cut(rest, "_")
		if n, err := strconv.Atoi(digits); found && separated && err == nil {
			return n
		}
		return -1
	}
	entries, _ := os.ReadDir(folder)
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return number(entry.Name()) < 0 })
	slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return number(a.Name()) - number(b.Name()) })
	var files []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".compact") {
			files = nil
		}
		files = append(files, filepath.Join(folder, entry.Name()))
	}
	return files
}

// head gives up to so many of a file's first bytes.
func head(path string, length int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, length))
	return start
}

// unreadCodec names the codec of a file in one of the framings that only the JVM's libraries write.
func unreadCodec(path string) string {
	start := string(head(path, 8))
	codecs := map[string]string{"LZ4Block": "lz4", "\x82SNAPPY\x00": "snappy", "ZV\x00": "lzf", "ZV\x01": "lzf"}
	for magic, codec := range codecs {
		if strings.HasPrefix(start, magic) {
			return codec
		}
	}
	return ""
}

// withContent tells a file's compression from its first bytes.
func withContent(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	content := bufio.NewReader(file)
	switch start, _ := content.Peek(4); {
	case bytes.Equal(start, []byte("\x28\xb5\x2f\xfd")):
		decoder, err := zstd.NewReader(content, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return err
		}
		defer decoder.Close()
		return read(decoder)
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		decoder, err := gzip.NewReader(content)
		if err != nil {
			return err
		}
		return read(decoder)
	}
	return read(content)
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
