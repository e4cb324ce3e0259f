package music

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/opl2"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

const (
	ticksASecond   = 60
	voiceCount     = 11
	instrumentSize = 13
	// songMemory is what a byte may come to when all voices share it. It bounds a song at 256 KiB; the game loads 11,000 bytes.
	songMemory = 4096
)

type song struct {
	depth       uint8 // of tremolo and vibrato, as the chip takes it
	rhythm      bool
	instruments []instrument
	// steps are in the order in which the driver takes them.
	steps []step
	ticks int64
}

// An instrument is a modulator and a carrier.
type instrument [2]timbre

type timbre struct {
	// level has the key scaling in its top two bits, and below them a loudness, of which 63 is the most.
	level                                        uint8
	character, connection, wave, attack, sustain uint8
}

// A note has its semitone in bits 0 to 3 and its octave in bits 4 to 6.
type note uint8

// keyOff marks a note that only sets the pitch.
const keyOff note = 0x80

func (n note) semitone() int { return int(n & 15) }
func (n note) octave() int   { return int(n >> 4 & 7) }

// A step is a voice as the commands of one tick leave it.
type step struct {
	tick                          int64
	voice                         int
	note                          note
	instrument, attenuation, bend int
	struck, bent, ends            bool
}

// bendSteps make a semitone.
const bendSteps = 25

func (s *song) isDrum(voice int) bool { return s.rhythm && voice >= opl2.FirstDrumVoice }

// readSong keeps a damaged voice as far as it goes.
func readSong(src *format.Source) (*song, error) {
	if err := src.Limits().CheckMemory("a song of this size", songMemory*src.Size()); err != nil {
		return nil, err
	}
	r, s := src.LittleEndian(), new(song)
	r.Magic("tag", magic)
	r.Skip("zeros", 3)
	var streams [voiceCount]int64
	end := r.Size()
	for v := range streams {
		if streams[v] = int64(r.U32("voice offset")); streams[v] != 0 {
			end = min(end, streams[v])
		}
	}
	at := int64(r.U32("instruments offset"))
	r.U32("unused")
	s.depth = r.U8("depths") & (opl2.DeepTremolo | opl2.DeepVibrato)
	s.rhythm = r.U8("melodic") == 0
	for bank := r.At("instruments", at, max(end-at, 0)); bank.Remaining() >= instrumentSize; {
		bank.U8("unused")
		s.instruments = append(s.instruments, instrument{readTimbre(bank), readTimbre(bank)})
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	var losses fault.Losses
	for v, at := range streams {
		if at != 0 && (s.rhythm || v < opl2.Voices) {
			s.readVoice(r.At(fmt.Sprintf("voice %d", v), at, max(r.Size()-at, 0)), v)
			losses.Add(r.Recover())
		}
	}
	slices.SortStableFunc(s.steps, func(a, b step) int { return cmp.Compare(a.tick, b.tick) })
	return s, losses.Err()
}

func readTimbre(r *binio.Reader) timbre {
	return timbre{r.U8("level"), r.U8("character"), r.U8("connection"), r.U8("wave"), r.U8("attack and decay"), r.U8("sustain and release")}
}

// The commands. Those from firstIdle on have a byte and no effect on the sound.
const (
	endVoice = iota
	setLength
	playNote
	setInstrument
	setAttenuation
	setBend
	firstIdle
	lastIdle = 9
	// andWait is added to the last command of a tick.
	andWait = 0x80
)

func (s *song) readVoice(r *binio.Reader, voice int) {
	now, length, bend := step{voice: voice, struck: true}, int64(0), 0
	for {
		command := r.U8("command")
		switch kind := command &^ andWait; kind {
		case endVoice:
			now.ends = true
		case setLength:
			length = int64(r.U16("length"))
		case playNote:
			now.note, now.struck = note(r.U8("note")), true
		case setInstrument:
			now.instrument = int(r.U8("instrument"))
		case setAttenuation:
			now.attenuation = int(r.U8("attenuation"))
		case setBend:
			now.bend = int(r.S8("bend"))
		default:
			r.Check(kind <= lastIdle, "there is no command %d", kind)
			r.U8("unused")
		}
		waits := command&andWait != 0 && !now.ends
		if waits {
			r.Check(length > 0, "the voice waits for no time")
			r.Check(now.instrument < len(s.instruments), "instrument %d is not among the song's %d", now.instrument, len(s.instruments))
		}
		if now.ends || r.Err() != nil {
			now.ends = true
			s.steps, s.ticks = append(s.steps, now), max(s.ticks, now.tick)
			return
		}
		if waits {
			now.bent, bend = now.bend != bend, now.bend
			s.steps = append(s.steps, now)
			now.tick, now.struck = now.tick+length, false
		}
	}
}
