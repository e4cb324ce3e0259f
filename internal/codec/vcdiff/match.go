package vcdiff

import (
	"bytes"

	"github.com/trowel/trowel/internal/binio"
)

// shortestMatch is about what it costs to break off an add for a copy.
const shortestMatch = 8

// A step makes the next bytes of a window.
type step struct {
	kind stepKind
	size int32
	from int64 // in the source, of a copy
}

type stepKind uint8

const (
	add stepKind = iota
	run
	copySource
)

// A cursor reads the source at one distance from the target. An edit ends a match, but mostly the same distance soon holds again.
type cursor struct {
	distance int64
	start    int64
	held     []byte
}

const cursorSize = 16 << 10

type matcher struct {
	source  *Source
	cursors [4]*cursor // the one for no distance, and those of the last matches
	spare   *cursor
	steps   []step
	err     error
}

func newMatcher(source *Source) matcher {
	return matcher{source: source, cursors: [...]*cursor{{}, {}, {}, {}}, spare: new(cursor)}
}

// match adds the steps that make some bytes, which start at an offset in the target.
func (m *matcher) match(window []byte, start int64) {
	done := 0
	for at := 0; at+shortestMatch <= len(window) && m.err == nil; {
		next, back := m.stepAt(window, start, at, at-done)
		if next.size == 0 {
			at++
			continue
		}
		m.add(at - back - done)
		m.take(next)
		at += int(next.size) - back
		done = at
	}
	m.add(len(window) - done)
}

// take adds a step, or lengthens the copy that it continues.
func (m *matcher) take(next step) {
	if last := len(m.steps) - 1; last >= 0 && next.continues(m.steps[last]) {
		m.steps[last].size += next.size
	} else {
		m.steps = append(m.steps, next)
	}
}

func (s step) continues(before step) bool {
	return s.kind == copySource && before.kind == copySource && s.from == before.from+int64(before.size)
}

func (m *matcher) add(size int) {
	if size > 0 {
		m.steps = append(m.steps, step{kind: add, size: int32(size)})
	}
}

// stepAt returns the longest copy or run that covers a place, and how many of the loose bytes before that it takes in.
func (m *matcher) stepAt(window []byte, start int64, at, loose int) (best step, back int) {
	rest, here := window[at:], start+int64(at)
	for i, c := range m.cursors {
		if i > 0 && c.distance == 0 {
			continue
		}
		if size := m.forward(c, rest, here); size >= shortestMatch && size > int(best.size) {
			best = step{copySource, int32(size), here + c.distance}
		}
	}
	if size := runLength(rest); size >= shortestMatch && size > int(best.size) {
		return step{kind: run, size: int32(size)}, 0
	}
	if best.size > 0 {
		return best, 0
	}
	from, found := m.source.find(rest)
	if !found {
		return step{}, 0
	}
	c := m.spare
	c.distance = from - here
	size := m.forward(c, rest, here)
	if size < anchorSize {
		return step{}, 0
	}
	back = m.backward(c, window[at-loose:at], from)
	// It becomes the first of the recent cursors, and the oldest becomes the spare.
	m.spare = m.cursors[len(m.cursors)-1]
	copy(m.cursors[2:], m.cursors[1:])
	m.cursors[1] = c
	return step{copySource, int32(back + size), from - int64(back)}, back
}

func runLength(data []byte) (n int) {
	for n < len(data) && data[n] == data[0] {
		n++
	}
	return n
}

// forward returns how many bytes of data, which lies at an offset in the target, the source has at a cursor's distance.
func (m *matcher) forward(c *cursor, data []byte, at int64) (size int) {
	for size < len(data) {
		held := m.from(c, at+int64(size)+c.distance)
		same := commonPrefix(held, data[size:])
		size += same
		if same < len(held) || same == 0 {
			break
		}
	}
	return size
}

// backward returns how many of data's last bytes stand before an offset in the source too.
func (m *matcher) backward(c *cursor, data []byte, end int64) (size int) {
	for size < len(data) {
		if held := m.from(c, end-int64(size)-1); len(held) == 0 || held[0] != data[len(data)-size-1] {
			break
		}
		size++
	}
	return size
}

// from returns some of the source from an offset on, or nothing outside it.
func (m *matcher) from(c *cursor, at int64) []byte {
	if at >= c.start && at < c.start+int64(len(c.held)) {
		return c.held[at-c.start:]
	}
	data := m.source.data
	if at < 0 || at >= data.Size() || m.err != nil {
		return nil
	}
	if c.held == nil {
		c.held = make([]byte, cursorSize)
	}
	c.start = at - at%cursorSize
	c.held = c.held[:min(cursorSize, data.Size()-c.start)]
	m.err = binio.ReadFull(data, c.held, c.start)
	return c.held[at-c.start:]
}

func commonPrefix(a, b []byte) (n int) {
	size := min(len(a), len(b))
	if size > 0 && a[0] == b[0] && bytes.Equal(a[:size], b[:size]) {
		return size
	}
	for n < size && a[n] == b[n] {
		n++
	}
	return n
}
