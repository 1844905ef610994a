package setting

import (
	"reflect"
	"strings"
	"testing"

	"github.com/daftui/daftui/stages/record"
)

// changed gives settings in which only one entry is not at its default.
func changed(t *testing.T, entry Entry) All {
	t.Helper()
	all := Defaults()
	value := entry.Of(&all)
	texts := []string{"7", "false", "t:c:2", "id=7", "a b", "7s"}
	if choice, ok := value.(Choice); ok {
		texts = choice.Words[1:]
	}
	for _, text := range texts {
		if value.Set(text) == nil {
			return all
		}
	}
	t.Fatalf("%s takes none of %q", entry.Name, texts)
	return all
}

func TestEachFieldHasOneEntry(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[All]()) {
		of := func(all All) any { return reflect.ValueOf(all).FieldByIndex(field.Index).Interface() }
		entries := 0
		for _, entry := range Table {
			if !reflect.DeepEqual(of(changed(t, entry)), of(Defaults())) {
				entries++
			}
		}
		if !field.Anonymous && entries != 1 {
			t.Errorf("%d entries set %s", entries, field.Name)
		}
	}
}

func TestEachFlagButThePathIsRecorded(t *testing.T) {
	recorded := func(all All) *record.Run {
		run := &record.Run{Engine: record.EngineLocal}
		Record(Resolve(all.Engine), run)
		return run
	}
	for _, entry := range Table {
		shows := !reflect.DeepEqual(recorded(changed(t, entry)), recorded(Defaults()))
		// The engine itself records the dialect that it chose, and the parameters from all their sources.
		// Spark's settings are recorded once Spark has taken them, so that one that holds a secret never is.
		elsewhere := entry.Name == "dialect" || entry.Name == "param" || entry.Name == "spark-conf"
		if want := entry.Usage != "" && entry.Name != "spill-dir" && !elsewhere; shows != want {
			t.Errorf("%s is in the record: %v", entry.Name, shows)
		}
	}
}

func TestStoredSettingsSurviveAsText(t *testing.T) {
	for _, entry := range Stored() {
		for _, pair := range [][2]All{{changed(t, entry), Defaults()}, {Defaults(), changed(t, entry)}} {
			want, base := pair[0], pair[1]
			got, err := WithStored(base, func(e Entry) string { return e.Of(&want).String() })
			if err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, %v", entry.Name, got, err)
			}
		}
	}
}

func TestValidateNamesTheSetting(t *testing.T) {
	for want, settings := range map[string]Engine{
		"mode: choose adaptive or static": {Mode: "eager"},
		"memory limit":                    {MemoryLimit: -1},
		"threads":                         {Threads: -1},
		"partitions":                      {Partitions: 1 << 20},
		"TABLE:COLUMN:N":                  {Splits: []string{"t:c:0"}},
		"as text":                         {TextColumns: []string{"t"}},
	} {
		if err := settings.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", settings, err)
		}
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]string{
		"512MiB": "512MiB", " 1.5 gb": "1500MB", "2G": "2GiB", "4096": "4KiB", "64Mi": "64MiB", "1001": "1001",
		"": "", "MiB": "", "0": "", "-1GiB": "", "1 parsec": "", "NaN": "", "inf": "", "1e30": "", "1,5GB": "",
	} {
		size := Size{new(int64)}
		if err := size.Set(text); size.String() != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %s, %v", text, size, err)
		}
	}
}
