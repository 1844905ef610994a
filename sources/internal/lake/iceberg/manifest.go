package iceberg

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/lake"
)

// The field ids of a manifest list.
const (
	idManifestPath     = 500
	idSpec             = 502
	idAddedFiles       = 504
	idExistingFiles    = 505
	idManifestSequence = 515
	idManifestKey      = 519
)

// The field ids of a manifest.
const (
	idStatus      = 0
	idDataFile    = 2
	idSequence    = 3
	idFilePath    = 100
	idFileFormat  = 101
	idPartition   = 102
	idRecordCount = 103
	idFileSize    = 104
	idNullCounts  = 110
	idLowerBounds = 125
	idUpperBounds = 128
	idFileKey     = 131
	idContent     = 134
	idEqualityIDs = 135
	idReferenced  = 143
)

// What a file holds.
const (
	contentData = iota
	contentPositionDeletes
	contentEqualityDeletes
)

// manifest is an entry of a manifest list.
type manifest struct {
	location string
	// specID is -1 if only the manifest itself tells.
	specID, sequence int64
	// files is how many it should have, or 0 if that is not known.
	files int64
}

// entry is a data file or a delete file.
type entry struct {
	// location is as the manifest has it, and path is where the file is now.
	location, path string
	content        int64
	rows, size     int64
	// sequence orders the file's rows among the table's deletes.
	sequence int64

	spec      *spec
	partition []scalar
	// scope is the same for the files of one partition of one spec.
	scope string

	nulls, lower, upper metrics
	equalityIDs         []int32
	// referenced is the one data file of a file of position deletes, if its writer says so.
	referenced string
}

// readManifests gives the live files of a snapshot.
func (t *table) readManifests(ctx context.Context, s *snapshot) ([]*entry, error) {
	manifests, err := t.listManifests(ctx, s)
	if err != nil {
		return nil, err
	}
	entries := make([][]*entry, len(manifests))
	err = lake.Each(ctx, len(manifests), func(ctx context.Context, i int) (err error) {
		entries[i], err = t.readManifest(ctx, manifests[i])
		return err
	})
	return slices.Concat(entries...), err
}

func (t *table) listManifests(ctx context.Context, s *snapshot) (manifests []manifest, _ error) {
	if s.ManifestList == "" {
		if s.Manifests == nil {
			return nil, lake.Damaged(t.name, fmt.Errorf("its snapshot %d has no manifest list", s.ID))
		}
		for _, location := range s.Manifests {
			manifests = append(manifests, manifest{location: location, specID: -1})
		}
		return manifests, nil
	}
	list, err := t.openAvro(ctx, s.ManifestList)
	if err != nil {
		return nil, err
	}
	err = list.records(func(record avroValue) (err error) {
		m := manifest{specID: -1}
		record.fields(func(field avroValue) {
			switch value := field.scalar(); field.id {
			case idManifestPath:
				m.location = value.bytes
			case idSpec:
				m.specID = value.or(-1)
			case idManifestSequence:
				m.sequence = value.integer
			case idAddedFiles, idExistingFiles:
				m.files += value.integer
			case idManifestKey:
				if value.bytes != "" {
					err = lake.Unsupported(t.name, "encryption")
				}
			}
		})
		if manifests = append(manifests, m); m.location == "" {
			return lake.Damaged(list.path, errors.New("a manifest has no path"))
		}
		return err
	})
	if total := s.Summary["total-data-files"]; err == nil && manifests == nil && total != nil && total != "0" {
		err = lake.Damaged(list.path, errCutShort)
	}
	return manifests, err
}

func (t *table) readManifest(ctx context.Context, m manifest) (entries []*entry, _ error) {
	file, err := t.openAvro(ctx, m.location)
	if err != nil {
		return nil, err
	}
	if m.specID < 0 {
		m.specID, _ = strconv.ParseInt(file.header["partition-spec-id"], 10, 64) // The oldest have none, and mean 0.
	}
	i := slices.IndexFunc(t.Specs, func(s spec) bool { return s.ID == m.specID })
	if i < 0 {
		return nil, lake.Damaged(t.name, fmt.Errorf("it lacks the partition spec %d", m.specID))
	}
	err = file.records(func(record avroValue) (err error) {
		const statusDeleted = 2
		e, isLive := &entry{spec: &t.Specs[i], sequence: m.sequence, rows: -1}, true
		var lacking string
		record.fields(func(field avroValue) {
			switch field.id {
			case idStatus:
				isLive = field.scalar().integer != statusDeleted
			case idSequence: // A file that was added with its manifest inherits the number of that.
				e.sequence = field.scalar().or(m.sequence)
			case idDataFile:
				lacking = e.readFile(field)
			default:
				field.skip()
			}
		})
		switch {
		case !isLive:
			return nil
		case lacking != "":
			return lake.Unsupported(t.name, lacking)
		case e.location == "" || len(e.partition) != len(e.spec.Fields):
			return lake.Damaged(file.path, errors.New("a file has no path, or a partition of another spec"))
		}
		e.scope, entries = e.spec.scope(e.partition), append(entries, e)
		e.path, err = t.locate(e.location)
		return err
	})
	if err == nil && int64(len(entries)) < m.files {
		err = lake.Damaged(file.path, fmt.Errorf("it has %d of its %d files", len(entries), m.files))
	}
	return entries, err
}

// readFile reads a data_file record. It names a feature that the file needs and this reader lacks, if there is one.
func (e *entry) readFile(record avroValue) (lacking string) {
	record.fields(func(field avroValue) {
		switch field.id {
		case idFilePath:
			e.location = field.scalar().bytes
		case idFileFormat:
			if format := field.scalar().bytes; !strings.EqualFold(format, "parquet") {
				lacking = fmt.Sprintf("files of the format %q", format)
			}
		case idFileKey:
			if field.scalar().bytes != "" {
				lacking = "encryption"
			}
		case idContent:
			if e.content = field.scalar().integer; e.content < 0 || e.content > contentEqualityDeletes {
				lacking = fmt.Sprintf("files of the content type %d", e.content)
			}
		case idPartition:
			field.fields(func(value avroValue) { e.partition = append(e.partition, value.scalar()) })
		case idRecordCount:
			e.rows = max(field.scalar().or(-1), -1)
		case idFileSize:
			e.size = field.scalar().integer
		case idNullCounts:
			e.nulls = readMetrics(field)
		case idLowerBounds:
			e.lower = readMetrics(field)
		case idUpperBounds:
			e.upper = readMetrics(field)
		case idEqualityIDs:
			field.items(func(id avroValue) { e.equalityIDs = append(e.equalityIDs, int32(id.scalar().integer)) })
		case idReferenced:
			e.referenced = field.scalar().bytes
		default:
			field.skip()
		}
	})
	return lacking
}

// file describes the entry as a file that has some columns.
func (e *entry) file(columns []fileset.Column) fileset.File {
	return fileset.File{Path: e.path, Size: e.size, Partition: e.identities(columns)}
}

// metrics is a map from field ids to counts or to bounds. A table may have millions of such pairs, so they are packed:
// the id, the count, the length of the bound, and the bound.
type metrics string

func readMetrics(pairs avroValue) metrics {
	var packed []byte
	pairs.items(func(pair avroValue) {
		var key, value scalar
		pair.fields(func(field avroValue) { key, value = value, field.scalar() })
		packed = binary.AppendVarint(packed, key.integer)
		packed = binary.AppendVarint(packed, value.integer)
		packed = append(binary.AppendVarint(packed, int64(len(value.bytes))), value.bytes...)
	})
	return metrics(packed)
}

func (m metrics) of(id int32) scalar {
	next := func() int64 {
		value, n := binary.Varint([]byte(m[:min(len(m), binary.MaxVarintLen64)]))
		m = m[n:]
		return value
	}
	for m != "" {
		key, count, length := next(), next(), next()
		if key == int64(id) {
			return scalar{set: true, integer: count, bytes: string(m[:length])}
		}
		m = m[length:]
	}
	return scalar{}
}
