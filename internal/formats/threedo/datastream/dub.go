package datastream

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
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

// dub puts new samples into the old ones' chunks, so that all else keeps its bytes and its place in its block.
// What does not fit there gets new blocks between the old ones.
func dub(w *format.Writing, s *stream, sounds []newSound) error {
	var patches, added []patch
	for _, sound := range sounds {
		track := sound.replaces.track.(*sampleTrack)
		if track.changed {
			return fault.Unsupported("the sound on channel %d changes its format midway, and cannot be dubbed", sound.replaces.channel)
		}
		filled, more, err := s.dubTrack(w, sound)
		if err != nil {
			return err
		}
		patches, added = append(patches, filled...), append(added, more...)
	}
	if last := s.layout[len(s.layout)-1]; len(added) > 0 && last.tag == "FILL" {
		// In a file that was cut short, it claims room that new chunks may now take.
		patches = append(patches, wordPatch(last.offset+4, uint32(last.size)))
	}
	slices.SortStableFunc(added, func(a, b patch) int { return cmp.Compare(a.offset, b.offset) })
	return applyPatches(w, slices.Concat(added, patches, s.movedJumps(added)))
}

// dubTrack returns the new bytes of a track's chunks, and new blocks for what is left over.
func (s *stream) dubTrack(w *format.Writing, sound newSound) (patches, added []patch, err error) {
	track := sound.replaces.track.(*sampleTrack)
	filled, rest, err := track.fill(w, sound.Sound)
	if err != nil || len(rest) == 0 {
		return filled, nil, err
	}
	if err := s.checkTail(); err != nil {
		return nil, nil, err
	}
	added, postponed, err := s.overflow(w, sound.replaces, rest)
	filled = append(filled, postponed...)
	if err != nil || track.countAt == 0 {
		return filled, added, err
	}
	var room int64
	for _, run := range track.runs {
		room += run.Size
	}
	// Tools count in different units, so the count grows in proportion.
	count := int64(s.src.BigEndian().At("SHDR", track.countAt, 4).U32("samples"))
	return append(filled, wordPatch(track.countAt, uint32(count*(room+int64(len(rest)))/max(room, 1)))), added, nil
}

// fill encodes a sound into the runs, afresh wherever a header restarts the decoder. rest is what they have no room for.
func (t *sampleTrack) fill(w *format.Writing, sound *media.Sound) (patches []patch, rest []byte, err error) {
	h := t.header
	codec, err := audio.Tagged(h.tag, h.bits)
	if err == nil {
		sound, err = fit.Sound(w, sound, h.rate, h.channels)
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
	sound = media.NewSound(h.rate, h.channels, samples)
	for _, start := range starts {
		sound.Markers = append(sound.Markers, media.Marker{Position: codec.Frames(start, h.channels)})
	}
	data, err := codec.Encode(w, sound)
	return append(data, make([]byte, max(size-int64(len(data)), 0))...), err
}

// checkTail refuses stray bytes after the last chunk, which would hide any chunks that are added behind them.
func (s *stream) checkTail() error {
	last, r := s.layout[len(s.layout)-1], s.src.BigEndian()
	r.Goto("end", min(binio.RoundUp(last.offset+last.size, 4), r.Size()))
	for r.Remaining() > 0 {
		word := string(r.Bytes("end", min(r.Remaining(), 4)))
		isFiller := word == "FILL" && r.Remaining()%4 == 0 || strings.Trim(word, "\x00") == ""
		r.Check(isFiller, "stray bytes follow the last chunk, so the sound cannot be longer than the original's")
	}
	return r.Err()
}

func sampleChunk(at time.Duration, channel int, data []byte) []byte {
	return newChunk("SNDS", at, channel, "SSMP", func(b *binio.Writer) {
		b.U32(uint32(len(data)))
		b.Bytes(data)
	})
}

// overflow returns blocks that hold the samples that follow a track's own, each before the first old block that is due later.
// It also returns the changes that let them play to their end.
func (s *stream) overflow(w *format.Writing, t *channelTrack, data []byte) (added, postponed []patch, err error) {
	track, block := t.track.(*sampleTrack), s.blockSize()
	last, step := track.runs[len(track.runs)-1], int64(soundChunkSize)
	if block > 0 {
		step = (min(block, usualBlock) - samplesAt) &^ 7
	}
	ahead := s.layout[sort.Search(len(s.layout), func(n int) bool { return s.layout[n].offset > last.Offset }):]
	filmEnd := int64(math.MaxInt64)
	if next := slices.Index(s.films, t.film) + 1; next < len(s.films) {
		filmEnd = s.films[next].start
	}
	unit := max(block, 4)
	earliest := binio.RoundUp(last.Offset+last.Size, unit)
	excess := track.header.duration(int64(len(data))).Seconds()
	timeOf := func(at int64) time.Duration { return last.time + track.header.duration(at+last.Size) }
	for at := int64(0); at < int64(len(data)); at += step {
		for len(ahead) > 0 && ahead[0].time < timeOf(at) && !ahead[0].endsPlay() && ahead[0].offset < filmEnd {
			ahead = ahead[1:]
		}
		offset := binio.RoundUp(s.src.Size(), unit)
		if len(ahead) > 0 {
			offset = max(ahead[0].offset/unit*unit, earliest)
		}
		if offset > filmEnd {
			return nil, nil, fault.DoesNotFit("the sound is %.2f s too long, as the next film starts in the same block; shorten it", excess)
		}
		var whole bytes.Buffer
		if offset > s.src.Size() { // the file stops short of its last block's end
			if len(added) == 0 || added[len(added)-1].offset < s.src.Size() {
				whole.Write(make([]byte, -s.src.Size()&3))
				whole.Write(filler((offset - s.src.Size()) &^ 3))
			}
			offset = s.src.Size()
		}
		whole.Write(sampleChunk(timeOf(at), t.channel, data[at:min(at+step, int64(len(data)))]))
		size := binio.RoundUp(samplesAt+min(step, int64(len(data))-at), 4)
		whole.Write(filler(binio.RoundUp(size, unit) - size))
		added = append(added, patch{offset, whole.Bytes(), true})
	}
	w.Note("the sound is %.2f s longer than the original's, and gets new blocks", excess)
	postponed, err = s.postponeEnd(w, t.film.start, filmEnd, last.time, timeOf(int64(len(data))))
	return added, postponed, err
}
