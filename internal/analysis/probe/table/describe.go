package table

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// describe weighs a reading once more, this time in words.
func (s *search) describe(found *reading) Table {
	r := *found
	var notes []string
	r.notes = &notes
	if r.hops {
		s.hopEvidence(&r)
	} else {
		r.low, r.high = r.low-r.base, r.high-r.base
		r = s.weigh(r, r.base)
	}
	notes = append(notes, fmt.Sprintf("it accounts for %.1f%% of the file", 100*min(r.share, 1)))
	stamp, hasTimes := s.findTimes(&r)
	if hasTimes {
		notes = append(notes, "a column holds valid DOS dates")
	}
	table := Table{Shape: r.shape(), Bits: found.bits, Evidence: notes, Layout: r.layout(stamp, hasTimes)}
	for n, e := range r.extents[:r.members] {
		member := Member{Name: string(s.nameOf(&r, n)), Offset: e.start + r.base, Size: e.size}
		if r.size.width == 0 {
			member.Size = r.high - member.Offset
			if n+1 < len(r.extents) {
				member.Size = r.extents[n+1].start - e.start
			}
		}
		member.Offset = min(member.Offset, s.size)
		if hasTimes {
			member.ModTime, _ = stamp.read(s, &r, n)
		}
		table.Members = append(table.Members, member)
	}
	return table
}

func (r *reading) shape() string {
	if r.hops {
		return "a header before each member"
	}
	columns, place := "offsets and sizes", "first"
	if r.size.width == 0 {
		columns = "offsets only"
	} else if r.offset.width == 0 {
		columns = "sizes only"
	}
	if r.low < r.end {
		place = "last"
	}
	return fmt.Sprintf("%s, table %s", columns, place)
}

// A timeField is a DOS time and a DOS date, in either order.
type timeField struct{ time, date int }

func (f timeField) read(s *search, r *reading, record int) (time.Time, bool) {
	t, d := int(s.number(r.at(record, f.time), 2, r.big)), int(s.number(r.at(record, f.date), 2, r.big))
	when := time.Date(1980+d>>9, time.Month(d>>5&15), d&31, t>>11, t>>5&63, t&31*2, 0, time.UTC)
	plausible := when.Year() > 1982 && when.Year() < 2030
	return when, plausible && when.Day() == d&31 && int(when.Month()) == d>>5&15 && when.Minute() == t>>5&63 && when.Second() == t&31*2
}

func (s *search) findTimes(r *reading) (timeField, bool) {
	for at := -r.lead; at+4 <= r.stride-r.lead && r.members >= 4; at++ {
		inName := r.name.width > 0 && at < r.name.end() && at+4 > r.name.at
		if inName || r.room(at, -r.lead) < 4 || !r.holds(field{at, 4}, field{at, 4}) {
			continue
		}
		for _, f := range []timeField{{at, at + 2}, {at + 2, at}} {
			valid := 0
			for ; valid < r.members; valid++ {
				if _, ok := f.read(s, r, valid); !ok {
					break
				}
			}
			if valid == r.members {
				return f, true
			}
		}
	}
	return timeField{}, false
}

// layout writes a record as a C struct.
func (r *reading) layout(stamp timeField, hasTimes bool) string {
	type line struct {
		field
		text string
	}
	number := func(f field, name, comment string) line {
		if comment != "" {
			comment = "  /* " + comment + " */"
		}
		return line{f, fmt.Sprintf("uint%d_t %s;%s", 8*f.width, name, comment)}
	}
	var lines []line
	if r.before != nil && !r.hops {
		text := "char     name[];  /* ended by a zero */"
		if r.prefix > 0 {
			text = fmt.Sprintf("uint%d_t length;\n    char     name[length];", 8*r.prefix)
		}
		lines = append(lines, line{field{}, text})
	} else if r.name.count > 0 {
		width := r.nameRoom()
		if after := min(stamp.time, stamp.date) - r.name.at; hasTimes && after > 0 {
			width = min(width, after)
		}
		lines = append(lines, line{field{r.name.at, width}, fmt.Sprintf("char     name[%d];", width)})
	}
	if r.offset.width > 0 {
		lines = append(lines, number(r.offset, "offset", fmt.Sprintf("%sfrom byte %d", inUnits(r.unit, ", "), r.base)))
	}
	if r.size.width > 0 {
		lines = append(lines, number(r.size, "size", inUnits(r.sizeUnit, "")))
	}
	if hasTimes {
		lines = append(lines, number(field{stamp.time, 2}, "dos_time", ""), number(field{stamp.date, 2}, "dos_date", ""))
	}
	slices.SortStableFunc(lines, func(a, b line) int { return a.at - b.at })

	var c strings.Builder
	fmt.Fprintf(&c, "/* %s-endian, packed; %d records from byte %d", map[bool]string{true: "big", false: "little"}[r.big], len(r.extents), r.start)
	if r.align > 1 {
		fmt.Fprintf(&c, "; members are padded to %d bytes", r.align)
	}
	c.WriteString(" */\nstruct record {\n")
	at := -r.lead
	for _, l := range append(lines, line{field: field{at: r.stride - r.lead}}) {
		if l.at > at {
			fmt.Fprintf(&c, "    uint8_t  unknown_%d[%d];\n", at+r.lead, l.at-at)
		}
		at = l.end()
		if l.text != "" {
			fmt.Fprintf(&c, "    %s\n", l.text)
		}
	}
	if r.hops {
		c.WriteString("    uint8_t  data[size];\n")
	}
	return c.String() + "};\n"
}

func inUnits(unit int64, then string) string {
	if unit <= 1 {
		return ""
	}
	return fmt.Sprintf("in units of %d%s", unit, then)
}
