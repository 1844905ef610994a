package ui

import (
	"context"
	"errors"
)

// Run shows the explorer until the user quits or ctx is cancelled.
func Run(context.Context, Workbench, Options) error {
	return errors.New("the explorer is not built yet")
}
