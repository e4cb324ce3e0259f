package cmf

import (
	"math"

	"github.com/trowel/trowel/internal/codec/opl2"
)

// A driver turns events into the register writes that Creative's own driver makes.
type driver struct {
	write       func(register, value uint8)
	instruments []instrument
	channels    [channelCount]channel
	voices      []voice
	rhythm      uint8 // the rhythm register
	notes       int   // begun so far
}

type channel struct {
	instrument instrument
	tuning     int // in 64ths of a semitone
}

type voice struct {
	owner    int // a channel, or unowned
	sounding bool
	note     uint8
	began    int
	key      uint8 // the key register, without the key
}

const unowned = -1

// A drum is played by one of the last five channels in rhythm mode.
type drum struct {
	bit      uint8
	voice    int
	operator uint8 // the one that is heard
	pitched  bool
	midiKey  uint8
}

const firstDrumChannel = 11

var drums = [channelCount - firstDrumChannel]drum{
	{opl2.BassDrum, 6, 19, true, 36},
	{opl2.Snare, 7, 20, true, 38},
	{opl2.TomTom, 8, 18, true, 45},
	{opl2.Cymbal, 8, 21, false, 49},
	{opl2.HiHat, 7, 17, false, 42},
}

// plainInstrument is what every voice holds after a reset.
var plainInstrument = instrument{0x01, 0x11, 0x4F, 0x00, 0xF1, 0xF2, 0x53, 0x74}

// Places in an instrument.
const (
	carrierLevel = 3
	connection   = 10
)

func newDriver(write func(register, value uint8), instruments []instrument) *driver {
	if len(instruments) == 0 {
		instruments = []instrument{plainInstrument}
	}
	d := &driver{write: write, instruments: instruments}
	write(opl2.RegTest, opl2.EnableWaves)
	d.reset(false)
	return d
}

func (d *driver) reset(rhythm bool) {
	for v := range d.voices {
		d.release(v)
	}
	d.rhythm, d.voices = opl2.DeepTremolo|opl2.DeepVibrato, make([]voice, opl2.Voices)
	if rhythm {
		d.rhythm, d.voices = d.rhythm|opl2.RhythmMode, d.voices[:opl2.FirstDrumVoice]
	}
	d.write(opl2.RegRhythm, d.rhythm)
	for v := range opl2.Voices {
		d.loadOperator(opl2.Modulator(v), plainInstrument[:])
		d.loadOperator(opl2.Carrier(v), plainInstrument[1:])
	}
	for v := range d.voices {
		d.voices[v].owner = unowned
	}
	for c := range d.channels {
		d.channels[c].instrument = d.instruments[0]
	}
}

func (d *driver) play(e event) {
	c := e.channel()
	switch {
	case e.controls(setRhythm):
		d.reset(e.second != 0)
	case e.controls(tuneUp):
		d.retune(c, int(e.second/4))
	case e.controls(tuneDown):
		d.retune(c, -int(e.second/4))
	case e.kind() == programChange:
		d.changeProgram(c, d.instruments[int(e.first)%len(d.instruments)])
	case e.kind() != noteOn && e.kind() != noteOff:
	case d.drumOf(c) != nil:
		d.strike(d.drumOf(c), e)
	case e.startsNote():
		d.startNote(c, e.first, e.second)
	default:
		for v, voice := range d.voices {
			if voice.owner == c && voice.note == e.first {
				d.release(v)
			}
		}
	}
}

func (d *driver) drumOf(c int) *drum {
	if d.rhythm&opl2.RhythmMode == 0 || c < firstDrumChannel {
		return nil
	}
	return &drums[c-firstDrumChannel]
}

func (d *driver) strike(drum *drum, e event) {
	d.rhythm &^= drum.bit
	if e.startsNote() {
		d.setLoudness(drum.operator, e.channel(), e.second)
		if drum.pitched {
			d.setPitch(drum.voice, e.channel(), e.first, 0)
		}
		d.rhythm |= drum.bit
	}
	d.write(opl2.RegRhythm, d.rhythm)
}

func (d *driver) startNote(c int, note, velocity uint8) {
	v := d.pickVoice(c)
	d.release(v)
	if d.voices[v].owner != c {
		d.load(v, d.channels[c].instrument)
	}
	d.setLoudness(opl2.Carrier(v), c, velocity)
	d.notes++
	d.voices[v] = voice{owner: c, sounding: true, note: note, began: d.notes, key: d.setPitch(v, c, note, opl2.KeyOn)}
}

// pickVoice prefers a free voice that has the instrument already, and cuts the oldest note as a last resort.
func (d *driver) pickVoice(c int) (best int) {
	cost := func(v voice) int {
		switch {
		case v.sounding:
			return 2 + v.began
		case v.owner == c:
			return 0
		case v.owner == unowned:
			return 1
		}
		return 2
	}
	for v, voice := range d.voices {
		if cost(voice) < cost(d.voices[best]) {
			best = v
		}
	}
	return best
}

func (d *driver) release(v int) {
	if d.voices[v].sounding {
		d.voices[v].sounding = false
		d.write(opl2.RegKey+uint8(v), d.voices[v].key)
	}
}

func (d *driver) retune(c, tuning int) {
	d.channels[c].tuning = tuning
	for v, voice := range d.voices {
		if voice.owner == c && voice.sounding {
			d.voices[v].key = d.setPitch(v, c, voice.note, opl2.KeyOn)
		}
	}
}

func (d *driver) changeProgram(c int, to instrument) {
	d.channels[c].instrument = to
	if drum := d.drumOf(c); drum != nil && drum.bit == opl2.BassDrum {
		d.load(drum.voice, to)
	} else if drum != nil {
		d.loadOperator(drum.operator, to[:])
		d.write(opl2.RegConnection+uint8(drum.voice), to[connection]|1)
	}
	for v, voice := range d.voices {
		if voice.owner == c && voice.sounding {
			d.load(v, to)
		} else if voice.owner == c {
			d.voices[v].owner = unowned
		}
	}
}

func (d *driver) load(v int, i instrument) {
	d.loadOperator(opl2.Modulator(v), i[:])
	d.loadOperator(opl2.Carrier(v), i[1:])
	d.write(opl2.RegConnection+uint8(v), i[connection])
}

// loadOperator takes every second value.
func (d *driver) loadOperator(operator uint8, values []uint8) {
	for i, register := range [...]uint8{opl2.RegCharacter, opl2.RegLevel, opl2.RegAttack, opl2.RegSustain, opl2.RegWave} {
		d.write(register+operator, values[2*i])
	}
}

func (d *driver) setLoudness(operator uint8, c int, velocity uint8) {
	level := d.channels[c].instrument[carrierLevel]
	loudness := (int(velocity) + 128) * int(63-level&63) >> 8
	d.write(opl2.RegLevel+operator, level&0xC0|uint8(63-loudness))
}

// setPitch returns the key register without the key.
func (d *driver) setPitch(v, c int, note, key uint8) uint8 {
	const semitone, octave, numberOfC = 64, 12 * 64, 342.92
	pitch := octave*min(max(int(note)/12-1, 0), 7) + semitone*int(note%12) + d.channels[c].tuning
	pitch = min(max(pitch, 0), 8*octave-1)
	number := int(math.Round(numberOfC * math.Exp2(float64(pitch%octave)/octave)))
	high := uint8(pitch/octave<<2 | number>>8)
	d.write(opl2.RegFrequency+uint8(v), uint8(number))
	d.write(opl2.RegKey+uint8(v), high|key)
	return high
}
