package film

import (
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
)

// Nothing in the file describes its sound, which is mono at this rate.
const soundRate = 22050

var soundOption = format.Option{Key: "codec", Help: "the sound's codec, which the file does not name",
	Default: "auto", Choices: []string{"auto", "sdx2", "s8"}}

// soundCodec takes SDX2 unless the sound is plainly smoother as 8-bit samples. Misread,
// either is rougher than it should be, and plain samples also drive SDX2 to its limits.
func soundCodec(src *format.Source, spans []audio.Span) audio.Codec {
	if codec, chosen := audio.Named(src.Option(soundOption)); chosen {
		return codec
	}
	sdx2, _ := audio.Named("sdx2")
	plain, _ := audio.Named("s8")
	const enough, margin = 20 * soundRate, 0.03
	read := func(codec audio.Codec) []int16 {
		sound := codec.Sound(src, soundRate, 1, spans[len(spans)/4:]...) // past a silent opening
		sound.Length = min(sound.Length, enough)
		samples, _ := sound.Samples()
		return samples
	}
	asSDX2, clipped := smoothness(read(sdx2))
	if asPlain, _ := smoothness(read(plain)); asPlain > asSDX2+margin || asPlain > asSDX2 && clipped {
		return plain
	}
	return sdx2
}

// smoothness returns the correlation of each sample with the next, and whether any is at the limit.
func smoothness(samples []int16) (correlation float64, clipped bool) {
	var power, shared, last int64
	for _, sample := range samples {
		v := int64(sample)
		power, shared, last = power+v*v, shared+v*last, v
		clipped = clipped || max(v, -v) >= 1<<15-1
	}
	return float64(shared) / float64(power+1), clipped
}
