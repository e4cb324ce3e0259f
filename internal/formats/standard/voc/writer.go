package voc

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

var (
	codecOption = format.Option{Key: "codec",
		Help:    "when writing; auto is the original's, or else u8 if that loses nothing and s16 if it does",
		Default: "auto", Choices: []string{"auto", "u8", "s16", "alaw", "mulaw", "adpcm4", "adpcm3", "adpcm2"},
		ForWriting: true, Recodes: true}
	rateOption = format.Option{Key: "rate", Help: "when writing, hertz in place of the original's or the input's",
		Min: 1000, Max: 192_000, ForWriting: true, Recodes: true}
	channelsOption = format.Option{Key: "channels", Help: "when writing, channels in place of the original's or the input's",
		Min: 1, Max: 2, ForWriting: true, Recodes: true}
	blocksOption = format.Option{Key: "blocks",
		Help:    "when writing: old blocks, which every DOS game reads but which round the rate, or those of version 1.20",
		Default: "auto", Choices: []string{"auto", "old", "new"}, ForWriting: true, Recodes: true}
)

const (
	oldVersion = 0x010A
	newVersion = 0x0114
	// blockFrames keeps a block under the 16 MiB that its size can say.
	blockFrames = 12 << 16
)

// A writer lays out the blocks of one sound.
type writer struct {
	*binio.Writer
	settings
	old   bool // no blockNewSound
	begun bool // a block of sound has been written
}

func encode(w *format.Writing, edit format.Edit) error {
	sound, err := edit.Sound()
	if err != nil {
		return err
	}
	original, was := new(file), &media.Sound{}
	if w.Original != nil {
		if original, was, err = read(w.Original); was == nil {
			return err
		}
	}
	out := &writer{Writer: binio.NewWriter(binio.LittleEndian)}
	if err := out.choose(w, sound, original, was); err != nil {
		return err
	}
	if sound, err = fit.Sound(w, sound, out.rate, out.channels); err != nil {
		return err
	}
	if len(sound.Loops)+len(sound.Markers) == 0 { // many editors drop them
		inheritCues(sound, was)
	}
	samples, err := sound.Samples()
	if err != nil {
		return err
	}
	cues, err := cuesOf(w, sound)
	if err != nil {
		return err
	}
	out.header(original.texts)
	out.soundWithCues(w, samples, cues)
	out.U8(blockEnd)
	out.report(w, samples)
	return w.Put(out.Data())
}

func (out *writer) header(texts []string) {
	version := uint16(newVersion)
	if out.old && out.channels == 1 {
		version = oldVersion
	}
	out.String(magic)
	out.U16(headerSize, version, checkOf(version))
	for _, text := range texts {
		out.block(blockText, []byte(text), []byte{0})
	}
}

// choose takes each setting from the options, or else the original, or else the sound.
func (out *writer) choose(w *format.Writing, sound *media.Sound, original *file, was *media.Sound) error {
	if sound.Length == 0 {
		return fault.DoesNotFit("it has no samples")
	}
	out.rate = cmp.Or(w.Int(rateOption), was.Rate, sound.Rate)
	out.channels = cmp.Or(w.Int(channelsOption), was.Channels, sound.Channels)
	blocks := w.Option(blocksOption)
	if named := slices.IndexFunc(codecs, func(c *codec) bool { return c.name == w.Option(codecOption) }); named >= 0 {
		out.codec = codecs[named]
	} else if w.Original != nil {
		out.codec = original.first().codec
	} else if blocks == "old" || out.rate == sound.Rate && isEightBit(w, sound) {
		out.codec = unsigned8
	} else {
		out.codec = signed16
	}
	switch {
	case out.rate > maxRate || out.channels > maxChannels:
		return fault.DoesNotFit("it has %d channels at %d Hz, and the limits are %d and %d; see --set channels and --set rate",
			out.channels, out.rate, maxChannels, maxRate)
	case out.codec.adpcm != nil && out.channels > 1:
		return fault.DoesNotFit("%s has one channel; --set channels=1 mixes the sound down", out.codec.name)
	}
	oldRate := out.oldRate()
	if blocks == "old" && oldRate == 0 {
		return fault.DoesNotFit("old blocks hold u8 or ADPCM, in one or two channels, from 3,906 Hz up; see --set codec, channels and rate")
	}
	wasOld := w.Original != nil && !original.newBlocks
	oldSuits := oldRate > 0 && (wasOld || w.Original == nil && oldRate == out.rate)
	out.old = blocks == "old" || blocks == "auto" && oldSuits
	if out.old {
		out.rate = oldRate
	}
	return nil
}

func isEightBit(w *format.Writing, sound *media.Sound) bool {
	if w.Limits.CheckMemory("the sound", 2*sound.Length*int64(sound.Channels)) != nil {
		return false
	}
	samples, _ := sound.Samples() // the writing meets the same error
	return !slices.ContainsFunc(samples, func(s int16) bool { return s&0xFF != 0 })
}

// period returns the time of a sample of one channel, in the units of blockSound if it is mono and else of blockExtended.
func (s settings) period() (period, clock int) {
	clock = 1_000_000
	if s.channels > 1 {
		clock = 256_000_000 / s.channels
	}
	return (clock + s.rate/2) / s.rate, clock
}

// oldRate returns the nearest rate that a time constant gives, or 0 if old blocks cannot hold the sound.
func (s settings) oldRate() int {
	period, clock := s.period()
	if s.codec.number >= signed16.number || s.channels > 2 || s.rate < rateOf(0) {
		return 0
	}
	return clock / period
}

// appendBlock adds a type, a size of 24 bits and a body.
func appendBlock(to []byte, kind uint8, body []byte) []byte {
	to = binary.LittleEndian.AppendUint32(to, uint32(kind)|uint32(len(body))<<8)
	return append(to, body...)
}

func (out *writer) block(kind uint8, pieces ...[]byte) {
	out.Bytes(appendBlock(nil, kind, slices.Concat(pieces...)))
}

func (out *writer) sound(encoded []byte) {
	blockSize, _ := out.offsetOf(blockFrames)
	for data := range slices.Chunk(encoded, int(blockSize)) {
		period, _ := out.period()
		head := binio.NewWriter(binio.LittleEndian)
		switch {
		case out.begun:
			out.block(blockMore, data)
		case !out.old:
			head.U32(uint32(out.rate))
			head.U8(out.codec.bits, uint8(out.channels))
			head.U16(out.codec.number, 0, 0)
			out.block(blockNewSound, head.Data(), data)
		case out.channels > 1:
			head.U16(uint16(-period))
			out.block(blockExtended, head.Data(), []byte{uint8(out.codec.number), uint8(out.channels - 1)})
			out.block(blockSound, []byte{uint8(-period >> 8), uint8(out.codec.number)}, data)
		default:
			out.block(blockSound, []byte{uint8(-period), uint8(out.codec.number)}, data)
		}
		out.begun = true
	}
}

// report decodes what was written, to tell how near it came.
func (out *writer) report(w *format.Writing, wanted []int16) {
	w.Note("%s at %d Hz", out.codec.name, out.rate)
	written, _ := Decode(format.FromBytes(w.Name, out.Data(), format.Env{Limits: w.Limits}))
	if written == nil {
		return
	}
	got, _ := written.Samples()
	var squares float64
	for i, sample := range wanted[:min(len(wanted), len(got))] {
		miss := float64(got[i]) - float64(sample)
		squares += miss * miss
	}
	if squares > 0 {
		w.Lose("%s leaves an RMS error of %.1f in 32,768", out.codec.name, math.Sqrt(squares/float64(len(wanted))))
	}
}
