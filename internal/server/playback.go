package server

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"io"
	"net/http"
	"net/url"

	"github.com/trowel/trowel/media"
)

// frames streams a movie from one frame on, as fast as the page reads.
// Each frame is the length of an error's text in four bytes, that text, and RGBA pixels.
func (s *server) frames(w http.ResponseWriter, r *request) error {
	movie, d, err := decodeAs[*media.Movie](s, r)
	if err != nil {
		return err
	}
	first := r.number("frame", len(movie.Times)-1)
	if r.err != nil {
		return r.err
	}
	var reader media.FrameReader
	select {
	case reader = <-d.frameReaders:
	default:
		reader = movie.Open()
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	canvas := image.NewRGBA(image.Rect(0, 0, movie.Width, movie.Height))
	for n := first; n < len(movie.Times) && r.Context().Err() == nil; n++ {
		img, err := reader.Frame(n)
		if img != nil {
			draw.Draw(canvas, canvas.Rect, img, img.Bounds().Min, draw.Src)
		}
		problem := errorText(err)
		w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(problem))), problem...))
		w.Write(canvas.Pix)
		if http.NewResponseController(w).Flush() != nil {
			break
		}
	}
	select {
	case d.frameReaders <- reader:
	default:
	}
	return nil
}

// blockFrames is the length of the pieces in which sound is sent and cached.
const blockFrames = 1 << 15

type block struct {
	samples []int16
	damage  error
}

func (s *server) soundOf(r *request) (*media.Sound, *decoded, error) {
	if movie, d, err := decodeAs[*media.Movie](s, r); err == nil && movie.Sound != nil {
		return movie.Sound, d, nil
	}
	return decodeAs[*media.Sound](s, r)
}

func (s *server) samples(w http.ResponseWriter, r *request) error {
	sound, d, err := s.soundOf(r)
	if err != nil {
		return err
	}
	n := r.number("block", int((sound.Length-1)/blockFrames))
	if r.err != nil {
		return r.err
	}
	b, err := s.block(r.Context(), d, sound, n)
	if err != nil {
		return err
	}
	data, _ := binary.Append(nil, binary.LittleEndian, b.samples) // fails only for a type of no fixed size
	noteDamage(w, b.damage)
	return send(w, "application/octet-stream", data)
}

// noteDamage tells of a loss beside an answer that is not JSON.
func noteDamage(w http.ResponseWriter, err error) {
	if err != nil {
		w.Header().Set("Trowel-Error", url.PathEscape(err.Error()))
	}
}

// block decodes up to block n. Sounds can only be read forwards, so going back past the cache starts afresh.
func (s *server) block(ctx context.Context, d *decoded, sound *media.Sound, n int) (block, error) {
	key := func(n int) string { return fmt.Sprint(n, " ", d.key) }
	d.samplesMu.Lock()
	defer d.samplesMu.Unlock()
	if b, found := s.blocks.get(key(n)); found {
		return b, nil
	}
	if d.samples == nil || d.nextBlock > n {
		d.samples, d.nextBlock = sound.Open(), 0
	}
	const keptBehind = 64 // blocks; a far seek would otherwise flush the cache with what nobody hears
	var buffer []int16
	for ctx.Err() == nil {
		at := d.nextBlock
		if buffer == nil {
			buffer = make([]int16, blockFrames*sound.Channels)
		}
		b := block{samples: buffer[:min(sound.Length-int64(at)*blockFrames, blockFrames)*int64(sound.Channels)]}
		b.damage = readFull(d.samples, b.samples)
		if d.nextBlock++; n-at < keptBehind {
			s.blocks.put(key(at), b, int64(len(buffer))*2)
			buffer = nil
		}
		if at == n {
			return b, nil
		}
	}
	return block{}, ctx.Err()
}

// readFull fills dst, with silence for what cannot be read, and returns the first error.
func readFull(reader media.SampleReader, dst []int16) (first error) {
	for len(dst) > 0 {
		n, err := reader.ReadSamples(dst)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if first, dst = cmp.Or(first, err), dst[n:]; n == 0 {
			break
		}
	}
	clear(dst)
	return first
}

// A peak is the lowest and the highest sample of a stretch.
type peak [2]int16

const peakColumns = 2048

func (s *server) peaks(w http.ResponseWriter, r *request) error {
	sound, _, err := s.soundOf(r)
	if err != nil {
		return err
	}
	peaks, damage := findPeaks(r.Context(), sound, sound.Length, peakColumns)
	if err := r.Context().Err(); err != nil {
		return err
	}
	return sendJSON(w, object{"channels": peaks, "error": errorText(damage)})
}

// findPeaks divides the first length frames of each channel into columns.
func findPeaks(ctx context.Context, sound *media.Sound, length int64, columns int) (peaks [][]peak, damage error) {
	reader, buffer := sound.Open(), make([]int16, min(length, blockFrames)*int64(sound.Channels))
	columns, peaks = int(min(int64(columns), length)), make([][]peak, sound.Channels)
	for channel := range peaks {
		peaks[channel] = make([]peak, columns)
	}
	var done int64
	for column := range columns {
		for end := length * int64(column+1) / int64(columns); done < end; {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			frames := min(end-done, blockFrames)
			samples := buffer[:frames*int64(sound.Channels)]
			damage, done = cmp.Or(damage, readFull(reader, samples)), done+frames
			for channel := range peaks {
				p := peaks[channel][column]
				for i := channel; i < len(samples); i += sound.Channels {
					p = peak{min(p[0], samples[i]), max(p[1], samples[i])}
				}
				peaks[channel][column] = p
			}
		}
	}
	return peaks, damage
}
