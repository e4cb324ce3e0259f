package utf

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// A patcher copies a file with some ranges replaced, and corrects the numbers that measure across them.
type patcher struct{ patches, numbers []patch }

type patch struct {
	span
	data []byte
	at   int64 // of a number, whose span is what it measures
}

func (p *patcher) replace(stored span, data []byte) {
	p.patches = append(p.patches, patch{span: stored, data: data})
}

func (p *patcher) measure(at int64, measured span) {
	p.numbers = append(p.numbers, patch{span: measured, at: at})
}

func (p *patcher) write(w *format.Writing) error {
	byOffset := func(a, b patch) int { return cmp.Compare(a.offset, b.offset) }
	slices.SortFunc(p.patches, byOffset)
	p.patches = slices.CompactFunc(p.patches, func(a, b patch) bool { return a.span == b.span && bytes.Equal(a.data, b.data) })
	all, r := slices.Clone(p.patches), w.Original.BigEndian()
	for _, number := range p.numbers {
		var growth int64
		first, _ := slices.BinarySearchFunc(p.patches, number, byOffset)
		for _, inside := range p.patches[first:] {
			if inside.offset >= number.end() {
				break
			}
			growth += int64(len(inside.data)) - inside.size
		}
		if growth != 0 {
			value := binio.NewWriter(binio.BigEndian)
			value.U32(r.At("size", number.at, 4).U32("size") + uint32(growth))
			all = append(all, patch{span: span{number.at, 4}, data: value.Data()})
		}
	}
	slices.SortFunc(all, byOffset)
	var done int64
	for _, next := range all {
		if next.offset < done {
			return fault.DoesNotFit("textures that share their texels were edited differently; edit one of them, or all alike")
		}
		if err := cmp.Or(r.Err(), w.Keep(done, next.offset-done), w.Put(next.data)); err != nil {
			return err
		}
		done = next.end()
	}
	return w.Keep(done, w.Original.Size()-done)
}
