// Package inspect runs a format's own parser with tracing on, and tidies the fields that it read into a tree.
package inspect

import (
	"cmp"
	"hash/crc32"
	"io"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// maxFields bounds one trace.
const maxFields = 1_000_000

// A Field is a range of a file. Its children are in order of offset.
type Field struct {
	Name         string
	Offset, Size int64
	Value        any
	Gap          bool        // no field explains these bytes
	Detached     bool        // as in binio.Field
	Data         io.ReaderAt // of a detached field
	Children     []*Field
}

func (f *Field) end() int64 { return f.Offset + f.Size }

// Run returns the fields of a file, as far as its parser gets. source gives the file, traced into a root.
// f may be nil, for a file of unknown format.
func Run(f *format.Format, size int64, source func(root *binio.Field) *format.Source) (fields []*Field, warnings []string, err error) {
	root := binio.NewTrace(maxFields)
	src := source(root)
	if f != nil {
		err = parse(f, src, root)
	}
	if root.Full() {
		src.Warn("only the first %d reads are traced, so later bytes show as unexplained", maxFields)
	}
	fields = merge(root.Children)
	if len(fields) == 0 && f != nil && f.Kind == media.KindText {
		fields = []*Field{{Name: "text", Size: size}}
	}
	return withGaps(fields, size), src.Warnings(), err
}

// parse has a format do all that it can, for the sake of the reads.
func parse(f *format.Format, src *format.Source, root *binio.Field) (err error) {
	var losses fault.Losses
	defer func() { err = fault.Join(losses.Err(), err) }()
	defer fault.Guard(&err)
	if f.Parts != nil {
		parts, err := f.Parts(src)
		losses.Add(err)
		for _, part := range parts {
			if !root.Full() {
				_, err := part.Decode()
				losses.Add(err)
			}
		}
	}
	if f.Members != nil && !root.Full() {
		_, err := f.Members(src)
		losses.Add(err)
	}
	if f.Describe != nil && !root.Full() {
		_, err := f.Describe(src)
		losses.Add(err)
	}
	return nil
}

// merge joins the reads of one range, since headers are read more than once, and drops what is empty.
func merge(read []*binio.Field) []*Field {
	type key struct {
		name         string
		offset, size int64
		start        uint32 // tells apart detached fields of one size
	}
	var fields []*Field
	below := make(map[*Field][]*binio.Field)
	seen := make(map[key]*Field)
	for _, f := range read {
		k := key{f.Name, f.Offset, f.Size, startOf(f)}
		if seen[k] == nil {
			seen[k] = &Field{Name: f.Name, Offset: f.Offset, Size: f.Size, Value: f.Value, Detached: f.Detached, Data: f.Data}
			fields = append(fields, seen[k])
		}
		if len(f.Children) > 0 {
			below[seen[k]] = append(below[seen[k]], f.Children...)
		}
	}
	for f, children := range below {
		f.Children = merge(children)
	}
	fields = slices.DeleteFunc(fields, func(f *Field) bool { return len(f.Children) == 0 && (f.Size == 0 || f.Detached) })
	slices.SortStableFunc(fields, compareFields)
	return nest(fields)
}

// compareFields puts a field before those that it holds, and detached fields last.
func compareFields(a, b *Field) int {
	switch {
	case a.Detached == b.Detached:
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(b.Size, a.Size))
	case a.Detached:
		return 1
	}
	return -1
}

// startOf returns a checksum of the first bytes of a detached field, or 0.
func startOf(f *binio.Field) uint32 {
	if f.Data == nil || len(f.Children) == 0 {
		return 0
	}
	start := make([]byte, min(f.Size, 64<<10))
	n, _ := f.Data.ReadAt(start, 0) // the parser has told of any damage that matters
	return crc32.ChecksumIEEE(start[:n])
}

// deepestNest bounds the depth that overlapping fields can give the tree.
const deepestNest = 64

// nest moves fields into plain bytes that hold them, as when a member is parsed in turn. fields are sorted.
func nest(fields []*Field) (outer []*Field) {
	var open []*Field // the plain bytes that hold the last field, the outermost first
	for _, f := range fields {
		for len(open) > 0 && (f.Detached || f.end() > open[len(open)-1].end()) {
			open = open[:len(open)-1]
		}
		if len(open) == 0 {
			outer = append(outer, f)
		} else {
			holder := open[len(open)-1]
			holder.Children = append(holder.Children, f)
		}
		if f.Value == nil && len(f.Children) == 0 && len(open) < deepestNest {
			open = append(open, f)
		}
	}
	return outer
}

type span struct{ from, to int64 }

// withGaps adds the bytes that no leaf covers, each to the innermost group that holds it.
func withGaps(fields []*Field, size int64) []*Field {
	var covered []span
	var visit func([]*Field)
	visit = func(fields []*Field) {
		for _, f := range fields {
			switch {
			case f.Detached:
				f.Children = withGaps(f.Children, f.Size)
			case len(f.Children) > 0:
				visit(f.Children)
			default:
				covered = append(covered, span{f.Offset, f.end()})
			}
		}
	}
	visit(fields)
	slices.SortFunc(covered, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var gaps []span
	var at int64
	for _, s := range append(covered, span{size, size}) {
		if from := min(s.from, size); from > at {
			gaps = append(gaps, span{at, from})
		}
		at = max(at, s.to)
	}
	return insert(fields, gaps)
}

// insert takes gaps in order, and splits any that crosses the edge of a group.
func insert(fields []*Field, gaps []span) (all []*Field) {
	takeBefore := func(end int64) (taken []span) {
		for len(gaps) > 0 && gaps[0].from < end {
			taken = append(taken, span{gaps[0].from, min(gaps[0].to, end)})
			gaps[0].from = end
			if gaps[0].to <= end {
				gaps = gaps[1:]
			}
		}
		return taken
	}
	add := func(end int64) {
		for _, s := range takeBefore(end) {
			all = append(all, &Field{Name: "unexplained", Offset: s.from, Size: s.to - s.from, Gap: true})
		}
	}
	for _, f := range fields {
		if f.Detached {
			add(math.MaxInt64)
		} else {
			add(f.Offset)
			if len(f.Children) > 0 {
				f.Children = insert(f.Children, takeBefore(f.end()))
			}
		}
		all = append(all, f)
	}
	add(math.MaxInt64)
	return all
}
