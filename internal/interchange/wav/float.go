package wav

import (
	"encoding/binary"
	"math"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

func level(sample []byte, order binary.ByteOrder) float64 {
	if len(sample) == 4 {
		return float64(math.Float32frombits(order.Uint32(sample)))
	}
	return math.Float64frombits(order.Uint64(sample))
}

// FromFloat rounds a sample of 4 or 8 bytes, from -1 to 1, to 16 bits. What lies beyond is cut off.
func FromFloat(sample []byte, order binary.ByteOrder) int16 {
	scaled := math.Round(level(sample, order) * 32768)
	if math.IsNaN(scaled) {
		return 0
	}
	return int16(min(max(scaled, math.MinInt16), math.MaxInt16))
}

// CheckClipping reports the floating-point samples that FromFloat cuts off. An editor plays them undistorted.
func CheckClipping(sound *media.Sound) error {
	if sound.Deep == nil || !sound.Deep.Float {
		return nil
	}
	next, clipped, peak := Levels(sound.Deep), 0, 1.0
	for range sound.Length * int64(sound.Channels) {
		level, err := next()
		if err != nil {
			return err
		}
		if loudness := math.Abs(level); loudness > 1 {
			clipped, peak = clipped+1, max(peak, loudness)
		}
	}
	if clipped == 0 {
		return nil
	}
	excess := math.Ceil(200*math.Log10(peak)) / 10
	return fault.Unsupported("%d samples are beyond full scale, and are cut off; lower the volume by %.1f dB", clipped, excess)
}
