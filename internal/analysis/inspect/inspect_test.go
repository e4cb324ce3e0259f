package inspect

import "testing"

func depthOf(fields []*Field) (deepest int) {
	for _, f := range fields {
		deepest = max(deepest, 1+depthOf(f.Children))
	}
	return deepest
}

func TestOverlappingFieldsNestOnlySoDeep(t *testing.T) {
	const count = 2000
	var fields []*Field
	for n := range int64(count) { // each holds a number and the next
		fields = append(fields, &Field{Offset: n, Size: count - n}, &Field{Offset: n, Size: 1, Value: n})
	}
	if depth := depthOf(nest(fields)); depth != deepestNest+1 {
		t.Errorf("the tree is %d deep", depth)
	}
}
