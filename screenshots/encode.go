package main

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"maps"
	"os"
	"slices"
	"time"
)

// reduce keeps the 256 most common colours of a part of a picture.
func reduce(picture *image.RGBA, area image.Rectangle) *image.Paletted {
	counts := map[color.RGBA]int{}
	eachPixel(area, func(x, y int) { counts[picture.RGBAAt(x, y)]++ })
	colours := slices.SortedFunc(maps.Keys(counts), func(a, b color.RGBA) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a.R, b.R), cmp.Compare(a.G, b.G), cmp.Compare(a.B, b.B))
	})
	var palette color.Palette
	indexes := map[color.RGBA]uint8{}
	for _, colour := range colours {
		if len(palette) < 256 {
			palette = append(palette, colour)
		}
		indexes[colour] = uint8(palette.Index(colour))
	}
	reduced := image.NewPaletted(area, palette)
	eachPixel(area, func(x, y int) { reduced.SetColorIndex(x, y, indexes[picture.RGBAAt(x, y)]) })
	return reduced
}

func eachPixel(area image.Rectangle, visit func(x, y int)) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			visit(x, y)
		}
	}
}

func writePNG(path string, picture *image.RGBA) error {
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, reduce(picture, picture.Rect)); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}

// animation stores of each frame only the part that changed.
type animation struct {
	gif.GIF
	last *image.RGBA
}

func (a *animation) add(picture *image.RGBA, shown time.Duration) {
	changed := picture.Rect
	if a.last != nil {
		changed = image.Rectangle{}
		eachPixel(picture.Rect, func(x, y int) {
			if picture.RGBAAt(x, y) != a.last.RGBAAt(x, y) {
				changed = changed.Union(image.Rect(x, y, x+1, y+1))
			}
		})
	}
	if !changed.Empty() {
		a.Image, a.Delay, a.last = append(a.Image, reduce(picture, changed)), append(a.Delay, 0), picture
	}
	a.Delay[len(a.Delay)-1] += int(shown / (10 * time.Millisecond))
}

func (a *animation) write(path string) error {
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, &a.GIF); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}
