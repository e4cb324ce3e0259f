package table

import (
	"bytes"
	"slices"
)

// A nameField is a column of names.
type nameField struct {
	field
	prefixed bool // the byte before gives the length
	count    int
	bits     float64
}

type nameFields []nameField

// printable returns how many bytes at the start could be in a name.
func printable(text []byte) int {
	for i, b := range text {
		if b < ' ' || b > '~' {
			return i
		}
	}
	return len(text)
}

// nameBits is the most that names can be worth.
func nameBits(records int) float64 { return 8 * float64(min(records, 64)) }

func weighName(name []byte) float64 {
	var bits float64
	for i, b := range name {
		switch {
		case i > 1 && b == name[i-1] && b == name[i-2], b == ' ' && (i+1 == len(name) || name[i+1] == ' '):
		case b|0x20 >= 'a' && b|0x20 <= 'z', b >= '0' && b <= '9', b == '.', b == '_', b == '/', b == '\\', b == '-':
			bits++
		default:
			bits -= 2
		}
	}
	return min(bits-1, 8)
}

// findNames returns the columns of names on either side of the numbers, which take first to last of a record.
func (s *search) findNames(r *reading, first, last int) (found nameFields) {
	count := len(r.extents)
	if r.before != nil && !r.hops {
		name := nameField{count: count}
		for n := range min(count, 64) {
			text := s.nameOf(r, n)
			name.bits += max(weighName(text), 0) + float64(len(text))/1000 // of readings that differ only in this, the one with whole names
		}
		return nameFields{name}
	}
	for at := last - r.stride; at < first+r.stride-1; at++ {
		width := r.room(at, first)
		if width < 2 || printable(s.from(r.at(0, at))[:min(2, len(s.from(r.at(0, at))))]) < 1 {
			continue
		}
		if name, ok := s.nameColumn(r, field{at, width}); ok {
			found = append(found, name)
			at += name.width - 1
		}
	}
	return found
}

// room returns how many bytes lie between an offset and the next of the numbers, or 0 inside one.
func (r *reading) room(at, first int) int {
	room := first + r.stride - at
	for _, f := range []field{r.offset, r.size} {
		if f.width > 0 && at < f.end() {
			room = min(room, max(f.at-at, 0))
		}
	}
	return room
}

// nameColumn tests a sample of the records. The field that it returns is as wide as the longest name there.
func (s *search) nameColumn(r *reading, room field) (name nameField, ok bool) {
	count := len(r.extents)
	sample := min(count, 64)
	name.at, name.prefixed = room.at, true
	var seen [][]byte
	missing, ended, filled := 0, 0, 0
	for i := range sample {
		n := i * (count - 1) / max(sample-1, 1)
		stored := s.from(r.at(n, room.at))
		stored = stored[:min(len(stored), room.width)]
		text := stored[:printable(stored)]
		s.work -= int64(4 + len(text)/2)
		stated := s.number(r.at(n, room.at-1), 1, false)
		name.prefixed = name.prefixed && stated > 2 && stated <= int64(len(text)) && stated < ' '
		if len(text) == 0 || weighName(text) < 0 || text[0] == ' ' {
			// The first and last record decide which side of the numbers the names are on.
			missing++
			if i == 0 || i == sample-1 || 8*missing > sample {
				return name, false
			}
			continue
		}
		if !slices.ContainsFunc(seen, func(other []byte) bool { return bytes.Equal(other, text) }) {
			name.bits, seen = name.bits+weighName(text), append(seen, text)
		}
		name.width = max(name.width, len(text))
		if len(text) < len(stored) && stored[len(text)] == 0 || text[len(text)-1] == ' ' && len(text) == len(stored) {
			ended++
		} else if len(text) <= 16 && bytes.Count(text, []byte(".")) == 1 || len(text) == len(stored) && len(text) <= 8 {
			filled++
		}
	}
	// Any text has printable columns. Names end in a zero, or fill a short field.
	name.count = count - missing*count/sample
	if 2*ended < sample && !name.prefixed {
		name.bits /= 2
	}
	return name, name.width >= 3 && name.bits >= float64(min(sample, 8)) && (name.prefixed || 2*ended >= sample || 4*(ended+filled) >= 3*sample) && 4*len(seen) >= min(sample, 32)
}

// within returns the best column that lies in a record of these bounds.
func (all nameFields) within(from, to int) (best nameField) {
	for _, name := range all {
		// A name that fills its field may run on into printable bytes of the next record.
		if name.at >= from && name.at+name.width*3/4 <= to && name.bits > best.bits {
			best = name
			best.bits -= float64(max(name.end()-to, 0)) / 100
			if name.at == from {
				best.bits += 0.5
			}
		}
	}
	return best
}

func (s *search) nameOf(r *reading, record int) []byte {
	if r.before != nil && !r.hops {
		start := r.before[record] + int64(r.prefix)
		text := s.from(start)
		text = text[:min(int64(len(text)), r.after[record]-start)] // the file may end within the padding
		return text[:printable(text)]
	}
	if r.name.count == 0 {
		return nil
	}
	text := s.from(r.at(record, r.name.at))
	text = text[:min(len(text), r.nameRoom())]
	if r.name.prefixed {
		text = text[:min(int64(len(text)), s.number(r.at(record, r.name.at-1), 1, false))]
	}
	return bytes.TrimRight(text[:printable(text)], " ")
}

func (r *reading) nameRoom() int { return r.room(r.name.at, -r.lead) }
