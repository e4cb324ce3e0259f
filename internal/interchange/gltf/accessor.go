package gltf

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
)

// earn lets more numbers be read for the sake of a file's bytes.
func (r *reader) earn(data []byte) {
	r.numbers = min(r.numbers+int64(len(data))*r.limits.Expansion/100, r.limits.MemberBytes/8)
}

func (r *reader) spend(count, width int) error {
	if count < 0 {
		return fault.Damaged("a count is %d", count)
	}
	if int64(count) > r.numbers/int64(width) {
		return fault.OverLimit("the model's vertices, faces and keys add up to more than its size allows")
	}
	r.numbers -= int64(count * width)
	return nil
}

// content returns the bytes that a URI holds, or those of the file that it names.
func (r *reader) content(uri string) ([]byte, error) {
	if strings.HasPrefix(uri, "data:") {
		_, text, found := strings.Cut(uri, ";base64,")
		if !found {
			return nil, fault.Unsupported("its data URI is not in Base64")
		}
		data, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return nil, fault.Damaged("its data URI: %v", err)
		}
		return data, nil
	}
	name := pathOf(uri)
	if data, met := r.files[name]; met { // or a file that is named again and again would fill the memory
		return data, nil
	}
	data, err := r.Open(name)
	if err != nil {
		return nil, err
	}
	r.files[name] = data
	r.earn(data)
	return data, nil
}

func pathOf(uri string) string {
	if unescaped, err := url.PathUnescape(uri); err == nil { // assimp escapes nothing
		uri = unescaped
	}
	return path.Clean(strings.ReplaceAll(uri, `\`, "/"))
}

// view returns the bytes of a buffer view, and its stride.
func (r *reader) view(index int) ([]byte, int, error) {
	view, err := item(r.BufferViews, index, "buffer view")
	if err != nil {
		return nil, 0, err
	}
	data, err := shared(r.buffers, r.Buffers, view.Buffer, "buffer", func(from *struct{ URI string }) ([]byte, error) {
		if from.URI == "" {
			return r.binary, nil
		}
		return r.content(from.URI)
	})
	if err != nil {
		return nil, 0, err
	}
	if view.ByteOffset < 0 || view.ByteLength < 0 || view.ByteLength > len(data)-view.ByteOffset {
		return nil, 0, fault.Damaged("buffer view %d lies outside the %d bytes of its buffer", index, len(data))
	}
	return data[view.ByteOffset:][:view.ByteLength], view.ByteStride, nil
}

// A component is a type of number.
type component struct {
	size int
	most float64 // which stands for 1 in a normalized accessor
	read func([]byte) float64
}

var components = map[int]component{
	typeS8:    {1, math.MaxInt8, func(b []byte) float64 { return float64(int8(b[0])) }},
	typeU8:    {1, math.MaxUint8, func(b []byte) float64 { return float64(b[0]) }},
	typeS16:   {2, math.MaxInt16, func(b []byte) float64 { return float64(int16(binary.LittleEndian.Uint16(b))) }},
	typeU16:   {2, math.MaxUint16, func(b []byte) float64 { return float64(binary.LittleEndian.Uint16(b)) }},
	typeU32:   {4, math.MaxUint32, func(b []byte) float64 { return float64(binary.LittleEndian.Uint32(b)) }},
	typeFloat: {4, 1, func(b []byte) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))) }},
}

var widths = map[string]int{"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

// A table is an accessor's numbers, in rows of one width.
type table struct {
	numbers []float64
	width   int
}

func (t table) rows() int { return len(t.numbers) / t.width }

func (t table) row(i int) []float64 { return t.numbers[i*t.width:][:t.width] }

// table reads an accessor, which must have one of the types.
func (r *reader) table(index int, types ...string) (table, error) {
	a, err := item(r.Accessors, index, "accessor")
	if err != nil {
		return table{}, err
	}
	if !slices.Contains(types, a.Type) {
		return table{}, fault.Damaged("accessor %d is a %.10q, and not a %s", index, a.Type, strings.Join(types, " or "))
	}
	t, err := r.span(a.span, a.Count, widths[a.Type], a.Normalized)
	if err == nil && a.Sparse != nil {
		err = r.patch(t, a)
	}
	if err != nil {
		return table{}, fmt.Errorf("accessor %d: %w", index, err)
	}
	return t, nil
}

// span reads rows of numbers, which are zeros if they lie in no view.
func (r *reader) span(at span, count, width int, normalized bool) (table, error) {
	kind, known := components[at.ComponentType]
	if !known {
		return table{}, fault.Damaged("%d is no type of number", at.ComponentType)
	}
	if err := r.spend(count, width); err != nil {
		return table{}, err
	}
	t := table{make([]float64, count*width), width}
	if at.BufferView == nil || count == 0 {
		return t, nil
	}
	data, stride, err := r.view(*at.BufferView)
	if err != nil {
		return t, err
	}
	stride = max(stride, width*kind.size)
	if room := len(data) - width*kind.size; at.ByteOffset < 0 || at.ByteOffset > room || count-1 > (room-at.ByteOffset)/stride {
		return t, fault.Damaged("its %d rows do not fit in the %d bytes of its view", count, len(data))
	}
	for i := range t.numbers {
		v := kind.read(data[at.ByteOffset+i/width*stride+i%width*kind.size:])
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return t, fault.Damaged("row %d holds %v", i/width, v)
		}
		if normalized {
			v = max(v/kind.most, -1)
		}
		t.numbers[i] = v
	}
	return t, nil
}

// patch puts in the rows that a sparse accessor replaces.
func (r *reader) patch(t table, a *inputAccessor) error {
	at := a.Sparse.Values
	at.ComponentType = a.ComponentType
	values, valuesErr := r.span(at, a.Sparse.Count, t.width, a.Normalized)
	rows, err := r.span(a.Sparse.Indices, a.Sparse.Count, 1, false)
	if err = fault.Join(err, valuesErr); err != nil {
		return err
	}
	for i, row := range rows.numbers {
		if row < 0 || row >= float64(t.rows()) {
			return fault.Damaged("it replaces row %v of %d", row, t.rows())
		}
		copy(t.row(int(row)), values.row(i))
	}
	return nil
}

func vectors[V ~[2]float32 | ~[3]float32 | ~[4]float32 | ~[16]float32](t table) []V {
	all := make([]V, t.rows())
	for i := range all {
		for j, v := range t.row(i) {
			all[i][j] = float32(v)
		}
	}
	return all
}
