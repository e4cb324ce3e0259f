package aiff

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

const aifcVersion = 0xA2805140

var (
	codecOption = format.Option{Key: "codec", Help: "when writing, how the samples are stored; by default as in the original, or s16",
		Choices: []string{"s8", "s16", "sdx2", "sqs2", "cbd2", "adp4"}, ForWriting: true, Recodes: true}
	rateOption = format.Option{Key: "rate", Help: "when writing, frames a second; by default the original's, or the input's",
		Min: 1, Max: audio.MaxRate, ForWriting: true, Recodes: true}
	channelsOption = format.Option{Key: "channels", Help: "when writing, the channels; by default the original's, or the input's",
		Min: 1, Max: audio.MaxChannels, ForWriting: true, Recodes: true}
)

// A chunk is a tag and its body.
type chunk struct {
	tag  string
	body []byte
}

// A form is a file being written.
type form struct {
	kind   string
	chunks []chunk
}

func (f *form) body(tag string) []byte {
	if i := slices.IndexFunc(f.chunks, func(c chunk) bool { return c.tag == tag }); i >= 0 {
		return f.chunks[i].body
	}
	return nil
}

// set replaces a chunk where it stands, or adds it.
func (f *form) set(tag string, write func(*binio.Writer)) {
	w := binio.NewWriter(binio.BigEndian)
	write(w)
	if i := slices.IndexFunc(f.chunks, func(c chunk) bool { return c.tag == tag }); i >= 0 {
		f.chunks[i].body = w.Data()
	} else {
		f.chunks = append(f.chunks, chunk{tag, w.Data()})
	}
}

func (f *form) bytes() []byte {
	b := binio.NewWriter(binio.BigEndian)
	b.Chunk("FORM", func() {
		b.String(f.kind)
		for _, c := range f.chunks {
			b.Chunk(c.tag, func() { b.Bytes(c.body) })
		}
	})
	return b.Data()
}

func encode(w *format.Writing, edit format.Edit) error {
	sound, err := edit.Sound()
	if err != nil {
		return err
	}
	if w.Original == nil || !isChain(w.Original) {
		return write(w, sound)
	}
	if !w.Original.AsFirstReleased() {
		return fault.Unsupported("the file holds several sounds; name one of them, as `trowel ls` shows it")
	}
	first := w.Original.Slice(0, links(w.Original, 1)[0].end)
	data, err := w.Embedded(first, func(w *format.Writing) error { return write(w, sound) })
	if err != nil {
		return err
	}
	return rebuild(w, map[int]format.Member{0: format.MemberOf("", data)})
}

// Write stores a sound in SDX2, as quickly as can be.
func Write(out io.Writer, sound *media.Sound) error {
	return format.Afresh(out, Format, sound, format.Settings{codecOption.Key: "sdx2", "beam": "1"})
}

// write stores a sound like the original, whose other chunks it keeps, or afresh.
func write(w *format.Writing, sound *media.Sound) (err error) {
	var then file
	out := &form{kind: "AIFF"}
	if w.Original != nil {
		then, err = read(w.Original)
		if then.sound == nil || errors.Is(err, fault.ErrUnsupported) {
			return err
		}
		if out, err = readForm(w.Original.Slice(0, then.end)); err != nil {
			return err
		}
	}
	rate, channels := cmp.Or(w.Int(rateOption), then.rate), cmp.Or(w.Int(channelsOption), then.channels)
	if sound, err = fit.Sound(w, sound, rate, channels); err != nil {
		return err
	}
	codec, _ := audio.Named(cmp.Or(w.Option(codecOption), then.codec.Name, "s16"))
	if err := checkSound(w, sound, codec); err != nil {
		return err
	}
	if err := fitCues(w, sound, then); err != nil {
		return err
	}
	data, err := codec.Encode(w, sound)
	if err != nil {
		return err
	}
	out.setCommon(sound, codec, then)
	if then.sound == nil || !sameLoops(sound, then.sound) {
		if err := out.setLoops(w, sound); err != nil {
			return err
		}
	}
	out.set("SSND", func(b *binio.Writer) {
		b.U32(0, 0)
		b.Bytes(data)
	})
	if err := w.Put(out.bytes()); err != nil || w.Original == nil {
		return err
	}
	return w.Keep(then.end, w.Original.Size()-then.end) // the game may have a use for it
}

func checkSound(w *format.Writing, sound *media.Sound, codec audio.Codec) error {
	switch {
	case sound.Channels > audio.MaxChannels:
		return fault.DoesNotFit("it has %d channels, and the limit is %d; --set channels=1 mixes them", sound.Channels, audio.MaxChannels)
	case sound.Rate > audio.MaxRate:
		return fault.DoesNotFit("its rate is %d Hz, and the limit is %d; --set rate=44100 resamples it", sound.Rate, audio.MaxRate)
	case sound.Length*int64(sound.Channels*codec.Bits)/8 > math.MaxInt32:
		return fault.DoesNotFit("its samples take more than the 2 GiB that AIFF holds; --set rate=22050 makes fewer")
	case sound.Channels > 2 || sound.Channels > 1 && codec.Name == "sqs2":
		w.Warn("the consoles do not play %d channels of %s; --set channels=1 mixes them", sound.Channels, codec.Name)
	case sound.Channels > 1 && codec.Name == "adp4":
		w.Warn("only the M2 plays adp4 in stereo; --set channels=1 mixes the channels")
	}
	return nil
}

// readForm returns the chunks of a file, without its samples.
func readForm(src *format.Source) (*form, error) {
	r := src.BigEndian()
	r.Tag("tag")
	r.U32("size")
	f, hasSamples := &form{kind: r.Tag("type")}, false
	for r.Remaining() >= 8 {
		tag, size := r.Tag("chunk tag"), int64(r.U32("chunk size"))
		body := r.Section(tag, min(size, r.Remaining()))
		r.Align(2)
		if tag == "SSND" || tag == "APCM" {
			if !hasSamples { // any other is empty, or reading has refused the file
				f.chunks, hasSamples = append(f.chunks, chunk{tag: "SSND"}), true
			}
		} else if size == body.Size() {
			if err := src.Limits().CheckMemory(fmt.Sprintf("the chunk %q", tag), size); err != nil {
				return nil, err
			}
			f.chunks = append(f.chunks, chunk{tag, body.Bytes("body", size)})
		}
	}
	return f, r.Err()
}

// setCommon keeps the original's bytes for a rate or a codec that stays, as a rate may have a fraction.
func (f *form) setCommon(sound *media.Sound, codec audio.Codec, then file) {
	const rateAt, codecAt = 8, 18
	old, compressed := f.body("COMM"), codec.Compressed()
	if compressed && f.kind != "AIFC" {
		version := binio.NewWriter(binio.BigEndian)
		version.U32(aifcVersion)
		f.kind, f.chunks = "AIFC", slices.Insert(f.chunks, 0, chunk{"FVER", version.Data()})
	}
	f.set("COMM", func(b *binio.Writer) {
		b.U16(uint16(sound.Channels))
		b.U32(uint32(sound.Length))
		if compressed {
			b.U16(16)
		} else if codec.Name == "ulaw" || codec.Name == "alaw" { // programs differ on their width
			b.U16(uint16(then.bits))
		} else {
			b.U16(uint16(codec.Bits))
		}
		if top := bits.Len(uint(sound.Rate)) - 1; sound.Rate == then.rate {
			b.Bytes(old[rateAt:codecAt])
		} else {
			b.U16(uint16(exponentBias + top))
			b.U64(uint64(sound.Rate) << (63 - top))
		}
		switch {
		case codec.Name == then.codec.Name:
			b.Bytes(old[codecAt:])
		case compressed:
			b.String(strings.ToUpper(codec.Name))
			pascal(b, strings.ToUpper(codec.Name))
		case f.kind == "AIFC":
			b.String("NONE")
			pascal(b, "not compressed")
		}
	})
}

// pascal writes a text after its length, padded to an even size.
func pascal(b *binio.Writer, text string) {
	text = text[:min(len(text), math.MaxUint8)]
	b.U8(uint8(len(text)))
	b.String(text)
	b.Align(2)
}
