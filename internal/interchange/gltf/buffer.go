package gltf

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/trowel/trowel/media"
)

// A use is what sets a buffer view apart. All accessors of one use share a view, which keeps the JSON short.
type use struct {
	target, stride int
	matrices       bool // which may not share a view with the keys of clips
}

// store appends data to the view of a use, and returns the index of an accessor to it.
func (w *writer) store(u use, a accessor, data []byte) int {
	a.BufferView = once(w.views, u, func() int {
		return push(&w.BufferViews, bufferView{ByteStride: u.stride, Target: u.target})
	})
	view := &w.BufferViews[a.BufferView]
	a.ByteOffset, view.data = len(view.data), pad(append(view.data, data...), 0)
	return push(&w.Accessors, a)
}

func (w *writer) attribute(a accessor, data []byte) *int {
	return new(w.store(use{target: vertexBuffer, stride: len(data) / a.Count}, a, data))
}

func (w *writer) indices(indices []uint32, vertices int) int {
	a := accessor{ComponentType: typeU32, Count: len(indices), Type: "SCALAR"}
	if vertices < math.MaxUint16 { // the highest value would restart the primitive
		a.ComponentType = typeU16
	}
	data := make([]byte, 0, 4*len(indices))
	for _, index := range indices {
		if a.ComponentType == typeU16 {
			data = binary.LittleEndian.AppendUint16(data, uint16(index))
		} else {
			data = binary.LittleEndian.AppendUint32(data, index)
		}
	}
	return w.store(use{target: indexBuffer}, a, data)
}

func floats[V ~[1]float32 | ~[2]float32 | ~[3]float32 | ~[4]float32 | ~[16]float32](values []V) (accessor, []byte) {
	var one V
	data := make([]byte, 0, 4*len(one)*len(values))
	for _, value := range values {
		for i := range len(one) {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value[i]))
		}
	}
	kind := [...]string{1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[len(one)]
	return accessor{ComponentType: typeFloat, Count: len(values), Type: kind}, data
}

// quads stores four 16-bit numbers for each of count vertices.
func quads(count int, normalized bool, value func(i int) [4]uint16) (accessor, []byte) {
	data := make([]byte, 0, 8*count)
	for i := range count {
		for _, v := range value(i) {
			data = binary.LittleEndian.AppendUint16(data, v)
		}
	}
	return accessor{ComponentType: typeU16, Normalized: normalized, Count: count, Type: "VEC4"}, data
}

func bounded(points []media.Vec3) (accessor, []byte) {
	a, data := floats(points)
	a.Min, a.Max = slices.Clone(points[0][:]), slices.Clone(points[0][:])
	for _, point := range points {
		for axis, v := range point {
			a.Min[axis], a.Max[axis] = min(a.Min[axis], v), max(a.Max[axis], v)
		}
	}
	return a, data
}

// pad fills data up to a multiple of four bytes.
func pad(data []byte, with byte) []byte {
	for len(data)%4 != 0 {
		data = append(data, with)
	}
	return data
}

// push appends to a list and returns the new index.
func push[T any](list *[]T, item T) int {
	*list = append(*list, item)
	return len(*list) - 1
}

// once returns the index that add gave when key was first met.
func once[K comparable](known map[K]int, key K, add func() int) int {
	index, met := known[key]
	if !met {
		index = add()
		known[key] = index
	}
	return index
}
