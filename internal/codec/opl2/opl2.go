// Package opl2 is the Yamaha YM3812, the FM chip of the AdLib and the Sound Blaster.
// It uses the chip's own integer arithmetic, but spreads envelope steps evenly, so it is close and not sample-exact.
package opl2

// Rate is the samples that the chip makes in a second.
const Rate = 49716

// The first register of each kind. Add an operator's offset to those of operators, and a voice's number to those of voices.
const (
	RegTest = 0x01

	RegCharacter = 0x20
	RegLevel     = 0x40
	RegAttack    = 0x60
	RegSustain   = 0x80
	RegWave      = 0xE0

	RegFrequency  = 0xA0
	RegKey        = 0xB0
	RegConnection = 0xC0

	RegRhythm = 0xBD
)

// Bits of the registers.
const (
	EnableWaves = 0x20 // of RegTest
	KeyOn       = 0x20 // of RegKey

	DeepTremolo = 0x80 // this and the rest are of RegRhythm
	DeepVibrato = 0x40
	RhythmMode  = 0x20
	BassDrum    = 0x10
	Snare       = 0x08
	TomTom      = 0x04
	Cymbal      = 0x02
	HiHat       = 0x01
)

// Voices is how many notes sound at once. In rhythm mode those from FirstDrumVoice on make the drums.
const (
	Voices         = 9
	FirstDrumVoice = 6
)

// Modulator returns the register offset of a voice's first operator.
func Modulator(voice int) uint8 { return uint8(voice/3*8 + voice%3) }

// Carrier returns the register offset of a voice's second operator.
func Carrier(voice int) uint8 { return Modulator(voice) + 3 }

// stride is the samples for which tremolo and vibrato stand still.
const stride = 64

// A Chip holds the registers and the sounding notes.
type Chip struct {
	registers [256]uint8
	voices    [Voices]voice
	clock     uint64
	noise     uint32
}

type voice struct {
	modulator, carrier operator
	last               [2]int32 // the modulator's outputs, for feedback
}

// New returns a silent chip.
func New() *Chip {
	c := &Chip{noise: 1}
	for v := range c.voices {
		silent := operator{tables: sharedTables(), envelope: quietest, stage: released}
		c.voices[v] = voice{modulator: silent, carrier: silent}
	}
	return c
}

// Write sets a register. Keys act at once, so an off and an on with no sample between them restart a note.
func (c *Chip) Write(register, value uint8) {
	c.registers[register] = value
	if register&0xF0 != RegKey {
		return
	}
	drums := c.registers[RegRhythm]
	if drums&RhythmMode == 0 {
		drums = 0
	}
	for v := range c.voices {
		on := c.registers[RegKey+v]&KeyOn != 0
		c.voices[v].modulator.key(on || drums&drumKeys[v][0] != 0)
		c.voices[v].carrier.key(on || drums&drumKeys[v][1] != 0)
	}
}

var drumKeys = [Voices][2]uint8{6: {BassDrum, BassDrum}, 7: {HiHat, Snare}, 8: {TomTom, Cymbal}}

// Render fills out with the next samples.
func (c *Chip) Render(out []int16) {
	for len(out) > 0 {
		n := min(len(out), stride-int(c.clock%stride))
		var sums [stride]int32
		c.mix(sums[:n])
		for i, sum := range sums[:n] {
			out[i] = int16(min(max(sum, -1<<15), 1<<15-1))
		}
		out, c.clock = out[n:], c.clock+uint64(n)
	}
}

func (c *Chip) mix(sums []int32) {
	rhythm := c.registers[RegRhythm]&RhythmMode != 0
	for v := range c.voices {
		if rhythm && v > FirstDrumVoice {
			c.mixDrums(sums)
			return
		}
		if voice := &c.voices[v]; !voice.silent() {
			c.tune(v)
			voice.mix(sums, c.registers[RegConnection+v], rhythm && v == FirstDrumVoice)
		}
	}
}

func (v *voice) silent() bool { return v.modulator.silent() && v.carrier.silent() }

func (v *voice) mix(sums []int32, connection uint8, isDrum bool) {
	// Masks and factors in place of branches keep the loop short.
	var feeds, bends, adds, gain int32 = 0, -1, 0, 1
	feedback := connection >> 1 & 7
	if feedback != 0 {
		feeds = -1
	}
	if connection&1 != 0 {
		bends, adds = 0, -1
	}
	if isDrum {
		adds, gain = 0, 2
	}
	m, c, shift := &v.modulator, &v.carrier, (9-feedback)&15
	newer, older := v.last[0], v.last[1]
	for i := range sums {
		newer, older = m.at(m.position()+(newer+older)>>shift&feeds), newer
		sums[i] += gain*c.at(c.position()+newer&bends) + newer&adds
		m.tick()
		c.tick()
	}
	v.last = [2]int32{newer, older}
}

// mixDrums plays the four drums that are one operator each. Three of them take their phase from noise and from each other.
func (c *Chip) mixDrums(sums []int32) {
	c.tune(7)
	c.tune(8)
	hat, snare, tom, cymbal := &c.voices[7].modulator, &c.voices[7].carrier, &c.voices[8].modulator, &c.voices[8].carrier
	if c.voices[7].silent() && c.voices[8].silent() {
		hat.phase += hat.step * uint32(len(sums))
		cymbal.phase += cymbal.step * uint32(len(sums))
		return
	}
	for i := range sums {
		h, y, noise := hat.position(), cymbal.position(), int32(c.noise&1)
		ring := ((h>>2 ^ h>>7) | (h>>3 ^ y>>5) | (y>>3 ^ y>>5)) & 1
		half := h >> 8 & 1
		hatAt, snareAt, cymbalAt := ring<<9+52+156*(ring^noise), half<<9+(half^noise)<<8, ring<<9+128
		sums[i] += 2 * (hat.at(hatAt) + snare.at(snareAt) + tom.at(tom.position()) + cymbal.at(cymbalAt))
		c.noise = c.noise>>1 | (c.noise^c.noise>>14)&1<<22
		hat.tick()
		snare.tick()
		tom.tick()
		cymbal.tick()
	}
}

// tune brings a voice's operators up to date with the registers, the tremolo and the vibrato.
func (c *Chip) tune(v int) {
	depth := c.registers[RegRhythm]
	n := note{
		number: int(c.registers[RegKey+v]&3)<<8 | int(c.registers[RegFrequency+v]),
		block:  int(c.registers[RegKey+v] >> 2 & 7),
	}
	const tremoloSteps = 210
	n.tremolo = int(c.clock / stride % tremoloSteps)
	n.tremolo = min(n.tremolo, tremoloSteps-n.tremolo) >> 2
	if depth&DeepTremolo == 0 {
		n.tremolo >>= 2
	}
	stage := c.clock >> 10 & 7
	reach := n.number >> 7
	n.vibrato = [4]int{0, reach / 2, reach, reach / 2}[stage&3]
	if depth&DeepVibrato == 0 {
		n.vibrato /= 2
	}
	if stage >= 4 {
		n.vibrato = -n.vibrato
	}
	c.voices[v].modulator.tune(&c.registers, Modulator(v), n)
	c.voices[v].carrier.tune(&c.registers, Carrier(v), n)
}
