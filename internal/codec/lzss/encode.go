package lzss

import "github.com/trowel/trowel/internal/binio"

const longestMatch = shortestMatch + 15

type match struct{ position, length uint16 }

// Encode packs data, padded to whole words, into the fewest bits that its tokens allow.
func Encode(dialect Dialect, data []byte) []byte {
	const literalBits, matchBits = 9, 17
	data = append(data[:len(data):len(data)], make([]byte, -len(data)&(wordSize-1))...)
	tokens, costs := findMatches(data), make([]int, len(data)+1)
	for at := len(data) - 1; at >= 0; at-- {
		longest := int(tokens[at].length)
		costs[at], tokens[at].length = literalBits+costs[at+1], 1
		for length := shortestMatch; length <= longest; length++ {
			if cost := matchBits + costs[at+length]; cost <= costs[at] {
				costs[at], tokens[at].length = cost, uint16(length)
			}
		}
	}
	var w binio.BitWriter
	for at, count, control := 0, 0, 0; at <= len(data); count++ {
		token := match{length: shortestMatch} // the end mark
		if at < len(data) {
			token = tokens[at]
		}
		if dialect == M2 && count%8 == 0 {
			control = w.Len() / 8
			w.Write(0, 8)
		}
		isLiteral, value, size := byte(0), uint32(token.position<<4|(token.length-shortestMatch)), 16
		if token.length == 1 {
			isLiteral, value, size = 1, uint32(data[at]), 8
		}
		if dialect == M2 {
			w.Data()[control] |= isLiteral << (7 - count%8)
		} else {
			w.Write(uint32(isLiteral), 1)
		}
		w.Write(value, size)
		at += int(token.length)
	}
	return append(w.Data(), make([]byte, -len(w.Data())&(wordSize-1))...)
}

// findMatches returns the longest at each byte.
func findMatches(data []byte) []match {
	// Both hold offsets plus one, which modulo the window are positions.
	latest, before := make([]int, 1<<16), make([]int, windowSize)
	matches := make([]match, len(data))
	for at := range max(len(data)-1, 0) {
		pair, best := &latest[int(data[at])<<8|int(data[at+1])], &matches[at]
		most := min(longestMatch, len(data)-at)
		for from := *pair; from > 0 && at+1-from < windowSize && int(best.length) < most; from = before[from%windowSize] {
			length := 2
			for length < most && data[from-1+length] == data[at+length] {
				length++
			}
			if length > int(best.length) && from%windowSize != 0 {
				*best = match{uint16(from % windowSize), uint16(length)}
			}
		}
		before[(at+1)%windowSize], *pair = *pair, at+1
	}
	return matches
}
