package aiff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/resample"
	"github.com/trowel/trowel/media"
)

// fitCues gives a sound its loops and markers, and keeps them within its length.
func fitCues(w *format.Writing, sound *media.Sound, original file) error {
	if then := original.sound; then != nil {
		inherit(w, sound, original)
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

// inherit gives a sound the original's loops and markers if it has none, since most editors drop them.
func inherit(w *format.Writing, sound *media.Sound, original file) {
	then := original.sound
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
