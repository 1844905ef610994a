// Package fault keeps the first error that binding finds, and words hints.
package fault

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/daftui/daftui/internal/expr"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/internal/types"
	"github.com/daftui/daftui/planner/build"
	"github.com/daftui/daftui/planner/parse"
	"github.com/daftui/daftui/planner/syntax"
)

// Keeper lets binding go on after an error. A function that fails gives a NULL or an empty relation, so only
// a caller that indexes into a result needs to ask Failed.
type Keeper struct {
	Ctx       context.Context
	statement *parse.Statement
	err       error
}

// NewKeeper starts the binding of a statement.
func NewKeeper(ctx context.Context, statement *parse.Statement) *Keeper {
	return &Keeper{Ctx: ctx, statement: statement}
}

// Err is the first error.
func (k *Keeper) Err() error { return k.err }

// Failed reports whether there has been an error.
func (k *Keeper) Failed() bool { return k.err != nil }

// Stopped is Failed, but first takes a cancelled context for an error.
func (k *Keeper) Stopped() bool {
	if k.err == nil {
		k.err = k.Ctx.Err()
	}
	return k.err != nil
}

// Fail records an error, and gives an expression to go on with.
func (k *Keeper) Fail(fault *sqlerr.Error) *expr.Expr {
	if k.err == nil {
		fault.Length = k.statement.Extent(fault.Offset)
		k.err = fault
	}
	return build.Null(types.Null)
}

// FailWith records another package's error at a place. Cancellation stays as it is.
func (k *Keeper) FailWith(at int, err error) *expr.Expr {
	k.Stopped()
	if needs := (*sqlerr.NeedsSQLite)(nil); errors.As(err, &needs) {
		return k.Abandon(needs)
	}
	if fault := (*sqlerr.Error)(nil); errors.As(err, &fault) && fault.Error() == err.Error() {
		return k.Fail(&sqlerr.Error{Message: fault.Message, Hint: fault.Hint, Offset: at})
	}
	return k.Fail(sqlerr.At(at, "%v", err))
}

// Abandon ends the binding for a reason that is no fault of the query's.
func (k *Keeper) Abandon(reason error) *expr.Expr {
	if k.err == nil {
		k.err = reason
	}
	return build.Null(types.Null)
}

// HandOver leaves the query to SQLite.
func (k *Keeper) HandOver(reason sqlerr.Reason, format string, args ...any) *expr.Expr {
	return k.Abandon(sqlerr.OnlySQLite(reason, format, args...))
}

// Text is what the user wrote at a place.
func (k *Keeper) Text(place syntax.Place) string { return k.statement.Text(place) }

// Unsupported refuses a construct by name, and says what to write instead.
func (k *Keeper) Unsupported(at int, what, instead string) *expr.Expr {
	return k.Fail(parse.Unsupported(at, what, instead))
}

// Suggest hints at the nearest candidate, or else lists some under a heading.
func Suggest(fault *sqlerr.Error, name string, candidates []string, heading string) *sqlerr.Error {
	if nearest := Nearest(name, candidates); nearest != "" {
		return fault.WithHint("did you mean %s?", parse.Quote(nearest))
	}
	const shown = 12
	var names []string
	for _, candidate := range candidates {
		if quoted := parse.Quote(candidate); len(names) <= shown && !slices.Contains(names, quoted) {
			names = append(names, quoted)
		}
	}
	if len(names) > shown {
		names[shown] = "..."
	}
	if len(names) == 0 || heading == "" {
		return fault
	}
	return fault.WithHint("%s %s", heading, strings.Join(names, ", "))
}

// Nearest gives the candidate that a name most likely meant, or "". Beside misspellings, it finds a name
// of which only one word was typed: name for n_name.
func Nearest(name string, candidates []string) string {
	if nearest := parse.Nearest(name, candidates); nearest != "" {
		return nearest
	}
	name = strings.ToLower(name)
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		if strings.HasSuffix(lower, "_"+name) || strings.HasPrefix(lower, name+"_") {
			return candidate
		}
	}
	return ""
}
