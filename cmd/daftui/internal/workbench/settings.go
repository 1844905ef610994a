package workbench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/stages/record"
	"github.com/daftui/daftui/ui"
)

const (
	settingsName    = "settings.json"
	settingsFormat  = "daftui.settings"
	settingsVersion = 1
)

var errNewerSettings = errors.New("it was written by a newer daftui")

type settingsFile struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	storedSettings
}

// storedSettings is ui.Settings with the names that it has on disk.
type storedSettings struct {
	Mode           string `json:"mode"`
	MemoryLimit    string `json:"memory_limit"`
	Threads        int    `json:"threads"`
	Partitions     int    `json:"partitions"`
	Join           string `json:"join"`
	RuntimeFilters bool   `json:"runtime_filters"`
	Repeat         int    `json:"repeat"`
	Mouse          bool   `json:"mouse"`
}

func defaultSettings() ui.Settings {
	return ui.Settings{Mode: record.ModeAdaptive, Join: "auto", RuntimeFilters: true, Mouse: true}
}

// LoadSettings gives the saved settings. If there are none, or with an error, it gives the defaults.
func (w *Workbench) LoadSettings() (ui.Settings, error) {
	if w.config.ConfigDir == "" {
		return defaultSettings(), nil
	}
	path := filepath.Join(w.config.ConfigDir, settingsName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return defaultSettings(), nil
	}
	file := settingsFile{storedSettings: storedSettings(defaultSettings())}
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if file.Version > settingsVersion {
		err = errNewerSettings
	}
	if err == nil {
		_, err = applySettings(engine.Settings{}, ui.Settings(file.storedSettings))
	}
	if err != nil {
		return defaultSettings(), fmt.Errorf("cannot use %s: %w", path, err)
	}
	return ui.Settings(file.storedSettings), nil
}

// SaveSettings checks settings and keeps them. It leaves alone the file of a newer version.
func (w *Workbench) SaveSettings(_ context.Context, settings ui.Settings) error {
	if _, err := applySettings(engine.Settings{}, settings); err != nil || w.config.ConfigDir == "" {
		return err
	}
	if _, err := w.LoadSettings(); errors.Is(err, errNewerSettings) {
		return err
	}
	if err := os.MkdirAll(w.config.ConfigDir, 0o700); err != nil {
		return fmt.Errorf("cannot keep the settings: %w", err)
	}
	return safefile.Write(filepath.Join(w.config.ConfigDir, settingsName), func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(settingsFile{Format: settingsFormat, Version: settingsVersion, storedSettings: storedSettings(settings)})
	})
}

func (w *Workbench) merge(settings ui.Settings) (engine.Settings, error) {
	settings.Threads = cmp.Or(settings.Threads, w.config.Cores)
	return applySettings(w.config.Settings, settings)
}

// applySettings lays the explorer's settings over base, and checks the outcome.
func applySettings(base engine.Settings, settings ui.Settings) (engine.Settings, error) {
	base.Mode, base.Join, base.NoRuntimeFilters = settings.Mode, settings.Join, !settings.RuntimeFilters
	base.Threads, base.Partitions, base.MemoryLimit = settings.Threads, settings.Partitions, 0
	if settings.MemoryLimit != "" {
		var err error
		if base.MemoryLimit, err = ParseSize(settings.MemoryLimit); err != nil {
			return base, fmt.Errorf("memory limit %q: %w", settings.MemoryLimit, err)
		}
	}
	if settings.Repeat < 0 || settings.Repeat > MaxRepeat {
		return base, fmt.Errorf("repeat must be from 1 to %d, not %d", MaxRepeat, settings.Repeat)
	}
	return base, base.Validate()
}

var sizeUnits = map[string]float64{
	"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40,
	"ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

// ParseSize reads a positive number of bytes, such as 512MiB, 1.5GB or 2g.
func ParseSize(text string) (int64, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if size := number * sizeUnits[text[len(digits):]]; err == nil && size >= 1 && size < math.MaxInt64/4 {
		return int64(size), nil
	}
	return 0, errors.New("give a size such as 512MiB or 4GB")
}
