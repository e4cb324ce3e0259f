package cmf

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/codec/opl2"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

const end = "\x00\xFF\x2F\x00"

// tune is a song of 48 ticks a quarter and 96 a second, called "Café", whose one instrument is a held sine.
func tune(music string) []byte {
	return testkit.Bytes("CTMF\x01\x01\x2D\x00\x3D\x00\x30\x00\x60\x00\x28\x00\x00\x00\xFF\xFF", make([]byte, 16),
		"\x01\x00\x78\x00", "Caf\x82\x00",
		"\x21\x21\x3F\x40\x00\xF0\x00\x0F\x00\x00\x00\x00\x00\x00\x00\x00", music)
}

func registersAfter(music string) (registers [256]uint8) {
	s := testkit.Must(readSong(testkit.Source("a", tune(music+end))))
	d := newDriver(func(register, value uint8) { registers[register] = value }, s.instruments)
	for _, e := range s.events {
		d.play(e)
	}
	return registers
}

func TestRegisters(t *testing.T) {
	const rhythm, a4 = "\x00\xB0\x67\x01", "\x00\x90\x45\x7F"
	for name, c := range map[string]struct {
		music string
		want  map[uint8]uint8
	}{
		"a note":          {a4, map[uint8]uint8{0xA0: 0x41, 0xB0: 0x32, 0x43: 0x41, 0xBD: 0xC0}},
		"a soft note":     {"\x00\x90\x45\x01", map[uint8]uint8{0x43: 0x60}},
		"velocity 0":      {a4 + "\x00\x45\x00", map[uint8]uint8{0xB0: 0x12}},
		"tuning":          {a4 + "\x00\xB0\x68\x10\x00\x69\x40", map[uint8]uint8{0xA0: 0x38, 0xB0: 0x32}},
		"an unused voice": {a4 + "\x00\x45\x00\x00\x91\x45\x7F", map[uint8]uint8{0xB0: 0x12, 0xB1: 0x32}},
		"the oldest goes": {rhythm + strings.Repeat(a4, 6) + "\x00\x51\x7F", map[uint8]uint8{0xB0: 0x36, 0xB1: 0x32, 0xB6: 0}},
		"drums": {rhythm + "\x00\xCC\x00\x00\x9C\x45\x7F\x00\x9F\x20\x7F\x00\x9B\x45\x7F\x00\x45\x00",
			map[uint8]uint8{0xBD: 0xE9, 0xB7: 0x12, 0xC7: 1, 0x34: 0x21, 0x74: 0}},
	} {
		got := registersAfter(c.music)
		for register, want := range c.want {
			if got[register] != want {
				t.Errorf("%s: register %#x is %#x, want %#x", name, register, got[register], want)
			}
		}
	}
}

func TestANoteSoundsAtItsPitchAndTime(t *testing.T) {
	samples := testkit.Must(testkit.Must(decode(testkit.Source("a", tune("\x60\x90\x45\x7F\x60\x45\x00"+end)))).Samples())
	cycles := 0
	for i := 1; i < len(samples); i++ {
		if samples[i-1] < 0 && samples[i] >= 0 {
			cycles++
		}
	}
	// The driver's A is a little flat.
	first := slices.IndexFunc(samples, func(s int16) bool { return s != 0 })
	if len(samples) != 2*opl2.Rate || first != opl2.Rate || cycles != 437 {
		t.Errorf("%d samples have %d cycles from %d on", len(samples), cycles, first)
	}
}

func TestMIDI(t *testing.T) {
	music := "\x00\xB0\x67\x01\x00\xB9\x69\x10\x00\xC9\x05\x00\x99\x3C\x40\x00\xCC\x01\x81\x00\x9C\x30\x7F\x00\xFF\x51\x03abc\x01\xB0\x66\x07\x05\xFF\x2F\x00\xFF"
	track := "\x00\xFF\x51\x03\x07\xA1\x20\x00\xFF\x03\x05Café\x00\xE0\x00\x3C\x00\xC0\x05\x00\x90\x3C\x40\x81\x00\x99\x26\x7F\x01\xFF\x06\x017\x05\xFF\x2F\x00"
	files, err := testkit.Target(Format, "mid", testkit.Source("a", tune(music)))
	if want := testkit.Bytes("MThd", 6, 1, uint16(48), "MTrk", len(track), track); err != nil || !bytes.Equal(files[".mid"], want) {
		t.Errorf("got %q, want %q: %v", files[".mid"], want, err)
	}
}

func TestBadSongs(t *testing.T) {
	sound, err := decode(testkit.Source("a", tune("\x60\x90\x45\x7F\x60\x45")))
	if testkit.WantError(t, err, fault.ErrDamaged, "music event at offset 66"); sound.Length != opl2.Rate {
		t.Errorf("%d samples are left", sound.Length)
	}
	_, err = decode(testkit.Source("a", tune("\xFF\xFF\xFF\x7F\xFF\x2F\x00")))
	testkit.WantError(t, err, fault.ErrLimit, "2796202 seconds")
}

func TestTheSecondsOfASongCannotOverflow(t *testing.T) {
	file := tune("\x00\xC0\x00" + strings.Repeat("\xFF\xFF\xFF\x7F\x00", 50) + end)
	file[12] = 1 // tick a second
	facts, err := describe(testkit.Source("a", file))
	if testkit.WantError(t, err, fault.ErrDamaged, "years"); facts["seconds"].(float64) < 0 {
		t.Errorf("the facts are %v", facts)
	}
}

func realSong(t *testing.T, name string) *song {
	return testkit.Must(readSong(testkit.Source(name, testkit.CorpusFile(t, "riptide/cmf/"+name))))
}

func TestRealSongsHaveTheTicksAndNotesOfCreativesDriver(t *testing.T) {
	for name, want := range map[string][2]int{
		"1.CMF":        {10176, 1816},
		"4.CMF":        {5376, 830},
		"STATS.CMF":    {3072, 352},
		"SNDTRACK.CMF": {17188, 1952},
	} {
		s := realSong(t, name)
		notes := slices.DeleteFunc(s.events, func(e event) bool { return !e.startsNote() })
		if got := [2]int{int(s.ticks), len(notes)}; got != want {
			t.Errorf("%s has %v, want %v", name, got, want)
		}
	}
}

// AdPlug's CMF player has rules of its own, so it gets our register writes, as a capture in RdosPlay's format.
func TestTheChipIsAsLoudAsNukedOPL3(t *testing.T) {
	const seconds, window = 12, opl2.Rate / 4
	s := realSong(t, "1.CMF")
	capture, events := []byte("RAWADATA\x8D\x30"), s.events
	chip, ours, done := opl2.New(), make([]int16, seconds*opl2.Rate), 0
	renderTo := func(sample int) {
		sample = min(max(sample, done), len(ours))
		chip.Render(ours[done:sample])
		done = sample
	}
	d := newDriver(func(register, value uint8) {
		capture = append(capture, value, register)
		chip.Write(register, value)
		renderTo(done + 2) // as Nuked spaces them, which sets how doubled voices beat
	}, s.instruments)
	for tick := 0; tick < seconds*96+8; tick++ {
		for ; int(events[0].tick) == tick; events = events[1:] {
			d.play(events[0])
		}
		capture = append(capture, 1, 0)
		renderTo((tick + 1) * opl2.Rate / 96)
	}
	dir := t.TempDir()
	wav := filepath.Join(dir, "out.wav")
	testkit.Run(t, "adplay", "-e", "nuked", "-O", "disk", "-d", wav, "-o", "-f", "49716",
		"--16bit", "--stereo", testkit.Write(t, dir, "a.raw", append(capture, 0xFF, 0xFF)))
	theirs := testkit.Must(os.ReadFile(wav))[44:]
	for at := 0; at < len(ours); at += window {
		var a, b float64
		for i := at; i < at+window; i++ {
			their := float64(int16(binary.LittleEndian.Uint16(theirs[4*i:])))
			a, b = a+float64(ours[i])*float64(ours[i]), b+their*their
		}
		if apart := 10 * math.Log10(a/b); !(math.Abs(apart) < 0.6) {
			t.Errorf("at sample %d we are %.2f dB louder", at, apart)
		}
	}
}

func FuzzCMF(f *testing.F) {
	testkit.Fuzz(f, Format, tune("\x00\xB0\x67\x01\x01\x90\x45\x7F\x02\x9B\x30\x40\x00\xF0\x01\xF7"+end))
}

func FuzzMIDI(f *testing.F) {
	f.Add("\x00\xB0\x67\x01\x01\x99\x45\x7F\x02\x9B\x30\x40\x00\xF0\x01\xF7" + end)
	f.Fuzz(func(t *testing.T, music string) {
		if files, _ := testkit.Target(Format, "mid", testkit.Source("a", tune(music))); len(files) > 0 {
			if _, err := readSong(testkit.Source("a", tune(string(files[".mid"][22:])))); err != nil {
				t.Errorf("the MIDI track is damaged: %v", err)
			}
		}
	})
}
