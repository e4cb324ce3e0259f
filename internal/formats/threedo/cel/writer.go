package cel

import (
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

var (
	depthOption = format.Option{Key: "depth",
		Help:    "when writing, bits a pixel; by default the original's, or the smallest that loses nothing",
		Choices: []string{"smallest", "1", "2", "4", "6", "8", "16"}, ForWriting: true, Recodes: true}
	codedOption = format.Option{Key: "coded", Help: "when writing, whether there is a palette",
		Choices: []string{"false", "true"}, ForWriting: true, Recodes: true}
	packedOption = format.Option{Key: "packed", Help: "when writing, whether rows are run-length coded",
		Choices: []string{"false", "true"}, ForWriting: true, Recodes: true}
	overlapOption = format.WritingSwitch("overlap",
		"when writing, let a packed row end in the next row's bytes, which the SDK's tools never do")
	writeOptions = []format.Option{depthOption, codedOption, packedOption, overlapOption, fit.Reduce}
)

// Offsets in the bodies of chunks.
const (
	flagsAt, positionAt, pixcAt    = 4, 20, 52
	animTypeAt, framesAt, periodAt = 4, 8, 12
	startFrameAt, loopsAt          = 16, 20
)

// Write stores a still as a cel, and an animation as an ANIM.
func Write(out io.Writer, picture *media.Picture) error {
	if len(picture.Frames) == 1 {
		return format.Afresh(out, Format, picture, nil)
	}
	return format.Afresh(out, Anim, picture, nil)
}

func encodeStill(w *format.Writing, picture *media.Picture) error {
	if len(picture.Frames) > 1 {
		return fault.DoesNotFit("it has %d frames, and a cel holds one; `trowel encode --to anim` takes more", len(picture.Frames))
	}
	return encode(w, picture, new(chunks.File))
}

func encodeAnim(w *format.Writing, picture *media.Picture) error {
	period := uint32(60 * sixtieth / w.Int(fpsOption))
	anim := chunks.New("ANIM", func(b *binio.Writer) { b.U32(0, 0, 0, period, 0, 0) })
	return encode(w, picture, &chunks.File{Chunks: []*chunks.Chunk{anim}})
}

// A draft is a file being written.
type draft struct {
	*chunks.File
	w       *format.Writing
	now     []media.Frame // of the edit
	then    []media.Frame // of the original, as it decodes
	frames  []frameChunks // of the original
	counted int           // the frames that it had
}

// frameChunks are the chunks that one frame uses, and may share with others.
type frameChunks struct {
	frame
	ccb, palette, pdat *chunks.Chunk
}

// encode writes the picture into the original's chunks, or without one after those of start.
func encode(w *format.Writing, picture *media.Picture, start *chunks.File) (err error) {
	d := &draft{File: start, w: w, now: picture.Frames}
	if w.Original != nil {
		if err := d.open(); err != nil {
			return err
		}
		d.warnOfNewSize()
	}
	if w.Original == nil || w.Option(depthOption) != "" || w.Option(codedOption) != "" {
		err = d.afresh()
	} else {
		d.dropFrames()
		d.addFrames()
		err = d.repaint()
	}
	if err != nil {
		return err
	}
	d.setTiming()
	return w.Put(d.Bytes())
}

func (d *draft) open() error {
	picture, err := Decode(d.w.Original)
	if err != nil {
		return fmt.Errorf("the original: %w", err)
	}
	data, err := d.w.Original.Bytes()
	if err == nil {
		d.File, err = chunks.Split(data)
	}
	if err != nil {
		return err
	}
	byOffset := make(map[int64]*chunks.Chunk)
	for _, c := range d.Chunks {
		byOffset[c.At] = c
	}
	c, err := readChain(d.w.Original)
	for _, f := range c.frames {
		d.frames = append(d.frames, frameChunks{f, byOffset[f.controlAt], byOffset[c.plutAt[f.plut]], byOffset[f.pixels.Offset()]})
	}
	d.then, d.counted = picture.Frames, len(picture.Frames)
	return err
}

// warnOfNewSize names the first frame whose size has changed.
func (d *draft) warnOfNewSize() {
	for n := range min(len(d.now), len(d.then)) {
		size := d.then[n].Image.Bounds().Size()
		if size == d.now[n].Image.Bounds().Size() {
			continue
		}
		which := "it"
		if len(d.then) > 1 {
			which = fmt.Sprint("frame ", n)
		}
		d.w.Warn("%s was %d x %d pixels, and the game may expect that", which, size.X, size.Y)
		return
	}
}

// inFrame says which frame of an animation an error is about.
func (d *draft) inFrame(n int, err error) error {
	if len(d.now) > 1 && err != nil {
		return fmt.Errorf("frame %d: %w", n, err)
	}
	return err
}

func controlOf(ccb *chunks.Chunk) celpix.Control {
	return celpix.ReadControl(binio.FromBytes(ccb.Body[flagsAt:], binio.BigEndian))
}

func setControl(ccb *chunks.Chunk, c celpix.Control) {
	ccb.SetU32(flagsAt, c.Flags)
	for i, v := range []uint32{c.PIXC, c.PRE0, c.PRE1, uint32(c.Width), uint32(c.Height)} {
		ccb.SetU32(pixcAt+4*i, v)
	}
}

// move keeps the fractions of a position.
func move(ccb *chunks.Chunk, by image.Point) {
	for i, distance := range []int{by.X, by.Y} {
		ccb.SetU32(positionAt+4*i, binary.BigEndian.Uint32(ccb.Body[positionAt+4*i:])+uint32(distance<<16))
	}
}

func plutBody(entries []uint16) []byte {
	w := binio.NewWriter(binio.BigEndian)
	w.U32(uint32(binio.RoundUp(len(entries), 2)))
	w.U16(entries...)
	w.Align(4)
	return w.Data()
}

// afresh gives every frame a CCB and a palette of its own. They take the place of the original's, among its other chunks.
func (d *draft) afresh() error {
	var made []*chunks.Chunk
	var before frame
	for n, f := range d.now {
		ccb := d.newCCB(n)
		c := newChooser(d.w, controlOf(ccb))
		size := f.Image.Bounds().Size()
		asMask := celpix.Layout{Width: size.X, Height: size.Y, Depth: 4, Flags: c.base.Flags, PIXC: c.base.PIXC}
		this := frame{layout: asMask, position: image.Pt(c.base.X, c.base.Y)}
		// Here 4 bits would make it an edge mask, which does not show. So a mask must take that depth, and no other frame may.
		if this.fitsAsMask(before) && this.layout.Blends() && len(c.depths) > 1 {
			isMask := f.Duration == 0 && d.now[n-1].Duration > 0
			c.depths = slices.DeleteFunc(c.depths, func(depth int) bool { return (depth == 4) != isMask })
		}
		s, err := c.store(f.Image)
		if err = fault.Join(err, d.w.Context.Err()); err != nil {
			return d.inFrame(n, err)
		}
		setControl(ccb, s.control)
		made = append(made, ccb)
		if s.plut != nil {
			made = append(made, &chunks.Chunk{Tag: "PLUT", Body: plutBody(s.plut)})
		}
		made = append(made, &chunks.Chunk{Tag: "PDAT", Body: s.data})
		before = frame{layout: s.control.Own(), position: this.position}
		d.note(before.layout)
	}
	d.replaceFrames(made)
	return nil
}

// newCCB returns a copy of a frame's old CCB, or of the last one, or else a plain one, at the place of the edit's frame.
func (d *draft) newCCB(n int) *chunks.Chunk {
	ccb := chunks.New("CCB ", func(b *binio.Writer) {
		b.U32(0)
		celpix.Plain().Write(b)
	})
	shift := d.now[n].Offset
	if old := min(n, len(d.frames)-1); old >= 0 {
		ccb.Body, shift = slices.Clone(d.frames[old].ccb.Body), shift.Sub(d.then[old].Offset)
		d.warnOfRecoding(d.frames[old].frame)
	}
	move(ccb, shift)
	return ccb
}

// replaceFrames puts chunks where the first of the old frames' stood, or at the end.
func (d *draft) replaceFrames(made []*chunks.Chunk) {
	isFrames := func(c *chunks.Chunk) bool { return c.Tag == "CCB " || c.Tag == "PLUT" || c.Tag == "PDAT" }
	at := slices.IndexFunc(d.Chunks, isFrames)
	if at >= 0 {
		made[0].At = d.Chunks[at].At
	} else {
		at = len(d.Chunks)
	}
	d.Chunks = slices.Insert(slices.DeleteFunc(d.Chunks, isFrames), at, made...)
	if anim := d.First("ANIM"); anim != nil && len(anim.Body) >= periodAt {
		anim.SetU32(animTypeAt, 0) // each frame has its own CCB
	}
}

// warnOfRecoding names what a frame held beyond its colours, and loses with its stored values.
func (d *draft) warnOfRecoding(f frame) {
	if pixc := f.layout.PIXC; pixc>>16 != pixc&0xFFFF || celpix.Shades(pixc) && pixc != celpix.ShadedPIXC {
		d.w.Lose("a new depth or coding drops the pixels' P-mode and shading bits, so the game may blend them differently")
	}
	if f.layout.Coded && f.plut == nil {
		d.w.Warn("the game supplies the palette, and a new depth or coding changes the indices")
	}
}

func (d *draft) note(l celpix.Layout) {
	coding, packing := "uncoded", "unpacked"
	if l.Coded {
		coding = "coded"
	}
	if l.Packed {
		packing = "packed"
	}
	d.w.Note("%d bits a pixel, %s, %s", l.Depth, coding, packing)
}

// setTiming gives the ANIM chunk the number of frames, and the pace of the first.
func (d *draft) setTiming() {
	pace := d.now[0].Duration
	if len(d.then) > 1 && d.then[0].Duration == 0 { // a set of pictures
		pace = 0
	}
	differs := func(f media.Frame) bool { return f.Duration > 0 && (f.Duration-pace).Abs() > 10*time.Millisecond }
	if pace > 0 && slices.ContainsFunc(d.now, differs) {
		d.w.Lose("every frame lasts as long as the first")
	}
	newPace := pace > 0 && len(d.now) > 1 && (d.then == nil || pace != d.then[0].Duration)
	anim := d.First("ANIM")
	if anim == nil || len(anim.Body) < loopsAt+4 {
		if newPace {
			d.w.Lose("the file holds no pace, as the game sets it")
		}
		return
	}
	if newPace {
		period := (min(pace, time.Minute) * 60 * sixtieth).Round(time.Second) / time.Second
		anim.SetU32(periodAt, uint32(max(period, sixtieth)))
	}
	if len(d.now) != d.counted {
		anim.SetU32(framesAt, uint32(len(d.now)))
		if len(d.now) < d.counted && binary.BigEndian.Uint64(anim.Body[startFrameAt:]) != 0 {
			d.w.Warn("the ANIM chunk's start or loops may name frames that are gone")
		}
	}
}
