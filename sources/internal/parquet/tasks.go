package parquet

const (
	// Small row groups are merged into tasks of between these many rows.
	fewestTaskRows = 8 << 10
	usualTaskRows  = 128 << 10
	mostTaskPieces = 64
	// A part of a row group has at least this many rows, since each reader of one reads the
	// dictionary again, and decompresses the page that it begins in from its start.
	// A scan that has less than that for each worker still gains from parts of smallPartRows.
	fewestPartRows = 128 << 10
	smallPartRows  = 24 << 10
	// tasksPerWorker are enough for the workers to finish at about the same time.
	tasksPerWorker = 4
)

// cut makes tasks of pieces: it merges small ones, and splits large ones if workers would be idle.
func (s *scan) cut(pieces []piece) [][]piece {
	share := countRows(pieces) / int64(tasksPerWorker*max(s.request.Workers, 1))
	if s.request.Workers > 1 {
		partRows := max(share, fewestPartRows)
		if each := share * tasksPerWorker; each < fewestPartRows {
			partRows = max(each/2, smallPartRows)
		}
		pieces = s.split(pieces, partRows)
	}
	target := min(max(share, fewestTaskRows), usualTaskRows)
	var work [][]piece
	for len(pieces) > 0 {
		n, rows := 1, pieces[0].rows
		for n < min(len(pieces), mostTaskPieces) && rows+pieces[n].rows <= target {
			n, rows = n+1, rows+pieces[n].rows
		}
		work, pieces = append(work, pieces[:n]), pieces[n:]
	}
	return work
}

func countRows(pieces []piece) (rows int64) {
	for _, p := range pieces {
		rows += p.rows
	}
	return rows
}

func (s *scan) split(pieces []piece, partRows int64) []piece {
	parts := make([]piece, 0, len(pieces))
	for _, p := range pieces {
		// Each part of a remote row group would download it again, up to its own rows.
		if n := p.rows / partRows; n > 1 && !p.file.isRemote {
			for size := (p.rows / n) &^ 63; n > 1; n-- {
				part := p
				part.rows = size
				parts, p.first, p.rows = append(parts, part), p.first+size, p.rows-size
				p.isLater = true
			}
		}
		parts = append(parts, p)
	}
	return parts
}

// limitPieces drops what follows once the rows that are sure to pass the filters reach the limit.
func limitPieces(pieces []piece, limit int64, filters int) []piece {
	for i := range pieces {
		if p := &pieces[i]; filters < 64 && p.settled == 1<<filters-1 && p.file.deleted == nil {
			if p.rows >= limit {
				p.rows = limit
				return pieces[:i+1]
			}
			limit -= p.rows
		}
	}
	return pieces
}

// samplePieces takes about the given number of rows from places spread evenly over the pieces.
// A place moves back to the start of its row group where it can, as rows are cheapest there.
func samplePieces(pieces []piece, rows int64) []piece {
	const mostPlaces, fewestPlaceRows = 8, 512
	total := countRows(pieces)
	if total <= 2*rows {
		return pieces
	}
	places := min(max(rows/fewestPlaceRows, 1), mostPlaces)
	each, stride := (rows+places-1)/places, total/places
	var sample []piece
	if len(pieces) == 1 {
		for i := range places {
			sample = append(sample, piece{file: pieces[0].file, group: pieces[0].group, first: i * stride, rows: each})
			sample[i].isLater = i > 0
		}
		return sample
	}
	// Each row group gives the rows of the places that fall in it, and passes on what it lacks.
	var passed, owed int64
	next := stride / 2
	for _, p := range pieces {
		for passed += p.rows; next < passed && places > 0; next += stride {
			owed, places = owed+each, places-1
		}
		if p.rows = min(p.rows, owed); p.rows > 0 {
			sample, owed = append(sample, p), owed-p.rows
		}
	}
	return sample
}
