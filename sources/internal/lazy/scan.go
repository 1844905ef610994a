package lazy

import (
	"context"
	"slices"

	"github.com/daftui/daftui/planner/catalog"
	"github.com/daftui/daftui/sources/internal/fileset"
	"github.com/daftui/daftui/sources/internal/prune"
)

// scan is a scan of the files that were opened. Its summary counts the others too.
type scan struct {
	catalog.Scan
	unopened catalog.ScanSummary
}

func (t *table) Scan(ctx context.Context, request catalog.ScanRequest) (catalog.Scan, error) {
	s := &scan{}
	var files []fileset.File
	switch {
	case request.SampleRows > 0: // A sample is not pruned, so that the share of rows that it keeps is the table's.
		files = t.sampleFiles()
	case request.Limit > 0 && len(request.Filters) == 0 && len(request.RuntimeFilters) == 0 &&
		request.Threshold == nil && request.Extremes == nil:
		files = firstFiles(t.set.Files, request.Limit)
	default:
		files = t.prune(&request, &s.unopened)
	}
	opened, err := t.open(ctx, files)
	if err != nil {
		return nil, err
	}
	s.unopened.Files = int64(len(t.set.Files) - len(files))
	s.unopened.FileBytes = sizeOf(t.set.Files) - sizeOf(files)
	request.Fields = slices.Clone(request.Fields)
	for i, field := range request.Fields {
		request.Fields[i] = t.fieldIn(opened, field)
	}
	if s.Scan, err = opened.Scan(ctx, request); err != nil {
		return nil, err
	}
	return s, nil
}

func sizeOf(files []fileset.File) (bytes int64) {
	for i := range files {
		bytes += files[i].Size
	}
	return bytes
}

// fileRanges is a file as a scan's pruner sees it.
type fileRanges struct {
	table  *table
	fields []int
	file   *fileset.File
}

func (f *fileRanges) Range(column int) prune.Range { return f.table.rangeIn(f.file, f.fields[column]) }

func (f *fileRanges) ElementRange(int) prune.Range { return prune.Anything }

// prune gives the files that may hold a wanted row, and counts the others. Partition values come first,
// as a log's statistics may have to be parsed.
func (t *table) prune(request *catalog.ScanRequest, skipped *catalog.ScanSummary) (files []fileset.File) {
	pruner := prune.New(request, func(column int) bool {
		field := request.Fields[column]
		return field < len(t.isPartition) && t.isPartition[field]
	})
	ranges := &fileRanges{table: t, fields: request.Fields}
	for i := range t.set.Files {
		ranges.file = &t.set.Files[i]
		if !pruner.MayMatchPartition(ranges) {
			skipped.FilesSkippedByPartition++
		} else if mayMatch, _ := pruner.Judge(ranges); mayMatch {
			files = append(files, *ranges.file)
		}
	}
	skipped.FilesSkipped = int64(len(t.set.Files) - len(files))
	return files
}

// firstFiles drops the files that follow once those that surely have so many rows are in.
func firstFiles(files []fileset.File, rows int64) []fileset.File {
	for i := range files {
		if live, exact := liveRows(&files[i]); exact {
			if rows -= live; rows <= 0 {
				return files[:i+1]
			}
		}
	}
	return files
}

// sampleFiles takes the files that hold some rows spread evenly over the table.
func (t *table) sampleFiles() (files []fileset.File) {
	const places = 16
	if len(t.set.Files) <= places {
		return t.set.Files
	}
	stride := float64(t.rows().Rows) / places
	passed, next := 0.0, stride/2
	for i := range t.set.Files {
		if passed += float64(t.rowsOf(&t.set.Files[i])); next < passed {
			files = append(files, t.set.Files[i])
		}
		for next < passed {
			next += stride
		}
	}
	return files
}

func (s *scan) Summary() catalog.ScanSummary {
	summary := s.Scan.Summary()
	summary.Files += s.unopened.Files
	summary.FileBytes += s.unopened.FileBytes
	summary.FilesSkipped += s.unopened.FilesSkipped
	summary.FilesSkippedByPartition += s.unopened.FilesSkippedByPartition
	return summary
}

// Review implements catalog.Reviewer.
func (s *scan) Review(complete bool) *catalog.Remedy {
	if reviewer, can := s.Scan.(catalog.Reviewer); can {
		return reviewer.Review(complete)
	}
	return nil
}
