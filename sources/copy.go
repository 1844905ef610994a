package sources

import (
	"context"

	"github.com/daftui/daftui/sources/internal/sqlite"
)

// CopyDatabase writes one committed state of a SQLite file to a new file.
func CopyDatabase(ctx context.Context, from, to string) error { return sqlite.Copy(ctx, from, to) }

// AlterCopy runs a statement, such as CREATE INDEX, on a file that CopyDatabase has made. It gives the bytes that
// the statement added.
func AlterCopy(ctx context.Context, path, statement string) (int64, error) {
	return sqlite.AlterCopy(ctx, path, statement)
}
