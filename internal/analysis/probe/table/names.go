package table

import (
	"bytes"
	"slices"
)

// A nameField is a column of names, as wide as the longest.
type nameField struct {
	at, width  int
	prefixed   bool // the byte before gives the length
	count      int  // of the records that were looked at, those that have one
	namedEmpty int
	bits       float64
}

// printable returns how many bytes at the start could be in a name.
func printable(text []byte) int {
	for i, b := range text {
		if b < ' ' || b > '~' {
			return i
		}
	}
	return len(text)
}

func isNameByte(b byte) bool {
	return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9' || b == '.' || b == '_' || b == '/' || b == '\\' || b == '-'
}

func weighName(name []byte) float64 {
	var bits float64
	for i, b := range name {
		switch {
		case i > 1 && b == name[i-1] && b == name[i-2], b == ' ':
		case isNameByte(b):
			bits++
		default:
			bits -= 2
		}
	}
	return min(bits-1, 6)
}

// findNames returns the columns of names on either side of the numbers.
func (s *search) findNames(c *columns, records []extent) (found []nameField) {
	sample := slices.DeleteFunc(slices.Clone(spread(records, 32)), func(e extent) bool { return !e.full() })
	if len(sample) < 2 {
		return nil
	}
	if c.rows.names != nil {
		name := nameField{count: len(sample)}
		for _, e := range sample {
			text := s.varyingName(c.rows, e.record)
			name.bits += max(weighName(text), 0) + float64(len(text))/1000 // of readings that differ only in this, the one with whole names
		}
		name.bits = taper(name.bits, 24)
		return []nameField{name}
	}
	first, last := c.span()
	for at := last - c.rows.stride; at < first+c.rows.stride-1; at++ {
		width := c.room(at, first)
		if width < 2 || printable(s.index.bytes(c.rows.at(sample[len(sample)/2].record, at), 1)) == 0 {
			continue
		}
		if name, ok := s.nameColumn(c.rows, sample, at, width); ok {
			found = append(found, name)
			at += name.width - 1
		}
	}
	return found
}

// room returns how many bytes lie between an offset and the next of the numbers, or 0 inside one.
func (c *columns) room(at, first int) int {
	room := first + c.rows.stride - at
	for _, f := range [...]field{c.offset, c.size, c.spare} {
		if f.present() && at < f.end() && (c.sizeRows == nil || f == c.offset) {
			room = min(room, max(f.at-at, 0))
		}
	}
	return min(room, overlap)
}

func (s *search) nameColumn(r *rows, sample []extent, at, room int) (name nameField, ok bool) {
	name.at, name.prefixed = at, true
	var seen [][]byte
	missing, ended, filled := 0, 0, 0
	for _, e := range sample {
		stored := s.index.bytes(r.at(e.record, at), room)
		text := stored[:printable(stored)]
		s.work -= int64(4 + len(text)/2)
		if len(text) == 0 || weighName(text) < 0 || text[0] == ' ' {
			missing++
			if missing > 1+len(sample)/8 {
				return name, false
			}
			continue
		}
		stated := s.cell(r, e.record, field{at: at - 1, width: 1})
		name.prefixed = name.prefixed && stated > 2 && stated <= int64(len(text)) && stated < ' '
		if !slices.ContainsFunc(seen, func(other []byte) bool { return bytes.Equal(other, text) }) {
			name.bits, seen = name.bits+weighName(text), append(seen, text)
		}
		name.width = max(name.width, len(text))
		if len(text) < len(stored) && stored[len(text)] == 0 || bytes.Contains(text, []byte("  ")) {
			ended++
		} else if len(text) <= 16 && bytes.Count(text, []byte(".")) == 1 || len(text) == len(stored) && len(text) <= 12 {
			filled++
		}
	}
	// Any text has printable columns. Names end in a zero, or fill a short field.
	n := len(sample)
	name.count = n - missing
	if 2*ended < n && !name.prefixed {
		name.bits /= 2
	}
	ok = name.width >= 3 && name.bits >= float64(min(n, 8)) && len(seen) >= max(n/4, 2)
	name.bits = taper(name.bits, 24)
	return name, ok && (name.prefixed || 2*ended >= n || 4*(ended+filled) >= 3*n)
}

// nameWithin returns the best column of names that lies in a reading's records.
// The first and the last record decide which side of the numbers the names are on.
func (s *search) nameWithin(r *reading, names []nameField) (best nameField) {
	from, to := -r.lead, r.rows.stride-r.lead
	for _, name := range names {
		// A name that fills its field may run on into printable bytes of the next record.
		if name.count == 0 || r.rows.names == nil && (name.at < from || name.at+name.width*3/4 > to) {
			continue
		}
		r.name = name
		isNamed := func(record int) bool { return weighName(s.nameOf(r, record)) >= 0 }
		for _, record := range [...]int{r.ends.lo, r.ends.hi} {
			if closes := record == r.ends.hi && !r.size.present(); !isNamed(record) && !closes {
				name.bits -= 6
			}
		}
		for _, empty := range [...]cut{{max(r.lo, r.ends.lo-8), r.ends.lo}, {r.ends.hi + 1, min(r.hi, r.ends.hi+9)}} {
			for record := empty.lo; record < empty.hi && !r.rows.loose && r.size.present(); record++ {
				if isNamed(record) {
					name.namedEmpty++
					name.bits += min(weighName(s.nameOf(r, record))-2, 3)
				}
			}
		}
		if name.at == from {
			name.bits += 0.5
		}
		if name.bits > best.bits {
			best = name
		}
	}
	return best
}

func (s *search) varyingName(r *rows, record int) []byte {
	origin := r.origin(record)
	text := s.index.bytes(origin.from, int(origin.to-origin.from))
	if r.names.lengthBack > 0 {
		text = text[:min(int64(len(text)), s.index.number(origin.from-int64(r.names.lengthBack), field{width: 1}))]
	}
	return text[:printable(text)]
}

func (s *search) nameOf(r *reading, record int) []byte {
	if r.rows.names != nil {
		return s.varyingName(r.rows, record)
	}
	if r.name.count == 0 {
		return nil
	}
	text := s.index.bytes(r.rows.at(record, r.name.at), r.nameRoom())
	if r.name.prefixed {
		text = text[:min(int64(len(text)), s.cell(r.rows, record, field{at: r.name.at - 1, width: 1}))]
	}
	text = text[:printable(text)]
	text, _, _ = bytes.Cut(text, []byte("   "))
	return bytes.TrimRight(text, " ")
}

func (r *reading) nameRoom() int { return max(r.room(r.name.at, -r.lead), 0) }

// A nameList holds the members' names away from the table: in records of one length, or else one after the other, each ended by a zero.
type nameList struct {
	at        int64
	stride    int
	pointedBy word
	names     []string
}

// findNameList looks for as many names as there are records, next to the table or where a word points.
func (s *search) findNameList(r *reading) (list nameList) {
	count := r.count()
	if r.name.count > 0 || r.chain || r.rows.loose || count < 4 {
		return list
	}
	limit := func(at int64) int64 {
		end := s.index.size
		for _, next := range []int64{r.start, r.base + r.low} {
			if next > at {
				end = min(end, next)
			}
		}
		return end
	}
	for _, at := range append([]int64{r.end, r.last}, s.targets...) {
		if at >= r.start && at < r.end || !s.apart() && at >= r.base+r.low && at < r.last {
			continue
		}
		list = nameList{at: at, pointedBy: s.declared(at, r)}
		if room := limit(at) - at; room%int64(count) == 0 && room/int64(count) >= 8 && room/int64(count) <= overlap {
			list.stride = int(room) / count
		}
		if list.stride > 0 && s.readNames(&list, count, limit(at)) {
			return list
		}
		list.stride = 0
		if s.readNames(&list, count, limit(at)) {
			return list
		}
	}
	return nameList{}
}

func (s *search) readNames(list *nameList, count int, end int64) bool {
	list.names = nil
	var bits float64
	at := list.at
	for range count {
		text := s.index.bytes(at, overlap)
		length := printable(text)
		if list.stride > 0 {
			length = min(length, list.stride)
			at += int64(list.stride)
		} else if at += int64(length + 1); length == len(text) || text[length] != 0 {
			return false
		}
		if length == 0 || at > end {
			return false
		}
		list.names, bits = append(list.names, string(text[:length])), bits+weighName(text[:length])
	}
	// A further name means that these may be of something else, or out of step.
	more := list.stride == 0 && at < end && weighName(s.index.bytes(at, printable(s.index.bytes(at, 8)))) >= 3
	return bits >= 2*float64(count) && !more
}
