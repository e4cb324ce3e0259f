package celpix

import (
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
)

// Pack returns the shortest packed rows. With overlap, a row drops its last word where the next row starts with the same bits.
func (l Layout) Pack(pixels []Pixel, overlap bool) ([]byte, error) {
	rows := make([][]byte, l.Height+1)
	p := packer{Layout: l, overlap: overlap, cost: make([]int, l.Width+1), first: make([]packet, l.Width+1)}
	for y := l.Height - 1; y >= 0; y-- { // a row's length is known before the row above looks at it
		row := pixels[y*l.Width:][:l.Width]
		for len(row) > 0 && row[len(row)-1] == Clear {
			row = row[:len(row)-1]
		}
		next := rows[y+1]
		rows[y] = p.write(row, p.shortest(row), next)
		if overlap && next != nil { // packets as short, or nearly, may end in bits that do overlap
			for _, last := range l.endings(row) {
				if other := p.write(row, append(p.shortest(row[:len(row)-last.count]), last), next); len(other) < len(rows[y]) {
					rows[y] = other
				}
			}
		}
		if len(rows[y]) > 4*maxWords(l.Depth) {
			return nil, rowTooLong(l.Depth)
		}
	}
	return slices.Concat(rows...), nil
}

type packet struct{ kind, count int }

type packer struct {
	Layout
	overlap bool
	cost    []int // in bits, from each pixel to the row's end
	first   []packet
}

// shortest finds the cheapest path from packet to packet, working back from the row's end.
func (p *packer) shortest(row []Pixel) (packets []packet) {
	p.cost[len(row)] = 0
	same, opaque := 0, 0 // the runs that start at x
	for x := len(row) - 1; x >= 0; x-- {
		same, opaque = same+1, opaque+1
		if x+1 == len(row) || row[x] != row[x+1] {
			same = 1
		}
		kind, value := packetRepeat, p.Depth
		if row[x] == Clear {
			kind, value, opaque = packetClear, 0, 0
		}
		best, first := math.MaxInt, packet{}
		for n := min(same, longestRun); n > 0; n-- {
			if cost := value + p.cost[x+n]; cost < best {
				best, first = cost, packet{kind, n}
			}
		}
		for n := min(opaque, longestRun); n > 0; n-- {
			if cost := n*p.Depth + p.cost[x+n]; cost < best {
				best, first = cost, packet{packetLiteral, n}
			}
		}
		p.cost[x], p.first[x] = 8+best, first
	}
	for x := 0; x < len(row); x += p.first[x].count {
		packets = append(packets, p.first[x])
	}
	return packets
}

// endings returns the longest literal and the longest repeat with which a row can end.
func (l Layout) endings(row []Pixel) []packet {
	if len(row) == 0 {
		return nil
	}
	same, opaque := 0, 0
	for x := len(row) - 1; x >= 0 && opaque < longestRun && row[x] != Clear; x-- {
		opaque++
		if same == opaque-1 && row[x] == row[len(row)-1] {
			same++
		}
	}
	return []packet{{packetRepeat, same}, {packetLiteral, opaque}}
}

// write lays out a row. next is the row below, or nil.
func (p *packer) write(row []Pixel, packets []packet, next []byte) []byte {
	var bits binio.BitWriter
	bits.Write(0, p.lengthBits())
	lastAt, short := 0, len(row) < p.Width
	for _, pk := range packets {
		lastAt = bits.Len()
		bits.Write(uint32(pk.kind<<6|(pk.count-1)), 8)
		for _, pixel := range row[:[...]int{packetLiteral: pk.count, packetRepeat: 1}[pk.kind]] {
			bits.Write(uint32(pixel), p.Depth)
		}
		row = row[pk.count:]
	}
	packetsEnd := bits.Len()
	if short { // the console stops at the row's length, but 3it reads on until it finds an end packet
		bits.Write(packetEnd, 2)
	}
	words := max((bits.Len()+31)/32, 2)
	data := append(bits.Data(), make([]byte, 4*words-len(bits.Data()))...)
	// An end packet may always lie in the next row. Of any other, the console needs three bits within this one.
	kept := 32 * (words - 1)
	mayOverlap := packetsEnd <= kept || p.overlap && next != nil && lastAt+3 <= kept
	if words > 2 && mayOverlap {
		mine, theirs := binio.NewBits(data[kept/8:]), binio.NewBits(next)
		if used := bits.Len() - kept; mine.Read(used) == theirs.Read(used) {
			words, data = words-1, data[:kept/8]
		}
	}
	data[0] = byte(words - 2)
	if p.lengthBits() == 16 {
		data[0], data[1] = byte((words-2)>>8), byte(words-2)
	}
	return data
}
