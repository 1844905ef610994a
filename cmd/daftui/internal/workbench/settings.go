package workbench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/daftui/daftui/cmd/daftui/internal/safefile"
	"github.com/daftui/daftui/engine"
	"github.com/daftui/daftui/internal/setting"
)

const (
	settingsName    = "settings.json"
	settingsFormat  = "daftui.settings"
	settingsVersion = 1
)

func (w *Workbench) settingsPath() string { return filepath.Join(w.config.ConfigDir, settingsName) }

// readSettings gives the fields of the stored settings, and none if there is no file.
func (w *Workbench) readSettings() (map[string]any, error) {
	text, err := os.ReadFile(w.settingsPath())
	if w.config.ConfigDir == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var fields map[string]any
	if err == nil {
		err = json.Unmarshal(text, &fields)
	}
	if version, _ := fields["version"].(float64); version > settingsVersion {
		err = errors.New("it was written by a newer daftui")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", w.settingsPath(), err)
	}
	return fields, nil
}

// LoadSettings gives the stored settings. If there are none, or with an error, it gives the defaults.
func (w *Workbench) LoadSettings() (setting.All, error) {
	fields, err := w.readSettings()
	if err != nil {
		return setting.Defaults(), err
	}
	settings, err := setting.WithStored(setting.Defaults(), func(entry setting.Entry) string {
		if value := fields[entry.Key()]; value != nil && value != 0.0 {
			return fmt.Sprint(value)
		}
		return ""
	})
	if err != nil {
		return setting.Defaults(), fmt.Errorf("cannot use %s: %w", w.settingsPath(), err)
	}
	return settings, nil
}

// SaveSettings stores settings. It keeps the fields that it does not know, which a later release may have added,
// and leaves alone a file that it cannot read.
func (w *Workbench) SaveSettings(_ context.Context, settings setting.All) error {
	fields, err := w.readSettings()
	if err != nil {
		return fmt.Errorf("%w; mend or remove it", err)
	}
	if w.config.ConfigDir == "" {
		return nil
	}
	if fields == nil {
		fields = map[string]any{}
	}
	fields["format"], fields["version"] = settingsFormat, settingsVersion
	for _, entry := range setting.Stored() {
		fields[entry.Key()] = entry.Of(&settings).Stored()
	}
	if err := os.MkdirAll(w.config.ConfigDir, 0o700); err != nil {
		return fmt.Errorf("cannot keep the settings: %w", err)
	}
	return safefile.Write(w.settingsPath(), func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(fields)
	})
}

func (w *Workbench) engineSettings(settings setting.All) engine.Settings {
	settings.Threads = cmp.Or(settings.Threads, w.config.Cores)
	return settings.Engine
}
