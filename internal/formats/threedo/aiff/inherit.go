package aiff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/resample"
	"github.com/trowel/trowel/media"
)

// inherit gives a sound the original's loops and markers if it has none, since most editors drop them.
func inherit(w *format.Writing, sound *media.Sound, original file) error {
	if then := original.sound; then != nil {
		moved := func(at int64) int64 {
			if at == then.Length {
				return sound.Length
			}
			return resample.Length(at, then.Rate, sound.Rate)
		}
		loopsUnedited := len(sound.Loops) == 0 || slices.Equal(sound.Loops, then.Loops)
		if loop, found := loopOfMarkers(sound); found && original.markerLoop && loopsUnedited {
			sound.Loops = []media.Loop{loop} // only the markers were edited, if anything
		}
		if len(sound.Markers) == 0 {
			for _, marker := range then.Markers {
				sound.Markers = append(sound.Markers, media.Marker{Name: marker.Name, Position: moved(marker.Position)})
			}
		}
		if len(sound.Loops) == 0 {
			for _, loop := range then.Loops {
				sound.Loops = append(sound.Loops, media.Loop{Start: moved(loop.Start), End: moved(loop.End), PingPong: loop.PingPong})
				w.Note("the original's loops are kept")
			}
		}
		if _, found := loopOfMarkers(sound); found && original.markerLoop {
			moveLoopMarkers(sound)
		}
		if sound.BaseNote == 0 || then.BaseNote == 0 && sound.BaseNote == middleC {
			sound.BaseNote = then.BaseNote
		}
		if sameLoops(sound, then) && sound.Length >= then.Length {
			return nil
		}
	}
	for i := range sound.Markers {
		sound.Markers[i].Position = min(sound.Markers[i].Position, sound.Length)
	}
	for i := range sound.Loops {
		if loop := &sound.Loops[i]; loop.Start >= sound.Length {
			if err := w.LoseCue(fmt.Sprint("the loop from frame ", loop.Start), "the sound ends before it"); err != nil {
				return err
			}
			loop.End = loop.Start
		} else if loop.End > sound.Length {
			w.Warn("the loop from frame %d to %d runs past the sound's %d frames, and is cut there", loop.Start, loop.End, sound.Length)
			loop.End = sound.Length
		}
	}
	sound.Loops = slices.DeleteFunc(sound.Loops, func(loop media.Loop) bool { return loop.Start >= loop.End })
	return nil
}

// moveLoopMarkers puts the two markers that a game loops by at the ends of the sound's loop.
func moveLoopMarkers(sound *media.Sound) {
	for i, marker := range sound.Markers {
		sound.Markers[i].Position = sound.Loops[0].End
		if strings.HasPrefix(marker.Name, loopBegins) {
			sound.Markers[i].Position = sound.Loops[0].Start
		}
	}
}

const middleC = 60

func sameLoops(a, b *media.Sound) bool {
	return slices.Equal(a.Loops, b.Loops) && slices.Equal(a.Markers, b.Markers) && a.BaseNote == b.BaseNote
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
		copy(loops[3*i:], []uint16{1, id(loop.Start), id(loop.End)})
		if loop.PingPong {
			loops[3*i] = 2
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
		instrument := []byte{0, 0, 0, 127, 1, 127, 0, 0}
		copy(instrument, old[:min(len(old), loopsAt)])
		instrument[0] = uint8(cmp.Or(sound.BaseNote, middleC))
		f.set("INST", func(b *binio.Writer) {
			b.Bytes(instrument)
			b.U16(loops[:]...)
		})
	}
	return nil
}
