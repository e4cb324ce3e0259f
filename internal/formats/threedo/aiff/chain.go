package aiff

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

const (
	formHeaderSize = 12
	sectorSize     = 2048
)

func opensForm(head []byte) bool {
	return len(head) >= formHeaderSize && string(head[:4]) == "FORM" && (string(head[8:12]) == "AIFF" || string(head[8:12]) == "AIFC")
}

// A link is one of the FORMs that lie end to end in a file.
type link struct{ start, end int64 }

// links finds up to most of them.
func links(src *format.Source, most int) (all []link) {
	r := src.BigEndian().Trace(nil)
	for at, found := int64(0), opensForm(src.Head()); found && len(all) < most; {
		r.Goto("FORM", at+4)
		end := at + 8 + max(int64(r.U32("size")), 4)
		all = append(all, link{at, end})
		at, found = nextForm(r, end)
	}
	return all
}

// nextForm looks behind the padding that follows a FORM: zeros, or anything up to a word or a sector.
func nextForm(r *binio.Reader, end int64) (start int64, found bool) {
	peek := func(at, size int64) []byte {
		if at >= r.Size() {
			return nil
		}
		r.Goto("FORM", at)
		return r.Peek(min(size, r.Remaining()))
	}
	gap := peek(end, sectorSize)
	pastZeros := end + int64(len(gap)-len(bytes.TrimLeft(gap, "\x00")))
	for _, at := range []int64{pastZeros, binio.RoundUp(end, 2), binio.RoundUp(end, 4), binio.RoundUp(end, sectorSize)} {
		if opensForm(peek(at, formHeaderSize)) {
			return at, true
		}
	}
	return 0, false
}

func isChain(src *format.Source) bool { return len(links(src, 2)) > 1 }

// Packed reports whether a file is several sounds, of which some do not start a sector.
func Packed(src *format.Source) bool { return alignment(links(src, src.Limits().Members)) < sectorSize }

// alignment returns the largest of the usual units at whose multiples all links start.
func alignment(all []link) int64 {
	for _, unit := range []int64{sectorSize, 4} {
		if !slices.ContainsFunc(all, func(l link) bool { return l.start%unit != 0 }) {
			return unit
		}
	}
	return 2
}

func members(src *format.Source) (list []format.Member, err error) {
	all := links(src, src.Limits().Members+1)
	if len(all) < 2 {
		return nil, nil
	}
	if err := src.Limits().CheckMembers(len(all)); err != nil {
		return nil, err
	}
	r := src.BigEndian().Trace(nil)
	for n, l := range all {
		if n > 0 {
			src.Unused(all[n-1].end, l.start)
		}
		r.Goto("FORM", l.start+8)
		name := fmt.Sprintf("%04d.%s", n, strings.ToLower(r.Tag("type")))
		list = append(list, src.Stored([]string{name}, l.start, l.end-l.start))
	}
	src.EndsAt(all[len(all)-1].end)
	return list, nil
}

// rebuild keeps the sounds on the multiples on which they started.
func rebuild(w *format.Writing, changed map[int]format.Member) error {
	all, splicer := links(w.Original, w.Limits.Members), format.NewSplicer(w.Original)
	unit := alignment(all)
	for _, n := range slices.Sorted(maps.Keys(changed)) {
		data, err := w.Bytes(changed[n])
		if err != nil {
			return err
		}
		own := links(format.FromBytes("", data, format.Env{}), 2)
		if len(own) != 1 || binio.RoundUp(own[0].end, 2) != binio.RoundUp(int64(len(data)), 2) {
			return fault.DoesNotFit("%s is not one whole AIFF or AIFC file, so the sounds after it would not be found",
				changed[n].SlashPath())
		}
		start, end, size := all[n].start, min(all[n].end, w.Original.Size()), int64(len(data))
		padded := size
		if n+1 < len(all) {
			end, padded = all[n+1].start, binio.RoundUp(size, unit)
			if padded != end-start {
				w.Warn("the later sounds move, and the game may look for them at their old offsets")
			}
		}
		splicer.Replace(start, end-start, format.MemberOf("", data), format.Padding(padded-size))
	}
	return splicer.Write(w)
}
