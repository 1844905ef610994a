package iceberg

// Which metadata file is current is a catalog's to know, and there is none here. Without one, a table commits by
// renaming a file to the next vN.metadata.json, so the highest N is current, whatever version-hint.text says. With one,
// files are named N-UUID.metadata.json, and the highest N is current unless its commit failed. A commit that lost a race
// leaves two files of one number, and a table that was dropped and made again leaves two histories. Both are refused.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/sources/internal/lake"
	"github.com/daftui/daftui/sources/internal/store"
)

// IsMetadataFile reports whether a path is named as a table's metadata file is.
func IsMetadataFile(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(store.Base(path), ".gz"), ".metadata.json")
}

// numberedFile is a metadata file.
type numberedFile struct {
	store.Info
	number int64
}

// numberOf reads the number with which a name begins, as in v3.metadata.json and 00003-UUID.metadata.json.
func numberOf(name string) (number int64, found bool) {
	name = strings.TrimPrefix(name, "v")
	number, err := strconv.ParseInt(name[:strings.IndexAny(name+".", "-.")], 10, 64)
	return number, err == nil
}

// findMetadata reads the metadata file that a version stands for.
func (t *table) findMetadata(ctx context.Context, at lake.Version) (warnings []string, err error) {
	if IsMetadataFile(t.name) {
		if at.Kind == lake.Counted {
			return nil, at.Missing(t.name, "it is one version itself; name the table's folder, or a snapshot's id")
		}
		t.root = FolderOf(t.name)
		t.metadata, err = t.readMetadata(ctx, store.Info{Path: t.name})
		return nil, err
	}
	t.root = t.name
	files, hint, err := t.listMetadata(ctx)
	if err != nil {
		return nil, err
	}
	highest := files[len(files)-1]
	chosen := withNumber(files, highest.number)
	hinted := withHint(files, hint)
	switch {
	case at.Kind == lake.Counted:
		if chosen = withNumber(files, at.Number); len(chosen) == 0 {
			return nil, at.Missing(t.name, fmt.Sprintf("its metadata files are v%d to v%d", files[0].number, highest.number))
		}
	case len(hinted) > 0 && !strings.HasPrefix(store.Base(highest.Path), "v"):
		if chosen, files = hinted, nil; hinted[0].number < highest.number {
			warnings = append(warnings, fmt.Sprintf("%s is read as of %s, which its version-hint.text names, "+
				"although there is the later %s", t.name, store.Base(hinted[0].Path), store.Base(highest.Path)))
		}
	}
	if len(chosen) > 1 {
		return nil, t.ambiguous(chosen[0], chosen[1])
	}
	if t.metadata, err = t.readMetadata(ctx, chosen[0].Info); err != nil || files == nil {
		return warnings, err
	}
	return warnings, t.checkOneHistory(ctx, chosen[0], files)
}

// FolderOf gives the folder of the table that a metadata file belongs to, or "" if the file lies elsewhere.
func FolderOf(file string) string {
	folder := store.Dir(file)
	switch {
	case store.Base(lake.Absolute(folder)) != "metadata":
		return ""
	case store.IsURL(folder):
		return store.Dir(folder)
	}
	return store.Join(folder, "..")
}

// listMetadata gives the metadata files by their numbers, at least one, and the text of version-hint.text.
func (t *table) listMetadata(ctx context.Context) (files []numberedFile, hint string, _ error) {
	folder := store.Join(t.root, "metadata")
	listed, err := t.store.List(ctx, folder)
	if err != nil {
		return nil, "", err
	}
	for _, file := range listed {
		name := store.Base(file.Path)
		if number, found := numberOf(name); found && IsMetadataFile(name) {
			files = append(files, numberedFile{file, number})
		}
		if name == "version-hint.text" {
			content, err := store.ReadAll(ctx, t.store, file)
			if err != nil && !errors.Is(err, store.ErrChanged) {
				return nil, "", err
			}
			hint = strings.TrimSpace(string(content))
		}
	}
	if len(files) == 0 {
		return nil, "", fmt.Errorf("%s has no metadata file with a version in its name; name the one to read", folder)
	}
	slices.SortStableFunc(files, func(a, b numberedFile) int { return cmp.Compare(a.number, b.number) })
	return files, hint, nil
}

func withNumber(files []numberedFile, number int64) []numberedFile {
	return slices.DeleteFunc(slices.Clone(files), func(f numberedFile) bool { return f.number != number })
}

// withHint gives the files that a hint names: by their number, or by a name with or without its extensions.
func withHint(files []numberedFile, hint string) []numberedFile {
	if number, err := strconv.ParseInt(hint, 10, 64); err == nil {
		return withNumber(files, number)
	}
	return slices.DeleteFunc(slices.Clone(files), func(f numberedFile) bool {
		return !strings.HasPrefix(store.Base(f.Path)+".", hint+".")
	})
}

func (t *table) ambiguous(one, other numberedFile) error {
	return fmt.Errorf("only the catalog of %s knows whether %s or %s is its state; name that metadata file",
		t.name, store.Base(one.Path), store.Base(other.Path))
}

// checkOneHistory looks for another table's files where they would be: among the first, and the last written.
func (t *table) checkOneHistory(ctx context.Context, chosen numberedFile, files []numberedFile) error {
	newest := slices.MaxFunc(files, func(a, b numberedFile) int { return a.Modified.Compare(b.Modified) })
	for _, file := range append(withNumber(files, files[0].number), newest) {
		isFile := func(earlier logEntry) bool { return store.Base(earlier.File) == store.Base(file.Path) }
		if file.Path == chosen.Path || slices.ContainsFunc(t.MetadataLog, isFile) {
			continue
		}
		other, err := t.readMetadata(ctx, file.Info)
		if err != nil {
			return err
		}
		if other.UUID != t.UUID && other.UUID != "" {
			return t.ambiguous(chosen, file)
		}
	}
	return nil
}
