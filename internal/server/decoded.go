package server

import (
	"cmp"
	"image"

	"github.com/trowel/trowel/media"
)

// decoded is the media at a place.
type decoded struct {
	media    media.Media // nil if nothing could be saved
	err      error
	warnings []string

	tape *tape // of a sound, or of a movie's sound
	// A reader stays where it stopped, as the next request tends to go on from there.
	frameReaders chan media.FrameReader
}

func (d *decoded) close() {
	if d.tape != nil {
		d.tape.close()
	}
}

// decodeFirst decodes a file's first part.
func decodeFirst(at spot) *decoded {
	d := &decoded{frameReaders: make(chan media.FrameReader, 1)}
	parts, err := at.Parts()
	if len(parts) == 0 {
		d.err = cmp.Or(err, at.Err())
		return d
	}
	d.media, d.err = parts[0].Decode()
	d.err, d.warnings = cmp.Or(d.err, err, at.Err()), parts[0].Warnings()
	if sound, ok := d.media.(*media.Sound); ok {
		d.tape = newTape(sound)
	} else if movie, ok := d.media.(*media.Movie); ok && movie.Sound != nil {
		d.tape = newTape(movie.Sound)
	}
	return d
}

func (s *Server) decode(r *request) (*decoded, error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return s.decoded.getOrMake(r.key(), func() (*decoded, int64, error) {
		at, err := s.open(r.place)
		if err != nil {
			return nil, 0, err
		}
		d := decodeFirst(at)
		size := footprint(d.media, at.Size())
		if d.tape != nil {
			size += d.tape.footprint()
		}
		return d, size, nil
	})
}

// decodeAs returns the media at the request's place, which must be an M.
func decodeAs[M media.Media](s *Server, r *request) (m M, d *decoded, err error) {
	if d, err = s.decode(r); err != nil {
		return m, nil, err
	}
	m, ok := d.media.(M)
	if !ok {
		return m, nil, cmp.Or(d.err, badRequest("%s holds no %s", r.path, m.Kind()))
	}
	return m, d, nil
}

// footprint estimates the memory of decoded media. Where it cannot be seen, the file's size stands in.
func footprint(m media.Media, fileSize int64) (size int64) {
	const (
		pixelBytes    = 4
		colorBytes    = 20  // of a palette, each behind an interface
		frameBytes    = 200 // of a movie's index
		decoderFrames = 4   // that a movie's reader holds
	)
	switch m := m.(type) {
	case *media.Picture:
		for _, frame := range m.Frames {
			area := int64(frame.Image.Bounds().Dx()) * int64(frame.Image.Bounds().Dy())
			if indexed, ok := frame.Image.(*image.Paletted); ok {
				size += area + int64(len(indexed.Palette))*colorBytes
			} else {
				size += area * pixelBytes
			}
		}
		return size
	case *media.Movie:
		return int64(len(m.Times))*frameBytes + int64(m.Width)*int64(m.Height)*pixelBytes*decoderFrames
	case *media.Sound:
		return min(fileSize, 8<<20)
	}
	return 8 * fileSize
}
