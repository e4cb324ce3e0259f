package cmf

import (
	"bytes"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

const magic = "CTMF"

// The kinds of event: the high half of a status byte, or all of it from systemExclusive on.
const (
	noteOff         = 0x80
	noteOn          = 0x90
	controlChange   = 0xB0
	programChange   = 0xC0
	channelPressure = 0xD0
	pitchBend       = 0xE0
	systemExclusive = 0xF0
	systemEscape    = 0xF7
	meta            = 0xFF
)

// The types of meta event.
const (
	metaText   = 0x01
	metaTitle  = 0x03
	metaMarker = 0x06
	metaEnd    = 0x2F
	metaTempo  = 0x51
)

// The controllers that Creative's driver obeys.
const (
	setMarker = 0x66
	setRhythm = 0x67
	tuneUp    = 0x68
	tuneDown  = 0x69
)

const channelCount = 16

// mostYears keeps a song's length in samples and in nanoseconds within 64 bits.
const (
	mostYears    = 100
	secondsAYear = 365 * 24 * 60 * 60
)

type song struct {
	ticksAQuarter, ticksASecond int
	instruments                 []instrument
	texts                       map[string]string
	events                      []event
	ticks                       int64
}

// An instrument is five pairs of registers for modulator and carrier, and then the voice's connection.
type instrument [11]uint8

type event struct {
	tick                  int64
	status, first, second uint8
	body                  []byte // of a system or meta event
}

func (e event) kind() uint8 {
	if e.status >= systemExclusive {
		return e.status
	}
	return e.status & 0xF0
}

func (e event) channel() int     { return int(e.status & 15) }
func (e event) startsNote() bool { return e.kind() == noteOn && e.second > 0 }
func (e event) controls(controller uint8) bool {
	return e.kind() == controlChange && e.first == controller
}
func (e event) markerName() string { return strconv.Itoa(int(e.second)) }

// dataBytes returns how many bytes follow a status that has no length.
func dataBytes(status uint8) int {
	const timeCode, songPosition, songSelect = 0xF1, 0xF2, 0xF3
	switch {
	case status&0xF0 == programChange, status&0xF0 == channelPressure, status == timeCode, status == songSelect:
		return 1
	case status < systemExclusive, status == songPosition:
		return 2
	}
	return 0
}

var textKeys = [...]string{"title", "composer", "remarks"}

// readSong gives no song if the header is damaged, and what came before the damage if the music is.
func readSong(src *format.Source) (*song, error) {
	const eventSize, instrumentSize = 40, 16
	if err := src.Limits().CheckMemory("the song", src.Size()/2*eventSize); err != nil {
		return nil, err
	}
	r, s := src.LittleEndian(), &song{texts: map[string]string{}}
	r.Magic("signature", magic)
	version := r.U16("version")
	instrumentsAt, musicAt := int64(r.U16("instruments offset")), int64(r.U16("music offset"))
	s.ticksAQuarter, s.ticksASecond = int(r.U16("ticks a quarter note")), int(r.U16("ticks a second"))
	r.Check(s.ticksASecond > 0, "it is 0")
	var textsAt [len(textKeys)]int64
	for i, key := range textKeys {
		textsAt[i] = int64(r.U16(key + " offset"))
	}
	r.Skip("channels in use", channelCount)
	var count int64
	if version == 0x0100 {
		count = int64(r.U8("instruments"))
	} else {
		count = int64(r.U16("instruments"))
		r.U16("tempo")
	}
	for i, at := range textsAt {
		// Some editors leave these offsets wild, so only one before the music counts.
		beforeMusic := at >= r.Pos() && at < min(musicAt, r.Size())
		inInstruments := at >= instrumentsAt && at < instrumentsAt+count*instrumentSize
		if r.Err() == nil && beforeMusic && !inInstruments {
			s.readText(textKeys[i], r, at, min(musicAt, r.Size()))
		}
	}
	r.Goto("instruments", instrumentsAt)
	s.instruments = make([]instrument, r.Fits(count, instrumentSize))
	for i := range s.instruments {
		copy(s.instruments[i][:], r.Bytes("instrument", instrumentSize))
	}
	r.Goto("music", musicAt)
	if r.Err() != nil {
		return nil, r.Err()
	}
	music := r.Section("music", r.Remaining()).Trace(nil)
	err := s.readMusic(music)
	if err == nil {
		src.EndsAt(music.Offset())
	}
	if err != nil && s.ticks == 0 {
		return nil, err
	}
	return s, err
}

func (s *song) readText(key string, r *binio.Reader, at, end int64) {
	there := *r
	there.Goto(key, at)
	if size := bytes.IndexByte(there.Peek(end-at), 0); size > 0 {
		text, _ := charmap.CodePage437.NewDecoder().String(there.Padded(key, int64(size)+1))
		s.texts[key] = strings.TrimSpace(text)
	}
}

func (s *song) readMusic(r *binio.Reader) error {
	var running uint8
	s.events = make([]event, 0, min(r.Remaining()/3, 1<<14))
	for r.Remaining() > 0 {
		e := event{tick: s.ticks + readNumber(r, "delay"), status: running}
		if e.tick/int64(s.ticksASecond) > mostYears*secondsAYear {
			return fault.DamagedAt("delay", r.Offset(), "it takes the song past %d years", mostYears)
		}
		if next := r.Peek(1); next == nil || next[0] >= 0x80 {
			e.status = r.U8("status")
		}
		r.Check(e.status != 0, "data follows it, with no status before")
		if e.status < systemExclusive {
			running = e.status
		}
		switch e.status {
		case meta:
			e.first = r.U8("meta type")
			if e.first == metaEnd { // the driver stops here, so the length may be missing
				s.ticks = e.tick
				return nil
			}
			fallthrough
		case systemExclusive, systemEscape:
			e.body = r.Bytes("event", readNumber(r, "length"))
		default:
			var data [2]uint8
			copy(data[:], r.Bytes("event", int64(dataBytes(e.status))))
			e.first, e.second = min(data[0], 127), min(data[1], 127)
		}
		if r.Err() != nil {
			return r.Err()
		}
		s.events, s.ticks = append(s.events, e), e.tick
	}
	return fault.DamagedAt("music", r.Offset(), "the file ends before the end of the track")
}

// readNumber reads seven bits a byte.
func readNumber(r *binio.Reader, name string) (n int64) {
	for range 4 {
		b := r.U8(name)
		n = n<<7 | int64(b&0x7F)
		if b < 0x80 {
			return n
		}
	}
	r.Check(false, "it is longer than four bytes")
	return 0
}
