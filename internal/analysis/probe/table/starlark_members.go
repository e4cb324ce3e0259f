package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// records reads a table, and gives its members. That takes two loops where they depend on what follows the records.
func (w *scribe) records() {
	followsTable := w.baseFrom == fromTableEnd || w.baseFrom == fromChunk
	if w.offset.present() && w.size.present() && w.sizeRows == nil && w.nameList.names == nil && !followsTable {
		base := w.baseExpression()
		w.loop()
		w.fields()
		w.skipStrays()
		w.placedMember(base)
		return
	}
	var kept []string
	for _, p := range w.parts() {
		if p.name == "offset" || p.name == "size" || p.name == "end" {
			kept = append(kept, p.name)
		}
	}
	kept = append(kept, "n")
	if w.named() && w.nameList.names == nil {
		kept = append(kept, "name")
	}
	record := strings.Join(kept, ", ")
	w.line("records = []")
	w.loop()
	w.fields()
	w.skipStrays()
	if test := w.usedSlot(); test != "" {
		w.open("if %s:", test)
	}
	w.line("records.append((%s))", record)
	w.depth = 1
	if w.sizeRows != nil {
		if at := w.sizeRows.at(w.lo, 0); at != w.end {
			w.line("%s.goto(%s)", w.in, w.position(at))
		}
		w.line("sizes = [%s for _ in records]", w.number(w.in, w.size, "size"))
	}
	base := w.baseAfterTable()
	w.listOfNames()
	switch {
	case !w.offset.present():
		w.line("data = f.at(%s)", base)
		w.open("for %s in records:", record)
		w.lookUps()
		w.open("if size%s:", w.orName())
		w.line("member(data.take(size), %s)", w.memberName())
		w.depth--
		if w.align > 1 {
			w.line("data.align(%d)", w.align)
		}
	case !w.size.present():
		w.membersToTheNext(record, base)
	default:
		w.open("for %s in records:", record)
		w.lookUps()
		w.placedMember(base)
	}
}

func (w *scribe) skipStrays() {
	var strays []string
	for n, e := range w.extents {
		if e.stray && !w.rows.loose {
			strays = append(strays, fmt.Sprint(n))
		}
	}
	if strays != nil {
		w.line("if n in [%s]:  # these records are not of members", strings.Join(strays, ", "))
		w.line("    continue")
	}
}

// usedSlot returns the test that leaves out empty slots among offsets alone, or "" if there are none.
func (w *scribe) usedSlot() string {
	var tests []string
	for n, e := range w.extents {
		if w.size.present() || n == 0 && w.low == 0 {
			continue
		}
		test := ""
		switch offset := w.cell(w.rows, e.record, w.offset); {
		case offset == 0 && w.low == 0:
			test = "(offset or n == 0)"
		case offset == 0:
			test = "offset"
		case offset == w.offset.unset():
			test = fmt.Sprintf("offset != %#x", offset)
		}
		if test != "" && !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	return strings.Join(tests, " and ")
}

func (w *scribe) baseExpression() string {
	if w.baseWord.present() {
		return plus("data_offset", w.base-w.baseWord.value)
	}
	if w.base > max(w.end, 64) {
		w.line("base = %d  # no field was found that gives this, so it holds for this file only", w.base)
		return "base"
	}
	return fmt.Sprint(w.base)
}

// baseAfterTable returns what offsets count from. The span stands at the end of the records, or of their sizes.
func (w *scribe) baseAfterTable() string {
	end := w.end
	if w.sizeRows != nil {
		end = w.sizeRows.at(w.hi, 0)
	}
	if w.baseFrom == fromChunk {
		return w.chunkHeader(end)
	}
	if w.baseFrom != fromTableEnd || w.rows.loose || end < w.end {
		return w.baseExpression()
	}
	for _, align := range [...]int64{1, w.align, w.unit, 4, 16, 2048} {
		if gap := w.base - roundUp(end, align); gap == 0 || gap == w.gap {
			if align > 1 {
				w.line("f.align(%d)", align)
			}
			w.line("base = %s", plus("f.pos", gap))
			return "base"
		}
	}
	return w.baseExpression()
}

// chunkHeader reads the header between the table and the members, so that its length is rewritten.
func (w *scribe) chunkHeader(at int64) string {
	if w.rows.loose || at < w.end {
		w.line("f.goto(%d)  # this holds for this file only", at)
	}
	length := w.chunkLength(at, w.big())
	if length.at > at {
		w.line(`f.string("tag", 4)`)
	}
	w.line("data_length = %s", w.number("f", length.kind, "length of the members"))
	w.line("check(data_length == %s)", plus("f.size - f.pos", length.value-(w.data.size-w.base)))
	w.line("base = f.pos")
	return "base"
}

func (w *scribe) listOfNames() {
	list := w.nameList
	if list.names == nil {
		return
	}
	count := fmt.Sprint(w.count())
	if w.frame.count.present() && w.frame.counts == countRecords {
		count = "count"
	}
	if count == "count" && list.stride > 0 && list.at+int64(list.stride)*int64(w.count()) == w.index.size {
		w.line("%s.goto(%s.size - count * %d)", w.in, w.in, list.stride)
	} else {
		w.line("%s.goto(%s)  # no field was found that gives this, so it holds for this file only", w.in, w.position(list.at))
	}
	if list.stride > 0 {
		w.line(`names = [%s.string("name", %d) for _ in range(%s)]`, w.in, list.stride, count)
	} else {
		w.line(`names = [%s.string("name") for _ in range(%s)]`, w.in, count)
	}
}

func (w *scribe) lookUps() {
	if w.sizeRows != nil {
		w.line("size = sizes[n]")
	}
	if w.nameList.names != nil {
		w.line("name = names[n]")
	}
}

func sum(base, offset string) string {
	if base == "0" {
		return offset
	}
	return base + " + " + offset
}

// placedMember gives the member of a record that has both an offset and a size or an end.
func (w *scribe) placedMember(base string) {
	start, size := sum(base, times("offset", w.unit)), times("size", w.sizeUnit)
	test := "size"
	if w.sizeIsEnd {
		size, test = "end="+sum(base, times("end", w.unit)), "end > offset"
	}
	isUnset := func(e extent) bool { return w.cell(w.rows, e.record, w.offset) == w.offset.unset() && e.size == 0 }
	if slices.ContainsFunc(w.extents, isUnset) {
		test += fmt.Sprintf(" and offset != %#x", w.offset.unset())
	}
	w.open("if %s:", test)
	if echo, found := w.sizeInGap(); found {
		w.line("check(%s == size)", w.number(fmt.Sprintf("f.at(%s)", plus(start, int64(echo.at))), echo, "size before the member"))
	}
	w.give(fmt.Sprintf("f.at(%s, %s)", start, size))
	isNamedAndEmpty := func(e extent) bool { return e.size == 0 && !e.stray && len(w.nameOf(w.reading, e.record)) > 0 }
	w.depth--
	if !w.rows.loose && (slices.ContainsFunc(w.extents, isNamedAndEmpty) || w.nameList.names != nil && w.distinct < w.count()) {
		w.open("elif name:")
		w.line("member(f.at(min(%s, f.size), 0), name)", start)
	}
}

// sizeInGap finds the field, counted from a member's start, in which a header before it repeats its size.
func (r *reading) sizeInGap() (field, bool) {
	for _, width := range []int{4, 2} {
		for at := -int(r.gap); at+width <= 0 && r.sizeUnit == 1; at++ {
			echo := field{at: at, width: width, big: r.big()}
			differs := func(e extent) bool { return e.full() && r.data.number(e.start+int64(at), echo) != e.size }
			if !slices.ContainsFunc(r.extents, differs) {
				return echo, true
			}
		}
	}
	return field{}, false
}

// membersToTheNext gives members that each reach to the next offset.
func (w *scribe) membersToTheNext(record, base string) {
	if !w.sorted {
		w.line("records = sorted(records)")
	}
	starts := fmt.Sprintf("[%s for record in records]", sum(base, times("record[0]", w.unit)))
	switch {
	case w.last == w.base+w.high && (!w.named() || w.frame.counts == countMembers):
	case w.last == w.data.size:
		starts += " + [f.size]"
	default:
		starts += fmt.Sprintf(" + [%s]", plus(cmp.Or(w.table, w.position(w.start)), w.last-w.start))
	}
	w.line("starts = %s", starts)
	w.open("for (%s), start, end in zip(records, starts, starts[1:]):", strings.Replace(record, "offset", "_", 1))
	w.lookUps()
	w.open("if end > start%s:", w.orName())
	w.give("f.at(start, end=end)")
}

// give makes a member of a room, or of as much of it as a size at its start says.
func (w *scribe) give(room string) {
	inner := w.testimony.inner
	if !inner.size.present() {
		w.line("member(%s, %s)", room, w.memberName())
		return
	}
	w.line("room = %s", room)
	if inner.size.at > 0 {
		w.line("room.skip(%d)", inner.size.at)
	}
	w.line("length = %s", w.number("room", inner.size, "length"))
	if rest := inner.header - int64(inner.size.end()); rest > 0 {
		w.line("room.skip(%d)", rest)
	}
	w.line("member(room.take(%s), %s)", plus("length", -inner.less), w.memberName())
}
