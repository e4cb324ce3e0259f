package described

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
)

// maxAlignment is the largest that is looked for or may be stated.
const maxAlignment = 1 << 20

// A style is one way to make room for new content.
type style struct {
	// unit is what everything after a change moves by a multiple of.
	unit int64
	// swallow counts the padding as content, for a file that cannot tell the two apart.
	swallow bool
	// inPlace moves nothing.
	inPlace bool
}

// A slot is the place of one change: its old content and the padding after that.
type slot struct {
	*change
	start, end, limit          int64 // in the original
	newStart, newEnd, newLimit int64
	lead                       int64 // from newStart to the content, in a slot that forks
	fill                       byte
}

// A layout says where everything lands.
type layout struct {
	*repack
	slots []slot // by offset
	size  int64
}

// alignment returns the unit by which the file places its members, and whether there are too many of them for chance.
func (p *repack) alignment() (unit int64, sure bool) {
	if p.align > 0 {
		return p.align, true
	}
	var starts []int64
	for _, it := range p.items() {
		if it.data != nil && it.data.file == p.main && it.data.length() > 0 {
			starts = append(starts, it.data.start.value)
		}
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	var common int64
	for _, start := range starts {
		common = gcd(common, start-starts[0])
	}
	if len(starts) == 1 {
		common = starts[0]
	}
	const usualSector, enough = 2048, 8
	unit, sure = max(common&-common, 1), len(starts) > enough
	if !sure {
		return min(unit, usualSector), false
	}
	return min(unit, 16*usualSector), true
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// slotOf takes in the padding that the description steps over, or else as much as is plainly fill.
func (p *repack) slotOf(c *change, unit int64) slot {
	s := slot{change: c, start: c.span.start.value, end: c.span.end.value}
	s.limit = s.end
	next := p.main.size.value
	if i, _ := slices.BinarySearch(p.occupied, max(s.end, s.start+1)); i < len(p.occupied) {
		next = min(next, p.occupied[i])
	}
	limit, declared := p.padding[s.end]
	if !declared {
		if limit = binio.RoundUp(s.end, unit); limit > next && next-s.end < unit {
			limit = next
		}
	}
	if limit <= s.end || limit > next || s.start == s.end {
		return s
	}
	gap, err := p.w.Original.Slice(s.end, limit-s.end).Bytes()
	if err == nil && bytes.Count(gap, gap[:1]) == len(gap) && (declared || len(gap) > 1 || gap[0] == 0) {
		s.limit, s.fill = limit, gap[0]
	} else if declared || p.enclosed(s.start, limit) {
		s.limit = limit
	}
	return s
}

// enclosed reports whether the description has a span that ends at limit and starts with or just before the content,
// as a member's sectors do. What that holds after the content is leftovers.
func (p *repack) enclosed(start, limit int64) bool {
	const header = 64
	startsWithIt := func(s *span) bool { return s.start.value <= start && start-s.start.value <= header }
	return slices.ContainsFunc(p.spansEndingAt()[limit], startsWithIt)
}

func (p *repack) lay(st style) (*layout, error) {
	l := &layout{repack: p}
	var shift int64
	for _, c := range p.changes {
		s := p.slotOf(c, st.unit)
		if c.forks {
			s.lead = binio.RoundUp(s.end-s.start, st.unit)
		}
		room, size := s.limit-s.start, s.lead+c.content.Size
		switch {
		case st.inPlace && st.swallow:
			s.limit, room = s.end, s.end-s.start
		case st.inPlace || size == s.end-s.start:
		case s.limit == p.main.size.value && s.limit%st.unit != 0 && !st.swallow: // the last needs no padding, if it had none
			room = size
		default:
			room = size + ((room-size)%st.unit+st.unit)%st.unit
		}
		if size > room && c.forks {
			return nil, fmt.Errorf("%s shares its bytes with a member that is not replaced", c.title())
		} else if size > room {
			return nil, fmt.Errorf("%s has %d bytes, and its old place holds %d", c.title(), size, room)
		}
		if st.swallow && size != s.end-s.start {
			size, s.fill = room, 0
		}
		s.newStart = s.start + shift
		s.newEnd, s.newLimit = s.newStart+size, s.newStart+room
		shift = s.newLimit - s.limit
		l.slots = append(l.slots, s)
	}
	l.size = p.main.size.value + shift
	return l, nil
}

// before returns the last slot that starts before an offset, or nil.
func (l *layout) before(offset int64) *slot {
	if i := sort.Search(len(l.slots), func(i int) bool { return l.slots[i].start >= offset }); i > 0 {
		return &l.slots[i-1]
	}
	return nil
}

// moved returns where an offset lands at which something starts.
func (l *layout) moved(offset int64) int64 {
	switch s := l.before(offset); {
	case s == nil:
		return offset
	case offset >= s.limit:
		return s.newLimit + offset - s.limit
	case offset >= s.end:
		return s.newEnd + offset - s.end
	default:
		return s.newStart + offset - s.start
	}
}

// targets returns where an anchor may land, the likelier first.
func (l *layout) targets(a anchor, own map[*span]*slot, passed map[int64]*slot) []int64 {
	at := a.at.value
	if s := own[a.span]; s != nil && a.isEnd && at == s.end {
		return []int64{s.newEnd}
	} else if s != nil && !a.isEnd && at == s.start {
		return []int64{s.newStart + s.lead}
	}
	// An empty member has no offsets to tell what lies before and after it, so the order of reading does.
	if s := passed[at]; s != nil && (!a.isEnd || a.span.length() == 0) {
		return []int64{s.newLimit}
	}
	s := l.before(at)
	switch {
	case s == nil || !a.isEnd || at != s.end:
		return []int64{l.moved(at)}
	case s.forks && sameRange(a.span, s.span):
		return []int64{s.newStart + s.end - s.start}
	case at < s.limit || l.holdsOnly(a.span, s):
		return []int64{s.newEnd, s.newLimit}
	}
	return []int64{s.newLimit, s.newEnd}
}

// holdsOnly reports whether a span that ends with a slot holds no member or part before it.
func (l *layout) holdsOnly(outer *span, s *slot) bool {
	i, _ := slices.BinarySearch(l.starts, outer.start.value)
	return i >= len(l.starts) || l.starts[i] >= s.start
}

// solve finds the new values of the fields.
func (l *layout) solve() (*solver, error) {
	s := &solver{settled: make(map[*number]int64, len(l.fields)), main: l.main}
	if size := l.main.size.origin; size != nil {
		s.settled[size] = l.size
	}
	own, passed := make(map[*span]*slot), make(map[int64]*slot)
	for i := range l.slots {
		own[l.slots[i].span] = &l.slots[i]
	}
	for _, c := range l.asked {
		if own[c.span] == nil {
			own[c.span] = l.slotAt(c.span)
		}
	}
	for _, slot := range l.slots {
		for _, d := range slot.demands {
			if err := s.set(d.stored, d.want); err != nil {
				return nil, slot.line.mark(fmt.Errorf("%s: %w", d.what, err))
			}
		}
	}
	// What lies before all changes goes first. That settles a base which many offsets share, before one of them could move it.
	first := l.slots[0].start
	for _, early := range []bool{true, false} {
		for _, a := range l.anchors {
			startsFirstSlot := a.at.value == first && !a.isEnd && own[a.span] == &l.slots[0] && !l.slots[0].forks
			if isEarly := a.at.value < first || startsFirstSlot; isEarly != early {
				continue
			}
			if err := l.aim(s, a, l.targets(a, own, passed)); err != nil {
				return nil, err
			}
			if slot := own[a.span]; slot != nil && a.isEnd && slot.start == slot.end {
				passed[slot.start] = slot
			}
		}
	}
	return s, s.keepEqual(l.equals)
}

func (l *layout) aim(s *solver, a anchor, targets []int64) (first error) {
	for _, target := range targets {
		err := s.set(a.at, target)
		if err == nil {
			return nil
		} else if first == nil {
			first = err
		}
	}
	what := "start"
	if a.isEnd {
		what = "end"
	}
	return a.line.mark(fmt.Errorf("the %s at offset %d: %w", what, a.at.value, first))
}

// splicer puts the new content and the changed fields into the original.
func (l *layout) splicer(s *solver) (*format.Splicer, error) {
	splicer := format.NewSplicer(l.w.Original)
	for _, slot := range l.slots {
		if slot.newLimit-slot.newEnd == slot.limit-slot.end && slot.newEnd-slot.newStart == slot.content.Size {
			splicer.Replace(slot.start, slot.end-slot.start, slot.content)
			continue
		}
		padding := format.MemberOf("", bytes.Repeat([]byte{slot.fill}, int(slot.newLimit-slot.newStart-slot.lead-slot.content.Size)))
		if slot.forks {
			splicer.Replace(slot.end, slot.limit-slot.end, format.Padding(slot.start+slot.lead-slot.end), slot.content, padding)
		} else {
			splicer.Replace(slot.start, slot.limit-slot.start, slot.content, padding)
		}
	}
	slices.SortStableFunc(s.changed, func(a, b *number) int { return cmp.Compare(a.field.offset, b.field.offset) })
	var last *field
	var stored []byte
	reader := l.w.Original.BigEndian()
	for _, n := range s.changed {
		f := n.field
		if slot := l.before(f.offset + f.size); slot != nil && f.offset < slot.limit {
			continue // it lies in the new content, which must have it right
		}
		switch {
		case last == nil || f.offset >= last.offset+last.size:
			reader.Goto(f.name, f.offset)
			stored = bytes.Clone(reader.Bytes(f.name, f.size))
			if reader.Err() != nil {
				return nil, reader.Err()
			}
			splicer.Replace(f.offset, f.size, format.MemberOf("", stored))
		case f.offset != last.offset || f.size != last.size:
			return nil, fmt.Errorf("%s overlaps %s", f, last)
		}
		f.store(stored, s.settled[n])
		last = f
	}
	return splicer, nil
}
