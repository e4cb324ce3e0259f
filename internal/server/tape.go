package server

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/media"
)

const (
	// blockFrames is the length of the pieces in which sound is decoded and sent.
	blockFrames = 1 << 15
	// maxTaped is 50 minutes of CD sound. A longer sound is decoded afresh for each step back.
	maxTaped = 512 << 20
	// So many bytes of a tape on disk count as one byte of memory, so that one budget bounds both.
	diskBytes = 16
)

// A tape gives a sound's blocks in any order. Decoders only run forwards, so it records what has gone by.
type tape struct {
	*media.Sound

	mu        sync.Mutex
	reader    media.SampleReader
	next      int64 // the block that reader gives next
	recording bool
	recorded  trowel.Spool
	damage    map[int64]error // of recorded blocks
}

func newTape(sound *media.Sound) *tape {
	t := &tape{Sound: sound, damage: make(map[int64]error)}
	t.recording = t.fits()
	return t
}

func (t *tape) bytes(frames int64) int64 { return frames * int64(t.Channels) * 2 }

func (t *tape) fits() bool { return t.bytes(t.Length) <= maxTaped }

func (t *tape) footprint() int64 {
	switch size := t.bytes(t.Length); {
	case size <= trowel.SpoolMemory:
		return size
	case size <= maxTaped:
		return size / diskBytes
	}
	return 0
}

// A block is interleaved little-endian samples, with silence for those that damage took.
type block struct {
	data   []byte
	damage error
}

func (t *tape) block(ctx context.Context, n int64) (block, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.recording && n < t.next {
		data := make([]byte, t.bytes(t.framesIn(n)))
		_, err := t.recorded.ReadAt(data, t.bytes(n*blockFrames))
		return block{data, t.damage[n]}, err
	}
	if t.reader == nil || n < t.next {
		t.reader, t.next = t.Open(), 0
	}
	var b block
	for buffer := make([]int16, blockFrames*t.Channels); t.next <= n; t.next++ {
		if err := ctx.Err(); err != nil {
			return block{}, err
		}
		samples := buffer[:t.framesIn(t.next)*int64(t.Channels)]
		b.damage = readFull(t.reader, samples)
		b.data, _ = binary.Append(b.data[:0], binary.LittleEndian, samples) // fails only for a type of no fixed size
		t.record(b)
	}
	return b, nil
}

func (t *tape) framesIn(n int64) int64 { return min(t.Length-n*blockFrames, blockFrames) }

func (t *tape) record(b block) {
	if !t.recording {
		return
	}
	if b.damage != nil {
		t.damage[t.next] = b.damage
	}
	err := t.recorded.Expect(t.bytes(t.Length))
	if err == nil {
		_, err = t.recorded.Write(b.data)
	}
	if err != nil {
		t.erase() // with a full disk the sound still plays, and only seeks are slower
	}
}

func (t *tape) erase() {
	t.recording = false
	t.recorded.Close()
}

// close frees the recording. Requests that still hold the tape go on without it.
func (t *tape) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.erase()
}

// readFull fills dst, with silence for what cannot be read, and returns the first error.
func readFull(reader media.SampleReader, dst []int16) (first error) {
	for len(dst) > 0 {
		n, err := reader.ReadSamples(dst)
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		first, dst = cmp.Or(first, err), dst[n:]
		if n == 0 {
			break
		}
	}
	clear(dst)
	return first
}

// A peak is the lowest and the highest sample of a stretch.
type peak [2]int16

// peaks divides the first length frames of each channel into columns. It records them on the way, which makes later seeks quick.
func (t *tape) peaks(ctx context.Context, length int64, columns int64) (peaks [][]peak, damage error) {
	if !t.fits() {
		t = newTape(t.Sound) // or this and the player would keep rewinding each other
	}
	columns, peaks = min(columns, length), make([][]peak, t.Channels)
	for channel := range peaks {
		peaks[channel] = make([]peak, columns)
	}
	var rest []byte
	var done int64
	for column := range columns {
		for end := length * (column + 1) / columns; done < end; {
			if len(rest) == 0 {
				b, err := t.block(ctx, done/blockFrames)
				if err = cmp.Or(err, ctx.Err()); err != nil {
					return nil, err
				}
				rest, damage = b.data, cmp.Or(damage, b.damage)
			}
			frames := min(end-done, blockFrames-done%blockFrames)
			stretch := rest[:t.bytes(frames)]
			for channel := range peaks {
				p := peaks[channel][column]
				for i := 2 * channel; i < len(stretch); i += 2 * t.Channels {
					sample := int16(binary.LittleEndian.Uint16(stretch[i:]))
					p = peak{min(p[0], sample), max(p[1], sample)}
				}
				peaks[channel][column] = p
			}
			rest, done = rest[len(stretch):], done+frames
		}
	}
	return peaks, damage
}
