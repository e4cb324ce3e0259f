package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// report puts a reading into words, and lists its members. An empty record is a member only if it has a name.
func (r *reading) report(confidence float64, doubts []string) Table {
	r.widenOffsets()
	r.nameList = r.findNameList(r)
	r.stamp = r.findTimes()
	table := Table{Shape: r.shape(), Confidence: confidence, Doubts: doubts, Layout: r.layout(), Index: r.indexName, reading: r}
	for i, e := range r.extents {
		member := Member{Name: string(r.nameOf(r, e.record)), Slot: i, Offset: e.start, Size: e.size}
		if r.nameList.names != nil {
			member.Name = r.nameList.names[i]
		}
		// Among offsets alone, the last may only close the member before it.
		closes := !r.size.present() && (e.start == 0 || e.record == r.ends.hi && r.frame.counts == countMembers)
		if e.stray || e.size == 0 && (member.Name == "" || !r.isInner(e) && weighName([]byte(member.Name)) < 1 || r.rows.loose || closes) {
			continue
		}
		if r.stamp != nil {
			member.ModTime, _ = r.stamp.read(r, e.record)
		}
		table.Members = append(table.Members, member)
	}
	if !r.size.present() && !r.sorted {
		slices.SortStableFunc(table.Members, func(a, b Member) int { return cmp.Compare(a.Offset, b.Offset) })
	}
	table.Evidence = r.evidence()
	return table
}

// widenOffsets makes offsets as wide as sizes where their upper bytes are zero. In a small file both widths read alike, but it may grow.
func (r *reading) widenOffsets() {
	wide := field{at: r.offset.at, width: r.size.width, big: r.offset.big}
	if wide.big {
		wide.at = r.offset.end() - wide.width
	}
	inRecord := wide.at >= -r.lead && wide.end() <= r.rows.stride-r.lead && r.rows.holds(wide, r.size)
	inName := r.name.count > 0 && wide.at < r.name.at+r.name.width && r.name.at < wide.end()
	if !r.offset.present() || r.offset.width >= wide.width || r.sizeRows != nil || r.spare.present() || !inRecord || inName {
		return
	}
	differs := func(e extent) bool { return r.cell(r.rows, e.record, wide) != r.cell(r.rows, e.record, r.offset) }
	if !slices.ContainsFunc(r.extents, differs) {
		r.offset = wide
	}
}

func (r *reading) isInner(e extent) bool { return e.record >= r.ends.lo && e.record <= r.ends.hi }

func (r *reading) shape() string {
	if r.chain {
		return "a header before each member"
	}
	columns, where := "offsets and sizes", "first"
	switch {
	case !r.size.present():
		columns = "offsets only"
	case !r.offset.present():
		columns = "sizes only"
	case r.sizeIsEnd:
		columns = "starts and ends"
	}
	if r.apart() {
		where = "in " + r.indexName
	} else if r.base+r.low < r.end {
		where = "last"
	}
	return fmt.Sprintf("%s, table %s", columns, where)
}

func (r *reading) evidence() (notes []string) {
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	f, t := r.frame, r.testimony
	note(r.chain, "%d hops over a header and its member lead through the file", r.count())
	note(!r.chain && r.links > 0, "%d of %d members end where the next starts", r.links, r.distinct-1)
	note(r.unit > 1, "offsets count in units of %d bytes", r.unit)
	note(r.sizeRows != nil, "the sizes are an array of their own")
	what := [...]string{"the count", "the count", "the table's length", "the table's end"}[f.counts]
	note(f.count.present(), "the word at %d is %s, %d", f.count.at, what, f.count.value)
	note(f.pointer.present(), "the word at %d points at the table", f.pointer.at)
	note(r.baseWord.present(), "offsets count from the word at %d", r.baseWord.at)
	note(!r.chain && !r.apart() && r.head == edgeExact, "the first member starts where the table ends")
	note(r.tail == edgeExact && r.last > r.start || r.tail == edgeExact && r.apart(), "the last member ends with the file")
	note(r.tail == edgeExact && r.last <= r.start && !r.apart(), "the last member ends where the table starts")
	note(t.inner.size.present(), "each member follows %d bytes that give its exact size", t.inner.header)
	note(r.name.count > 0, "the records have names")
	note(r.nameList.names != nil, "as many names stand at %d", r.nameList.at)
	note(r.stamp != nil, "a column holds valid DOS dates")
	note(2*t.alike > t.heard, "%d of %d sampled members start like another", t.alike, t.heard)
	note(t.exact > 0, "known formats fit %d of the sampled members, to their exact length", t.exact)
	note(2*t.padded > t.heard, "padding lies at the members' ends")
	note(true, "it accounts for %.1f%% of the file", 100*r.share)
	return notes
}

// A timeField is a DOS time and a DOS date, in either order.
type timeField struct{ time, date field }

func (f timeField) read(r *reading, record int) (time.Time, bool) {
	t, d := int(r.cell(r.rows, record, f.time)), int(r.cell(r.rows, record, f.date))
	when := time.Date(1980+d>>9, time.Month(d>>5&15), d&31, t>>11, t>>5&63, t&31*2, 0, time.UTC)
	plausible := when.Year() > 1982 && when.Year() < 2030
	return when, plausible && when.Day() == d&31 && int(when.Month()) == d>>5&15 && when.Minute() == t>>5&63 && when.Second() == t&31*2
}

func (r *reading) findTimes() *timeField {
	for at := -r.lead; at+4 <= r.rows.stride-r.lead && r.distinct >= 4 && !r.rows.loose; at++ {
		inName := r.name.width > 0 && at < r.name.at+r.name.width && at+4 > r.name.at
		if both := (field{at: at, width: 4}); inName || r.room(at, -r.lead) < 4 || !r.rows.holds(both, both) {
			continue
		}
		first, second := field{at: at, width: 2, big: r.big()}, field{at: at + 2, width: 2, big: r.big()}
		for _, f := range []timeField{{first, second}, {second, first}} {
			invalid := func(e extent) bool {
				_, ok := f.read(r, e.record)
				return e.full() && !ok
			}
			if !slices.ContainsFunc(r.extents, invalid) && !isTag(r.cell(r.rows, r.ends.lo, field{at: at, width: 4, big: true})) {
				return &f
			}
		}
	}
	return nil
}

// A part is a piece of a record. One with no name is not understood.
type part struct {
	field
	name string
}

// parts returns a record's pieces in order, without gaps. A name of varying length has no width.
func (r *reading) parts() (parts []part) {
	known := []part{{r.offset, "offset"}, {r.spare, "whole_size"}}
	if r.sizeIsEnd && r.sizeRows == nil {
		known = append(known, part{r.size, "end"})
	} else if r.sizeRows == nil {
		known = append(known, part{r.size, "size"})
	}
	if r.stamp != nil {
		known = append(known, part{r.stamp.time, "dos_time"}, part{r.stamp.date, "dos_date"})
	}
	if kind := r.rows.names; kind != nil && kind.lengthBack > 0 {
		known = append(known, part{r.lengthField(), "name_length"})
	} else if r.name.prefixed && r.name.at > -r.lead {
		known = append(known, part{field{at: r.name.at - 1, width: 1}, "name_length"})
	}
	known = append(known, part{r.secondSize(), "same_size"})
	known = slices.DeleteFunc(known, func(p part) bool { return !p.present() })
	if r.rows.names != nil {
		known = slices.Insert(known, 0, part{name: "name"})
	} else if r.name.count > 0 {
		width := r.nameRoom()
		for _, p := range known {
			if p.at > r.name.at {
				width = min(width, p.at-r.name.at)
			}
		}
		known = append(known, part{field{at: r.name.at, width: width}, "name"})
	}
	slices.SortStableFunc(known, func(a, b part) int { return a.at - b.at })
	at := -r.lead
	for _, p := range known {
		if p.at > at {
			parts = append(parts, part{field: field{at: at, width: p.at - at}})
		}
		if p.at >= at {
			parts, at = append(parts, p), p.end()
		}
	}
	if end := r.rows.stride - r.lead; end > at && !r.rows.loose {
		parts = append(parts, part{field: field{at: at, width: end - at}})
	}
	return parts
}

// lengthField returns the whole of the number that gives a name's length, of which the search reads the low byte.
func (r *reading) lengthField() field {
	low := field{at: -r.rows.names.lengthBack, width: 1}
	for _, width := range []int{4, 2} {
		wide := field{at: low.at, width: width, big: r.big()}
		if wide.big {
			wide.at = low.end() - width
		}
		differs := func(e extent) bool {
			return e.full() && r.cell(r.rows, e.record, wide) != r.cell(r.rows, e.record, low)
		}
		if wide.at >= -r.lead && wide.end() <= 0 && r.room(wide.at, -r.lead) >= width && !slices.ContainsFunc(r.extents, differs) {
			return wide
		}
	}
	return low
}

// secondSize finds a field that repeats the size in every record, as an unpacked size does where nothing is packed.
func (r *reading) secondSize() field {
	for at := -r.lead; at+r.size.width <= r.rows.stride-r.lead && r.size.width >= 2 && r.sizeRows == nil && !r.sizeIsEnd; at++ {
		other := r.size
		other.at = at
		differs := func(e extent) bool {
			return !e.stray && r.cell(r.rows, e.record, other) != r.cell(r.rows, e.record, r.size)
		}
		if r.room(at, -r.lead) >= other.width && r.rows.holds(other, other) && !slices.ContainsFunc(r.extents, differs) {
			return other
		}
	}
	return field{}
}

// layout writes a record as a C struct.
func (r *reading) layout() string {
	var c strings.Builder
	fmt.Fprintf(&c, "/* %s-endian, packed; %d records from byte %d", orderName(r.big()), r.count(), r.start)
	if r.align > 1 {
		fmt.Fprintf(&c, "; members are padded to %d bytes", r.align)
	}
	c.WriteString(" */\nstruct record {\n")
	for _, p := range r.parts() {
		fmt.Fprintf(&c, "    %s\n", r.declaration(p))
	}
	if r.chain {
		c.WriteString("    uint8_t  data[size];\n")
	}
	return c.String() + "};\n"
}

func (r *reading) declaration(p part) string {
	switch {
	case p.name == "":
		return fmt.Sprintf("uint8_t  unknown_%d[%d];", p.at+r.lead, p.width)
	case p.name == "name" && p.width > 0:
		return fmt.Sprintf("char     name[%d];", p.width)
	case p.name == "name" && r.rows.names.lengthBack > 0:
		return "char     name[name_length];"
	case p.name == "name":
		return "char     name[];  /* ended by a zero */"
	case p.radix != 0:
		return fmt.Sprintf("char     %s[%d];  /* digits in base %d */", p.name, p.width, p.radix)
	}
	text := fmt.Sprintf("%-8s %s;", fmt.Sprintf("uint%d_t", 8*p.width), p.name)
	switch {
	case p.name == "offset" && r.unit > 1:
		return text + fmt.Sprintf("  /* in units of %d, from byte %d */", r.unit, r.base)
	case p.name == "offset":
		return text + fmt.Sprintf("  /* from byte %d */", r.base)
	case p.name == "size" && r.sizeUnit > 1:
		return text + fmt.Sprintf("  /* in units of %d */", r.sizeUnit)
	}
	return text
}
