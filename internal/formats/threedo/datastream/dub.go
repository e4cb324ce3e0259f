package datastream

import (
	"bytes"
	"cmp"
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
		var room int64
		var starts []int64
		for _, run := range track.runs {
			starts, room = append(starts, room), room+run.Size
		}
		data, err := track.header.encode(w, sound.Sound, room, starts)
		if err != nil {
			return err
		}
		for n, run := range track.runs {
			patches = append(patches, patch{offset: run.Offset, data: data[starts[n]:][:run.Size]})
		}
		if int64(len(data)) > room {
			if err := s.checkTail(); err != nil {
				return err
			}
			added = append(added, s.overflow(w, sound.replaces, data, room)...)
			// Tools count in different units, so the count grows in proportion.
			count := int64(s.src.BigEndian().At("SHDR", track.countAt, 4).U32("samples"))
			patches = append(patches, wordPatch(track.countAt, uint32(count*int64(len(data))/max(room, 1))))
		}
	}
	if last := s.layout[len(s.layout)-1]; len(added) > 0 && last.tag == "FILL" {
		// In a file that was cut short, it claims room that new chunks may now take.
		patches = append(patches, wordPatch(last.offset+4, uint32(last.size)))
	}
	slices.SortStableFunc(added, func(a, b patch) int { return cmp.Compare(a.offset, b.offset) })
	return applyPatches(w, slices.Concat(added, patches, s.movedJumps(added)))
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
		w.Lose("a stream does not keep a sound's loops")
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
	for r.Goto("end", min(binio.RoundUp(last.offset+last.size, 4), r.Size())); r.Remaining() > 0; {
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

// overflow returns blocks that hold a track's samples from an offset on, each before the first old block that is due later.
func (s *stream) overflow(w *format.Writing, t *channelTrack, data []byte, from int64) (added []patch) {
	track, block := t.track.(*sampleTrack), s.blockSize()
	last, step := track.runs[len(track.runs)-1], int64(soundChunkSize)
	if block > 0 {
		step = (min(block, usualBlock) - samplesAt) &^ 7
	}
	ahead := s.layout[sort.Search(len(s.layout), func(n int) bool { return s.layout[n].offset > last.Offset }):]
	unit := max(block, 4)
	earliest := binio.RoundUp(last.Offset+last.Size, unit)
	timeOf := func(at int64) time.Duration { return last.time + track.header.duration(at-from+last.Size) }
	for at := from; at < int64(len(data)); at += step {
		for len(ahead) > 0 && ahead[0].time < timeOf(at) && !ahead[0].endsPlay() {
			ahead = ahead[1:]
		}
		offset := binio.RoundUp(s.src.Size(), unit)
		if len(ahead) > 0 {
			offset = max(ahead[0].offset/unit*unit, earliest)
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
	w.Note("the sound is %.2f s longer than the original's, and gets new blocks", track.header.duration(int64(len(data))-from).Seconds())
	if end := slices.IndexFunc(s.layout, func(p place) bool { return p.endsPlay() && p.time >= last.time }); end >= 0 && s.layout[end].time < timeOf(int64(len(data))) {
		w.Warn("the stream stops or jumps at %.2f s, before the new sound ends", s.layout[end].time.Seconds())
	}
	return added
}

func (p place) endsPlay() bool { return p.subtype == "GOTO" || p.subtype == "STOP" }

// movedJumps corrects the offsets in jumps and seek points for the insertions, which are in order.
func (s *stream) movedJumps(added []patch) (patches []patch) {
	grown := []int64{0}
	for n, p := range added {
		grown = append(grown, grown[n]+int64(len(p.data)))
	}
	r := s.src.BigEndian()
	move := func(at int64) {
		old := int64(r.At("jump", at, 4).U32("offset"))
		// A jump to a block goes past what was put before it, as that is due earlier.
		if by := grown[sort.Search(len(added), func(n int) bool { return added[n].offset > old })]; by > 0 {
			patches = append(patches, wordPatch(at, uint32(old+by)))
		}
	}
	for _, p := range s.layout {
		switch body := p.offset + chunkHeaderSize; p.tag + p.subtype {
		case "CTRLGOTO":
			if p.size >= chunkHeaderSize+4 {
				move(body)
			}
		case "STRMGOTO":
			if p.size >= chunkHeaderSize+8 && r.At("jump", body, 4).U32("options")&0xFF == 0 {
				move(body + 4)
			}
		case "DACQMTBL":
			for at := body + 4; at+4 <= p.offset+p.size; at += 8 {
				move(at)
			}
		}
	}
	return patches
}
