package cdsector

import (
	"bytes"
	"io"
)

// An Audit checks what the EDC of raw sectors leaves out: that they follow each other, and their parity.
// It is not safe for concurrent use.
type Audit struct {
	// Jumps holds the sectors whose address does not follow from those before, as where a dump lacks or repeats some.
	Jumps []int64
	// WrongParity holds the sectors whose data is right and whose parity is not. RightParity counts the others.
	WrongParity []int64
	RightParity int64

	next, lead int64 // the first sector not yet seen; the last address less its sector's number
	begun      bool
	restored   [RawSize]byte
}

// Audited returns the track's data for one reading from start to end, which fills in the Audit.
func (t *Track) Audited() (*io.SectionReader, *Audit) {
	a := new(Audit)
	if !t.hasAddresses() {
		return t.SectionReader, a
	}
	g := gatherer{Layout: t.layout, image: t.image, size: t.stored, check: func(sectors []byte, first int64) {
		stride := t.layout.Stride
		for n := first; int64(len(sectors)) >= stride; n, sectors = n+1, sectors[stride:] {
			if t.checkOne(sectors[:stride], n) == right && n >= a.next {
				a.see(sectors[:RawSize], n)
			}
		}
	}}
	return g.reader(), a
}

// Remainder returns how many bytes of an unfinished sector end the track.
func (t *Track) Remainder() int64 { return t.stored % t.layout.Stride }

func (a *Audit) see(sector []byte, n int64) {
	lead := leadOf(sector, n)
	if a.begun && lead != a.lead {
		a.Jumps = append(a.Jumps, n)
	}
	a.next, a.lead, a.begun = n+1, lead, true
	if sector[modeAt] == 2 && sector[submodeAt]&form2 != 0 { // which has no parity
		return
	}
	copy(a.restored[:], sector)
	Restore(a.restored[:])
	if bytes.Equal(a.restored[:], sector) {
		a.RightParity++
	} else {
		a.WrongParity = append(a.WrongParity, n)
	}
}
