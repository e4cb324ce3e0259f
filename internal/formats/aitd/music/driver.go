package music

import (
	"math"

	"github.com/trowel/trowel/internal/codec/opl2"
)

// fullVolume is the louder of the game's two settings.
const fullVolume = 127

// The voices that have rules of their own in rhythm mode.
const (
	bassDrum = 6
	snare    = 7
	tom      = 8
)

const (
	fifth     = 7 // in semitones
	topOctave = 7
)

// drumOperators are those of the voices from the snare on, which have one each.
var drumOperators = [...]uint8{0x14, 0x12, 0x15, 0x11}

// A driver makes the same writes to the chip as the game's does.
type driver struct {
	*song
	write func(register, value uint8)
	drums uint8
	// written holds each voice's instrument and volume as the chip has them.
	written [voiceCount]struct{ instrument, volume int }
}

func newDriver(s *song, write func(register, value uint8)) *driver {
	d := &driver{song: s, write: write, drums: s.depth}
	if s.rhythm {
		d.drums |= opl2.RhythmMode
	}
	for v := range d.written {
		d.written[v].instrument = -1
	}
	const regKeySplit = 0x08
	write(opl2.RegTest, opl2.EnableWaves)
	write(regKeySplit, 0)
	write(opl2.RegRhythm, d.drums)
	for c := range opl2.Voices {
		for _, operator := range [...]uint8{opl2.Modulator(c), opl2.Carrier(c)} {
			write(opl2.RegAttack+operator, 0xFF)
			write(opl2.RegSustain+operator, 0xFF)
		}
	}
	for c := range opl2.Voices {
		d.silence(c)
	}
	if s.rhythm {
		for i, n := range [...]note{0, fifth, 0} {
			d.silence(bassDrum + i)
			d.tone(bassDrum+i, n|keyOff, 0, true)
		}
	}
	return d
}

func (d *driver) silence(channel int) {
	d.write(opl2.RegFrequency+uint8(channel), 0)
	d.write(opl2.RegKey+uint8(channel), 0)
}

func (d *driver) play(s step) {
	if s.ends {
		s.note, s.struck = s.note|keyOff, true
	} else {
		d.voice(s)
	}
	if s.struck || s.bent {
		d.sound(s)
	}
}

// operators returns those of a voice, in the order of an instrument's timbres.
func (d *driver) operators(voice int) []uint8 {
	if d.isDrum(voice) && voice != bassDrum {
		return []uint8{drumOperators[voice-snare]}
	}
	return []uint8{opl2.Modulator(voice), opl2.Carrier(voice)}
}

// voice brings a voice's instrument and volume up to date.
func (d *driver) voice(s step) {
	written, operators := &d.written[s.voice], d.operators(s.voice)
	isNew, volume := written.instrument != s.instrument, max(fullVolume-s.attenuation, 0)
	for i := 0; i < len(operators) && isNew; i++ {
		d.setTimbre(operators[i], d.instruments[s.instrument][i])
	}
	for i := 0; i < len(operators) && (isNew || volume != written.volume); i++ {
		level, share := d.instruments[s.instrument][i].level, fullVolume
		if i == len(operators)-1 {
			share = volume
		}
		loudness := (2*int(level&63)*share + fullVolume) / (2 * fullVolume)
		d.write(opl2.RegLevel+operators[i], level&^63+63-uint8(loudness))
	}
	written.instrument, written.volume = s.instrument, volume
}

func (d *driver) setTimbre(operator uint8, t timbre) {
	if isModulator := operator%8 < 3; isModulator {
		channel := operator/8*3 + operator%8
		d.write(opl2.RegConnection+channel, t.connection)
	}
	d.write(opl2.RegAttack+operator, t.attack)
	d.write(opl2.RegSustain+operator, t.sustain)
	d.write(opl2.RegCharacter+operator, t.character)
	d.write(opl2.RegWave+operator, t.wave)
}

func (d *driver) sound(s step) {
	if !d.isDrum(s.voice) {
		d.tone(s.voice, s.note, s.bend, s.struck)
		return
	}
	strikes := s.note&keyOff == 0
	if s.voice == bassDrum || s.voice == tom && strikes {
		d.tone(s.voice, s.note|keyOff, s.bend, s.struck)
	}
	if s.voice == tom && strikes { // the snare's channel follows it, a fifth higher
		semitone := s.note.semitone() + fifth
		octave := min(s.note.octave()+semitone/12, topOctave)
		d.tone(snare, note(octave<<4|semitone%12)|keyOff, s.bend, s.struck)
	}
	bit := uint8(opl2.BassDrum >> (s.voice - bassDrum))
	d.drums &^= bit
	d.write(opl2.RegRhythm, d.drums)
	if strikes {
		d.drums |= bit
		d.write(opl2.RegRhythm, d.drums)
	}
}

// semitones holds the chip's frequency numbers for one octave.
var semitones = [12]int{343, 364, 385, 408, 433, 459, 486, 515, 546, 579, 614, 650}

// tone sets a channel's pitch. With anew, it first lets go of the key, so that the note starts again.
func (d *driver) tone(channel int, n note, bend int, anew bool) {
	const octaveSteps = 12 * bendSteps
	steps := bendSteps*n.semitone() + bend + octaveSteps // from the octave below, so that it is never negative
	octave := min(max(n.octave()+steps/octaveSteps-1, 0), topOctave)
	within := steps % octaveSteps
	frequency := semitones[within/bendSteps]
	if within%bendSteps != 0 { // within 2 of the driver's table, which no song of the game needs
		frequency = int(math.Round(344 * math.Exp2(float64(within)/octaveSteps)))
	}
	key := uint8(octave<<2 | frequency>>8)
	if n&keyOff == 0 {
		key |= opl2.KeyOn
	}
	if anew {
		d.write(opl2.RegKey+uint8(channel), 0)
	}
	d.write(opl2.RegFrequency+uint8(channel), uint8(frequency))
	d.write(opl2.RegKey+uint8(channel), key)
}
