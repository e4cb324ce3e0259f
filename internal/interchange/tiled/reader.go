package tiled

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trowel/trowel/internal/fault"
)

// Turned holds the bits of a tile's number that flip or rotate it.
const Turned = 0xF0000000

// Unmarshal reads a map or a tile set.
func Unmarshal(data []byte, into any) error {
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) {
		return fault.Unsupported("it is in Tiled's XML format; save it as JSON (.tmj for a map, .tsj for a tile set)")
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fault.InJSON(string(data), err)
	}
	return nil
}

// Flat returns the layers from bottom to top. Each has the offsets and the visibility of its groups.
func (m *Map) Flat() []Layer { return flatten(nil, Layer{Visible: true, Layers: m.Layers}) }

func flatten(flat []Layer, group Layer) []Layer {
	for _, l := range group.Layers {
		l.OffsetX += group.OffsetX
		l.OffsetY += group.OffsetY
		l.Visible = l.Visible && group.Visible
		if l.Type == groupLayer {
			flat = flatten(flat, l)
		} else {
			flat = append(flat, l)
		}
	}
	return flat
}

// Tiles returns a tile layer's numbers, however they are stored. There must be count of them.
func (l Layer) Tiles(count int) (tiles []uint32, err error) {
	if bytes.HasPrefix(l.Data, []byte(`"`)) {
		tiles, err = l.unpack(count)
	} else {
		err = json.Unmarshal(l.Data, &tiles)
	}
	if err != nil {
		return nil, fault.Damaged("the data of layer %q: %v", l.Name, err)
	}
	if len(tiles) != count {
		return nil, fault.Damaged("layer %q does not have the map's %d cells", l.Name, count)
	}
	return tiles, nil
}

func (l Layer) unpack(count int) ([]uint32, error) {
	var packed []byte // which encoding/json takes from base64
	err := json.Unmarshal(l.Data, &packed)
	if err != nil {
		return nil, err
	}
	var stream io.Reader = bytes.NewReader(packed)
	switch l.Compression {
	case "":
	case "zlib":
		stream, err = zlib.NewReader(stream)
	case "gzip":
		stream, err = gzip.NewReader(stream)
	case "zstd":
		stream, err = zstd.NewReader(stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(8<<20))
	default:
		err = fmt.Errorf("there is no compression %q", l.Compression)
	}
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(stream, 4*int64(count+1)))
	if err != nil {
		return nil, err
	}
	tiles := make([]uint32, len(data)/4)
	_, err = binary.Decode(data, binary.LittleEndian, tiles)
	return tiles, err
}
