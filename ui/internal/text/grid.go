package text

// Column is a column of a Grid.
type Column struct {
	Head string
	// Width is the least width. A column with a Most grows to that, as far as there is room.
	Width, Most int
	Right       bool
	// Spare is zero for a column that is always shown. When room is short, the highest goes first.
	Spare int
}

// Grid is columns fitted to a width, one cell apart.
type Grid []Column

// NewGrid drops and grows columns until they fit. A column of no Width is left out.
func NewGrid(cells int, columns ...Column) Grid {
	grid := Grid(columns)
	for grid.Width() > cells {
		drop := -1
		for i, column := range grid {
			if column.Width > 0 && column.Spare > 0 && (drop < 0 || column.Spare > grid[drop].Spare) {
				drop = i
			}
		}
		if drop < 0 {
			break
		}
		grid[drop].Width = 0
	}
	for i, column := range grid {
		if column.Width > 0 && column.Most > 0 {
			grid[i].Width = max(min(column.Width+cells-grid.Width(), max(column.Most, column.Width)), 1)
		}
	}
	return grid
}

// Width is the width of a row.
func (g Grid) Width() int { return max(g.Start(len(g))-1, 0) }

// Start is where a column begins.
func (g Grid) Start(index int) int {
	start := 0
	for _, column := range g[:index] {
		if column.Width > 0 {
			start += column.Width + 1
		}
	}
	return start
}

// Row lays out one cell for each column. Cells left off the end are blank.
func (g Grid) Row(cells ...Line) Line {
	var fitted []Line
	for i, column := range g {
		var cell Line
		if i < len(cells) {
			cell = cells[i]
		}
		switch {
		case column.Width == 0:
		case column.Right:
			fitted = append(fitted, cell.Right(column.Width))
		default:
			fitted = append(fitted, cell.Fit(column.Width))
		}
	}
	return Join(Gap(1), fitted...)
}

// Heads is the row of column names.
func (g Grid) Heads() Line {
	heads := make([]Line, len(g))
	for i, column := range g {
		heads[i] = Dim.Text(column.Head)
	}
	return g.Row(heads...)
}
