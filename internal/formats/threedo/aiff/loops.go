package aiff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// The modes of a loop in an INST chunk.
const noLoop, forwards, pingPong = 0, 1, 2

func (f *file) readLoops(tag string, r *binio.Reader) {
	if tag == "INST" {
		f.baseNote = int(r.U8("base note") & 0x7F)
		r.Skip("detune, ranges and gain", 7)
		for i := range f.loops {
			f.loops[i].mode, f.loops[i].begin, f.loops[i].end = r.U16("loop mode"), r.U16("begin marker"), r.U16("end marker")
		}
		return
	}
	f.markers, f.markerByID = nil, make(map[uint16]int64)
	for range r.Fits(int64(r.U16("markers")), 7) {
		id, position := r.U16("id"), int64(r.U32("position"))
		name := r.Padded("name", int64(r.U8("name length")))
		r.Align(2)
		if r.Err() == nil {
			f.markers = append(f.markers, media.Marker{Name: name, Position: position})
			f.markerByID[id] = position
		}
	}
}

func (f *file) addLoops(src *format.Source) {
	sound := f.sound
	sound.Markers, sound.BaseNote = f.markers, f.baseNote
	for _, stored := range f.loops {
		begin, hasBegin := f.markerByID[stored.begin]
		end, hasEnd := f.markerByID[stored.end]
		loop := media.Loop{Start: begin, End: min(end, sound.Length), PingPong: stored.mode == pingPong}
		switch {
		case stored.mode == noLoop || !hasBegin || !hasEnd || len(sound.Loops) > 0 && sound.Loops[0] == loop:
		case loop.Start >= loop.End:
			src.Warn("the loop from frame %d to %d is empty, and is left out", begin, end)
		default:
			sound.Loops = append(sound.Loops, loop)
		}
	}
	if loop, found := loopOfMarkers(sound); found && len(sound.Loops) == 0 {
		sound.Loops, f.markerLoop = []media.Loop{loop}, true
	}
}

// The starts of the names of two markers that make a loop by themselves.
const loopBegins, loopEnds = "beg ", "end "

func loopOfMarkers(sound *media.Sound) (loop media.Loop, found bool) {
	if len(sound.Markers) != 2 {
		return loop, false
	}
	begin, end := sound.Markers[0], sound.Markers[1]
	if strings.HasPrefix(end.Name, loopBegins) {
		begin, end = end, begin
	}
	loop = media.Loop{Start: begin.Position, End: min(end.Position, sound.Length)}
	return loop, strings.HasPrefix(begin.Name, loopBegins) && strings.HasPrefix(end.Name, loopEnds) && loop.Start < loop.End
}

func (f *form) setLoops(w *format.Writing, sound *media.Sound) error {
	const loopsAt, most = 8, 1 << 14
	markers := slices.Clone(sound.Markers[:min(len(sound.Markers), most)])
	if len(sound.Loops) > 2 || len(sound.Markers) > most {
		if err := w.LoseCue("a loop or a marker", fmt.Sprintf("AIFF holds only two loops and %d markers", most)); err != nil {
			return err
		}
	}
	id := func(position int64) uint16 {
		i := slices.IndexFunc(markers, func(m media.Marker) bool { return m.Position == position })
		if i < 0 {
			i, markers = len(markers), append(markers, media.Marker{Position: position})
		}
		return uint16(i + 1)
	}
	var loops [6]uint16
	for i, loop := range sound.Loops[:min(len(sound.Loops), 2)] {
		copy(loops[3*i:], []uint16{forwards, id(loop.Start), id(loop.End)})
		if loop.PingPong {
			loops[3*i] = pingPong
		}
	}
	if len(markers) > 0 {
		f.set("MARK", func(b *binio.Writer) {
			b.U16(uint16(len(markers)))
			for i, marker := range markers {
				b.U16(uint16(i + 1))
				b.U32(uint32(marker.Position))
				pascal(b, marker.Name)
			}
		})
	}
	if old := f.body("INST"); len(sound.Loops) > 0 || sound.BaseNote != 0 || old != nil {
		instrument := []byte{0, 0, 0, 127, 1, 127, 0, 0} // in tune, for all notes and velocities, and with no gain
		copy(instrument, old[:min(len(old), loopsAt)])
		instrument[0] = uint8(cmp.Or(sound.BaseNote, middleC))
		f.set("INST", func(b *binio.Writer) {
			b.Bytes(instrument)
			b.U16(loops[:]...)
		})
	}
	return nil
}
