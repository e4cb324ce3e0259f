package probe

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/codec/adpcm"
	"github.com/trowel/trowel/internal/codec/sdx2"
	"github.com/trowel/trowel/internal/format"
)

// A hearing is the file read with one codec.
type hearing struct {
	codec       string
	channels    int
	correlation float64
	overflows   int
	score       float64
}

func (p *prober) sound() {
	const sample = 96 << 10
	// The middle is least likely to be header or silence. 4-bit codecs have to start at the start.
	at := max(p.src.Size()-sample, 0) / 2 &^ 3
	data := p.read(at, sample)
	if at > 0 {
		p.Sampled = append(p.Sampled, fmt.Sprintf("sound: only %d KB from the middle, and for ADP4 from the start", sample>>10))
	}
	if len(data) < 256 || entropyOf(data) < 2 || isText(data) {
		return
	}
	all := append(hearAll(data), hearADPCM(p.read(0, sample)))
	slices.SortStableFunc(all, func(a, b hearing) int { return cmp.Compare(b.score, a.score) })
	likeness, possible := p.weighAgainstPixels(data, all[0])
	if !possible {
		return
	}
	for i, h := range all[:3] {
		if h.score < 0.45 || h.score < all[0].score-0.15 {
			break
		}
		likeSound := fmt.Sprintf("each sample correlates %.2f with the one before, and %d overflow", h.correlation, h.overflows)
		guess := Guess{Kind: KindSound, Title: fmt.Sprintf("sound: %s, %s", h.codec, [...]string{1: "mono", 2: "stereo"}[h.channels]),
			Confidence: 0.9 * likeness * h.score * math.Pow(0.75, float64(i)), Size: p.src.Size(), Format: "pcm",
			Settings: format.Settings{"codec": h.codec, "channels": strconv.Itoa(h.channels)},
			Evidence: []string{likeSound, "nothing shows the rate"}}
		p.Guesses = append(p.Guesses, guess)
	}
}

// hearAll reads data with every codec that can start anywhere.
func hearAll(data []byte) (all []hearing) {
	for channels := 1; channels <= 2; channels++ {
		for _, kind := range pcmKinds {
			all = append(all, kind.hear(data, channels))
		}
		all = append(all,
			hearBytes("sdx2", sdx2.SDX2, data, channels),
			hearBytes("cbd2", sdx2.CBD2, data, channels),
			hearBytes("sqs2", sdx2.SQS2, data, channels))
	}
	return all
}

// weighAgainstPixels returns how much the data is like sound rather than a picture, and lowers the pictures that are a tone.
// Sound is not possible if a header gives the picture's size.
func (p *prober) weighAgainstPixels(data []byte, best hearing) (likeness float64, possible bool) {
	same := 1 - differing(data, 1)
	// Pictures resemble their neighbours as much, but by repeating them.
	likeness = 1 - max(min(2*same-0.7, 1), 0)
	// A steady tone repeats as rows do. But it swings about zero, and hardly ever stands still.
	isTone := best.score > 0.6 && !strings.HasPrefix(best.codec, "u") && same < 0.25
	for i, g := range p.Guesses {
		switch {
		case g.Kind != KindPixels:
		case g.Confidence >= fromHeader:
			return 0, false
		case isTone:
			p.Guesses[i].Confidence /= 2
		default:
			likeness = min(likeness, 1.3-g.Confidence)
		}
	}
	return likeness, true
}

func isText(data []byte) bool {
	return !slices.ContainsFunc(data, func(b byte) bool { return b < '\t' || b > '~' }) && slices.Contains(data, ' ')
}

// stereoCost keeps a sound mono unless its samples clearly resemble those two back more.
func stereoCost(channels int) float64 { return 0.0005 * float64(channels-1) }

// A pcmKind is a way of storing plain samples.
type pcmKind struct {
	codec string
	size  int    // in bytes
	high  int    // which of those is the high one
	flip  uint16 // makes a sample signed
}

var pcmKinds = []pcmKind{
	{codec: "s8", size: 1},
	{codec: "u8", size: 1, flip: 0x8000},
	{codec: "s16", size: 2},
	{codec: "s16le", size: 2, high: 1},
	{codec: "u16", size: 2, flip: 0x8000},
	{codec: "u16le", size: 2, high: 1, flip: 0x8000},
}

func (kind pcmKind) hear(data []byte, channels int) hearing {
	size, high := kind.size, kind.high
	samples := make([]int16, len(data)/size)
	var mean float64
	for i := range samples {
		value := uint16(data[i*size+high]) << 8
		if size == 2 {
			value |= uint16(data[2*i+1-high])
		}
		samples[i] = int16(value ^ kind.flip)
		mean += float64(samples[i]) / float64(len(samples))
	}
	h := hearing{codec: kind.codec, channels: channels, correlation: correlation(samples, channels)}
	// With the wrong sign, a sound jumps from one end of the range to the other.
	for i := channels; i < len(samples); i++ {
		if jump := int(samples[i]) - int(samples[i-channels]); max(jump, -jump) > 58000 {
			h.overflows++
		}
	}
	h.score = h.correlation
	if size == 2 && hasHeadroom(data, high) {
		h.score = max(h.score, 0.62+0.1*h.score)
	}
	h.score -= stereoCost(channels) + 10*float64(h.overflows)/float64(len(samples)) + max(math.Abs(mean)/16384-0.25, 0)
	if size == 2 && correlation(data, 1) > 0.5 { // both bytes are samples
		h.score -= 0.05
	}
	return h
}

// hasHeadroom shows a 16-bit sound too shrill to resemble itself: its low bytes are noise, and its high bytes are not.
func hasHeadroom(data []byte, high int) bool {
	var bytes [2][]byte
	for i, b := range data {
		bytes[i&1] = append(bytes[i&1], b)
	}
	low := entropyOf(bytes[1-high])
	return low > noiseEntropy(len(data)/2)-0.15 && entropyOf(bytes[high]) < low-0.7 && entropyOf(bytes[high]) > 3
}

// hearBytes judges by the exact bytes alone. A delta resembles the sample before it whatever the data is.
func hearBytes(name string, codec *sdx2.Codec, data []byte, channels int) hearing {
	h := hearing{codec: name, channels: channels}
	var previous [2]int16
	var jumps, power float64
	samples, deltas := make([]int16, len(data)), 0
	for i, b := range data {
		last := &previous[i%channels]
		sum := codec.Sum(*last, b)
		samples[i] = int16(min(max(sum, math.MinInt16), math.MaxInt16))
		if int32(samples[i]) != sum {
			h.overflows++
		}
		if before, now := float64(*last), float64(sum); b&1 == 0 {
			jumps, power = jumps+(now-before)*(now-before), power+now*now+before*before
		} else {
			deltas++
		}
		*last = samples[i]
	}
	h.correlation = correlation(samples, channels)
	if 10*deltas > len(data) && power > 0 {
		smoothness := max(1-jumps/power, 0.9*h.correlation*encoderLikeness(data, samples, channels))
		overflowCost := 200 * float64(h.overflows) / float64(len(data))
		h.score = smoothness - stereoCost(channels) - overflowCost
	}
	return h
}

// encoderLikeness tests a habit of every encoder: it takes a delta where that is the smaller step, since small steps are finer.
// It returns 1 if that shows clearly, and 0 if the kind of byte has nothing to do with it.
func encoderLikeness(data []byte, samples []int16, channels int) float64 {
	var near, nearDeltas, far, farDeltas float64 // samples close to the one before, and those far from it
	for i := channels; i < len(data); i++ {
		level, step := math.Abs(float64(samples[i])), math.Abs(float64(samples[i])-float64(samples[i-channels]))
		isDelta := float64(data[i] & 1)
		if level > 2*step {
			near, nearDeltas = near+1, nearDeltas+isDelta
		} else if step > 2*level {
			far, farDeltas = far+1, farDeltas+isDelta
		}
	}
	return min(max(3*(nearDeltas/(near+1)-farDeltas/(far+1)), 0), 1)
}

// hearADPCM goes by the step size. Other data drives it to one end of its range, where an encoder keeps it between.
func hearADPCM(data []byte) hearing {
	h := hearing{codec: "adp4", channels: 1}
	var state adpcm.State
	var samples []int16
	var pinned, negative int
	for _, b := range data {
		for _, nibble := range [2]byte{b >> 4, b & 15} {
			state = state.Next(nibble)
			samples, negative = append(samples, state.Sample), negative+int(nibble>>3)
			if state.Sample == math.MaxInt16 || state.Sample == math.MinInt16 {
				h.overflows++
			}
			if state.Index == 0 || state.Index > 84 {
				pinned++
			}
		}
	}
	count := float64(len(samples))
	h.correlation = correlation(samples, 1)
	overflowCost := 50 * float64(h.overflows) / count
	pinnedCost := max(float64(pinned)/count-0.3, 0)
	imbalanceCost := 5 * max(math.Abs(float64(negative)/count-0.5)-0.05, 0)
	h.score = min(h.correlation, 0.97) - overflowCost - pinnedCost - imbalanceCost
	return h
}
