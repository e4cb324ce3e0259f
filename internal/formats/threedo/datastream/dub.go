package datastream

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

const (
	soundChunkSize = 16 << 10
	samplesAt      = 24 // in an SSMP chunk
)

// A dubbing gathers the changes for all new sounds of a stream.
type dubbing struct {
	*stream
	w       *format.Writing
	patches []patch
	added   []addedBlock
	// ends holds, by its offset, the new time of each stop or jump that has to wait for longer sounds.
	ends map[int64]time.Duration
}

// dub puts new samples into the old ones' chunks, so that all else keeps its bytes and its place in its block.
// What does not fit there gets new blocks between the old ones.
func dub(w *format.Writing, s *stream, sounds []newSound) error {
	d := &dubbing{stream: s, w: w, ends: make(map[int64]time.Duration)}
	for _, sound := range sounds {
		if err := d.dubTrack(sound); err != nil {
			return err
		}
	}
	for _, offset := range slices.Sorted(maps.Keys(d.ends)) {
		d.patches = append(d.patches, wordPatch(offset+timeAt, ticksAt(d.ends[offset])))
		w.Note("the stream now stops or jumps at %.2f s, where the new sound ends", d.ends[offset].Seconds())
	}
	if last := s.layout[len(s.layout)-1]; len(d.added) > 0 && last.tag == "FILL" {
		// In a file that was cut short, it claims room that new chunks may now take.
		d.patches = append(d.patches, wordPatch(last.offset+sizeAt, uint32(last.size)))
	}
	insertions := d.insertions()
	return applyPatches(w, slices.Concat(insertions, d.patches, s.movedJumps(insertions)))
}

// dubTrack fills a track's chunks, and adds blocks for what is left over.
func (d *dubbing) dubTrack(sound newSound) error {
	track := sound.replaces.track.(*sampleTrack)
	if track.changed {
		return fault.Unsupported("the sound on channel %d changes its format midway, and cannot be dubbed", sound.replaces.channel)
	}
	filled, rest, err := track.fill(d.w, sound.Sound)
	d.patches = append(d.patches, filled...)
	if err != nil || len(rest) == 0 {
		return err
	}
	if err := d.checkTail(); err != nil {
		return err
	}
	if err := d.overflow(sound.replaces, rest); err != nil || track.countAt == 0 {
		return err
	}
	var room int64
	for _, run := range track.runs {
		room += run.Size
	}
	// Tools count in different units, so the count grows in proportion.
	count := d.word(track.countAt) * (room + int64(len(rest))) / max(room, 1)
	d.patches = append(d.patches, wordPatch(track.countAt, uint32(count)))
	return nil
}

// fill encodes a sound into the runs, afresh wherever a header restarts the decoder. rest is what they have no room for.
func (t *sampleTrack) fill(w *format.Writing, sound *media.Sound) (patches []patch, rest []byte, err error) {
	h := t.header
	codec, err := audio.Tagged(h.tag, h.bits)
	if err == nil {
		sound, err = fit.Sound(w, sound, h.rate, h.channels)
	}
	if err == nil {
		err = loseMarkers(w, sound)
	}
	if err != nil {
		return nil, nil, err
	}
	samples, _ := sound.Samples() // they are in memory
	for spans := t.spans(codec, w.Original.Size()); len(spans) > 0; {
		count := 1 + slices.IndexFunc(spans[1:], func(s audio.Span) bool { return s.Fresh || s.Offset == audio.Lost })
		if count == 0 {
			count = len(spans)
		}
		stretch := spans[:count]
		var room int64
		var starts []int64
		for _, span := range stretch {
			starts, room = append(starts, room), room+span.Size
		}
		own := samples
		if spans = spans[count:]; len(spans) > 0 {
			own = samples[:min(codec.Frames(room, h.channels)*int64(h.channels), int64(len(samples)))]
		}
		samples = samples[len(own):]
		piece := media.NewSound(h.rate, h.channels, slices.Clip(own))
		piece.Loops = sound.Loops
		if stretch[0].Offset == audio.Lost {
			if err := checkPause(w, own, h.duration(room)); err != nil {
				return nil, nil, err
			}
			continue
		}
		data, err := h.encode(w, piece, room, starts)
		if err != nil {
			return nil, nil, err
		}
		for n, span := range stretch {
			patches = append(patches, patch{offset: span.Offset, data: data[starts[n]:][:span.Size]})
		}
		rest = data[room:]
	}
	return patches, rest, nil
}

// checkPause refuses sound for a stretch in which the stream has no chunks to hold it.
func checkPause(w *format.Writing, samples []int16, length time.Duration) error {
	const quiet = 64 // what dither and resampling leave in a silence
	if !slices.ContainsFunc(samples, func(s int16) bool { return s > quiet || s < -quiet }) {
		return nil
	}
	return loseSound(w, fmt.Sprintf("the stream's sound pauses for %.2f s, and the new sound does not", length.Seconds()))
}

func loseMarkers(w *format.Writing, sound *media.Sound) error {
	if len(sound.Markers) == 0 {
		return nil
	}
	return w.LoseCue("a marker", "a stream's sound has none")
}

func (h sampleHeader) duration(size int64) time.Duration {
	codec, _ := audio.Tagged(h.tag, h.bits)
	return time.Duration(float64(codec.Frames(size, h.channels)) / float64(h.rate) * float64(time.Second))
}

// encode returns at least size bytes, since a sound that ended early would stop the console's clock.
// Playing may start afresh at each of the starts, which count bytes.
func (h sampleHeader) encode(w *format.Writing, sound *media.Sound, size int64, starts []int64) ([]byte, error) {
	codec, err := audio.Tagged(h.tag, h.bits)
	if err == nil {
		sound, err = fit.Sound(w, sound, h.rate, h.channels)
	}
	if err != nil {
		return nil, err
	}
	samples, _ := sound.Samples() // they are in memory
	if short := codec.Frames(size, h.channels) - sound.Length; short > 0 {
		w.Note("%.2f s of silence fill the sound up to the original's length", float64(short)/float64(h.rate))
		samples = append(samples, make([]int16, short*int64(h.channels))...)
	}
	if len(sound.Loops) > 0 {
		if err := w.LoseCue("a loop", "a stream's sound has none"); err != nil {
			return nil, err
		}
	}
	if err := loseMarkers(w, sound); err != nil {
		return nil, err
	}
	sound = media.NewSound(h.rate, h.channels, samples)
	for _, start := range starts {
		sound.Markers = append(sound.Markers, media.Marker{Position: codec.Frames(start, h.channels)})
	}
	data, err := codec.Encode(w, sound)
	return append(data, make([]byte, max(size-int64(len(data)), 0))...), err
}

// wholeFrames rounds a number of bytes down so that no codec's frame is split.
func wholeFrames(size int64) int64 { return size &^ 7 }

func sampleChunk(at time.Duration, channel int, data []byte) []byte {
	return newChunk("SNDS", at, channel, "SSMP", func(b *binio.Writer) {
		b.U32(uint32(len(data)))
		b.Bytes(data)
	})
}
