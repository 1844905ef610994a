package delta

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/store"
)

// actions is what a reader needs of one file of the log. The protocol lets it ignore all other actions.
type actions struct {
	protocol       *protocol
	metadata       *metadata
	added, removed []*dataFile
	sidecars       []string
	// millis is the time of a commit, or 0.
	millis int64
}

type protocol struct {
	MinReaderVersion int
	ReaderFeatures   []string
}

type metadata struct {
	Format           struct{ Provider string }
	SchemaString     string
	PartitionColumns []string
	Configuration    map[string]string
}

// dataFile is an add or a remove action.
type dataFile struct {
	path string
	size int64
	// partition and statistics are JSON objects, or empty.
	partition, statistics string
	vector                *vectorDescriptor
}

// supportedFeatures are the reader features that are implemented. A preview is read as its final form is.
var supportedFeatures = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "v2Checkpoint", "vacuumProtocolCheck",
	"variantShredding", "variantType",
}

// unsupported names what the protocol demands of a reader and this one lacks, if anything.
func (p *protocol) unsupported() string {
	if p.MinReaderVersion < 1 || p.MinReaderVersion > 3 {
		return fmt.Sprintf("reader version %d of the Delta protocol", p.MinReaderVersion)
	}
	for _, feature := range p.ReaderFeatures {
		if !slices.Contains(supportedFeatures, strings.TrimSuffix(feature, "-preview")) {
			return fmt.Sprintf("the Delta reader feature %q", feature)
		}
	}
	return ""
}

func (p *protocol) mapsColumns() bool {
	return p.MinReaderVersion == 2 || slices.Contains(p.ReaderFeatures, "columnMapping")
}

// read reads a commit, a compaction, a checkpoint or a sidecar.
func (a *actions) read(ctx context.Context, from store.Store, file store.Info) error {
	if !strings.HasSuffix(file.Path, ".json") {
		return a.readParquet(ctx, from, file)
	}
	content, err := store.ReadAll(ctx, from, file)
	if err != nil {
		return err
	}
	if len(content) == 0 {
		return lake.Damaged(file.Path, errors.New("it is empty"))
	}
	number := 0
	for line := range strings.Lines(string(content)) {
		if number++; strings.TrimSpace(line) == "" {
			continue
		}
		if err := a.addLine(line); err != nil {
			return lake.Damaged(file.Path, fmt.Errorf("line %d: %w", number, err))
		}
	}
	return nil
}

func (a *actions) addLine(line string) (err error) {
	parsed := gjson.Parse(line)
	if !gjson.Valid(line) || !parsed.IsObject() {
		return errors.New("it is no JSON object")
	}
	parsed.ForEach(func(name, action gjson.Result) bool {
		err = a.add(name.Str, action)
		return err == nil
	})
	return err
}

func (a *actions) add(name string, action gjson.Result) error {
	if action.Type == gjson.Null {
		return nil
	}
	switch name {
	case "add":
		file, err := parseDataFile(action)
		a.added = append(a.added, file)
		return err
	case "remove":
		file, err := parseDataFile(action)
		a.removed = append(a.removed, file)
		return err
	case "protocol":
		return json.Unmarshal([]byte(action.Raw), &a.protocol)
	case "metaData":
		return json.Unmarshal([]byte(action.Raw), &a.metadata)
	case "sidecar":
		path, err := decodePath(action.Get("path").Str)
		a.sidecars = append(a.sidecars, path)
		return err
	case "commitInfo":
		a.millis = cmp.Or(action.Get("inCommitTimestamp").Int(), action.Get("timestamp").Int())
	}
	return nil
}

// parseDataFile copies what it keeps, so that the rest of the commit can be freed.
func parseDataFile(action gjson.Result) (file *dataFile, err error) {
	file = &dataFile{}
	action.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "path":
			file.path = strings.Clone(value.Str)
		case "size":
			file.size = value.Int()
		case "partitionValues":
			file.partition = strings.Clone(value.Raw)
		case "stats":
			file.statistics = strings.Clone(value.Str)
		case "deletionVector":
			err = json.Unmarshal([]byte(value.Raw), &file.vector)
		}
		return err == nil
	})
	if err == nil {
		file.path, err = decodePath(file.path)
	}
	return file, err
}
