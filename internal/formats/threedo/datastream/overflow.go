package datastream

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// An addedBlock holds samples for which the old chunks have no room.
type addedBlock struct {
	offset int64 // in the original. It may lie past the end, if that comes before the end of a block.
	due    time.Duration
	data   []byte
}

// overflow adds blocks for the samples that follow a track's own, each before the first old block that is due later.
func (d *dubbing) overflow(t *channelTrack, data []byte) error {
	track := t.track.(*sampleTrack)
	last, size := track.runs[len(track.runs)-1], int64(len(data))
	unit, step := int64(4), int64(soundChunkSize)
	if block := d.blockSize(); block > 0 {
		unit, step = block, wholeFrames(min(block, usualBlock)-samplesAt)
	}
	ahead, filmEnd := d.chunksFrom(last.Offset+1), d.endOf(t.film)
	earliest := binio.RoundUp(last.Offset+last.Size, unit)
	excess := track.header.duration(size).Seconds()
	timeOf := func(at int64) time.Duration { return last.time + track.header.duration(last.Size+at) }
	for at := int64(0); at < size; at += step {
		due := timeOf(at)
		for len(ahead) > 0 && ahead[0].time < due && !ahead[0].endsPlay() && ahead[0].offset < filmEnd {
			ahead = ahead[1:]
		}
		offset := binio.RoundUp(d.src.Size(), unit)
		if len(ahead) > 0 {
			offset = max(ahead[0].offset/unit*unit, earliest)
		}
		if offset > filmEnd {
			return fault.DoesNotFit("the sound is %.2f s too long, as the next film starts in the same block; shorten it", excess)
		}
		chunk := sampleChunk(due, t.channel, data[at:min(at+step, size)])
		spare := binio.RoundUp(int64(len(chunk)), unit) - int64(len(chunk))
		d.added = append(d.added, addedBlock{offset, due, append(chunk, filler(spare)...)})
	}
	d.w.Note("the sound is %.2f s longer than the original's, and gets new blocks", excess)
	return d.postponeEnd(t.film, last.time, timeOf(size))
}

// postponeEnd makes the stop or the jump that ends a film wait for a longer sound.
func (d *dubbing) postponeEnd(f *film, lastRun, soundEnd time.Duration) error {
	end := d.endOf(f)
	lastPlayed := d.lastPlayed(end)
	for _, p := range d.chunksFrom(f.start) {
		switch {
		case p.offset >= end:
			return nil
		case !p.endsPlay() || p.time < lastRun || p.time >= soundEnd:
		case p.offset > lastPlayed:
			d.ends[p.offset] = max(d.ends[p.offset], soundEnd)
		default: // more follows it, which the game times from here
			why := fmt.Sprintf("the stream stops or jumps at %.2f s, before the new sound ends", p.time.Seconds())
			if err := loseSound(d.w, why); err != nil {
				return err
			}
		}
	}
	return nil
}

// insertions puts the added blocks of all sounds in order. If the file stops short of its last block's end, that is filled first.
func (d *dubbing) insertions() (all []patch) {
	slices.SortStableFunc(d.added, func(a, b addedBlock) int {
		return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.due, b.due))
	})
	size, filled := d.src.Size(), false
	for _, block := range d.added {
		if block.offset > size && !filled {
			aligned := binio.RoundUp(size, 4)
			rest := append(make([]byte, aligned-size), filler(block.offset-aligned)...)
			all, filled = append(all, patch{offset: size, data: rest, insertion: true}), true
		}
		all = append(all, patch{offset: min(block.offset, size), data: block.data, insertion: true})
	}
	return all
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
