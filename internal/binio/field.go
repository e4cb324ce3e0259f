package binio

// A Field is a node of the tree that a traced Reader builds.
type Field struct {
	Name     string
	Offset   int64
	Size     int64
	Value    any // uint64, int64 or string; nil for plain bytes and for groups
	Children []*Field
}

func (f *Field) add(name string, offset, size int64, value any) *Field {
	child := &Field{Name: name, Offset: offset, Size: size, Value: value}
	f.Children = append(f.Children, child)
	return child
}
