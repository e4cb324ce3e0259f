package datastream

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

const (
	chunkHeaderSize  = 20
	streamHeaderSize = 244
	maxChunkSize     = 1 << 24
	maxTracks        = 64
)

// A chunkType is a tag that streams are known to hold.
type chunkType struct {
	subtypes []string // in a track of pictures or sound, the first is its header
	// newTrack is nil for chunks that only steer the player.
	newTrack func() track
}

var chunkTypes = map[string]chunkType{
	"SHDR": {},
	"FILL": {},
	"TAG0": {},
	"CTRL": {subtypes: []string{"SYNC", "GOTO", "ALRM", "PAUS", "STOP"}},
	"STRM": {subtypes: []string{"GOTO", "STOP", "TIME", "HALT"}},
	"DACQ": {subtypes: []string{"MTBL"}},
	"SNDS": {[]string{"SHDR", "SSMP"}, trackOf[sampleTrack]},
	"FILM": {[]string{"FHDR", "FRME", "DFRM"}, trackOf[filmTrack]},
	"EZFL": {[]string{"FHDR", "FRME"}, trackOf[filmTrack]},
	"EZQF": {[]string{"FHDR", "FRME", "DFRM"}, undecoded("EZSqueeze video, which is not documented")},
	"MPVD": {[]string{"VHDR", "FRAM", "FRM[", "FRM]"}, trackOf[mpegVideoTrack]},
	"MPVC": {[]string{"VHDR", "FRAM", "FRM[", "FRM]"}, trackOf[mpegVideoTrack]},
	"MPAU": {[]string{"MHDR", "1FRM"}, trackOf[mpegSoundTrack]},
	"SANM": {[]string{"AHDR", "ACCB", "FRME"}, trackOf[spriteTrack]},
	"SCEL": {[]string{"HEAD", "CLST", "SETS"}, trackOf[celTrack]},
	"FMOD": {[]string{"DHDR", "DDAT"}, trackOf[moduleTrack]},
	"DATA": {[]string{"DAT1", "DATn"}, trackOf[dataTrack]},
	"JOIN": {nil, trackOf[joinTrack]}, // the subtype is the kind of file, and may be anything
}

func trackOf[T any, P interface {
	*T
	track
}]() track {
	return P(new(T))
}

// A chunk is the common header, and a reader that stands after it.
type chunk struct {
	tag, subtype string
	time         time.Duration
	channel      int
	body         *binio.Reader
	// afterGap says that damage cost chunks since the track's last one.
	afterGap bool
	joined   bool // as in the stream
}

// A track gathers the chunks of one type and channel, without reading their data.
type track interface {
	add(c chunk)
	codec() string
}

// An undecodedTrack says what it holds.
type undecodedTrack string

func undecoded(holds string) func() track { return func() track { return undecodedTrack(holds) } }
func (undecodedTrack) add(chunk)          {}
func (undecodedTrack) codec() string      { return "" }

type channelTrack struct {
	track
	tag     string
	channel int
	gaps    int           // of the stream, when the track's last chunk came
	film    *film         // nil for a track of files, which runs through all films
	playing bool          // it has frames or samples
	latest  time.Duration // the time of the last of them
}

type stream struct {
	src    *format.Source
	tracks []*channelTrack // in the order of their first chunks
	films  []*film         // at least one
	// joined reads all films as one, and cuts holds the offsets at which a first reading found films to start.
	joined  bool
	cuts    map[int64]bool
	reread  bool                      // a cut was found too late
	current map[trackID]*channelTrack // the latest of each
	unknown map[string]*file          // the chunks of each type that is not known
	gaps    int
	losses  fault.Losses

	// Only a writer needs these.
	layout  []storedChunk
	sources map[any]*channelTrack // of each video.Picture and video.Sound
}

// A storedChunk tells where a chunk lies, and what it belongs to.
type storedChunk struct {
	offset, size int64
	tag, subtype string
	time         time.Duration
	track        *channelTrack // or nil
}

// probe follows the chain, since the first chunk may be filler of a whole block.
func probe(src *format.Source) format.Match {
	if head := src.Head(); len(head) < chunkHeaderSize || head[4] != 0 {
		return format.Match{}
	}
	r := src.BigEndian()
	for range 8 {
		head := r.Peek(chunkHeaderSize)
		if head == nil {
			break
		}
		size := int64(binary.BigEndian.Uint32(head[4:]))
		if _, known := chunkTypes[string(head[:4])]; !known || size < 8 {
			break
		}
		if isHeader(head) || string(head[:4]) == "SHDR" && size == streamHeaderSize {
			return format.Match{Score: format.Certain}
		}
		r.Skip("chunk", binio.RoundUp(size, 4))
	}
	return format.Match{}
}

// isHeader reports whether 20 bytes are surely the start of a chunk.
func isHeader(head []byte) bool {
	size := binary.BigEndian.Uint32(head[4:])
	if size < chunkHeaderSize || size >= maxChunkSize {
		return false
	}
	tag, subtype := string(head[:4]), string(head[16:20])
	return slices.Contains(chunkTypes[tag].subtypes, subtype) || tag == "JOIN" && binio.IsPrintable(subtype)
}

// scan reads straight through. It never follows a GOTO, as streams loop for ever.
func scan(src *format.Source) *stream { return stream{src: src, joined: src.AsFirstReleased()}.read() }

// scanLayout is scan for a writer, which also needs each chunk's place, and a stream that is whole.
func scanLayout(src *format.Source) (*stream, error) {
	s := stream{src: src, joined: src.AsFirstReleased(), sources: make(map[any]*channelTrack)}.read()
	return s, s.losses.Err()
}

// read fills in a copy of a stream that holds only its settings. It reads twice if a film turns out to have started earlier.
func (s stream) read() *stream {
	s.cuts = make(map[int64]bool)
	first := s
	first.readChunks(s.src.BigEndian())
	if !first.reread {
		return &first
	}
	s.readChunks(s.src.BigEndian().Trace(nil))
	return &s
}

func (s *stream) readChunks(r *binio.Reader) {
	src := s.src
	s.films = []*film{{}}
	s.current, s.unknown = make(map[trackID]*channelTrack), make(map[string]*file)
	for r.Remaining() >= 8 {
		at := r.Pos()
		s.readChunk(r)
		r.Align(4)
		if err := r.Recover(); err != nil {
			found := resync(r, at+4)
			// What follows the last chunk is often stale memory, unless it starts like a chunk.
			if _, known := chunkTypes[string(r.At("chunk", at, 4).Peek(4))]; found || known || src.Readable() != nil {
				s.losses.Add(err)
			} else {
				src.EndsAt(at)
			}
			s.gaps++
		}
	}
}

func (s *stream) readChunk(r *binio.Reader) {
	// With four bytes left in a block, the weaver writes a bare FILL, and the movie tool a zero.
	if head := r.Peek(8); head != nil && (string(head[:4]) == "FILL" && head[4] != 0 || binary.BigEndian.Uint32(head) == 0) {
		r.Skip("filler", 4)
		return
	}
	c := chunk{tag: r.Tag("chunk type")}
	r.Check(binio.IsPrintable(c.tag), "%q is no tag", c.tag)
	size := int64(r.U32("chunk size"))
	if c.tag == "FILL" {
		size = min(size, r.Remaining()+8)
	}
	r.Check(size >= 8 && size < maxChunkSize, "it is %d", size)
	c.body = r.Section(c.tag, size-8)
	kind, known := chunkTypes[c.tag]
	p := storedChunk{offset: c.body.Offset() - 8, size: size, tag: c.tag}
	if !known && r.Err() == nil {
		s.keepUnknown(p, c.body)
	}
	if r.Err() == nil && (c.tag == "SHDR" || s.cuts[p.offset]) {
		s.cut(p.offset, c.body)
	}
	if kind.newTrack != nil || kind.subtypes != nil && size >= chunkHeaderSize {
		c.time = tickTime(int64(c.body.S32("time")))
		c.body.U16("flags")
		c.channel, c.subtype = int(c.body.U16("channel")), c.body.Tag("subtype")
	}
	if kind.newTrack != nil && r.Err() == nil {
		p.track = s.add(c, kind, p.offset)
	}
	if s.sources != nil && r.Err() == nil {
		p.subtype, p.time = c.subtype, c.time
		s.layout = append(s.layout, p)
	}
}

// resync moves to the next sure chunk, or to the end, and reports whether there was one.
func resync(r *binio.Reader, from int64) bool {
	const unreadableStep = 2048
	for at := from; at+chunkHeaderSize <= r.Size(); at += 4 {
		r.Goto("chunk", at)
		if head := r.Peek(chunkHeaderSize); head == nil {
			at += unreadableStep
		} else if isHeader(head) {
			return true
		}
	}
	r.Goto("end", r.Size())
	return false
}
