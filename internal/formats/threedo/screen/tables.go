package screen

import (
	"encoding/binary"
	"image"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/rgb555"
)

const (
	tableCountSize  = 4
	tableRecordSize = 160
	tableRecordLead = 16 // the bytes of a record before its colours
)

// applyTables passes each channel through the display's tables of 32 levels, which a VDL chunk reloads row by row.
func applyTables(img *image.NRGBA, r *binio.Reader) error {
	count := r.Fits(int64(r.U32("tables")), tableRecordSize)
	levels := plainLevels()
	for y := range img.Rect.Dy() {
		if y < count {
			loadTables(&levels, r.Bytes("table", tableRecordSize))
		}
		for row := img.Pix[y*img.Stride:][:img.Stride]; len(row) >= 4; row = row[4:] {
			row[0], row[1], row[2] = levels[0][row[0]>>3], levels[1][row[1]>>3], levels[2][row[2]>>3]
		}
	}
	return r.Err()
}

func plainLevels() (levels [3][32]uint8) {
	for i := range uint16(32) {
		level := rgb555.Widen(i)
		levels[0][i], levels[1][i], levels[2][i] = level, level, level
	}
	return levels
}

func loadTables(levels *[3][32]uint8, record []byte) {
	for at := tableRecordLead; at+4 <= len(record); at += 4 {
		// The top three bits are 0 to set all channels, and 1, 2 or 3 for only blue, green or red.
		only, index := int(record[at]>>5), record[at]&31
		for channel := range levels {
			if only == 0 || only == 3-channel && !isBackground(record[at:]) {
				levels[channel][index] = record[at+1+channel]
			}
		}
	}
}

// isBackground tells the word with which one tool repeats entry 0 from a word that sets only its blue.
func isBackground(word []byte) bool { return word[0] == 0x20 }

// z24Level is the display's fixed table for pixels that average two 15-bit colours.
func z24Level(v uint32) uint32 {
	v &= 31
	switch {
	case v < 8:
		return 2 * v
	case v < 16:
		return 2*v + 225
	}
	return 16 * (31 - v)
}

func decodeZ24(data []byte, width, height int) *image.NRGBA {
	var level [32]uint16
	for v := range uint32(len(level)) {
		level[v] = uint16(z24Level(v))
	}
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for at := 0; at+4 <= len(data); at += 4 {
		a, b := binary.BigEndian.Uint16(data[at:]), binary.BigEndian.Uint16(data[at+2:])
		out := img.Pix[at : at+4]
		out[0] = uint8((level[a>>10&31] + level[b>>10&31]) / 2)
		out[1] = uint8((level[a>>5&31] + level[b>>5&31]) / 2)
		out[2] = uint8((level[a&31] + level[b&31]) / 2)
		out[3] = 0xFF
	}
	return img
}
