package described

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sort"

	"github.com/zeebo/xxh3"

	"github.com/trowel/trowel/internal/format"
)

// verify reads the new file as any other, and compares every member and part with what it should be.
func (l *layout) verify(draft *format.Source) error {
	if l.probe(l.w.Original).Score > 0 && l.probe(draft).Score == 0 {
		return errors.New("the description no longer fits it")
	}
	now, err := l.list(draft, false)
	if err != nil {
		return err
	}
	if len(now.members) != len(l.members) || len(now.parts) != len(l.parts) {
		return fmt.Errorf("it has %d members and parts in place of %d", len(now.items()), len(l.items()))
	}
	asked := make(map[*item]*change)
	for _, c := range l.asked {
		asked[c.item] = c
	}
	for i, m := range l.members {
		if err := cmp.Or(l.w.Context.Err(), l.verifyMember(m, now.members[i], asked[&m.item])); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
	}
	for i, p := range l.parts {
		if err := l.verifyPart(p, now.parts[i], asked[&p.item]); err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(p.name, numberedPart(i)), err)
		}
	}
	return nil
}

// slotAt returns the slot that overlaps a span, or nil.
func (l *layout) slotAt(s *span) *slot {
	if slot := l.before(s.end.value); slot != nil && overlap(slot.span, s) {
		return slot
	}
	return nil
}

func (l *layout) verifyMember(then, now *member, c *change) error {
	if c != nil {
		var padding int64
		if then.codec == nil {
			padding = now.data.length() - c.content.Size
		}
		if padding != 0 && padding != l.swallowed(c) {
			return fmt.Errorf("it has %d bytes in place of %d", now.data.length(), c.content.Size)
		}
		return compareBytes(now.listed(), c.unpacked, padding)
	}
	if slot := l.slotAt(then.data); slot != nil && !slot.forks {
		if !slot.isMember() { // the member holds a part that was edited
			return now.err
		}
		return fmt.Errorf("it overlaps %s", slot.title())
	}
	if then.name != now.name || then.size.value != now.size.value || then.checksum.value != now.checksum.value {
		return errors.New("its name, its size or its checksum has changed")
	}
	return compareSpans(now.data, then.data)
}

// compareSpans reads through the files' own buffers, as there may be a million small members.
func compareSpans(got, want *span) error {
	const step = 256 << 10
	size := max(want.limit-want.start.value, 0)
	if got.length() != want.length() || max(got.limit-got.start.value, 0) != size {
		return fmt.Errorf("it has %d bytes in place of %d", got.length(), want.length())
	}
	read := func(s *span, at int64) []byte {
		s.big.Goto("content", s.start.value+at)
		return s.big.Bytes("content", min(step, size-at))
	}
	for at := int64(0); at < size; at += step {
		if !bytes.Equal(read(got, at), read(want, at)) {
			return cmp.Or(got.big.Recover(), want.big.Recover(), errors.New("its bytes differ"))
		}
	}
	return cmp.Or(got.big.Recover(), want.big.Recover())
}

// swallowed returns how many zeros have become part of a change's content.
func (l *layout) swallowed(c *change) int64 {
	for i := sort.Search(len(l.slots), func(i int) bool { return l.slots[i].start >= c.span.start.value }); i < len(l.slots); i++ {
		if s := l.slots[i]; s.change == c || overlap(s.span, c.span) {
			return s.newEnd - s.newStart - s.lead - s.content.Size
		}
	}
	return 0
}

func (l *layout) verifyPart(then, now *part, c *change) error {
	for _, spans := range [][2]*span{{then.data, now.data}, {then.palette, now.palette}} {
		before, after := spans[0], spans[1]
		if before == nil || after == nil {
			if before != after {
				return errors.New("it has gained or lost its palette")
			}
			continue
		}
		want, padding := before.asMember(), int64(0)
		if slot := l.slotAt(before); slot != nil && sameRange(slot.span, before) {
			want, padding = slot.content, l.swallowed(slot.change)
		} else if slot != nil && slot.isMember() { // it lies in a member that was replaced
			continue
		} else if c != nil && c.span == before { // it was empty
			want, padding = c.content, l.swallowed(c)
		}
		if err := compareBytes(after.asMember(), want, padding); err != nil {
			return err
		}
	}
	if c == nil {
		return nil
	}
	_, err := now.listed().Decode()
	return err
}

func (s *span) asMember() format.Member {
	content := s.content()
	return format.Member{Size: content.Size(), Open: func() (io.ReaderAt, error) { return content, nil }}
}

// compareBytes reports unless got is want followed by so many zeros.
func compareBytes(got, want format.Member, zeros int64) error {
	if got.Size != want.Size+zeros {
		return cmp.Or(got.Err, fmt.Errorf("it has %d bytes in place of %d", got.Size, want.Size))
	}
	gotSum, wantSum := xxh3.New(), xxh3.New()
	if err := cmp.Or(got.CopyTo(gotSum), want.CopyTo(wantSum), format.Padding(zeros).CopyTo(wantSum)); err != nil {
		return err
	}
	if gotSum.Sum128() != wantSum.Sum128() {
		return errors.New("its bytes differ")
	}
	return nil
}
