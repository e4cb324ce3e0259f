package wav

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// Info is all of a WAV file but its samples.
type Info struct {
	Rate, Channels, Bits int
	Float                bool
	DataAt, DataSize     int64
	Missing              int64 // the bytes of samples that a file cut short has lost
	Loops                []media.Loop
	Markers              []media.Marker
	BaseNote             int
}

// Frames returns the length in frames.
func (i Info) Frames() int64 { return i.DataSize / int64(i.Channels*i.Bits/8) }

// ReadInfo reads the chunks of a file with integer samples of 8 to 32 bits, or floating-point ones.
func ReadInfo(r *binio.Reader) (info Info, err error) {
	const headerSizes = 64
	tag := r.Tag("tag")
	r.Check(tag == "RIFF" || tag == "RF64", "it is %q, not RIFF", tag)
	unfinished := r.U32("size") <= headerSizes
	var longSize int64
	r.Magic("type", "WAVE")
	var cues []uint32
	labels := make(map[uint32]string)
	for r.Remaining() >= 8 {
		tag, size := r.Tag("chunk tag"), int64(r.U32("chunk size"))
		if tag == "data" {
			if longSize > 0 {
				size = longSize
			} else if isPlaceholder(size) || size == 0 && unfinished {
				size = r.Remaining()
			}
			if size-r.Remaining() > headerSizes { // some programs count those too
				info.Missing = size - r.Remaining()
			}
		}
		chunk := r.Section(tag, min(size, r.Remaining()))
		r.Align(2)
		switch tag {
		case "fmt ":
			if err := info.readFormat(chunk); err != nil {
				return info, err
			}
		case "ds64":
			chunk.U64("file size")
			longSize = int64(chunk.U64("data size"))
		case "data":
			info.DataAt, info.DataSize = chunk.Offset(), chunk.Size()
		case "smpl":
			info.readLoops(chunk)
		case "cue ":
			cues = info.readCues(chunk)
		case "LIST":
			readLabels(chunk, labels)
		}
	}
	for i, id := range cues {
		info.Markers[i].Name = labels[id]
	}
	if r.Err() == nil && (info.Rate == 0 || info.DataAt == 0) {
		return info, fault.Damaged("a WAV file needs a fmt chunk and a data chunk")
	}
	return info, r.Err()
}

// isPlaceholder tells the sizes of about 2 or 4 GiB that programs state when they write to a pipe, and cannot go back.
func isPlaceholder(size int64) bool {
	const near = 1 << 16
	return size >= 1<<31-near && size <= 1<<31 || size >= 1<<32-near
}

func (i *Info) readFormat(r *binio.Reader) error {
	codec := r.U16("codec")
	i.Channels = int(r.U16("channels"))
	r.Check(i.Channels > 0, "there are none")
	i.Rate = int(r.U32("rate"))
	r.Check(i.Rate > 0 && i.Rate < 1<<24, "%d Hz is no sample rate", i.Rate)
	r.U32("bytes a second")
	frameSize := int(r.U16("bytes a frame"))
	i.Bits = binio.RoundUp(int(r.U16("bits")), 8)
	if codec == formatExtensible {
		r.Skip("extension", 8)
		codec = r.U16("true codec")
	}
	i.Float = codec == formatFloat
	isInteger := codec == formatPCM && i.Bits >= 8 && i.Bits <= 32
	isFloat := i.Float && (i.Bits == 32 || i.Bits == 64)
	if r.Err() == nil && !isInteger && !isFloat {
		return fault.Unsupported("WAV codec %#x with %d bits a sample; save it as PCM", codec, i.Bits)
	}
	if r.Err() == nil && i.Bits == 24 && frameSize == 4*i.Channels {
		return fault.Unsupported("samples of 24 bits in 4 bytes, which programs align differently; save it as 16-bit PCM")
	}
	return r.Err()
}

func (i *Info) readLoops(r *binio.Reader) {
	r.Skip("maker, product and period", 12)
	i.BaseNote = int(r.U32("base note") & 0x7F)
	r.Skip("tuning and time code", 12)
	count := int64(r.U32("loops"))
	r.U32("extra size")
	for range r.Fits(count, 24) {
		r.U32("id")
		loop := media.Loop{PingPong: r.U32("direction") == loopPingPong}
		loop.Start = int64(r.U32("start"))
		loop.End = int64(r.U32("last frame")) + 1
		i.Loops = append(i.Loops, loop)
		r.Skip("fraction and repeats", 8)
	}
}

func (i *Info) readCues(r *binio.Reader) (ids []uint32) {
	i.Markers = nil
	for range r.Fits(int64(r.U32("cues")), 24) {
		ids = append(ids, r.U32("id"))
		r.Skip("place in a play list", 16)
		i.Markers = append(i.Markers, media.Marker{Position: int64(r.U32("position"))})
	}
	return ids
}

func readLabels(r *binio.Reader, labels map[uint32]string) {
	if r.Remaining() < 4 || r.Tag("list type") != "adtl" {
		return
	}
	for r.Remaining() >= 8 {
		tag, size := r.Tag("chunk tag"), int64(r.U32("chunk size"))
		if chunk := r.Section(tag, size); tag == "labl" {
			id := chunk.U32("id")
			labels[id] = chunk.Padded("text", chunk.Remaining())
		}
		r.Align(2)
	}
}

// Sound returns the file's sound.
func (i Info) Sound(file io.ReaderAt) *media.Sound {
	sound := &media.Sound{
		Rate: i.Rate, Channels: i.Channels, Length: i.Frames(), Loops: i.Loops, Markers: i.Markers, BaseNote: i.BaseNote,
		Open: func() media.SampleReader {
			return &sampleReader{info: i, file: file, at: i.DataAt, left: i.Frames() * int64(i.Channels)}
		},
	}
	if i.Bits > 16 {
		open := func() io.Reader { return io.NewSectionReader(file, i.DataAt, i.DataSize) }
		sound.Deep = &media.DeepSamples{Bits: i.Bits, Float: i.Float, Open: open}
	}
	return sound
}

type sampleReader struct {
	info     Info
	file     io.ReaderAt
	at, left int64
	buffer   []byte
}

func (r *sampleReader) ReadSamples(dst []int16) (int, error) {
	if r.left == 0 {
		return 0, io.EOF
	}
	width := r.info.Bits / 8
	dst = dst[:min(int64(len(dst)), r.left, 32<<10)]
	r.buffer = append(r.buffer[:0], make([]byte, len(dst)*width)...)
	if err := binio.ReadFull(r.file, r.buffer, r.at); err != nil {
		return 0, err
	}
	r.at, r.left = r.at+int64(len(r.buffer)), r.left-int64(len(dst))
	for n := range dst {
		dst[n] = r.info.sample(r.buffer[n*width:][:width])
	}
	return len(dst), nil
}

func (i Info) sample(b []byte) int16 {
	switch {
	case len(b) == 1:
		return int16(b[0]^0x80) << 8
	case len(b) == 2:
		return int16(binary.LittleEndian.Uint16(b))
	case !i.Float:
		top, roundUp := int16(binary.LittleEndian.Uint16(b[len(b)-2:])), b[len(b)-3]>>7
		return int16(min(int32(top)+int32(roundUp), math.MaxInt16))
	}
	return FromFloat(b, binary.LittleEndian)
}
