// Package today identifies the formats that open anywhere already. Convert copies them unchanged.
package today

import (
	"bufio"
	"image"
	"image/draw"
	"image/gif"
	stdjpeg "image/jpeg"
	"image/png"
	"io"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/modern/bmp"
	"github.com/trowel/trowel/internal/modern/jpeg"
	"github.com/trowel/trowel/internal/modern/wav"
	"github.com/trowel/trowel/media"
)

// Formats lists them. Those that have parts can also be shown, and converted on request.
var Formats = []*format.Format{
	picture("png", "PNG picture", png.DecodeConfig, png.Decode, starts("\x89PNG\r\n\x1A\n")),
	readBy(jpeg.Read, picture("jpeg", "JPEG picture", stdjpeg.DecodeConfig, nil, starts("\xFF\xD8\xFF"))),
	picture("gif", "GIF picture", gif.DecodeConfig, gif.Decode, starts("GIF87a", "GIF89a")),
	readBy(bmp.Read, bitmap()),
	wave(),
	named("tiff", "TIFF picture", media.KindImage, starts("II*\x00", "MM\x00*")),
	named("webp", "WebP picture", media.KindImage, riff("WEBP")),
	named("flac", "FLAC sound", media.KindSound, starts("fLaC")),
	named("ogg", "Ogg sound", media.KindSound, starts("OggS\x00")),
	named("mp3", "MP3 sound", media.KindSound, func(src *format.Source) bool {
		return starts("ID3\x02", "ID3\x03", "ID3\x04")(src) || starts("\xFF\xFB", "\xFF\xFA", "\xFF\xF3")(src) && src.HasEnding(".mp3")
	}),
	named("midi", "Standard MIDI file", media.KindSound, starts("MThd\x00\x00\x00\x06")),
	named("avi", "AVI movie", media.KindMovie, riff("AVI ")),
	named("mp4", "MP4 or QuickTime movie", media.KindMovie, func(src *format.Source) bool {
		return src.Has(4, "ftyp") || src.Head()[0] < 9 && (src.Has(4, "moov") || src.Has(4, "mdat"))
	}),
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

func named(id, title string, kind media.Kind, is test) *format.Format {
	return &format.Format{ID: id, Title: title, Kind: kind, Evidence: format.Verified, Modern: true,
		Probe: func(src *format.Source) format.Match { return format.MatchIf(is(src), format.Certain) }}
}

func bitmap() *format.Format {
	f := named("bmp", "BMP picture", media.KindImage, func(src *format.Source) bool {
		return src.Has(0, "BM") && src.Has(15, "\x00\x00\x00") && slices.Contains([]byte{12, 40, 52, 56, 64, 108, 124}, src.Head()[14])
	})
	f.Describe = func(src *format.Source) (format.Facts, error) {
		size, err := bmp.Size(src.LittleEndian())
		if err != nil {
			return nil, err
		}
		return format.Facts{"width": size.X, "height": size.Y}, nil
	}
	return f
}

// readBy gives a format the picture of one of our own readers.
func readBy(read func([]byte, *fault.PixelBudget) (*media.Picture, error), f *format.Format) *format.Format {
	f.Parts = format.OnePart(func(src *format.Source) (*media.Picture, error) {
		data, err := src.Bytes()
		if err != nil {
			return nil, err
		}
		return read(data, src.PixelBudget())
	})
	return f
}

func wave() *format.Format {
	f := named("wav", "WAV sound", media.KindSound, func(src *format.Source) bool {
		return starts("RIFF", "RF64")(src) && src.Has(8, "WAVE")
	})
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
	return f
}

func picture(id, title string, config func(io.Reader) (image.Config, error), decode func(io.Reader) (image.Image, error), is test) *format.Format {
	f := named(id, title, media.KindImage, is)
	stream := func(src *format.Source) io.Reader { return bufio.NewReader(io.NewSectionReader(src, 0, src.Size())) }
	// The libraries do not tell damage from a variant that they lack.
	refused := func(err error) error { return fault.Unsupported("it cannot be decoded: %w", err) }
	f.Describe = func(src *format.Source) (format.Facts, error) {
		c, err := config(stream(src))
		if err != nil {
			return nil, refused(err)
		}
		return format.Facts{"width": c.Width, "height": c.Height}, nil
	}
	f.Parts = format.OnePart(func(src *format.Source) (*media.Picture, error) {
		c, err := config(stream(src))
		if err != nil {
			return nil, refused(err)
		}
		if err := src.PixelBudget().Take(c.Width, c.Height); err != nil {
			return nil, err
		}
		img, err := decode(stream(src))
		if err != nil {
			return nil, refused(err)
		}
		if _, indexed := img.(*image.Paletted); indexed && img.Bounds().Min == (image.Point{}) {
			return media.Still(img), nil
		}
		direct := image.NewNRGBA(image.Rect(0, 0, c.Width, c.Height))
		draw.Draw(direct, direct.Rect, img, image.Point{}, draw.Src)
		return media.Still(direct), nil
	})
	return f
}
