// Package video makes a media.Movie of the Cinepak frames that streams and FILM files store.
package video

import (
	"fmt"
	"image"
	"io"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cinepak"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// A Packet is where a frame lies in its file.
type Packet struct {
	Offset int64
	Size   int32
	Key    bool
}

// Read returns the frame's bytes, in buffer if that is large enough.
func (p Packet) Read(file io.ReaderAt, buffer []byte) ([]byte, error) {
	buffer = append(buffer[:0], make([]byte, p.Size)...)
	return buffer, p.Blame(binio.ReadFull(file, buffer, p.Offset))
}

// Blame adds the frame's offset to an error, or returns nil.
func (p Packet) Blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("data at offset %d: %w", p.Offset, err)
}

// Cinepak returns a movie that still lacks its times.
func Cinepak(file io.ReaderAt, width, height int, packets []Packet) *media.Movie {
	start := func() format.FrameStep {
		decoder := cinepak.NewDecoder(width, height)
		var data []byte
		return func(n int) (_ image.Image, err error) {
			if data, err = packets[n].Read(file, data); err == nil {
				err = packets[n].Blame(decoder.Decode(data))
			}
			return decoder.Picture(), err
		}
	}
	return &media.Movie{
		Width: width, Height: height,
		Open: func() media.FrameReader {
			return format.Seekable(len(packets), func(n int) bool { return packets[n].Key }, start)
		},
		Stored: &media.StoredVideo{FourCC: "cvid", Packet: func(n int) ([]byte, bool, error) {
			data, err := packets[n].Read(file, nil)
			if err == nil {
				data, err = cinepak.Standard(data)
			}
			return data, packets[n].Key, err
		}},
	}
}
