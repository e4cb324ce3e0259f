// Package video holds what the consoles' movie formats share: frames in packets, their times, and the pairing of tracks.
package video

import (
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cinepak"
	"github.com/trowel/trowel/internal/codec/ezflix"
	"github.com/trowel/trowel/internal/fault"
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
	buffer = slices.Grow(buffer[:0], int(p.Size))[:p.Size]
	return buffer, p.Blame(binio.ReadFull(file, buffer, p.Offset))
}

// Blame adds the frame's offset to an error, or returns nil.
func (p Packet) Blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("data at offset %d: %w", p.Offset, err)
}

// Afford refuses frames that are too large, or more pixels in all than a file of this size can honestly hold.
func Afford(src *format.Source, width, height, frames int) error {
	// A still scene takes few bytes a frame, so a movie may expand further than a picture.
	const stillness = 32
	if err := src.PixelBudget().Take(width, height); err != nil {
		return err
	}
	if int64(width)*int64(height)/stillness > src.Limits().Unpacked(src.Size())/int64(frames) {
		return fault.OverLimit("%d frames of %d x %d pixels in a file of %d bytes", frames, width, height, src.Size())
	}
	return nil
}

type decoder interface {
	Decode(frame []byte) error
	Picture() *image.NRGBA
}

// Open returns a movie of at least one packet in the codec of a tag. It still lacks its times.
func Open(src *format.Source, codec string, width, height int, packets []Packet) (*media.Movie, error) {
	movie := &media.Movie{Width: width, Height: height}
	var newDecoder func() decoder
	isKey := func(n int) bool { return packets[n].Key }
	switch codec {
	case "cvid":
		newDecoder = func() decoder { return cinepak.NewDecoder(width, height) }
		movie.Stored = storedCinepak(src, packets)
	case "EZFL":
		newDecoder = func() decoder { return ezflix.NewDecoder(width, height) }
		isKey = func(int) bool { return true }
	default:
		return nil, fault.Unsupported("the video codec %q", codec)
	}
	if err := Afford(src, width, height, len(packets)); err != nil {
		return nil, err
	}
	start := func() format.FrameStep {
		decoder := newDecoder()
		var data []byte
		return func(n int) (_ image.Image, err error) {
			if data, err = packets[n].Read(src, data); err == nil {
				err = packets[n].Blame(decoder.Decode(data))
			}
			return decoder.Picture(), err
		}
	}
	movie.Open = func() media.FrameReader { return format.Seekable(len(packets), isKey, start) }
	return movie, nil
}

func storedCinepak(file io.ReaderAt, packets []Packet) *media.StoredVideo {
	return &media.StoredVideo{FourCC: "cvid", Packet: func(n int) ([]byte, bool, error) {
		data, err := packets[n].Read(file, nil)
		if err == nil {
			data, err = cinepak.Standard(data)
		}
		return data, packets[n].Key, err
	}}
}
