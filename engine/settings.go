package engine

import "github.com/daftui/daftui/internal/setting"

// Settings say how a query runs. There is a field for each of the command line's flags that does, and the zero
// value of each is its default. The Validate method reports a setting that no query could run with.
type Settings = setting.Engine
