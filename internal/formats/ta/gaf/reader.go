package gaf

import (
	"errors"
	"fmt"
	"image"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/stored"
)

const (
	entrySize = 40
	nameSize  = 32
	stepSize  = 8
	frameSize = 24
	// deepest bounds subframes inside subframes, of which real files have none.
	deepest = 4
	// frameCost is what drawing a frame costs beside its pixels, counted in pixels.
	frameCost = 64
)

// A File is the headers of a GAF. It is safe for concurrent use.
type File struct {
	Entries []*Entry
	src     *format.Source
	version uint32
	// The headers end at headersEnd, and no frame's pixels start after those of lastPixels, which may be nil.
	headersEnd int64
	lastPixels *frame
}

// An Entry is a named animation.
type Entry struct {
	Name    string
	rawName string
	loop    uint16
	spare   uint32
	steps   []step
}

type step struct {
	frame *frame // steps may share one
	ticks uint32
}

type frame struct {
	size, anchor image.Point
	key          byte // in true colour, whether there is alpha
	packing      byte
	blend        byte
	spare, junk  uint32
	layers       []*frame
	at           int64  // of the pixels
	fresh        []byte // the pixels of a frame that is being written
	cost         int64  // the pixels to draw, those of the layers included
	levels       int    // of layers below it
}

type reader struct {
	*binio.Reader
	file   *File
	limits fault.Limits
	frames map[int64]*frame
	room   int64 // for more steps and layers
	pixels int64 // that may still be drawn
}

// Open reads the headers. With an error, the file holds the entries that are sound.
func Open(src *format.Source) (*File, error) {
	limits := src.Limits()
	file := &File{src: src}
	r := &reader{
		Reader: src.LittleEndian(),
		file:   file,
		limits: limits,
		frames: map[int64]*frame{},
		room:   src.Size(),
		pixels: (src.Size() + 4096) * limits.Expansion,
	}
	file.version = r.U32("version")
	known := file.version == indexedVersion || file.version == trueColourVersion || file.version == 0
	r.Check(known, "%#x is no version of GAF", file.version)
	count := r.Fits(int64(r.U32("entries")), 4)
	r.U32("reserved")
	table := r.Section("entry offsets", 4*int64(count))
	file.headersEnd = r.Pos()
	if err := fault.Join(r.Err(), limits.CheckMembers(count)); err != nil {
		return file, err
	}
	var losses fault.Losses
	for n := range count {
		e, err := r.entry(int64(table.U32("entry offset")))
		if err == nil {
			file.Entries = append(file.Entries, e)
			continue
		}
		losses.Add(fmt.Errorf("entry %d %q: %w", n, e.Name, err))
		if errors.Is(err, fault.ErrLimit) && min(r.pixels, r.room) < 0 {
			break
		}
	}
	return file, losses.Err()
}

// header returns a reader of one of the file's records or tables.
func (r *reader) header(name string, at, size int64) *binio.Reader {
	r.file.headersEnd = max(r.file.headersEnd, at+size)
	return r.At(name, at, size)
}

func (r *reader) entry(at int64) (*Entry, error) {
	fields := r.header("entry", at, entrySize)
	count := int64(fields.U16("frames"))
	e := &Entry{loop: fields.U16("loop"), spare: fields.U32("reserved"), rawName: fields.Padded("name", nameSize)}
	e.Name = stored.Decode(e.rawName)
	steps := r.header("frames", at+entrySize, count*stepSize)
	budget := r.limits.PixelBudget(r.Size())
	for steps.Remaining() > 0 {
		s := step{r.frame(int64(steps.U32("frame offset")), 0), steps.U32("duration")}
		if r.Err() != nil {
			break
		}
		if err := takeArea(budget, s.frame); err != nil {
			return e, err
		}
		r.pixels -= s.frame.cost
		r.room -= stepSize
		if r.pixels < 0 || r.room < 0 {
			return e, fault.OverLimit("the frames add up to more than the file's size allows")
		}
		e.steps = append(e.steps, s)
	}
	return e, r.Recover()
}

func takeArea(budget *fault.PixelBudget, f *frame) error {
	if f.size.X == 0 || f.size.Y == 0 {
		return nil
	}
	return budget.Take(f.size.X, f.size.Y)
}

func (r *reader) frame(at int64, depth int) *frame {
	if known := r.frames[at]; known != nil {
		return known
	}
	fields := r.header("frame", at, frameSize)
	f := &frame{
		size:    image.Pt(int(fields.U16("width")), int(fields.U16("height"))),
		anchor:  image.Pt(int(fields.S16("x")), int(fields.S16("y"))),
		key:     fields.U8("key"),
		packing: fields.U8("packing"),
	}
	layers := int64(fields.U8("subframes"))
	r.room -= 4 * layers
	fields.Check(layers == 0 || depth < deepest, tooDeep, deepest)
	fields.Check(layers == 0 || r.room >= 0, "there are more subframes than the file has room for")
	f.blend = fields.U8("blend")
	f.spare = fields.U32("reserved")
	f.at = int64(fields.U32("data offset"))
	fields.Check(f.at <= r.Size(), "%d lies outside the file", f.at)
	f.junk = fields.U32("unused")
	f.cost = int64(f.size.X)*int64(f.size.Y) + frameCost
	if layers > 0 {
		r.layers(f, layers, depth+1)
	} else if last := r.file.lastPixels; last == nil || f.at > last.at || f.at == last.at && f.cost > last.cost {
		r.file.lastPixels = f
	}
	if r.Err() == nil {
		r.frames[at] = f
	}
	return f
}

const tooDeep = "subframes are nested more than %d deep, or form a cycle"

// layers reads the subframes of a frame.
func (r *reader) layers(of *frame, count int64, depth int) {
	table := r.header("subframe offsets", of.at, 4*count)
	for table.Remaining() > 0 {
		layer := r.frame(int64(table.U32("subframe offset")), depth)
		table.Check(layer.levels < deepest, tooDeep, deepest) // it may have been read before, at a lesser depth
		of.layers = append(of.layers, layer)
		of.cost = min(of.cost+layer.cost, 1<<60)
		of.levels = max(of.levels, layer.levels+1)
	}
}

// end returns where the last header or the last pixels end.
func (f *File) end() (int64, error) {
	if f.lastPixels == nil {
		return f.headersEnd, nil
	}
	data, err := f.data(f.lastPixels)
	return max(f.headersEnd, f.lastPixels.at+int64(len(data))), err
}

// data returns the stored pixels of a frame that has no layers.
func (f *File) data(of *frame) ([]byte, error) {
	if of.fresh != nil {
		return of.fresh, nil
	}
	r := f.src.LittleEndian()
	r.Goto("pixels", of.at)
	walk, size := *r, int64(of.size.X)*int64(of.size.Y)
	walk.Trace(nil)
	switch {
	case f.version == trueColourVersion:
		size = 4 + int64(walk.U32("packed size"))
	case of.packing != 0:
		for range of.size.Y {
			walk.Skip("row", int64(walk.U16("row size")))
		}
		size = walk.Pos() - of.at
	}
	data := r.Bytes("pixels", size)
	return data, r.Err()
}
