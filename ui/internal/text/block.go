package text

// Pad fits lines to a width and a height.
func Pad(lines []Line, cells, height int) []Line {
	padded := make([]Line, max(height, 0))
	for i := range padded {
		var line Line
		if i < len(lines) {
			line = lines[i]
		}
		padded[i] = line.Fit(cells)
	}
	return padded
}

// Indent moves lines to the right.
func Indent(lines []Line, cells int) []Line {
	moved := make([]Line, len(lines))
	for i, line := range lines {
		moved[i] = Cat(Gap(cells), line)
	}
	return moved
}

// Beside sets two blocks side by side. Each line of left must be equally wide.
func Beside(left, right []Line) []Line {
	joined := make([]Line, len(left))
	for i := range joined {
		joined[i] = left[i]
		if i < len(right) {
			joined[i] = Cat(left[i], right[i])
		}
	}
	return joined
}

// Middle centres lines in a block, wrapping those that are too wide.
func Middle(lines []Line, cells, height int) []Line {
	var wrapped []Line
	for _, line := range lines {
		for _, part := range line.Wrap(cells - 2) {
			wrapped = append(wrapped, part.Center(cells))
		}
	}
	return append(make([]Line, max(height-len(wrapped), 0)/2), wrapped...)
}

// Overlay draws a block over the middle of a screen, which it fades.
func Overlay(screen, block []Line) []Line {
	covered := make([]Line, len(screen))
	top := max(len(screen)-len(block), 0) / 2
	for y, line := range screen {
		covered[y] = line.each(func(span *Span) { span.style, span.tag = Faint, nil })
		if y >= top && y-top < len(block) {
			covered[y] = covered[y].Put(max(line.Width()-block[y-top].Width(), 0)/2, block[y-top])
		}
	}
	return covered
}

// Box is a frame with a title. Its content is two cells narrower and lower than it.
type Box struct {
	Title, Note Line
	Focused     bool
	// Offset and Total, in lines, place a scroll bar when not all content is shown.
	Offset, Total int
	// Tag is given to whatever has no tag of its own.
	Tag any
}

// Draw frames content in a block of exactly the given size.
func (b Box) Draw(content []Line, cells, height int) []Line {
	if cells < 8 || height < 2 {
		return Pad(nil, cells, height)
	}
	border, title := Faint, b.Title
	if b.Focused {
		border, title = Accent, title.With(Bold)
	}
	top := Cat(border.Text("╭"), border.Repeat("─", cells-2), border.Text("╮"))
	if len(title) > 0 {
		title = Cat(Gap(1), title.Clip(cells-6), Gap(1))
		top = top.Put(2, title)
	}
	if room := cells - title.Width() - 7; len(b.Note) > 0 && b.Note.Width() <= room {
		top = top.Put(cells-b.Note.Width()-4, Cat(Gap(1), b.Note, Gap(1)))
	}
	lines := append(make([]Line, 0, height), top)
	side, thumb := border.Text("│"), Dim.Text("┃")
	thumbStart, thumbEnd := b.thumb(height - 2)
	for y, line := range Pad(content, cells-2, height-2) {
		right := side
		if y >= thumbStart && y < thumbEnd {
			right = thumb
		}
		lines = append(lines, Cat(side, line, right))
	}
	lines = append(lines, Cat(border.Text("╰"), border.Repeat("─", cells-2), border.Text("╯")))
	if b.Tag != nil {
		for y := range lines {
			lines[y] = lines[y].Tag(b.Tag)
		}
	}
	return lines
}

func (b Box) thumb(height int) (start, end int) {
	if b.Total <= height {
		return 0, 0
	}
	size := max(height*height/b.Total, 1)
	start = min(b.Offset*(height-size)/(b.Total-height), height-size)
	return start, start + size
}
