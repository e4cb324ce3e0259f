package opl2

import (
	"math"
	"slices"
	"testing"
)

// sine sets voice 0 to a held, full, pure tone, then applies pairs of register and value and keys it on.
func sine(number, block int, pairs ...uint8) *Chip {
	c := New()
	pairs = append([]uint8{0x01, 0x20, 0x23, 0x21, 0x63, 0xF0, 0x83, 0x0F, 0xA0, uint8(number)}, pairs...)
	for pair := range slices.Chunk(append(pairs, 0xB0, uint8(0x20|block<<2|number>>8)), 2) {
		c.Write(pair[0], pair[1])
	}
	return c
}

func render(c *Chip, seconds float64) []int16 {
	out := make([]int16, int(seconds*Rate))
	c.Render(out)
	return out
}

func cycles(samples []int16) (n float64) {
	for i := 1; i < len(samples); i++ {
		if samples[i-1] < 0 && samples[i] >= 0 {
			n++
		}
	}
	return n
}

func decibels(samples []int16) float64 { return 20 * math.Log10(float64(slices.Max(samples))/4084) }

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %.4g, want %.4g", what, got, want)
	}
}

func TestPitches(t *testing.T) {
	near(t, "concert A", cycles(render(sine(580, 4), 1)), 440, 1)
	near(t, "middle C", cycles(render(sine(690, 3), 1)), 261.6, 1)
	near(t, "A at the multiplier 0", cycles(render(sine(580, 4, 0x23, 0x20), 1)), 220, 1)
	near(t, "A at the multiplier 11", cycles(render(sine(580, 4, 0x23, 0x2B), 1)), 4400, 1)
}

func TestLevels(t *testing.T) {
	near(t, "full level", decibels(render(sine(580, 4), 0.1)), 0, 0.01)
	near(t, "level 16", decibels(render(sine(580, 4, 0x43, 16), 0.1)), -12, 0.1)
	near(t, "sustain level 4", decibels(render(sine(580, 4, 0x63, 0xFF, 0x83, 0x40), 0.1)[1000:]), -12, 0.1)
	for bits, anOctave := range map[uint8]float64{0x40: 3, 0x80: 1.5, 0xC0: 6} {
		lower, higher := render(sine(580, 3, 0x43, bits), 0.1), render(sine(580, 4, 0x43, bits), 0.1)
		near(t, "key scaling", decibels(lower)-decibels(higher), anOctave, 0.1)
	}
	for depth, want := range map[uint8]float64{0: -1.1, DeepTremolo: -4.8} {
		near(t, "tremolo", decibels(render(sine(580, 6, 0x23, 0xA1, 0xBD, depth), 0.2)[6650:6800]), want, 0.15)
	}
}

// The times are those of Yamaha's table for the lowest key scale: an attack to full level, and a decay through 96 dB.
func TestEnvelopeTimes(t *testing.T) {
	const highPitch = 0x2F // held, and multiplied by 15, so that peaks lie close while the key scale stays 0
	for rate, want := range map[uint8]float64{2: 1.413, 4: 0.353, 6: 0.0883} {
		out := render(sine(511, 1, 0x23, highPitch, 0x63, rate<<4), 2)
		near(t, "the attack", float64(slices.IndexFunc(out, func(s int16) bool { return s > 4070 }))/Rate, want, want/8)
	}
	for rate, want := range map[uint8]float64{4: 4.910, 6: 1.2275, 8: 0.3069} {
		decaying, released := sine(511, 1, 0x23, highPitch, 0x63, 0xF0|rate, 0x83, 0xF0), sine(511, 1, 0x23, highPitch, 0x83, rate)
		near(t, "a held note", decibels(render(released, 0.5)[20000:]), 0, 0.01)
		released.Write(0xB0, 0x05)
		for _, c := range []*Chip{decaying, released} {
			render(c, want/4)
			near(t, "the level after a quarter of the decay", decibels(render(c, 0.01)), -24, 2.2)
		}
	}
}

func TestOffAndOnAtOnceRestartsANote(t *testing.T) {
	c := sine(580, 4, 0x63, 0xF8, 0x83, 0xF8)
	near(t, "a faded note", float64(slices.Max(render(c, 1)[40000:])), 0, 0)
	c.Write(0xB0, 0x12)
	c.Write(0xB0, 0x32)
	near(t, "the new note", decibels(render(c, 0.01)), 0, 0.5)
}

func TestWaveforms(t *testing.T) {
	for wave, want := range [][4]int{{1, 1, -1, -1}, {1, 1, 0, 0}, {1, 1, 1, 1}, {1, 0, 1, 0}} {
		out := render(sine(512, 1, 0xE3, uint8(wave)), 0.1) // 1,024 samples a cycle
		for quarter, sign := range want {
			near(t, "the middle of a quarter", float64(out[128+256*quarter]), float64(sign)*4084/math.Sqrt2, 15)
		}
	}
}

func TestEachDrumKeysItsOwnOperator(t *testing.T) {
	drums := map[uint8]uint8{BassDrum: 19, Snare: 20, TomTom: 18, Cymbal: 21, HiHat: 17}
	for _, operator := range drums {
		for key, own := range drums {
			c := New()
			writes := []uint8{0x20 + operator, 0x21, 0x60 + operator, 0xF0, 0xB6, 0x12, 0xB7, 0x12, 0xB8, 0x0D, 0xBD, RhythmMode | key}
			for pair := range slices.Chunk(writes, 2) {
				c.Write(pair[0], pair[1])
			}
			if peak := slices.Max(render(c, 0.05)); peak > 5000 != (own == operator) {
				t.Errorf("the key %#x makes operator %d peak at %d", key, operator, peak)
			}
		}
	}
}

func FuzzChip(f *testing.F) {
	f.Add([]byte{0x63, 0xF1, 0xC0, 0x0E, 0xB0, 0x3F, 0xBD, 0xFF})
	f.Fuzz(func(t *testing.T, writes []byte) {
		c := New()
		for ; len(writes) > 1; writes = writes[2:] {
			c.Write(writes[0], writes[1])
			render(c, 0.002)
			for _, v := range c.voices {
				if min(v.modulator.envelope, v.carrier.envelope) < 0 || max(v.modulator.envelope, v.carrier.envelope) > quietest {
					t.Fatalf("an envelope is out of range: %+v", v)
				}
			}
		}
	})
}
