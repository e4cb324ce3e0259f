package server

import (
	"cmp"
	"encoding/binary"
	"image"
	"image/draw"
	"net/http"
	"sync"

	"github.com/trowel/trowel/media"
)

// frames streams a movie from one frame on, to its end or for a count of frames.
// Each frame is the length of an error's text in four bytes, that text, and RGBA pixels.
func (s *Server) frames(w http.ResponseWriter, r *request) error {
	movie, d, err := decodeAs[*media.Movie](s, r)
	if err != nil {
		return err
	}
	first, end := r.number("frame", len(movie.Times)-1), len(movie.Times)
	if r.query.Has("count") {
		end = first + r.number("count", end-first)
	}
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
	release := sync.OnceFunc(func() {
		select {
		case d.frameReaders <- reader:
		default:
		}
	})
	defer release()
	for n := first; n < end && r.Context().Err() == nil; n++ {
		img, err := reader.Frame(n)
		if img != nil {
			draw.Draw(canvas, canvas.Rect, img, img.Bounds().Min, draw.Src)
		}
		if n == end-1 {
			release() // the next request may come before this one has ended
		}
		problem := errorText(err)
		w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(problem))), problem...))
		w.Write(canvas.Pix)
		if http.NewResponseController(w).Flush() != nil {
			break
		}
	}
	return nil
}

// tapeOf returns the sound at the request's place, or the sound of the movie there.
func (s *Server) tapeOf(r *request) (*tape, error) {
	d, err := s.decode(r)
	if err != nil {
		return nil, err
	}
	if d.tape == nil {
		return nil, cmp.Or(d.err, badRequest("%s holds no sound", r.path))
	}
	return d.tape, nil
}

func (s *Server) samples(w http.ResponseWriter, r *request) error {
	t, err := s.tapeOf(r)
	if err != nil {
		return err
	}
	n := r.number("block", int((t.Length-1)/blockFrames))
	if r.err != nil {
		return r.err
	}
	b, err := t.block(r.Context(), int64(n))
	if err != nil {
		return err
	}
	noteDamage(w, b.damage)
	return send(w, "application/octet-stream", b.data)
}

const peakColumns = 2048

func (s *Server) peaks(w http.ResponseWriter, r *request) error {
	t, err := s.tapeOf(r)
	if err != nil {
		return err
	}
	peaks, err := t.peaks(r.Context(), t.Length, peakColumns)
	if peaks == nil {
		return err
	}
	return sendJSON(w, object{"channels": peaks, "error": errorText(err)})
}
