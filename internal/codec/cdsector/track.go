package cdsector

import (
	"encoding/binary"
	"io"
	"sync"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// A Track is the data of a run of sectors. It checks the EDC and the address of each sector that is read, and remembers those that fail.
// Their bytes are read all the same. It is safe for concurrent use.
type Track struct {
	*io.SectionReader
	layout Layout
	image  io.ReaderAt
	stored int64 // the image's size
	count  int64 // of whole sectors
	habit  func() habit

	mu             sync.Mutex
	bad, misplaced map[int64]bool
}

// Open returns the data of an image of that size.
func (l Layout) Open(image io.ReaderAt, size int64) *Track {
	t := &Track{layout: l, image: image, stored: size, count: size / l.Stride}
	t.bad, t.misplaced = make(map[int64]bool), make(map[int64]bool)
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
func (t *Track) Bad(offset, size int64) []int64 { return t.among(t.bad, offset, size) }

func (t *Track) among(set map[int64]bool, offset, size int64) (sectors []int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(set) == 0 || size <= 0 {
		return nil
	}
	for n := offset / DataSize; n <= (offset+size-1)/DataSize && n < t.count; n++ {
		if set[n] {
			sectors = append(sectors, n)
		}
	}
	return sectors
}

// Damage is Bad as an error, or else names the first sector that belongs elsewhere, or is nil.
func (t *Track) Damage(offset, size int64) error {
	switch bad := t.Bad(offset, size); len(bad) {
	case 0:
		if misplaced := t.among(t.misplaced, offset, size); misplaced != nil {
			return fault.Damaged("sector %d of the disc has the address of another, so the dump lacks or repeats sectors", misplaced[0])
		}
		return nil
	case 1:
		return fault.Damaged("sector %d of the disc fails its checksum, so the dump is bad", bad[0])
	default:
		return fault.Damaged("%d sectors of the disc, from %d to %d, fail their checksums, so the dump is bad",
			len(bad), bad[0], bad[len(bad)-1])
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
		t.note(t.bad, n)
	} else if v == right && t.isMisplaced(sector, n) {
		t.note(t.misplaced, n)
	}
	return v
}

func (t *Track) note(set map[int64]bool, n int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	set[n] = true
}

// usualLead is the two seconds before a disc's first track. Mend gives it to new sectors, whatever the track has.
const usualLead = 150

// leadOf returns a raw sector's address less its number.
func leadOf(sector []byte, n int64) int64 {
	decimal := func(b byte) int64 { return int64(b>>4*10 + b&15) }
	minutes, seconds, frames := decimal(sector[headerAt]), decimal(sector[headerAt+1]), decimal(sector[headerAt+2])
	return (minutes*60+seconds)*75 + frames - n
}

func (t *Track) hasAddresses() bool { return t.layout.Offset >= Mode1.Offset }

// isMisplaced reports whether a sound sector stands where another should, as after a drive has slipped.
func (t *Track) isMisplaced(sector []byte, n int64) bool {
	if !t.hasAddresses() || n >= MaxBlocks {
		return false
	}
	lead := leadOf(sector, n)
	return lead != usualLead && t.habit().addressed && lead != t.habit().lead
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
	const subheader, form2Size = 8, 2324
	covered, raw := Mode1.Offset+DataSize, l.Offset != Mode2.Offset
	if raw && string(sector[:len(Sync)]) != Sync { // as where a dumper has put zeros for what it could not read
		return wrong
	}
	if !raw || sector[modeAt] == 2 {
		if raw {
			sector = sector[RawSize-Mode2Size:]
		}
		covered = subheader + DataSize
		if sector[2]&sector[6]&form2 != 0 { // in both copies of the subheader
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
type habit struct {
	someSummed, manyBlank bool
	addressed             bool // most of the first sectors count up, from lead
	lead                  int64
}

func (h habit) condemns(v verdict) bool { return h.someSummed && (v == wrong || !h.manyBlank) }

// survey judges the first sectors, and as many from all over the track.
func (t *Track) survey() habit {
	const samples = 16
	var counts [wrong + 1]int
	var h habit
	leads := make(map[int64]int)
	sector := make([]byte, t.layout.Stride)
	for i := range min(2*samples, t.count) {
		n := i
		if i >= samples {
			n = max(i, (i-samples)*t.count/samples)
		}
		if binio.ReadFull(t.image, sector, n*t.layout.Stride) != nil {
			continue
		}
		counts[t.layout.judge(sector)]++
		if i < samples && t.hasAddresses() {
			lead := leadOf(sector, n)
			if leads[lead]++; leads[lead] > samples/2 {
				h.addressed, h.lead = true, lead
			}
		}
	}
	h.someSummed, h.manyBlank = counts[right] > 0, 3*counts[blank] >= counts[right]
	return h
}
