package datastream

import (
	"math"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
)

// A film is a stretch of a stream that plays by itself. Many retail streams hold several, end to end.
type film struct {
	start   int64 // its offset
	tracks  []*channelTrack
	playing bool // it has frames or samples
	// repeat is the first of the latest repeated headers, which may turn out to open the next film.
	repeat *storedChunk
}

type trackID struct {
	tag     string
	channel int
}

// A shapedTrack has a header that gives its picture's size or its sound's format.
type shapedTrack interface {
	// changedBy reports whether a header's body gives another one.
	changedBy(header *binio.Reader) bool
	// sequel returns an empty track with the same header, since the next film need not repeat that.
	sequel() track
}

func (s *stream) lastFilm() *film { return s.films[len(s.films)-1] }

// endOf returns the offset at which the next film starts. The last film has no end.
func (s *stream) endOf(f *film) int64 {
	if next := slices.Index(s.films, f) + 1; next < len(s.films) {
		return s.films[next].start
	}
	return math.MaxInt64
}

// cut starts a new film at a chunk, unless the last one is still empty.
func (s *stream) cut(offset int64, chunk *binio.Reader) {
	if s.joined || !s.lastFilm().playing {
		return
	}
	if chunk.Check(len(s.films) < maxFilms, "it would start film number %d, and the limit is %d", maxFilms+1, maxFilms) {
		s.films = append(s.films, &film{start: offset})
	}
}

const maxFilms = 10_000

// add gives a chunk to its track, which it returns, or nil.
func (s *stream) add(c chunk, kind chunkType, offset int64) *channelTrack {
	t := s.trackFor(c, kind)
	if t == nil {
		return nil
	}
	isHeader := t.film != nil && c.subtype == kind.subtypes[0]
	if isHeader && !s.joined && t.playing {
		s.repeatHeader(t, c, offset)
		if t = s.trackFor(c, kind); t == nil {
			return nil
		}
	}
	c.afterGap, t.gaps = t.gaps != s.gaps, s.gaps
	c.joined = s.joined
	t.add(c)
	if t.film != nil && !isHeader && c.subtype != "ACCB" && c.body.Err() == nil {
		t.playing, t.film.playing, t.latest = true, true, c.time
	}
	return t
}

// repeatHeader ends the film if a header changes its track's shape or goes back in time.
func (s *stream) repeatHeader(t *channelTrack, header chunk, offset int64) {
	const together = 10 * time.Millisecond
	if earlier := t.film.repeat; earlier == nil || earlier.track == t || (header.time-earlier.time).Abs() > together {
		t.film.repeat = &storedChunk{offset: offset, time: header.time, track: t}
	}
	shaped, ok := t.track.(shapedTrack)
	if header.time >= t.latest && !(ok && shaped.changedBy(peeking(header.body))) {
		return
	}
	if start := t.film.repeat.offset; start < offset {
		s.cuts[start], s.reread = true, true
	}
	s.cut(offset, header.body)
}

// peeking returns a reader of what is left of a header, whose reads leave no trace and whose errors are its own.
func peeking(r *binio.Reader) *binio.Reader {
	const enough = 64
	return binio.FromBytes(r.Peek(min(r.Remaining(), enough)), binio.BigEndian)
}

// trackFor returns the track of the last film that a chunk belongs to, or nil if there are too many.
func (s *stream) trackFor(c chunk, kind chunkType) *channelTrack {
	id, f := trackID{c.tag, c.channel}, s.lastFilm()
	before := s.current[id]
	if before != nil && (before.film == nil || before.film == f) {
		return before
	}
	hasRoom := before != nil || len(s.current) < maxTracks
	if !c.body.Check(hasRoom, "it would be track number %d, and the limit is %d", maxTracks+1, maxTracks) {
		return nil
	}
	t := &channelTrack{track: kind.newTrack(), tag: c.tag, channel: c.channel, gaps: s.gaps}
	if before != nil {
		if shaped, ok := before.track.(shapedTrack); ok {
			t.track = shaped.sequel()
		}
	}
	if _, carries := t.track.(fileTrack); !carries {
		t.film, f.tracks = f, append(f.tracks, t)
	}
	s.current[id], s.tracks = t, append(s.tracks, t)
	return t
}
