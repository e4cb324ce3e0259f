package opl2

import (
	"math"
	"sync"
)

// Attenuations count steps of 0.1875 dB.
const quietest = 511

// oneStep is the progress at which the envelope moves.
const oneStep = 1 << 15

type stage uint8

const (
	attacking stage = iota
	decaying
	sustaining
	released
)

// An operator is an oscillator with an envelope.
type operator struct {
	tables *tables
	wave   *[1024]uint16

	phase, step     uint32 // 19 bits make a cycle
	progress, speed int32  // of the envelope
	damping         uint16 // all attenuation, in the units of the wave table

	envelope, level, sustain int
	speeds                   [4]int32
	stage                    stage
}

// A note is what a voice gives both of its operators.
type note struct {
	number, block    int
	vibrato, tremolo int
}

var (
	doubledMultipliers = [16]int{1, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 20, 24, 24, 30, 30}
	keyScales          = [16]int{0, 32, 40, 45, 48, 51, 53, 55, 56, 58, 59, 60, 61, 62, 63, 64}
	keyScaleShifts     = [4]int{8, 1, 2, 0}
)

const (
	hasTremolo   = 0x80
	hasVibrato   = 0x40
	holds        = 0x20
	scalesRate   = 0x10
	instantRate  = 60
	instantSpeed = 4 << (instantRate / 4)
)

func (o *operator) tune(registers *[256]uint8, offset uint8, n note) {
	character, level := registers[RegCharacter+offset], registers[RegLevel+offset]
	attack, sustain := registers[RegAttack+offset], registers[RegSustain+offset]

	o.wave = &o.tables.waves[0]
	if registers[RegTest]&EnableWaves != 0 {
		o.wave = &o.tables.waves[registers[RegWave+offset]&3]
	}
	number := n.number
	if character&hasVibrato != 0 {
		number += n.vibrato
	}
	o.step = uint32(number << n.block >> 1 * doubledMultipliers[character&15] >> 1)

	byPitch := max(4*keyScales[n.number>>6]-32*(8-n.block), 0) // higher notes are quieter
	o.level = 4*int(level&63) + byPitch>>keyScaleShifts[level>>6]
	if character&hasTremolo != 0 {
		o.level += n.tremolo
	}
	o.sustain = 16 * int(sustain>>4)
	if sustain>>4 == 15 {
		o.sustain = 16 * 31
	}
	height := 2*n.block + n.number>>9
	if character&scalesRate == 0 {
		height >>= 2
	}
	release := speedOf(sustain&15, height)
	o.speeds = [4]int32{speedOf(attack>>4, height), speedOf(attack&15, height), release, release}
	if character&holds != 0 {
		o.speeds[sustaining] = 0
	}
	o.settle()
}

func speedOf(rate uint8, height int) int32 {
	if rate == 0 {
		return 0
	}
	r := min(4*int(rate)+height, instantRate)
	return int32(4+r%4) << (r / 4)
}

func (o *operator) key(on bool) {
	if !on {
		o.stage = released
	} else if o.stage == released {
		o.stage, o.phase = attacking, 0
	}
}

func (o *operator) silent() bool { return o.envelope == quietest && o.stage != attacking }

func (o *operator) position() int32 { return int32(o.phase >> 9) }

// at returns the output at a position, of which 1,024 make a cycle.
func (o *operator) at(position int32) int32 {
	w := o.wave[position&1023]
	return int32(o.tables.magnitudes[(w+o.damping)%tableSize] ^ int16(w)>>15)
}

func (o *operator) tick() {
	o.phase += o.step
	o.progress += o.speed
	if o.progress >= oneStep {
		o.advance()
	}
}

func (o *operator) advance() {
	for ; o.progress >= oneStep; o.progress -= oneStep {
		if o.stage == attacking {
			o.envelope = max(o.envelope-(o.envelope+8)/8, 0)
		} else if o.stage != decaying || o.envelope < o.sustain {
			o.envelope = min(o.envelope+1, quietest)
		}
	}
	o.settle()
}

// settle moves on to the stage that the envelope has reached.
func (o *operator) settle() {
	if o.stage == attacking && (o.envelope == 0 || o.speeds[attacking] == instantSpeed) {
		o.stage, o.envelope = decaying, 0
	}
	if o.stage == decaying && o.envelope >= o.sustain {
		o.stage = sustaining
	}
	o.speed = o.speeds[o.stage]
	if o.silent() {
		o.speed = 0
	}
	o.damping = uint16(8 * min(o.envelope+o.level, quietest))
}

const (
	tableSize = 8192
	mute      = 4096 // in a wave
	negative  = 0x8000
)

// The chip multiplies by adding logarithms, 256 to a halving.
type tables struct {
	waves      [4][1024]uint16
	magnitudes [tableSize]int16
}

var sharedTables = sync.OnceValue(func() *tables {
	t := new(tables)
	for i := range 1024 {
		x := uint16(math.Round(-256 * math.Log2(math.Sin((float64(i%512)+0.5)*math.Pi/512))))
		shapes := [4]uint16{x, x, x, x}
		if i >= 512 {
			shapes[0], shapes[1] = x|negative, mute
		}
		if i%512 >= 256 {
			shapes[3] = mute
		}
		for wave, value := range shapes {
			t.waves[wave][i] = value
		}
	}
	for x := range t.magnitudes {
		t.magnitudes[x] = 2 * int16(math.Round(1024*math.Exp2(float64(255-x%256)/256))) >> (x / 256)
	}
	return t
})
