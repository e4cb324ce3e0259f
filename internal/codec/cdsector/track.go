package cdsector

import (
	"encoding/binary"
	"io"
	"sync"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// A Track is the data of a run of sectors. It checks the EDC of each sector that is read, and remembers those that fail.
// Their bytes are read all the same. It is safe for concurrent use.
type Track struct {
	*io.SectionReader
	layout Layout
	image  io.ReaderAt
	stored int64 // the image's size
	count  int64 // of whole sectors
	habit  func() habit

	mu  sync.Mutex
	bad map[int64]bool
}

// Open returns the data of an image of that size.
func (l Layout) Open(image io.ReaderAt, size int64) *Track {
	t := &Track{layout: l, image: image, stored: size, count: size / l.Stride}
	t.habit = sync.OnceValue(t.survey)
	g := gatherer{Layout: l, image: image, size: size}
	if l.HasEDC() {
		g.check = t.check
	}
	t.SectionReader = g.reader()
	return t
}

// HasEDC reports whether the sectors have a place for a checksum. Those of audio, and bare data, have none.
func (l Layout) HasEDC() bool { return l.Offset > 0 }

// Summed reports whether the track has checksums. Some programs make raw images and never compute them.
func (t *Track) Summed() bool { return t.layout.HasEDC() && t.habit().someSummed }

// Bad returns the sectors, counted from the track's first, that hold bytes of a range and have failed so far.
func (t *Track) Bad(offset, size int64) (sectors []int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.bad) == 0 || size <= 0 {
		return nil
	}
	for n := offset / DataSize; n <= (offset+size-1)/DataSize && n < t.count; n++ {
		if t.bad[n] {
			sectors = append(sectors, n)
		}
	}
	return sectors
}

// Damage is Bad as an error, or nil.
func (t *Track) Damage(offset, size int64) error {
	switch bad := t.Bad(offset, size); len(bad) {
	case 0:
		return nil
	case 1:
		return fault.Damaged("sector %d of the disc fails its checksum, so the dump is bad", bad[0])
	default:
		return fault.Damaged("%d sectors of the disc, from %d to %d, fail their checksums, so the dump is bad", len(bad), bad[0], bad[len(bad)-1])
	}
}

func (t *Track) check(sectors []byte, first int64) {
	stride := t.layout.Stride
	for n := first; int64(len(sectors)) >= stride; n, sectors = n+1, sectors[stride:] {
		t.checkOne(sectors[:stride], n)
	}
}

func (t *Track) checkOne(sector []byte, n int64) verdict {
	v := t.layout.judge(sector)
	if v != right && v != exempt && t.habit().condemns(v) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.bad == nil {
			t.bad = make(map[int64]bool)
		}
		t.bad[n] = true
	}
	return v
}

// A verdict is what one sector's EDC says.
type verdict int

const (
	right  verdict = iota
	exempt         // it needs none, or is all zeros, which say nothing
	blank          // filler stands in its place
	wrong
)

func (l Layout) judge(sector []byte) verdict {
	const subheader, form2, form2Size = 8, 0x20, 2324
	covered, raw := Mode1.Offset+DataSize, l.Offset != Mode2.Offset
	if raw && string(sector[:len(Sync)]) != Sync { // as where a dumper has put zeros for what it could not read
		return wrong
	}
	if !raw || sector[15] == 2 {
		if raw {
			sector = sector[RawSize-Mode2Size:]
		}
		covered = subheader + DataSize
		if sector[2]&sector[6]&form2 != 0 {
			covered = subheader + form2Size
		}
	}
	stored := binary.LittleEndian.Uint32(sector[covered:])
	matches := stored == edc(sector[:covered])
	switch {
	case stored == 0 && (matches || covered == subheader+form2Size):
		return exempt
	case matches:
		return right
	case stored == uint32(byte(stored))*0x01010101:
		return blank
	}
	return wrong
}

// A habit is how the maker of an image dealt with checksums. A patch may have added some to an image that had none.
type habit struct{ someSummed, manyBlank bool }

func (h habit) condemns(v verdict) bool { return h.someSummed && (v == wrong || !h.manyBlank) }

// survey judges the first sectors, and as many from all over the track.
func (t *Track) survey() habit {
	const samples = 16
	var counts [wrong + 1]int
	sector := make([]byte, t.layout.Stride)
	for i := range min(2*samples, t.count) {
		n := i
		if i >= samples {
			n = max(i, (i-samples)*t.count/samples)
		}
		if binio.ReadFull(t.image, sector, n*t.layout.Stride) == nil {
			counts[t.layout.judge(sector)]++
		}
	}
	return habit{someSummed: counts[right] > 0, manyBlank: 3*counts[blank] >= counts[right]}
}
