package png

import (
	"image"
	"io"
	"math"
	"time"
)

// WriteAnimation writes an APNG of count frames that loops for ever.
// The frames are of one size, and either all share one palette or none has any.
func WriteAnimation(w io.Writer, count int, frame func(n int) (image.Image, time.Duration, error)) error {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	for n := range count {
		img, duration, err := frame(n)
		if err != nil {
			return err
		}
		img = plain(img)
		if n == 0 {
			e.header(img, false)
			e.chunk("acTL", words(count, 0))
		}
		numerator, denominator := fraction(duration)
		sequence, size := max(2*n-1, 0), img.Bounds().Size() // fcTL and fdAT chunks are counted together
		// The last two bytes say that the frame replaces the canvas whole.
		e.chunk("fcTL", words(sequence, size.X, size.Y, 0, 0, numerator<<16|denominator), []byte{0, 0})
		if n == 0 {
			e.chunk("IDAT", e.compress(img))
		} else {
			e.chunk("fdAT", words(sequence+1), e.compress(img))
		}
		if err := e.flush(w); err != nil {
			return err
		}
	}
	e.chunk("IEND")
	return e.flush(w)
}

// fraction returns a duration in seconds as a ratio of 16-bit numbers, so that 1/15 s stays exact.
// It takes the last convergent of the continued fraction that fits.
func fraction(d time.Duration) (numerator, denominator int) {
	p, q, lastP, lastQ := int64(1), int64(0), int64(0), int64(1)
	for a, b := int64(min(d, time.Hour)), int64(time.Second); b > 0; a, b = b, a%b {
		nextP, nextQ := a/b*p+lastP, a/b*q+lastQ
		if max(nextP, nextQ) > math.MaxUint16 {
			break
		}
		p, q, lastP, lastQ = nextP, nextQ, p, q
	}
	return int(p), int(q)
}
