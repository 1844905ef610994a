package workbench

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/daftui/daftui/internal/setting"
)

func TestSettingsOfVersion1AreReadAndWrittenWhole(t *testing.T) {
	w := benchIn(t, t.TempDir())
	version1, err := os.ReadFile("testdata/settings-version1.json")
	must(t, err, os.WriteFile(w.settingsPath(), version1, 0o600))
	want := setting.All{Repeat: 2, NoMouse: true, Engine: setting.Engine{
		Mode: "static", MemoryLimit: 64 << 20, Threads: 3, Partitions: 8, Join: "shuffle", NoRuntimeFilters: true,
		Dialect: setting.DialectAuto,
	}}
	if got, err := w.LoadSettings(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}

	must(t, os.WriteFile(w.settingsPath(), []byte(`{"later": "kept"}`), 0o600), w.SaveSettings(t.Context(), want))
	fields := map[string]any{"later": "kept"}
	must(t, json.Unmarshal(version1, &fields))
	written, err := w.readSettings()
	for key, value := range fields {
		if written[key] != value {
			t.Errorf("%s is written as %v, not %v (%v)", key, written[key], value, err)
		}
	}
}

func TestDefaultsAreStoredAsDefaults(t *testing.T) {
	w := benchIn(t, t.TempDir())
	for range 2 {
		if got, err := w.LoadSettings(); err != nil || !reflect.DeepEqual(got, setting.Defaults()) {
			t.Errorf("got %+v, %v", got, err)
		}
		must(t, w.SaveSettings(t.Context(), setting.Defaults()))
	}
}

func TestSettingsThatCannotBeUsed(t *testing.T) {
	for _, test := range []struct {
		file, complaint string
		replaceable     bool
	}{
		{`{"threads": -1}`, "threads", true},
		{`{"version": 2, "threads": "all"}`, "newer", false},
		{`{"threads": 2,}`, "invalid character", false},
	} {
		w := benchIn(t, t.TempDir())
		must(t, os.WriteFile(w.settingsPath(), []byte(test.file), 0o600))
		got, err := w.LoadSettings()
		if err == nil || !strings.Contains(err.Error(), test.complaint) || !reflect.DeepEqual(got, setting.Defaults()) {
			t.Errorf("%s: got %+v, %v", test.file, got, err)
		}
		if err := w.SaveSettings(t.Context(), got); (err == nil) != test.replaceable {
			t.Errorf("%s: saving gave %v", test.file, err)
		}
	}
}
