package implode

import (
	"math"
	"slices"
)

// usualTables are the codes of lengths and of distances that PKZIP 1 writes for binary data.
const usualTables = "\x0F\x00\x12\x03\x24\x15\x36\x27\x38\x39\x6A\x7B\x4C\x9D\x6E\x1F\x09" + "\x06\x01\x13\x34\xE5\xF6\x96\xF7"

const (
	window      = 4096
	nearest     = 2 // Alone in the Dark's decoder garbles a distance of 1
	shortest    = 2
	longest     = shortest + longLength + 255
	literalBits = 9
	lowBits     = 6
	candidates  = 256 // earlier places tried for each match
)

// A step is a match, or with a length of 1 a literal.
type step struct{ length, distance uint16 }

type encoder struct {
	lengths, distances []word

	stream  []byte
	pending uint64
	count   uint8
}

func newEncoder() *encoder {
	lengths, rest, _ := readCode([]byte(usualTables), "lengths", symbols)
	distances, _, _ := readCode(rest, "distances", symbols)
	return &encoder{lengths: lengths, distances: distances, stream: []byte(usualTables)}
}

// Encode returns a stream without flags. lead is the most by which, at any point of decoding,
// the unread stream is longer than the unwritten output: the room that decoding in place needs.
func Encode(data []byte) (stream []byte, lead int) {
	e := newEncoder()
	done, ahead := 0, 0
	for _, s := range e.cheapestSteps(data) {
		e.write(s, data[done])
		done += int(s.length)
		ahead = max(ahead, done-len(e.stream))
	}
	e.put(0, 7)
	return e.stream, len(e.stream) - len(data) + ahead
}

func (e *encoder) put(value uint16, count uint8) {
	e.pending |= uint64(value) << e.count
	for e.count += count; e.count >= 8; e.count -= 8 {
		e.stream = append(e.stream, byte(e.pending))
		e.pending >>= 8
	}
}

func (e *encoder) write(s step, literal byte) {
	if s.length == 1 {
		e.put(uint16(literal)<<1|1, literalBits)
		return
	}
	distance, length := s.distance-1, s.length-shortest
	high, code := e.distances[distance>>lowBits], e.lengths[min(length, longLength)]
	e.put(distance%(1<<lowBits)<<1, 1+lowBits)
	e.put(high.bits, high.length)
	e.put(code.bits, code.length)
	if length >= longLength {
		e.put(length-longLength, 8)
	}
}

// cheapestSteps finds the shortest path through data, as the codes are fixed and so is each step's cost.
func (e *encoder) cheapestSteps(data []byte) (steps []step) {
	var lengthBits [longest + 1]int
	for length := shortest; length <= longest; length++ {
		lengthBits[length] = int(e.lengths[min(length-shortest, longLength)].length)
		if length-shortest >= longLength {
			lengthBits[length] += 8
		}
	}
	cost, last := make([]int, len(data)+1), make([]step, len(data)+1)
	for i := range data {
		cost[i+1] = math.MaxInt
	}
	offer := func(at, bits int, s step) {
		if end := at + int(s.length); cost[at]+bits < cost[end] {
			cost[end], last[end] = cost[at]+bits, s
		}
	}
	finder, settled := matchFinder{data: data}, 0
	for at := range data {
		if at >= settled {
			offer(at, literalBits, step{length: 1})
			length := shortest
			for _, match := range finder.matches(at) {
				bits := 1 + lowBits + int(e.distances[(match.distance-1)>>lowBits].length)
				for ; length <= int(match.length); length++ {
					offer(at, bits+lengthBits[length], step{uint16(length), match.distance})
				}
			}
			if length > longest { // trying every start inside a long run would be slow, and gain next to nothing
				settled = at + longest
			}
		}
		finder.add(at)
	}
	for at := len(data); at > 0; at -= int(last[at].length) {
		steps = append(steps, last[at])
	}
	slices.Reverse(steps)
	return steps
}

// A matchFinder chains the places that start with the same two bytes. It holds places plus 1, so that 0 is none.
type matchFinder struct {
	data    []byte
	latest  [1 << 16]uint32
	earlier [window]uint32
	found   []step
}

func (f *matchFinder) pair(at int) int { return int(f.data[at])<<8 | int(f.data[at+1]) }

func (f *matchFinder) add(at int) {
	if at+shortest <= len(f.data) {
		f.earlier[at%window], f.latest[f.pair(at)] = f.latest[f.pair(at)], uint32(at+1)
	}
}

// matches returns ever longer matches, each the nearest of its length. They are valid until the next call.
func (f *matchFinder) matches(at int) []step {
	rest := f.data[at:min(at+longest, len(f.data))]
	if len(rest) < shortest {
		return nil
	}
	f.found = f.found[:0]
	best := shortest - 1
	from := int(f.latest[f.pair(at)]) - 1
	for tries := 0; tries < candidates && from >= 0 && at-from <= window && best < len(rest); tries++ {
		if at-from >= nearest && f.data[from+best] == rest[best] {
			length := shortest
			for length < len(rest) && f.data[from+length] == rest[length] {
				length++
			}
			if length > best {
				best, f.found = length, append(f.found, step{uint16(length), uint16(at - from)})
			}
		}
		from = int(f.earlier[from%window]) - 1
	}
	return f.found
}
