package music

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// songOf has seven instruments, of which the last is a plain sine in its carrier.
func songOf(melodic byte, voices map[int]string) []byte {
	bank := strings.Repeat("\x00\x73\x03\x04\x01\xF2\x52\x3B\x12\x00\x00\xF2\x72", 6) +
		"\x00\x00\x21\x00\x00\x00\x0F\x3F\x21\x00\x00\xF0\x0F"
	header, streams := []byte("ADLM\x00\x00\x00\x00"), ""
	for v := range voiceCount {
		at := 0
		if voices[v] != "" {
			at, streams = 62+len(bank)+len(streams), streams+voices[v]
		}
		header = binary.LittleEndian.AppendUint32(header, uint32(at))
	}
	return slices.Concat(header, []byte{62, 0, 0, 0, 0, 0, 0, 0, 0xC0, melodic}, []byte(bank+streams))
}

// writes returns those of the start, and the others by tick.
func writes(data []byte) (start int, later map[int64]string) {
	s, tick, later := testkit.Must(readSong(testkit.Source("a", data))), int64(-1), make(map[int64]string)
	d := newDriver(s, func(register, value uint8) {
		later[tick] = strings.TrimSpace(fmt.Sprintf("%s %02X=%02X", later[tick], register, value))
	})
	for _, step := range s.steps {
		tick = step.tick
		d.play(step)
	}
	return len(strings.Fields(later[-1])), later
}

// The writes of tick 0 are those of the game's own driver for this opening.
func TestMelodyWritesAsTheGamesDriver(t *testing.T) {
	const voice = "\x02\x80\x03\x05\x04\x01\x05\x00\x81\x30\x00" + "\x82\x40" + "\x85\xE7" + "\x84\x40" + "\x80"
	start, later := writes(songOf(1, map[int]string{0: voice}))
	testkit.WantEqual[any](t, "the writes", []any{start, later[0], later[48], later[96], later[144], later[192]}, 57,
		"C0=04 60=F2 80=52 20=03 E0=01 63=F2 83=72 23=12 E3=00 40=4C 43=04 B0=00 A0=57 B0=01",
		"B0=00 A0=57 B0=31", "A0=8A B0=2E", "40=4C 43=22", "B0=00 A0=8A B0=0E")
}

func TestDrumsHaveOneOperatorAndABit(t *testing.T) {
	start, later := writes(songOf(0, map[int]string{8: "\x02\x27\x81\x05\x00\x80", 9: "\x02\x80\x81\x02\x00\x82\x00\x80"}))
	testkit.WantEqual[any](t, "the writes", []any{start, later[0], later[2], later[4], later[5]}, 72,
		"C8=04 72=F2 92=52 32=03 F2=01 52=4C B8=00 A8=03 B8=0A B7=00 A7=81 B7=0D BD=E0 BD=E4 75=F2 95=52 35=03 F5=01 55=4C BD=E4",
		"BD=E4 BD=E6", "BD=E4", "BD=E0")
}

var concertA = songOf(1, map[int]string{1: "\x03\x06\x02\x49\x81\x3C\x00\x80"})

func TestANoteHasItsPitchAndRingsOut(t *testing.T) {
	sound := testkit.Must(testkit.Decode[*media.Sound](t, Format, testkit.Source("a", concertA)))
	samples, cycles := testkit.Must(sound.Samples()), 0
	for i := 1; i < sound.Rate; i++ {
		if samples[i-1] < 0 && samples[i] >= 0 {
			cycles++
		}
	}
	if cycles < 438 || cycles > 441 || len(samples) != 3*sound.Rate || samples[len(samples)-1] != 0 {
		t.Errorf("%d cycles in the first second of %d samples", cycles, len(samples))
	}
}

func TestMIDIHasTheSameNoteAndTime(t *testing.T) {
	file := testkit.Must(testkit.Target(Format, "mid", testkit.Source("a", concertA)))[".mid"]
	for _, piece := range []string{
		"\x00\x00\x00\x01\x00\x1EMTrk",
		"\xFF\x51\x03\x07\xA1\x20",
		"\xC1\x06",
		"\x00\x91\x45\x64\x3C\x81\x45\x00\x00\xFF\x2F\x00",
	} {
		if !bytes.Contains(file, []byte(piece)) {
			t.Errorf("% x lacks % x", file, piece)
		}
	}
}

func TestDamagedVoiceCostsOnlyItsRest(t *testing.T) {
	for want, stream := range map[string]string{
		"no command 10": "\x0A\x00",
		"instrument 9":  "\x83\x09",
		"no time":       "\x81\x00\x00",
		"voice 3":       "\x02",
	} {
		sound, err := testkit.Decode[*media.Sound](t, Format, testkit.Source("a", songOf(1, map[int]string{3: "\x81\x3C\x00" + stream})))
		if testkit.WantError(t, err, fault.ErrDamaged, want); sound.Length != 3*int64(sound.Rate) {
			t.Errorf("%s: %d samples are left", want, sound.Length)
		}
	}
}

func TestEndlessSongIsRefused(t *testing.T) {
	_, err := decode(testkit.Source("a", songOf(1, map[int]string{0: strings.Repeat("\x81\xFF\xFF", 3000) + "\x80"})))
	testkit.WantError(t, err, fault.ErrLimit, "seconds")
}

func FuzzMusic(f *testing.F) {
	testkit.Fuzz(f, Format, concertA, songOf(0, map[int]string{6: "\x02\x27\x81\x05\x00\x85\x90\x80", 10: "\x81\x01\x00\x80"}))
}
