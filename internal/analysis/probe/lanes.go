package probe

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// differing returns the share of bytes that differ from the one lag before.
func differing(data []byte, lag int) float64 {
	if lag >= len(data) {
		return 1
	}
	const low = 0x7F7F7F7F7F7F7F7F
	a, b, count := data[lag:], data, 0
	for ; len(a) >= 8; a, b = a[8:], b[8:] {
		x := binary.LittleEndian.Uint64(a) ^ binary.LittleEndian.Uint64(b)
		count += bits.OnesCount64((x&low + low | x) &^ low)
	}
	for i := range a {
		if a[i] != b[i] {
			count++
		}
	}
	return float64(count) / float64(len(data)-lag)
}

// A lane is one byte of each cell.
type lane struct {
	cell, index int
	data        []byte
}

const laneLength = 24 << 10

// lanes splits data into cells of a size. Where hardly any neighbours are equal, as in a photograph, it keeps the top bits.
func lanes(data []byte, cell int) (all []lane) {
	for index := range cell {
		l := lane{cell: cell, index: index}
		for at := index; at < len(data) && len(l.data) < 4*laneLength; at += cell {
			l.data = append(l.data, data[at])
		}
		if differing(l.data, 1) > 0.75 {
			for i := range l.data {
				l.data[i] >>= 4
			}
		}
		if differing(l.data, 1) > 0.002 {
			all = append(all, l)
		}
	}
	return all
}

// busiest returns the stretch of a lane in which most changes.
func (l lane) busiest() []byte {
	var best []byte
	for at := 0; at == 0 || at+laneLength <= len(l.data); at += laneLength / 2 {
		if part := l.data[at:min(at+laneLength, len(l.data))]; best == nil || differing(part, 1) > 1.5*differing(best, 1) {
			best = part
		}
	}
	return best
}

// cellSize returns the bytes in a pixel: the distance at which bytes are much more alike than at any other small one.
func cellSize(data []byte) int {
	data = data[:min(len(data), 8*laneLength)]
	var apart [5]float64
	for lag := 1; lag < len(apart); lag++ {
		for i := lag; i < len(data); i++ {
			apart[lag] += math.Sqrt(math.Abs(float64(data[i]) - float64(data[i-lag])))
		}
	}
	switch {
	case apart[4] < 0.7*min(apart[1], apart[2], apart[3]):
		return 4
	case apart[3] < 0.75*min(apart[1], apart[2]), hasBeatOfThree(data) && channelsAgree(data, 3, 0):
		return 3
	case apart[2] < 0.85*apart[1]:
		return 2
	}
	return 1
}

// A dip is how much better a lane matches itself one row back than a pixel to either side of that.
type dip struct {
	lane
	width int
	depth float64 // as a share of the differences at the two neighbouring widths
	sigma float64 // in standard errors
	worth float64 // the depth, weighed by how well the width fits the file
}

// dipAt also looks up to four pixels aside, or else the bytes of wider cells would dip at every multiple of their size.
func (l lane) dipAt(data []byte, width int, differences func(int) float64) dip {
	at, beside := differences(width), 1.0
	for aside := 1; aside <= min(4, width/2); aside++ {
		beside = min(beside, (differences(width-aside)+differences(width+aside))/2)
	}
	d := dip{lane: l, width: width}
	if at < beside && at <= min(differences(width-1), differences(width+1)) {
		d.depth, d.sigma = (beside-at)/beside, (beside-at)*math.Sqrt(float64(len(data)-width)/beside)
	}
	return d
}

// sweep tries every width. cells is how many the file holds, or 0 if that is no whole number.
func (l lane) sweep(cells int64) (best dip) {
	data := l.busiest()
	shares := make([]float64, min(len(data)/4, 2050)+1)
	for lag := range shares {
		shares[lag] = differing(data, lag)
	}
	// Narrower than this, rows are records.
	for width := 8; width+4 < len(shares); width++ {
		d := l.dipAt(data, width, func(lag int) float64 { return shares[lag] })
		// A repeating texture dips at short distances, but says nothing of the next row. A true width divides the size.
		d.worth = d.depth
		if cells > 0 && cells%int64(width) == 0 {
			d.worth *= 3
		}
		if d.sigma > 4 && d.worth > best.worth {
			best = d
		}
	}
	return best
}
