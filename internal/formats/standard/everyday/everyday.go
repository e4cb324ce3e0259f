// Package everyday identifies the formats that open anywhere already. Convert copies them unchanged.
package everyday

import (
	"bufio"
	"image"
	stdgif "image/gif"
	stdjpeg "image/jpeg"
	stdpng "image/png"
	"io"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/bmp"
	"github.com/trowel/trowel/internal/interchange/flac"
	"github.com/trowel/trowel/internal/interchange/gif"
	"github.com/trowel/trowel/internal/interchange/jpeg"
	"github.com/trowel/trowel/internal/interchange/mp3"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/interchange/tga"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Formats lists them. Those that have parts can also be shown, converted on request, and imported as edits.
var Formats = []*format.Format{
	picture("png", "PNG picture", sizeBy(stdpng.DecodeConfig), png.Read, starts("\x89PNG\r\n\x1A\n")),
	picture("jpeg", "JPEG picture", sizeBy(stdjpeg.DecodeConfig), jpeg.Read, starts("\xFF\xD8\xFF")),
	picture("gif", "GIF picture", sizeBy(stdgif.DecodeConfig), gif.Read, starts("GIF87a", "GIF89a")),
	picture("bmp", "BMP picture", littleEndian(bmp.Size), bmp.Read, isBMP),
	picture("tga", "Targa picture", littleEndian(tga.Size), tga.Read, func(src *format.Source) bool { // it has no magic number
		if !src.HasEnding(".tga") {
			return false
		}
		_, err := tga.Size(src.LittleEndian())
		return err == nil
	}),
	wave(),
	named("tiff", "TIFF picture", media.KindImage, starts("II*\x00", "MM\x00*")),
	named("webp", "WebP picture", media.KindImage, riff("WEBP")),
	sound("flac", "FLAC sound", flac.Read, func(src *format.Source) bool {
		return src.Has(0, "fLaC") || src.Has(0, "ID3") && src.HasEnding(".flac")
	}),
	named("ogg", "Ogg sound", media.KindSound, starts("OggS\x00")),
	sound("mp3", "MP3 sound", mp3.Read, func(src *format.Source) bool {
		return starts("ID3\x02", "ID3\x03", "ID3\x04")(src) ||
			starts("\xFF\xFB", "\xFF\xFA", "\xFF\xF3", "\xFF\xF2", "\xFF\xE3", "\xFF\xE2")(src) && src.HasEnding(".mp3")
	}),
	named("midi", "Standard MIDI file", media.KindSound, starts("MThd\x00\x00\x00\x06")),
	named("avi", "AVI movie", media.KindMovie, riff("AVI ")),
	named("mp4", "MP4 or QuickTime movie", media.KindMovie, isMP4),
	named("mkv", "Matroska or WebM movie", media.KindMovie, starts("\x1A\x45\xDF\xA3")),
	named("glb", "Binary glTF model", media.KindModel, starts("glTF\x02\x00\x00\x00")),
	named("pdf", "PDF document", media.KindOther, starts("%PDF-")),
}

type test func(*format.Source) bool

func starts(magics ...string) test {
	return func(src *format.Source) bool {
		return slices.ContainsFunc(magics, func(magic string) bool { return src.Has(0, magic) })
	}
}

func riff(kind string) test {
	return func(src *format.Source) bool { return src.Has(0, "RIFF") && src.Has(8, kind) }
}

// isBMP also wants the size of a known header, as two letters prove little.
func isBMP(src *format.Source) bool {
	const headerSizeAt = 14
	return src.Has(0, "BM") && src.Has(headerSizeAt+1, "\x00\x00\x00") &&
		slices.Contains([]byte{12, 40, 52, 56, 64, 108, 124}, src.Head()[headerSizeAt])
}

// isMP4 tells old QuickTime movies from text by the size of their first atom, whose top byte is then no letter or tab.
func isMP4(src *format.Source) bool {
	return src.Has(4, "ftyp") || (src.Has(4, "moov") || src.Has(4, "mdat")) && src.Head()[0] < '\t'
}

// named makes a format that is only recognised.
func named(id, title string, kind media.Kind, is test) *format.Format {
	return &format.Format{ID: id, Title: title, Kind: kind, Evidence: format.Documented, Everyday: true,
		OpensAs: func(src *format.Source) []string { return endings(id, src) },
		Probe:   func(src *format.Source) format.Match { return format.MatchIf(is(src), format.Certain) }}
}

// CDAudio is the rule for a disc's audio tracks.
var CDAudio = func() format.Option {
	o := format.WritingSwitch("cd-audio", "when writing, whether the sound becomes stereo at 44100 Hz, as a disc's track always does")
	o.Recodes = true
	return o
}()

// CDRate is that of CD audio.
const CDRate = 44100

func wave() *format.Format {
	f := named("wav", "WAV sound", media.KindSound, func(src *format.Source) bool {
		return starts("RIFF", "RF64")(src) && src.Has(8, "WAVE")
	})
	f.Evidence = format.Verified
	f.Options = []format.Option{CDAudio}
	open := func(src *format.Source) (*media.Sound, error) {
		info, err := wav.ReadInfo(src.LittleEndian())
		if err != nil {
			return nil, err
		}
		if info.Missing > 0 {
			err = fault.Damaged("it is cut short, and lacks %d bytes of samples", info.Missing)
		}
		return info.Sound(src), err
	}
	f.Parts = format.OnePart(open)
	f.Describe = func(src *format.Source) (format.Facts, error) {
		sound, err := open(src)
		if sound == nil {
			return nil, err
		}
		return format.Facts{}.AddSound(sound), nil
	}
	f.Write.Encode = format.EncodeOne(func(w *format.Writing, edit format.Edit) error {
		sound, err := edit.Sound()
		if err != nil {
			return err
		}
		if w.Bool(CDAudio) && (sound.Rate != CDRate || sound.Channels != 2) {
			if sound, err = fit.Sound(w, sound, CDRate, 2); err != nil {
				return err
			}
		}
		if w.Original == nil || sound.Deep == nil {
			return wav.WriteExact(w, sound)
		}
		if then, _ := open(w.Original); then != nil && then.Deep != nil {
			return wav.WriteExact(w, sound)
		}
		w.Lose("samples of %d bits were rounded to 16", sound.Deep.Bits)
		return wav.Write(w, sound)
	})
	return f
}

func sound(id, title string, read func([]byte, fault.Limits) (*media.Sound, error), is test) *format.Format {
	f := named(id, title, media.KindSound, is)
	f.Evidence = format.Verified
	f.Parts = format.OnePart(func(src *format.Source) (*media.Sound, error) {
		data, err := src.Bytes()
		if err != nil {
			return nil, err
		}
		return read(data, src.Limits())
	})
	return f
}

type sizer func(*format.Source) (image.Point, error)

func sizeBy(config func(io.Reader) (image.Config, error)) sizer {
	return func(src *format.Source) (image.Point, error) {
		c, err := config(bufio.NewReader(io.NewSectionReader(src, 0, src.Size())))
		if err != nil { // the libraries do not tell damage from a variant that they lack
			err = fault.Unsupported("it cannot be decoded: %w", err)
		}
		return image.Pt(c.Width, c.Height), err
	}
}

func littleEndian(size func(*binio.Reader) (image.Point, error)) sizer {
	return func(src *format.Source) (image.Point, error) { return size(src.LittleEndian()) }
}

func picture(id, title string, size sizer, read func([]byte, *fault.PixelBudget) (*media.Picture, error), is test) *format.Format {
	f := named(id, title, media.KindImage, is)
	f.Evidence = format.Verified
	f.Describe = func(src *format.Source) (format.Facts, error) {
		size, err := size(src)
		if err != nil {
			return nil, err
		}
		return format.Facts{"width": size.X, "height": size.Y}, nil
	}
	f.Parts = format.OnePart(func(src *format.Source) (*media.Picture, error) {
		data, err := src.Bytes()
		if err != nil {
			return nil, err
		}
		const blankFrames = 64 << 10 // which take hardly any bytes
		return read(data, src.Limits().PixelBudget(src.Size()+blankFrames))
	})
	return f
}
