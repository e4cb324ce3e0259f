package gaf

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/trowel/trowel/internal/fault"
)

// A value is a pixel's palette index, or hole. Packed frames can hold all 256 colours and transparency too.
type value uint16

const hole value = 256

// usualKey is the index that stands for transparency in raw pixels.
const usualKey = 9

func (f *File) image(of *frame, colors color.Palette, texture bool) (image.Image, error) {
	if of.size.X == 0 || of.size.Y == 0 {
		return image.NewNRGBA(image.Rect(0, 0, 1, 1)), nil // a pause in an animation
	}
	if f.version == trueColourVersion {
		img, err := f.trueColour(of)
		if err != nil {
			return nil, err
		}
		return img, nil
	}
	values, err := f.values(of, colors, texture)
	if err != nil {
		return nil, err
	}
	return toImage(values, of.size, colors), nil
}

func (f *File) values(of *frame, colors color.Palette, texture bool) ([]value, error) {
	if of.layers != nil {
		return f.flatten(of, colors)
	}
	data, err := f.data(of)
	if err != nil {
		return nil, err
	}
	if of.packing != 0 {
		return unpackRows(data, of.size)
	}
	values := make([]value, len(data))
	for i, index := range data {
		values[i] = value(index)
		if index == of.key && !texture {
			values[i] = hole
		}
	}
	return values, nil
}

func (f *File) flatten(of *frame, colors color.Palette) ([]value, error) {
	values := slices.Repeat([]value{hole}, of.size.X*of.size.Y)
	mixed := map[[2]value]value{}
	for _, layer := range of.layers {
		if err := takeArea(f.src.PixelBudget(), layer); err != nil {
			return nil, err
		}
		over, err := f.values(layer, colors, false)
		if err != nil {
			return nil, err
		}
		corner := of.anchor.Sub(layer.anchor)
		area := image.Rectangle{Max: layer.size}.Add(corner).Intersect(image.Rectangle{Max: of.size})
		for y := area.Min.Y; y < area.Max.Y; y++ {
			for x := area.Min.X; x < area.Max.X; x++ {
				v, under := over[(y-corner.Y)*layer.size.X+x-corner.X], &values[y*of.size.X+x]
				if v != hole && layer.blend != 0 && *under != hole {
					v = mix(mixed, [2]value{v, *under}, colors)
				}
				if v != hole {
					*under = v
				}
			}
		}
	}
	return values, nil
}

// mix returns the colour nearest to the mean of two.
func mix(known map[[2]value]value, pair [2]value, colors color.Palette) value {
	if _, met := known[pair]; !met {
		a, b := colors[pair[0]].(color.NRGBA), colors[pair[1]].(color.NRGBA)
		known[pair] = value(colors.Index(color.NRGBA{a.R/2 + b.R/2, a.G/2 + b.G/2, a.B/2 + b.B/2, 0xFF}))
	}
	return known[pair]
}

// A run of a packed row starts with a code. Its low bits say whether the run is of holes, of one value or, with neither
// set, of values that follow one by one. The bits above them give its length.
const skipBit, repeatBit = 1, 2

// unpackRows takes rows whose sizes File.data has checked.
func unpackRows(data []byte, size image.Point) ([]value, error) {
	values := slices.Repeat([]value{hole}, size.X*size.Y)
	for y := range size.Y {
		length := int(binary.LittleEndian.Uint16(data))
		codes, row := data[2:2+length], values[y*size.X:][:size.X]
		for data = data[2+length:]; len(codes) > 0 && len(row) > 0; {
			var count, operands int
			switch code := codes[0]; {
			case code&skipBit != 0:
				count = min(int(code>>1), len(row))
			case code&repeatBit != 0:
				count, operands = min(int(code>>2)+1, len(row)), 1
			default:
				count = min(int(code>>2)+1, len(row))
				operands = count
			}
			if operands >= len(codes) {
				return nil, fault.Damaged("row %d ends inside a run", y)
			}
			for x := 0; x < count && operands > 0; x++ {
				row[x] = value(codes[min(x+1, operands)])
			}
			codes, row = codes[1+operands:], row[count:]
		}
	}
	return values, nil
}

// packRows is the reverse of unpackRows. It returns nil if a row outgrows its 16-bit size.
func packRows(values []value, width int) (data []byte) {
	const longestSkip, longestRun = 127, 64
	for row := range slices.Chunk(values, width) {
		start := len(data)
		data = append(data, 0, 0)
		if runOf(row, width) == width && row[0] == hole {
			continue
		}
		for count := 0; len(row) > 0; row = row[count:] {
			if row[0] == hole {
				count = runOf(row, longestSkip)
				data = append(data, byte(count<<1|skipBit))
				continue
			}
			count = runOf(row, longestRun)
			if count > 1 {
				data = append(data, byte((count-1)<<2|repeatBit), byte(row[0]))
			} else {
				for count < min(len(row), longestRun) && row[count] != hole && runOf(row[count:], 3) < 3 {
					count++
				}
				data = append(data, byte((count-1)<<2))
				for _, v := range row[:count] {
					data = append(data, byte(v))
				}
			}
		}
		if len(data)-start-2 > 0xFFFF {
			return nil
		}
		binary.LittleEndian.PutUint16(data[start:], uint16(len(data)-start-2))
	}
	return data
}

func runOf(row []value, limit int) (n int) {
	for n < min(len(row), limit) && row[n] == row[0] {
		n++
	}
	return n
}

// toImage keeps the indices. Holes take the usual key or, if that shows, an index that is free.
func toImage(values []value, size image.Point, colors color.Palette) image.Image {
	var used [hole + 1]bool
	for _, v := range values {
		used[v] = true
	}
	blank := usualKey
	if used[blank] {
		blank = slices.Index(used[:hole], false)
	}
	if used[hole] && blank < 0 {
		img := image.NewNRGBA(image.Rectangle{Max: size})
		for i, v := range values {
			if v != hole {
				img.Set(i%size.X, i/size.X, colors[v])
			}
		}
		return img
	}
	if used[hole] {
		colors = slices.Clone(colors)
		colors[blank] = color.NRGBA{}
	}
	img := image.NewPaletted(image.Rectangle{Max: size}, colors)
	for i, v := range values {
		img.Pix[i] = uint8(v)
		if v == hole {
			img.Pix[i] = uint8(blank)
		}
	}
	return img
}

func (f *File) trueColour(of *frame) (*image.NRGBA, error) {
	if err := takeArea(f.src.PixelBudget(), of); err != nil {
		return nil, err
	}
	img := image.NewNRGBA(image.Rectangle{Max: of.size})
	for _, layer := range of.layers {
		over, err := f.trueColour(layer)
		if err != nil {
			return nil, err
		}
		draw.Draw(img, over.Rect.Add(of.anchor.Sub(layer.anchor)), over, image.Point{}, draw.Over)
	}
	if of.layers != nil {
		return img, nil
	}
	data, err := f.data(of)
	if err != nil {
		return nil, err
	}
	channels, count := of.channels(), of.size.X*of.size.Y
	if err := inflate(data[4:], img.Pix[:channels*count]); err != nil {
		return nil, fault.DamagedAt("pixels", of.at, "they do not unpack: %v", err)
	}
	for i := count - 1; i >= 0 && channels == 3; i-- {
		copy(img.Pix[4*i:], img.Pix[3*i:3*i+3])
		img.Pix[4*i+3] = 0xFF
	}
	return img, nil
}

// channels returns how many bytes a pixel has in true colour, where the key says whether there is alpha.
func (f *frame) channels() int { return 3 + int(min(f.key, 1)) }

func inflate(packed, pixels []byte) error {
	stream, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	if _, err := io.ReadFull(stream, pixels); err != nil {
		return err
	}
	if _, err := stream.Read(make([]byte, 1)); err != io.EOF { // only now is the checksum compared
		return err
	}
	return nil
}

// packTrueColour returns the stored pixels of a frame, which have no alpha if channels is 3.
func packTrueColour(img *image.NRGBA, channels int) []byte {
	rows := make([]byte, 0, len(img.Pix))
	for pixel := range slices.Chunk(img.Pix, 4) {
		rows = append(rows, pixel[:channels]...)
	}
	packed := bytes.NewBuffer(make([]byte, 4)) // which takes every write
	stream := zlib.NewWriter(packed)
	stream.Write(rows)
	stream.Close()
	binary.LittleEndian.PutUint32(packed.Bytes(), uint32(packed.Len()-4))
	return packed.Bytes()
}
