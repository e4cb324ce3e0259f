package described

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/codec/hpilz"
	"github.com/trowel/trowel/internal/codec/implode"
	"github.com/trowel/trowel/internal/codec/lzma"
	"github.com/trowel/trowel/internal/codec/lzss"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// A codec is a way of packing bytes.
type codec struct {
	name string
	// needsSize says that the packed data does not tell where it ends.
	needsSize bool
	// open gives the unpacked bytes. size is their number if that is known, and otherwise the most that is allowed.
	open func(packed *format.Source, size int64) (io.Reader, error)
	pack func([]byte) []byte // nil if it is only read
}

var codecs = map[string]codec{
	"zlib":     streamCodec(zlib.NewReader, zlib.NewWriterLevel),
	"deflate":  streamCodec(func(r io.Reader) (io.Reader, error) { return flate.NewReader(r), nil }, flate.NewWriter),
	"gzip":     streamCodec(openGzip, gzip.NewWriterLevel),
	"lzss-3do": lzssCodec(lzss.ThreeDO),
	"lzss-m2":  lzssCodec(lzss.M2),
	"lz77-hpi": blockCodec(hpilz.Decode, hpilz.Encode),
	"lzma":     blockCodec(lzma.Decode, nil),
	"implode": blockCodec(func(dst, packed []byte) error { return implode.Decode(dst, packed, 0) }, func(data []byte) []byte {
		packed, _ := implode.Encode(data)
		return packed
	}),
}

func openGzip(packed io.Reader) (io.Reader, error) {
	r, err := gzip.NewReader(packed)
	if err == nil {
		r.Multistream(false) // padding may follow
	}
	return r, err
}

func streamCodec[R io.Reader, W io.WriteCloser](reader func(io.Reader) (R, error), writer func(io.Writer, int) (W, error)) codec {
	open := func(packed *format.Source, _ int64) (io.Reader, error) {
		r, err := reader(io.NewSectionReader(packed, 0, packed.Size()))
		if err != nil {
			return nil, fault.Damaged("it cannot be unpacked: %w", err)
		}
		return r, nil
	}
	return codec{open: open, pack: func(data []byte) []byte {
		var packed bytes.Buffer
		w, _ := writer(&packed, flate.BestCompression) // the level is valid, and a buffer takes everything
		w.Write(data)
		w.Close()
		return packed.Bytes()
	}}
}

func lzssCodec(dialect lzss.Dialect) codec {
	open := func(packed *format.Source, size int64) (io.Reader, error) {
		data, err := packed.Bytes()
		if err == nil {
			data, err = lzss.Decode(dialect, data, int(min(size, packed.Limits().MemberBytes)))
		}
		return bytes.NewReader(data[:min(int64(len(data)), size)]), err // it unpacks to whole words
	}
	return codec{open: open, pack: func(data []byte) []byte { return lzss.Encode(dialect, data) }}
}

func blockCodec(decode func(dst, packed []byte) error, encode func([]byte) []byte) codec {
	return codec{needsSize: true, pack: encode, open: func(packed *format.Source, size int64) (io.Reader, error) {
		data, err := packed.Bytes()
		if err = fault.Join(err, packed.Limits().CheckMemory("the unpacked data", size)); err != nil {
			return nil, err
		}
		if size > (packed.Size()+1<<10)*packed.Limits().Expansion {
			return nil, fault.OverLimit("%d bytes are said to unpack to %d", packed.Size(), size)
		}
		unpacked := make([]byte, size)
		return bytes.NewReader(unpacked), decode(unpacked, data)
	}}
}

// Unpack implements starlark.Unpacker.
func (c *codec) Unpack(v starlark.Value) error {
	name, _ := starlark.AsString(v)
	*c = codecs[name]
	if c.open == nil {
		return noSuch("codec", name, slices.Sorted(maps.Keys(codecs)))
	}
	c.name = name
	return nil
}

func (c codec) checkSize(size amount) error {
	switch {
	case c.needsSize && !size.given:
		return errors.New("the codec " + c.name + " needs the unpacked size")
	case size.value < 0:
		return fault.Damaged("the unpacked size is %d", size.value)
	}
	return nil
}

// measure unpacks a span only to learn its size, which may be at most limit.
func (c codec) measure(s *span, limit int64) (int64, error) {
	stream, err := c.open(s.content(), limit+1)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(io.Discard, io.LimitReader(stream, limit+1))
	if size > limit {
		return 0, fault.OverLimit("the data at offset %d%s unpacks to more than the %d bytes that are left to it",
			s.start.value, s.suffix(), limit)
	} else if err != nil {
		return 0, fault.Damaged("unpacking stopped after %d bytes: %w", size, err)
	}
	return size, nil
}

func spanUnpack(r *run, s *span, c call) (starlark.Value, error) {
	var packing codec
	var size amount
	if err := c.unpack("codec", &packing, "size??", &size); err != nil {
		return nil, err
	}
	err := fault.Join(packing.checkSize(size), s.missing("packed data"))
	if err != nil {
		return nil, err
	}
	r.lastName, r.lastAt, r.lastFile = "packed data", s.start.value, s.file
	r.work(s.length() + 1000*slotSize)
	if !size.given {
		size.value, err = packing.measure(s, r.memory-r.spent)
	}
	if err = fault.Join(err, r.spend(size.value+8*objectSize)); err != nil {
		return nil, err
	}
	stream, err := packing.open(s.content(), size.value)
	if err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, size.value+bytes.MinRead))
	if err := format.CopyExactly(data, stream, size.value); err != nil {
		return nil, err
	}
	unpacked := r.inMemory(data.Bytes(), "the unpacked data")
	unpacked.order = s.order
	return unpacked, nil
}
