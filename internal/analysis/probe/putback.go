package probe

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// putBack writes new bytes over the old. Nothing moves, as it is not known what points where.
func (dig finder) putBack(w *format.Writing, replaced map[int]format.Member) error {
	finds, err := dig(w.Context, w.Original)
	if err != nil {
		return err
	}
	patches := make(map[int64][]byte)
	var refusals []error
	for _, i := range slices.Sorted(maps.Keys(replaced)) {
		if err := finds[i].patch(w, replaced[i], patches); err != nil {
			refusals = append(refusals, fmt.Errorf("%s: %w", replaced[i].SlashPath(), err))
		}
		sameRows := func(other int) bool {
			return other >= 0 && other < len(finds) && finds[other].offset == finds[i].offset
		}
		if sameRows(i-1) || sameRows(i+1) {
			w.Warn("%s shares its pixels with a cel in other colours, which changes too", replaced[i].SlashPath())
		}
	}
	splicer, free := format.NewSplicer(w.Original), int64(0)
	for _, at := range slices.Sorted(maps.Keys(patches)) {
		if at < free {
			refusals = append(refusals, fault.DoesNotFit("two edits change the bytes at offset %d; undo one", at))
		}
		free = at + int64(len(patches[at]))
		splicer.Replace(at, free-at, format.MemberOf("", patches[at]))
	}
	if err := fault.Join(refusals...); err != nil {
		return err
	}
	return splicer.Write(w)
}

// patch adds, by their offset, the bytes that put a new member in the find's place.
func (d *dugUp) patch(w *format.Writing, member format.Member, patches map[int64][]byte) error {
	if d.cel == nil && member.Size > d.size {
		return fault.DoesNotFit("it has %d bytes, and there is room for %d", member.Size, d.size)
	}
	data, err := w.Bytes(member)
	if err != nil {
		return err
	}
	if d.cel == nil {
		patches[d.offset] = append(data, make([]byte, d.size-member.Size)...)
		if member.Size < d.size {
			w.Warn("%s is %d bytes shorter, and zeros fill its place; the game may keep its old size",
				member.SlashPath(), d.size-member.Size)
		}
		return nil
	}
	palette, err := d.entries(w.Original)
	if err != nil {
		return err
	}
	rows, entries, err := d.cel.Refit(data, palette)
	if err != nil {
		return err
	}
	if other := patches[d.offset]; other != nil && !bytes.Equal(other, rows) {
		return fault.DoesNotFit("it shares its pixels with another edited cel; undo one of the edits")
	}
	patches[d.offset] = rows
	if !bytes.HasPrefix(palette, entries) {
		patches[d.cel.Palette.Offset] = entries
	}
	return nil
}
