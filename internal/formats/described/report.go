package described

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/trowel/trowel/internal/binio"
)

// report tells the user what the new file has that was not asked for, and what may have been missed.
func (l *layout) report(s *solver) {
	unit, sure := l.alignment()
	for _, slot := range l.slots {
		if zeros := l.swallowed(slot.change); zeros > 0 {
			l.w.Note("%s is padded with %d zeros, as the file cannot give it its exact size", slot.title(), zeros)
		}
		const word = 4
		if unit = min(unit, word); sure && slot.limit < l.main.size.value && (slot.newLimit-slot.limit)%unit != 0 {
			l.w.Warn("all members lay at multiples of %d bytes, and now do not; align=%d in the description's format() pads them",
				unit, unit)
		}
	}
	edited := make(map[*item]bool)
	for _, c := range l.asked {
		edited[c.item] = true
	}
	for i, p := range l.parts {
		if p.data == nil || edited[&p.item] {
			continue
		}
		if slot := l.slotAt(p.data); slot != nil && !slot.isMember() {
			l.w.Note("%s has the same bytes as %s, and changes with it", cmp.Or(p.name, numberedPart(i)), slot.title())
		}
	}
	l.warnOfStaleSize(s)
}

// warnOfStaleSize looks in the header for the commonest thing that a description leaves out: the file's own size.
func (l *layout) warnOfStaleSize(s *solver) {
	const header, tooSmallToTell = 64, 256
	old := l.main.size.value
	if l.size == old || old < tooSmallToTell {
		return
	}
	size := binio.NewWriter(l.order)
	size.U32(uint32(old))
	head := l.w.Original.Head()[:min(header, l.slots[0].start)]
	at := int64(bytes.Index(head, size.Data()))
	isRewritten := func(n *number) bool { return n.field.offset < at+4 && at < n.field.offset+n.field.size }
	if at >= 0 && !slices.ContainsFunc(s.changed, isRewritten) {
		l.w.Warn("the number at offset %d equals the file's old size, and stays; to have it rewritten, read it and check(it == f.size)", at)
	}
}
