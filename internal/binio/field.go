package binio

import (
	"io"
	"sync"
)

// A Field is a node of the tree that a traced Reader builds.
type Field struct {
	Name     string
	Offset   int64
	Size     int64
	Value    any // uint64, int64 or string; nil for plain bytes and for groups
	Children []*Field
	// Detached marks other bytes that stand for the file, such as a disc without its sector headers. Offsets below count in those.
	Detached bool
	Data     io.ReaderAt // those other bytes

	trace *trace
	// A Field that has a parent is a mere window on it, whose offsets start at Offset.
	parent *Field
}

type trace struct {
	mu   sync.Mutex
	room int
}

// NewTrace returns a root that takes at most limit fields.
func NewTrace(limit int) *Field { return &Field{trace: &trace{room: limit}} }

// Full reports whether fields were dropped at the limit.
func (f *Field) Full() bool { return f.trace.room < 0 }

// From returns where to trace a range of the file that starts at an offset. f may be nil.
func (f *Field) From(offset int64) *Field {
	if f == nil {
		return nil
	}
	return &Field{Offset: offset, trace: f.trace, parent: f}
}

// Apart returns where to trace other bytes that stand for the file. f may be nil.
func (f *Field) Apart(data io.ReaderAt, size int64) *Field {
	if f == nil {
		return nil
	}
	for f.parent != nil {
		f = f.parent
	}
	view := f.add("decoded data", 0, size, nil)
	view.Detached, view.Data = true, data
	return view
}

// Add notes a range that no Reader reads, such as a member's content.
func (f *Field) Add(name string, offset, size int64) { f.add(name, offset, size, nil) }

// add returns where to trace what lies inside the new field.
func (f *Field) add(name string, offset, size int64, value any) *Field {
	var shift int64
	for ; f.parent != nil; f = f.parent {
		shift += f.Offset
	}
	child := &Field{Name: name, Offset: offset + shift, Size: size, Value: value, trace: f.trace}
	f.trace.mu.Lock()
	defer f.trace.mu.Unlock()
	f.trace.room--
	if f.trace.room >= 0 {
		f.Children = append(f.Children, child)
	}
	if shift != 0 {
		return child.From(shift)
	}
	return child
}

// endAt sets the size of a field that add returned.
func (f *Field) endAt(end int64) {
	if f.parent != nil {
		f, end = f.parent, end+f.Offset
	}
	f.Size = max(end-f.Offset, 0)
}
