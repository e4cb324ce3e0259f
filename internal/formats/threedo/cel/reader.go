package cel

import (
	"fmt"
	"image"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
)

const (
	controlSize = 72
	// sixtieth is a frame period of 1/60 s in the ANIM chunk's 16.16 fixed point.
	sixtieth = 1 << 16
)

var noteKeys = map[string]string{"CPYR": "copyright", "DESC": "description", "KWRD": "keywords", "CRDT": "credits"}

// A chain is a file's chunks, with the pixels still unread.
type chain struct {
	frames []frame
	period time.Duration // 0 if the file does not say
	notes  map[string]string

	control    *celpix.Control
	controlAt  int64
	plutAt     map[*celpix.PLUT]int64 // the offsets of chunks' bodies, for the writer
	plut       *celpix.PLUT
	sinceCCB   int   // frames of the latest CCB
	plutsFirst bool  // the latest CCB's palettes precede their frames
	screenAt   int64 // of an IMAG chunk whose pixels come next, or 0
	declared   bool  // an ANIM chunk calls it an animation
	promised   int   // the frames that it counts
	losses     fault.Losses
}

type frame struct {
	layout    celpix.Layout
	position  image.Point
	plut      *celpix.PLUT
	pixels    *binio.Reader
	controlAt int64
}

// readChain returns an error whenever it returns no frames.
func readChain(src *format.Source) (*chain, error) {
	c := &chain{notes: make(map[string]string), plutAt: make(map[*celpix.PLUT]int64)}
	c.losses.Add(chunks.WalkFile(src, func(tag string, body *binio.Reader) bool {
		switch tag {
		case "CCB ":
			c.controlAt = body.Offset()
			body.U32("version")
			control := celpix.ReadControl(body)
			c.control, c.sinceCCB, c.plutsFirst = &control, 0, false
		case "PLUT":
			at := body.Offset()
			c.addPalette(ReadPLUT(body))
			c.plutAt[c.plut] = at
		case "IMAG":
			c.screenAt = body.Offset()
		case "PDAT":
			c.losses.Add(c.addFrame(body))
		case "ANIM":
			c.declared = true
			c.readTiming(body)
		case "CPYR", "DESC", "KWRD", "CRDT":
			c.notes[noteKeys[tag]] = strings.TrimSpace(body.Padded("text", min(body.Size(), 1024)))
		}
		err := src.Limits().CheckMembers(len(c.frames))
		c.losses.Add(err)
		return err == nil
	}))
	if c.losses.Err() == nil && len(c.frames) == 0 {
		c.losses.Add(fault.Damaged("no CCB chunk is followed by a PDAT chunk"))
	}
	if len(c.frames) < c.promised && c.losses.Err() == nil {
		c.losses.Add(fault.Damaged("the ANIM chunk counts %d frames, and the file holds %d", c.promised, len(c.frames)))
	}
	return c, c.losses.Err()
}

// ReadPLUT reads the body of a PLUT chunk. Entries that it lacks are zero.
func ReadPLUT(r *binio.Reader) *celpix.PLUT {
	plut := new(celpix.PLUT)
	for i := range min(int64(r.U32("entries")), r.Remaining()/2, int64(len(plut))) {
		plut[i] = r.U16("entry")
	}
	return plut
}

func (c *chain) addPalette(plut *celpix.PLUT) {
	c.plut = plut
	if c.sinceCCB == 0 {
		c.plutsFirst = true
	} else if !c.plutsFirst {
		c.frames[len(c.frames)-1].plut = plut
	}
}

func (c *chain) addFrame(body *binio.Reader) error {
	if at := c.screenAt; at != 0 {
		c.screenAt = 0
		return fault.Unsupported("the screen among the cels, at offset %d, is left out", at-8)
	}
	if c.control == nil {
		return fault.DamagedAt("PDAT", body.Offset(), "no CCB chunk comes before it")
	}
	layout, err := c.control.Layout(body.Peek(min(body.Size(), 8)))
	if err == nil && layout.Width <= 0 {
		err = fault.Damaged("the width is %d", layout.Width)
	}
	if err != nil {
		return fmt.Errorf("PDAT at offset %d: %w", body.Offset(), err)
	}
	c.frames = append(c.frames, frame{layout, image.Pt(c.control.X, c.control.Y), c.plut, body, c.controlAt})
	c.sinceCCB++
	return nil
}

func (c *chain) readTiming(r *binio.Reader) {
	if r.Size() < 16 {
		return
	}
	r.U32("version")
	r.U32("type")
	c.promised = int(r.S32("frames"))
	if period := r.S32("frame period"); period >= sixtieth {
		c.period = time.Duration(period) * time.Second / (60 * sixtieth)
	}
}
