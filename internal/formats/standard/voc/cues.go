package voc

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/resample"
	"github.com/trowel/trowel/media"
)

// inheritCues gives a sound the loops and markers of the original, at the same times.
func inheritCues(sound, was *media.Sound) {
	moved := func(frame int64) int64 { return resample.Length(frame, was.Rate, sound.Rate) }
	for _, loop := range was.Loops {
		sound.Loops = append(sound.Loops, media.Loop{Start: moved(loop.Start), End: moved(loop.End)})
	}
	for _, marker := range was.Markers {
		sound.Markers = append(sound.Markers, media.Marker{Name: marker.Name, Position: moved(marker.Position)})
	}
}

// cuesOf returns the blocks that go before certain frames.
func cuesOf(w *format.Writing, sound *media.Sound) (map[int64][]byte, error) {
	var refused fault.Losses
	cues := make(map[int64][]byte)
	add := func(position int64, kind uint8, body ...byte) {
		cues[position] = appendBlock(cues[position], kind, body)
	}
	var free int64 // where the last loop ends
	for _, loop := range sound.Loops {
		if loop.PingPong || loop.Start < free || loop.Start >= loop.End || loop.End > sound.Length {
			what := fmt.Sprintf("the loop from %d to %d", loop.Start, loop.End)
			refused.Add(w.LoseCue(what, "a VOC's loops must play forwards, lie inside the sound and not overlap"))
			continue
		}
		add(loop.Start, blockRepeat, forever&0xFF, forever>>8)
		add(loop.End, blockRepeatEnd)
		free = loop.End
	}
	for _, marker := range sound.Markers {
		number, err := strconv.ParseUint(marker.Name, 10, 16)
		if err != nil || marker.Position < 0 || marker.Position > sound.Length {
			if !format.MarksLoop(marker, sound) {
				what := fmt.Sprintf("the marker %q at %d", marker.Name, marker.Position)
				refused.Add(w.LoseCue(what, "a VOC's markers must lie inside the sound, and be named by a number from 0 to 65535"))
			}
			continue
		}
		add(marker.Position, blockMarker, byte(number), byte(number>>8))
	}
	return cues, refused.Err()
}

// soundWithCues encodes the samples in one piece and then cuts the bytes, as ADPCM would gain samples at each fresh start.
func (out *writer) soundWithCues(w *format.Writing, samples []int16, cues map[int64][]byte) {
	data := out.codec.encode(samples)
	var done int64
	for _, frame := range slices.Sorted(maps.Keys(cues)) {
		offset, exact := out.offsetOf(frame)
		if !exact {
			w.Lose("loops and markers are moved on to the next byte of %s, by up to 3 samples", out.codec.name)
		}
		out.sound(data[done:offset])
		out.Bytes(cues[frame])
		done = offset
	}
	out.sound(data[done:])
}
