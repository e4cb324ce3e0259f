package backdrop

import (
	"encoding/binary"
	"image"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/formats/aitd/pak"
	"github.com/trowel/trowel/media"
)

// FilmRate is a film's speed, which the game's program holds and the file does not.
var FilmRate = format.Option{Key: "fps", Help: "frames a second of a film", Default: "12", Min: 1, Max: 60}

// sizeField is the length of the size that opens a frame of the second game.
const sizeField = 4

// The opcodes of runs. Opcodes 1 and 2 are runs of so many pixels. Each run ends with its colour, of which 0 keeps the old pixels.
const (
	endOfRuns = 0
	byteRun   = 3 // whose length follows in a byte
	wordRun   = 4 // whose length follows in a word
)

// StartsFilm reports whether a film's first entry has this many bytes.
func StartsFilm(size int64) bool { return size == vp.size }

// IsChange reports whether data is a film's frame of runs, in either game's form.
func IsChange(data []byte) bool {
	whole := func(runs []byte) bool {
		left, err := paint(nil, runs)
		return err == nil && left <= 1 && len(runs) > 2
	}
	return whole(data) || isSized(data) && whole(data[sizeField:])
}

// isSized reports whether a frame of the second game holds a size and runs, and not plain pixels.
func isSized(data []byte) bool {
	if len(data) <= sizeField {
		return false
	}
	size := binary.LittleEndian.Uint32(data)
	if len(data) == screen { // so it may be plain pixels, whose first four make any number
		return size > screen/2 && size < screen
	}
	return size < screen
}

// Film plays an archive of one picture and the changes to it.
func Film(src *format.Source, entries []pak.Entry) (*media.Movie, error) {
	start, err := entries[0].Source()
	if err != nil {
		return nil, err
	}
	l, _ := readLayout(start) // StartsFilm has vouched for the size
	first, _, err := l.decode(start, 0)
	if err != nil {
		return nil, err
	}
	rate := time.Duration(src.Int(FilmRate))
	movie := &media.Movie{Width: Width, Height: Height, End: time.Duration(len(entries)) * time.Second / rate}
	for n := range entries {
		movie.Times = append(movie.Times, time.Duration(n)*time.Second/rate)
	}
	movie.Open = func() media.FrameReader {
		return format.Seekable(len(entries), func(int) bool { return false }, func() format.FrameStep {
			picture := *first
			picture.Pix = slices.Clone(first.Pix)
			return func(n int) (image.Image, error) {
				if n == 0 {
					return &picture, nil
				}
				return &picture, change(picture.Pix, &entries[n], l == filmStart)
			}
		})
	}
	return movie, nil
}

// change leaves the pixels alone if the frame is damaged.
func change(pixels []byte, entry *pak.Entry, secondGame bool) error {
	data, err := entry.Bytes()
	switch {
	case err != nil:
		return err
	case secondGame && isSized(data):
		data = data[sizeField:]
	case secondGame && len(data) >= screen:
		copy(pixels, data[min(len(data)-screen, sizeField):])
		return nil
	}
	if _, err = paint(nil, data); err == nil {
		_, err = paint(pixels, data)
	}
	return err
}

// paint draws runs, or with no pixels only checks them. It returns how many bytes follow their end.
func paint(pixels, runs []byte) (left int, err error) {
	for at, done := 0, 0; at < len(runs); {
		opcode := runs[at]
		length, size := int(opcode), max(int(opcode), 2) // the opcodes of longer runs happen to be their sizes
		switch {
		case opcode == endOfRuns:
			return len(runs) - at - 1, nil
		case opcode > wordRun:
			return 0, fault.DamagedAt("run", int64(at), "its opcode is %d", opcode)
		case at+size > len(runs):
			return 0, fault.DamagedAt("run", int64(at), "it is cut short")
		case opcode == byteRun:
			length = int(runs[at+1])
		case opcode == wordRun:
			length = game.Word(runs, at+1)
		}
		if done+length > screen {
			return 0, fault.DamagedAt("run", int64(at), "it leaves the screen")
		}
		if colour := runs[at+size-1]; colour != 0 && pixels != nil {
			for i := range length {
				pixels[done+i] = colour
			}
		}
		at, done = at+size, done+length
	}
	return 0, fault.Damaged("the runs have no end mark")
}
