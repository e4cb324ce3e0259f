package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Magic returns the letters that open the file and belong to neither the table nor a member, or "".
func (t Table) Magic() string {
	r := t.reading
	free := r.base + r.low
	if !r.apart() {
		free = min(free, r.top())
	}
	for _, w := range []word{r.frame.count, r.frame.pointer, r.baseWord} {
		if w.present() && !r.apart() {
			free = min(free, w.at)
		}
	}
	head := r.data.bytes(0, int(min(free, 4)))
	if head = head[:printable(head)]; len(head) < 3 {
		return ""
	}
	return string(head)
}

// BigEndian tells the byte order of the table's numbers.
func (t Table) BigEndian() bool { return t.reading.big() }

// ReadFunction returns the function read of a description that gives the same members.
// Every field that depends on the members' sizes is read by it, so that the description can write the file back.
func (t Table) ReadFunction() string {
	w := &scribe{reading: t.reading, in: "f", depth: 1}
	w.WriteString("def read(f):\n")
	for _, what := range w.unknownBytes() {
		w.line("unknown(%q)  # this stops edits, as they may be a checksum or a size", what)
	}
	if w.apart() {
		w.in = "index"
		w.line("index = beside(%s)", strconv.Quote(w.indexName))
	}
	w.header()
	if w.chain {
		w.hops()
	} else {
		w.records()
	}
	return w.String()
}

// A scribe writes a reading in Starlark.
type scribe struct {
	*reading
	strings.Builder
	in    string // the span that holds the table
	depth int
	at    int64  // where that span stands
	table string // where the table starts
}

func (w *scribe) line(format string, args ...any) {
	w.WriteString(strings.Repeat("    ", w.depth) + fmt.Sprintf(format, args...) + "\n")
}

func (w *scribe) open(format string, args ...any) {
	w.line(format, args...)
	w.depth++
}

func plus(expression string, n int64) string {
	if value, err := strconv.ParseInt(expression, 10, 64); err == nil {
		return fmt.Sprint(value + n)
	}
	switch {
	case n > 0:
		return fmt.Sprintf("%s + %d", expression, n)
	case n < 0:
		return fmt.Sprintf("%s - %d", expression, -n)
	}
	return expression
}

func times(expression string, n int64) string {
	if n == 1 {
		return expression
	}
	return fmt.Sprintf("%s * %d", expression, n)
}

func (w *scribe) number(span string, f field, name string) string {
	name = strconv.Quote(strings.ReplaceAll(name, "_", " "))
	switch {
	case f.radix != 0:
		return fmt.Sprintf("%s.digits(%s, %d, %d)", span, name, f.width, f.radix)
	case f.width > 1 && f.big != w.big():
		return fmt.Sprintf("%s.u%d(%s, order=%q)", span, 8*f.width, name, orderName(f.big))
	}
	return fmt.Sprintf("%s.u%d(%s)", span, 8*f.width, name)
}

func orderName(big bool) string {
	if big {
		return "big"
	}
	return "little"
}

// isLast reports whether the table follows members, and so moves with their sizes.
func (w *scribe) isLast() bool { return !w.apart() && !w.chain && w.base+w.low < w.start }

// position returns an expression for a place in the table's file that still holds when members have changed.
func (w *scribe) position(at int64) string {
	switch {
	case w.apart() || at <= w.base+w.low:
		return fmt.Sprint(at)
	case w.table != "" && w.isLast() && at >= w.start-16 && at <= w.end:
		return plus(w.table, at-w.start)
	}
	return plus("f.size", at-w.index.size)
}

func (w *scribe) goTo(at int64) {
	if at != w.at {
		w.line("%s.goto(%s)", w.in, w.position(at))
	}
	w.at = at
}

// A statement reads a word. Its text has a verb for the reading.
type statement struct {
	word
	name, text string
}

// header reads the words that give the table's place and length, and those that must follow the file's size.
func (w *scribe) header() {
	f := w.frame
	list := []statement{
		{f.pointer, "table offset", "table = " + plus("%s", f.pointsAt)},
		{w.baseWord, "data offset", "data_offset = %s"},
	}
	switch f.counts {
	case countRecords, countMembers:
		list = append(list, statement{f.count, "count", "count = %s"})
	case countBytes:
		list = append(list, statement{f.count, "table length", "length = %s"})
	case countEnd:
		list = append(list, statement{f.count, "table end", "table_end = %s"})
	}
	for _, other := range w.words {
		if text, name := w.meaning(other); text != "" {
			list = append(list, statement{other, name, text})
		}
	}
	list = slices.DeleteFunc(list, func(s statement) bool { return !s.present() })
	var taken []int64
	// A word next to a table that moves is found from the table's place, so that is read first.
	isBesideTable := func(s statement) bool { return w.isLast() && s.at >= w.start-16 && s.at < w.start }
	rank := func(s statement) int64 {
		if isBesideTable(s) {
			return outside
		}
		return s.at
	}
	slices.SortStableFunc(list, func(a, b statement) int { return cmp.Compare(rank(a), rank(b)) })
	for _, s := range list {
		if slices.Contains(taken, s.at) && !strings.Contains(s.text, " = ") {
			continue
		}
		w.goTo(s.at)
		w.line(s.text, w.number(w.in, s.kind, s.name))
		w.at, taken = w.at+int64(s.kind.width), append(taken, s.at)
		if s.word == f.pointer {
			w.table = "table"
		}
	}
	if w.table == "" && w.isLast() && f.count.present() && f.counts == countRecords && w.rows.origins == nil {
		w.line("table = %s - count * %d", plus("f.size", w.end-w.index.size), w.rows.stride)
		w.table = "table"
	}
}

// meaning returns the statement that ties a further word to what it measures, and a name for it.
func (w *scribe) meaning(other word) (text, name string) {
	inPointer := w.frame.pointer.present() && max(other.at-w.frame.pointer.at, w.frame.pointer.at-other.at) < 4
	tooNarrow := other.kind.width != 4 && w.data.size >= 1<<16
	if inPointer || !other.likely() || tooNarrow || !w.isFree(other, w.reading) || other.value < 64 {
		return "", ""
	}
	if other.kind.width != 4 && other.kind.big != w.big() || w.apart() {
		return "", ""
	}
	switch other.value {
	case w.data.size, w.data.size - 8:
		return "check(%s == " + plus("f.size", other.value-w.data.size) + ")", "file size"
	case w.last:
		return "f.at(%s)  # so that this moves with the members' end", "end of the members"
	case w.last - w.base - w.low, w.data.size - w.base - w.low:
		return fmt.Sprintf("f.at(%d, %%s)  # so that this grows with the members", w.base+w.low), "length of the members"
	}
	return "", ""
}

// loop opens the loop over the records, and leaves the span at the start of each.
func (w *scribe) loop() {
	f, stride, fixed := w.frame, w.rows.stride, w.rows.origins == nil
	start := cmp.Or(w.table, w.position(w.start))
	if w.rows.loose {
		var places []string
		for _, e := range w.extents {
			if e.full() {
				places = append(places, fmt.Sprint(w.rows.origin(e.record).from-int64(w.lead)-w.start))
			}
		}
		w.line("# Other things lie between the records, so these places hold for this file only.")
		w.open("for n, place in enumerate([%s]):", strings.Join(places, ", "))
		w.line("%s.goto(%s + place)", w.in, start)
		return
	}
	count, comment := fmt.Sprint(w.count()), "  # no field was found that gives the count"
	switch first := w.extents[0]; {
	case f.count.present() && f.counts == countRecords:
		count, comment = "count", ""
	case f.count.present() && f.counts == countMembers:
		count, comment = "count + 1", ""
	case f.count.present() && f.counts == countBytes && fixed:
		count, comment = fmt.Sprintf("length // %d", stride), ""
	case fixed && w.offset.present() && w.base == 0 && w.unit == 1 && first.start == w.end && !w.apart():
		w.line("first = %s", w.number(fmt.Sprintf("f.at(%d)", w.rows.at(w.lo, w.offset.at)), w.offset, "first offset"))
		count, comment = fmt.Sprintf("(%s) // %d", plus("first", -w.start), stride), ""
		if w.start == 0 {
			count = fmt.Sprintf("first // %d", stride)
		}
	case fixed && w.apart() && w.index.size-w.end < int64(stride):
		count, comment = fmt.Sprintf("index.left // %d", stride), ""
	}
	if w.at != w.start {
		w.line("%s.goto(%s)", w.in, start)
	}
	w.open("for n in range(%s):%s", count, comment)
}

// fields reads one record.
func (w *scribe) fields() {
	repeatsSize := false
	for _, p := range w.parts() {
		switch {
		case p.name == "":
			w.line("%s.skip(%d)", w.in, p.width)
		case p.name == "name":
			w.nameField(p)
		case p.name == "same_size":
			w.line("same_size = %s", w.number(w.in, p.field, "size again"))
			repeatsSize = true
		case strings.HasPrefix(p.name, "dos_"):
			w.line("%s", w.number(w.in, p.field, p.name))
		default:
			w.line("%s = %s", p.name, w.number(w.in, p.field, p.name))
		}
	}
	if repeatsSize {
		w.line("check(same_size == size)")
	}
	if w.spare.present() {
		w.line("size = size or whole_size")
	}
}

func (w *scribe) nameField(p part) {
	kind := w.rows.names
	switch {
	case kind == nil && w.name.prefixed && p.at > -w.lead:
		w.line(`name = %s.string("name", %d)[:name_length]`, w.in, p.width)
	case kind == nil && bytesHaveSpaces(w.index.bytes(w.rows.at(w.ends.lo, p.at), p.width)):
		w.line(`name = %s.string("name", %d).partition("   ")[0].rstrip()`, w.in, p.width)
	case kind == nil:
		w.line(`name = %s.string("name", %d)`, w.in, p.width)
	case kind.lengthBack > 0:
		w.line(`name = %s.string("name", name_length)`, w.in)
		if kind.pad > 1 {
			w.line("%s.skip(-name_length %% %d)", w.in, kind.pad)
		}
	default:
		w.line(`name = %s.string("name")`, w.in)
		if kind.pad > 1 {
			w.line("%s.skip(-(len(name) + 1) %% %d)", w.in, kind.pad)
		}
	}
}

func bytesHaveSpaces(stored []byte) bool {
	text := string(stored[:printable(stored)])
	return strings.HasSuffix(text, " ") || strings.Contains(text, "   ")
}

func (w *scribe) named() bool {
	return w.name.count > 0 || w.rows.names != nil || w.nameList.names != nil
}

func (w *scribe) memberName() string {
	if w.named() {
		return "name"
	}
	return "n"
}

// hops reads members that each follow their header.
func (w *scribe) hops() {
	w.goTo(w.start)
	if w.frame.count.present() {
		w.open("for n in range(count):")
	} else {
		w.line("n = 0")
		w.open("while f.left > %d:", w.data.size-w.high)
	}
	w.fields()
	if w.lo > 0 {
		first := w.rows.at(0, w.size.at) + int64(w.rows.stride)
		w.line("check(%s == size)", w.number(fmt.Sprintf("f.at(%d + n * %d)", first, w.rows.stride), w.size, "size in the map"))
	}
	// Padding counts from the member's start, which need not be aligned in the file.
	from := "f"
	if slices.ContainsFunc(w.extents, func(e extent) bool { return (e.start-w.gap)%w.align != 0 }) {
		from = "rest"
		w.line("rest = f.at(f.pos)")
	}
	w.open("if size%s:", w.orName())
	w.line("member(%s.take(%s), %s)", from, plus("size", -w.gap), w.memberName())
	w.depth--
	if w.align > 1 {
		w.line("%s.align(%d)", from, w.align)
	}
	if from != "f" {
		w.line("f.skip(rest.pos)")
	}
	if !w.frame.count.present() {
		w.line("n += 1")
	}
}

func (w *scribe) orName() string {
	if w.named() && !w.rows.loose {
		return " or name"
	}
	return ""
}
