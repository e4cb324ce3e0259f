package screen

import (
	"encoding/binary"

	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/fit"
)

// roundingError is as far as plain 15-bit colour moves a level.
const roundingError = 4

// throughTables stores the changed pixels of a screen with colour tables. New levels take the
// entries that no unchanged pixel uses, which it sets in tables, the body of the VDL chunk.
func (p *painting) throughTables(old []byte, order rgb555.Order, tables []byte) ([]byte, error) {
	width, height := p.Rect.Dx(), p.Rect.Dy()
	count := min(int(binary.BigEndian.Uint32(tables)), height, len(tables)/tableRecordSize)
	words, complete := make([]map[int]int, count), true
	record := func(y int) []byte { return tables[tableCountSize+y*tableRecordSize:][:tableRecordSize] }
	for y := range words {
		words[y] = entryWords(record(y))
		complete = complete && len(words[y]) == 32 // or else a changed entry would last into later rows
	}
	values, levels := make([]uint16, width*height), plainLevels()
	moved, worst := 0, 0
	for top := 0; top < height; {
		bottom := top + 1
		if bottom >= count { // the last table serves all the rows that are left
			bottom = height
		}
		if top < count {
			loadTables(&levels, record(top))
		}
		for channel := range levels {
			if !complete || top >= count {
				break
			}
			wanted, used := p.census(old, order, channel, top, bottom)
			for _, entry := range refill(&levels[channel], wanted, used) {
				record(top)[words[top][entry]+1+channel] = levels[channel][entry]
			}
		}
		for i := top * width; i < bottom*width; i++ {
			if p.same[i] {
				continue
			}
			var miss int
			values[i], miss = nearestValue(&levels, p.Pix[4*i:])
			moved, worst = moved+min(miss, 1), max(worst, miss)
		}
		top = bottom
	}
	if worst > roundingError && !fit.Allowed(p.w) {
		return nil, fault.DoesNotFit("its colour tables hold 32 levels a channel, and the nearest is up to %d of 255 away; "+
			"--set reduce=nearest takes it", worst)
	}
	if moved > 0 {
		p.w.Lose("%d pixels moved, by up to %d of 255, to the levels of the colour tables", moved, worst)
	}
	return p.in16Bits(old, order, func(x, y int) uint16 { return values[y*width+x] }), nil
}

// entryWords returns, by entry, the offset of the word that sets all its channels.
func entryWords(record []byte) map[int]int {
	words := make(map[int]int)
	for at := tableRecordLead; at < len(record); at += 4 {
		if record[at] < 32 {
			words[int(record[at])] = at
		}
	}
	return words
}

// census counts one channel's levels among the changed pixels of some rows, and marks the entries that the others use.
func (p *painting) census(old []byte, order rgb555.Order, channel, top, bottom int) (wanted *[256]int, used *[32]bool) {
	wanted, used = new([256]int), &[32]bool{0: true} // entry 0 is the background too
	for y := top; y < bottom; y++ {
		start, step := order.Row(p.Rect.Dx(), y)
		for x := range p.Rect.Dx() {
			if i := y*p.Rect.Dx() + x; p.same[i] {
				used[binary.BigEndian.Uint16(old[start+x*step:])>>(10-5*channel)&31] = true
			} else {
				wanted[p.Pix[4*i+channel]]++
			}
		}
	}
	return wanted, used
}

// refill gives each unused entry the wanted level that is farthest from those so far, and returns the entries that it set.
func refill(levels *[32]uint8, wanted *[256]int, used *[32]bool) (set []int) {
	var distances [256]int
	for level := range distances {
		distances[level] = 256
	}
	take := func(taken uint8) {
		for level := range distances {
			distances[level] = min(distances[level], max(level-int(taken), int(taken)-level))
		}
	}
	for entry, level := range levels {
		if used[entry] {
			take(level)
		}
	}
	for entry := range levels {
		farthest, most := 0, 0
		for level, distance := range distances {
			if wanted[level] > 0 && distance > most {
				farthest, most = level, distance
			}
		}
		if !used[entry] && most > 0 {
			levels[entry], set = uint8(farthest), append(set, entry)
			take(levels[entry])
		}
	}
	return set
}

// nearestValue returns the stored value that comes closest to a colour, and by how much its worst channel misses.
func nearestValue(levels *[3][32]uint8, rgb []uint8) (value uint16, miss int) {
	for channel := range levels {
		entry, distance := nearestLevel(&levels[channel], int(rgb[channel]))
		value, miss = value<<5|uint16(entry), max(miss, distance)
	}
	return value, miss
}

func nearestLevel(levels *[32]uint8, want int) (entry, distance int) {
	distance = 256
	for i, level := range levels {
		if d := max(int(level)-want, want-int(level)); d < distance {
			entry, distance = i, d
		}
	}
	return entry, distance
}
