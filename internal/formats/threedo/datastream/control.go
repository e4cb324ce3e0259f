package datastream

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format/audio"
)

const sizeAt, timeAt = 4, 8 // in a chunk

func (p storedChunk) endsPlay() bool { return p.subtype == "GOTO" || p.subtype == "STOP" }

// jumpWords returns where a chunk holds offsets in the file: a jump's target, or seek points.
func (s *stream) jumpWords(p storedChunk) (words []int64) {
	switch body := p.offset + chunkHeaderSize; p.tag + p.subtype {
	case "CTRLGOTO":
		if p.size >= chunkHeaderSize+4 {
			return []int64{body}
		}
	case "STRMGOTO":
		if p.size >= chunkHeaderSize+8 && s.word(body)&0xFF == 0 { // other options go by a marker's number
			return []int64{body + 4}
		}
	case "DACQMTBL":
		for at := body + 4; at+4 <= p.offset+p.size; at += 8 {
			words = append(words, at)
		}
	}
	return words
}

func (s *stream) word(at int64) int64 {
	return int64(s.src.BigEndian().At("word", at, 4).U32("value"))
}

// chunksFrom returns the layout from an offset on.
func (s *stream) chunksFrom(offset int64) []storedChunk {
	return s.layout[sort.Search(len(s.layout), func(n int) bool { return s.layout[n].offset >= offset }):]
}

// movedJumps corrects the offsets in jumps and seek points for the insertions, which are in order.
func (s *stream) movedJumps(added []patch) (patches []patch) {
	grown := []int64{0}
	for n, p := range added {
		grown = append(grown, grown[n]+int64(len(p.data)))
	}
	for _, p := range s.layout {
		for _, at := range s.jumpWords(p) {
			old := s.word(at)
			// A jump to a block goes past what was put before it, as that is due earlier.
			if by := grown[sort.Search(len(added), func(n int) bool { return added[n].offset > old })]; by > 0 {
				patches = append(patches, wordPatch(at, uint32(old+by)))
			}
		}
	}
	return patches
}

// length returns how long a chunk of samples plays, or else the usual time of a frame.
func (p storedChunk) length() time.Duration {
	if t, ok := p.track.track.(*sampleTrack); ok && p.subtype == "SSMP" {
		if _, err := audio.Tagged(t.header.tag, t.header.bits); err == nil && t.header.rate > 0 {
			return t.header.duration(p.size - samplesAt)
		}
	}
	return usualGap
}

// lastPlayed returns the offset of the last chunk of pictures or sound before an offset.
func (s *stream) lastPlayed(before int64) int64 {
	for _, p := range slices.Backward(s.layout) {
		if p.offset < before && p.track != nil && p.track.film != nil {
			return p.offset
		}
	}
	return 0
}

// A jump is a word of a new weave that is to hold the offset of an entry.
type jump struct {
	within int64 // the chunk
	entry  time.Duration
}

// keepControls carries over the chunks that steer the player, and those of unknown types. It comes after all tracks.
func (v *weaver) keepControls() {
	s, entries := v.original, make(map[time.Duration]bool)
	lastPlayed := s.lastPlayed(math.MaxInt64)
	var latest time.Duration
	for _, p := range s.layout {
		if p.track != nil {
			latest = p.time
		}
		if p.track != nil || p.subtype == "SYNC" || p.tag == "SHDR" || p.tag == "FILL" {
			continue
		}
		kept := v.copyOf(p, min(cmp.Or(p.time, latest), v.end), controlRank)
		if p.subtype == "MTBL" {
			kept.due, kept.rank = 0, tableRank
		} else if p.endsPlay() && p.offset > lastPlayed {
			kept.due, kept.restamp = v.end, true
		}
		for _, at := range s.jumpWords(p) {
			if target := s.word(at); target > 0 { // the file's start stays where it is
				entry := min(s.timeAfterJump(target), v.end)
				kept.jumps, entries[entry] = append(kept.jumps, jump{at - p.offset, entry}), true
			}
		}
		v.threads = append(v.threads, kept)
	}
	for _, entry := range slices.Sorted(maps.Keys(entries)) {
		v.threads = append(v.threads, threadOf(entry, entryRank, syncChunk(entry)))
		if entry > v.start() && v.movie != nil {
			v.w.Warn("the game may seek to frames of the new video that are no key frames; --set encoder=builtin makes only those")
		}
	}
}

func syncChunk(at time.Duration) []byte {
	return newChunk("CTRL", at, 0, "SYNC", func(b *binio.Writer) { b.U32(ticksAt(at)) })
}

// timeAfterJump returns the time from which the stream plays after a jump to an offset.
func (s *stream) timeAfterJump(offset int64) time.Duration {
	const nearby = 64 // chunks
	ahead := s.chunksFrom(offset)
	for _, p := range ahead[:min(nearby, len(ahead))] {
		if p.track != nil || p.subtype == "SYNC" {
			return p.time
		}
	}
	return math.MaxInt64
}

// offsets returns where each entry's block will start. The threads are in order, and follow start bytes.
func (v *weaver) offsets(start int64) map[time.Duration]int64 {
	entries, at, block := make(map[time.Duration]int64), start, v.header.block
	for _, t := range v.threads {
		size := binio.RoundUp(t.size, 4)
		if t.rank == entryRank || at%block+size > block {
			at = binio.RoundUp(at, block)
		}
		if t.rank == entryRank {
			entries[t.due] = at
		}
		at += size
	}
	return entries
}

// steer gives a kept chunk its new time and offsets.
func (t thread) steer(chunk []byte, entries map[time.Duration]int64) {
	if t.restamp {
		binary.BigEndian.PutUint32(chunk[timeAt:], ticksAt(t.due))
	}
	for _, j := range t.jumps {
		binary.BigEndian.PutUint32(chunk[j.within:], uint32(entries[j.entry]))
	}
}
