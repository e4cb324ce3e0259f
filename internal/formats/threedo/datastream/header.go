package datastream

import (
	"encoding/binary"
	"slices"

	"github.com/trowel/trowel/internal/binio"
)

const (
	blockSizeAt  = 24 // in the stream's SHDR chunk
	usualBuffers = 4
	listLength   = 16

	// The usual priorities of the tasks that play each type of chunk.
	picturePriority, soundPriority, controlPriority = 7, 10, 11
)

// A streamHeader is the SHDR chunk that sets the player up.
type streamHeader struct {
	block       int64
	resources   [4]uint32 // buffers, two priorities, and messages
	clock, mask uint32    // the sound channel that drives the clock, and those that play
	instruments []uint32
	subscribers [][2]uint32 // chunk types and their priorities
}

// header returns the stream's own, or the usual one for its tracks.
func (s *stream) header() streamHeader {
	h := streamHeader{resources: [4]uint32{usualBuffers, 6, 8, 256}}
	if n := slices.IndexFunc(s.layout, func(p storedChunk) bool { return p.tag == "SHDR" && p.size == streamHeaderSize }); n >= 0 {
		h.read(s.src.BigEndian().At("SHDR", s.layout[n].offset+chunkHeaderSize, streamHeaderSize-chunkHeaderSize))
		return h
	}
	for _, t := range s.tracks {
		if sound, ok := t.track.(*sampleTrack); ok {
			h.addSound(sound.header, t.channel)
		} else {
			h.subscribe(t.tag, picturePriority)
		}
	}
	return h
}

func (h *streamHeader) read(r *binio.Reader) {
	r.U32("version")
	h.block = int64(r.U32("block size"))
	h.resources = [4]uint32{r.U32("buffers"), r.U32("reader's priority"), r.U32("streamer's priority"), r.U32("messages")}
	h.clock, h.mask = r.U32("clock channel"), r.U32("enabled channels")
	for n := range listLength { // a zero ends each list
		if next := r.U32("instrument"); next != 0 && len(h.instruments) == n {
			h.instruments = append(h.instruments, next)
		}
	}
	for n := range listLength {
		if next := [2]uint32{r.U32("subscriber"), r.U32("priority")}; next[0] != 0 && len(h.subscribers) == n {
			h.subscribers = append(h.subscribers, next)
		}
	}
}

// subscribe reports whether the type is new.
func (h *streamHeader) subscribe(tag string, priority uint32) bool {
	word := binary.BigEndian.Uint32([]byte(tag))
	if slices.ContainsFunc(h.subscribers, func(s [2]uint32) bool { return s[0] == word }) {
		return false
	}
	h.subscribers = append(h.subscribers, [2]uint32{word, priority})
	return true
}

func (h *streamHeader) addSound(sound sampleHeader, channel int) {
	if h.subscribe("SNDS", soundPriority) {
		h.clock, h.mask = uint32(channel), 1<<channel
	}
	codec, known := map[string]byte{"NONE": 1, "SDX2": 2, "ADP4": 4}[sound.tag]
	// The player names an instrument by how far the rate and the width are divided.
	rateDivisor, widthDivisor := 44100/max(sound.rate, 1), 16/max(sound.bits, 8)
	instrument := binary.BigEndian.Uint32([]byte{codec, byte(sound.channels), byte(rateDivisor), byte(widthDivisor)})
	if known && !slices.Contains(h.instruments, instrument) {
		h.instruments = append(h.instruments, instrument)
	}
}

func (h *streamHeader) chunk() []byte {
	h.subscribe("CTRL", controlPriority)
	return newChunk("SHDR", 0, 0, "\x00\x00\x00\x00", func(b *binio.Writer) {
		const version = 2
		b.U32(version, uint32(h.block))
		b.U32(h.resources[:]...)
		b.U32(h.clock, h.mask)
		var instruments [listLength]uint32
		var subscribers [listLength][2]uint32
		copy(instruments[:listLength-1], h.instruments)
		copy(subscribers[:listLength-1], h.subscribers)
		b.U32(instruments[:]...)
		for _, s := range subscribers {
			b.U32(s[:]...)
		}
	})
}
