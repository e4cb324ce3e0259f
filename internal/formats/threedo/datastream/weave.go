package datastream

import (
	"bufio"
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cinepak"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
)

const (
	maxChannels = 8
	// driveRate is the bytes a second of the console's double-speed drive.
	driveRate = 307_200
)

// A thread is a chunk that waits to be woven.
type thread struct {
	due   time.Duration
	rank  int // among those that are due together
	size  int64
	bytes func() ([]byte, error)

	restamp bool // it keeps its bytes but not its time
	jumps   []jump
}

// The ranks.
const (
	tableRank = iota
	entryRank // it opens a block that a jump leads to
	soundHeaderRank
	headerRank
	soundRank
	otherRank
	controlRank
)

func threadOf(due time.Duration, rank int, chunk []byte) thread {
	return thread{due: due, rank: rank, size: int64(len(chunk)), bytes: func() ([]byte, error) { return chunk, nil }}
}

type weaver struct {
	*change
	w       *format.Writing
	header  streamHeader
	threads []thread
	end     time.Duration
	taken   map[string]uint // a bit for each channel of a type
}

// weave writes a new stream of the new tracks and of the original's others.
func weave(w *format.Writing, c *change) error {
	v := &weaver{change: c, w: w, header: c.original.header(), taken: make(map[string]uint)}
	v.keepTracks()
	start := v.start()
	if c.movie != nil {
		if err := v.addFilm(start); err != nil {
			return err
		}
	}
	if err := v.chooseBlock(); err != nil {
		return err
	}
	for _, sound := range c.sounds {
		if err := v.addSound(sound, start); err != nil {
			return err
		}
	}
	v.keepControls()
	if v.overflowsBlock() {
		return fault.DoesNotFit("one of the original's chunks is larger than a block of %d bytes; --set block=N makes blocks larger",
			v.header.block)
	}
	slices.SortStableFunc(v.threads, func(a, b thread) int {
		return cmp.Or(cmp.Compare(int32(ticksAt(a.due)), int32(ticksAt(b.due))), a.rank-b.rank)
	})
	return v.write()
}

func (v *weaver) overflowsBlock() bool {
	return slices.ContainsFunc(v.threads, func(t thread) bool { return t.size > v.header.block })
}

func (v *weaver) isReplaced(t *channelTrack) bool {
	return t == v.replaces || slices.ContainsFunc(v.sounds, func(s newSound) bool { return s.replaces == t })
}

// start returns when the first of the replaced tracks began.
func (v *weaver) start() time.Duration {
	for _, p := range v.original.layout {
		if p.track != nil && v.isReplaced(p.track) {
			return p.time
		}
	}
	return 0
}

func (v *weaver) keepTracks() {
	latest := make(map[*channelTrack]time.Duration) // so that sorting keeps each track in order
	for _, p := range v.original.layout {
		if p.track == nil {
			continue
		}
		v.taken[p.tag] |= 1 << p.track.channel
		if v.isReplaced(p.track) {
			continue
		}
		latest[p.track] = max(latest[p.track], p.time)
		v.end = max(v.end, p.time+p.length())
		v.threads = append(v.threads, v.copyOf(p, latest[p.track], soundRank))
	}
}

func (v *weaver) copyOf(p storedChunk, due time.Duration, rank int) thread {
	return thread{due: due, rank: rank, size: p.size, bytes: func() ([]byte, error) {
		data := make([]byte, binio.RoundUp(p.size, 4))
		return data, binio.ReadFull(v.original.src, data[:p.size], p.offset)
	}}
}

// channelFor returns that of the replaced track, or a free one.
func (v *weaver) channelFor(tag string, replaces *channelTrack) (int, error) {
	if replaces != nil {
		return replaces.channel, nil
	}
	for channel := range maxChannels {
		if v.taken[tag]>>channel&1 == 0 {
			v.taken[tag] |= 1 << channel
			return channel, nil
		}
	}
	return 0, fault.DoesNotFit("a stream holds %d %s tracks at most", maxChannels, tag)
}

func (v *weaver) addFilm(start time.Duration) error {
	movie := v.movie.Movie
	channel, err := v.channelFor("FILM", v.replaces)
	if err != nil {
		return err
	}
	v.header.subscribe("FILM", picturePriority)
	v.end = max(v.end, start+movie.End)
	header := newChunk("FILM", start, channel, "FHDR", func(b *binio.Writer) {
		fps := float64(len(movie.Times)) / (movie.End - movie.Times[0]).Seconds()
		b.U32(0)
		b.String("cvid")
		b.U32(uint32(binio.RoundUp(movie.Height, 4)), uint32(binio.RoundUp(movie.Width, 4)))
		b.U32(uint32(math.Round(fps)), uint32(len(movie.Times)))
	})
	v.threads = append(v.threads, threadOf(start, headerRank, header))
	ends := append(slices.Clip(movie.Times[1:]), movie.End)
	for n, at := range movie.Times {
		chunk := func() ([]byte, error) {
			frame, _, err := movie.Stored.Packet(n)
			if err == nil {
				frame, err = cinepak.ForConsole(frame)
			}
			return newChunk("FILM", start+at, channel, "FRME", func(b *binio.Writer) {
				b.U32(ticksAt(start+ends[n])-ticksAt(start+at), uint32(len(frame)))
				b.Bytes(frame)
			}), err
		}
		data, err := chunk() // only for its size, as a movie may not fit in memory
		if err != nil {
			return err
		}
		v.threads = append(v.threads, thread{due: start + at, rank: otherRank, size: int64(len(data)), bytes: chunk})
	}
	return nil
}

func (v *weaver) chooseBlock() error {
	needed := int64(2 * sectorSize)
	for _, t := range v.threads {
		needed = max(needed, binio.RoundUp(t.size, sectorSize))
	}
	block := int64(v.w.Int(blockOption))
	if block%sectorSize != 0 {
		return fault.DoesNotFit("a block is a multiple of %d bytes, which %d is not", sectorSize, block)
	}
	if block == 0 && v.w.Original != nil {
		block = v.original.blockSize()
	}
	v.header.block = cmp.Or(block, max(needed, usualBlock))
	if v.overflowsBlock() {
		return fault.DoesNotFit("a frame is larger than a block of %d bytes; "+
			"--set quality=N makes frames smaller, and --set block=%d blocks larger", block, needed)
	}
	return nil
}

func (v *weaver) addSound(sound newSound, start time.Duration) error {
	h := sound.header(v.w)
	codec, err := audio.Tagged(h.tag, h.bits)
	if err != nil {
		return err
	}
	if h.tag == "ADP4" && h.channels > 1 {
		v.w.Warn("only the M2 plays adp4 in stereo; --set channels=1 mixes the channels")
	}
	channel, err := v.channelFor("SNDS", sound.replaces)
	if err != nil {
		return err
	}
	if sound.ofMovie {
		start += v.movie.Movie.SoundStart
	}
	data, err := h.encode(v.w, sound.Sound, 0, nil)
	if err != nil {
		return err
	}
	v.header.addSound(h, channel)
	header := newChunk("SNDS", 0, channel, "SHDR", func(b *binio.Writer) {
		const buffers, volume, centre = 8, 29952, 16384
		b.U32(0, buffers, volume, centre, 0, uint32(h.bits), uint32(h.rate), uint32(h.channels))
		b.String(h.tag)
		b.U32(uint32(h.bits/codec.Bits), uint32(codec.Frames(int64(len(data)), 1)))
	})
	v.threads = append(v.threads, threadOf(0, soundHeaderRank, header))
	// Two chunks fill a usual block.
	step := int(wholeFrames(min(v.header.block, soundChunkSize) - samplesAt))
	for at := 0; at < len(data); at += step {
		due := start + h.duration(int64(at))
		v.threads = append(v.threads, threadOf(due, soundRank, sampleChunk(due, channel, data[at:min(at+step, len(data))])))
	}
	v.end = max(v.end, start+h.duration(int64(len(data))))
	return nil
}

func (v *weaver) write() error {
	buffered := bufio.NewWriterSize(v.w, 256<<10)
	out := &blockWriter{out: buffered, block: v.header.block}
	out.add(v.header.chunk())
	out.endBlock()
	out.add(syncChunk(0))
	entries := v.offsets(out.written)
	for _, t := range v.threads {
		chunk, err := t.bytes()
		if err = cmp.Or(err, out.err, v.w.Context.Err()); err != nil {
			return err
		}
		if t.rank == entryRank {
			out.endBlock()
		}
		t.steer(chunk, entries)
		out.add(chunk)
	}
	out.endBlock()
	// The player fills its buffers before it starts.
	rate := float64(out.written-out.block) / max(v.end.Seconds(), 0.001)
	v.w.Note("%d blocks of %d bytes, %.0f bytes a second", out.written/out.block, out.block, rate)
	if float64(out.written-usualBuffers*out.block) > driveRate*v.end.Seconds() {
		v.w.Warn("the stream takes %.0f bytes a second, and the console's drive gives %d; "+
			"--set fps=15, a smaller size or a lower quality takes fewer", rate, driveRate)
	}
	return cmp.Or(out.err, buffered.Flush())
}
