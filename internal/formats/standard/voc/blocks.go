package voc

import (
	"strconv"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// The types of block.
const (
	blockEnd = iota
	blockSound
	blockMore
	blockSilence
	blockMarker
	blockText
	blockRepeat
	blockRepeatEnd
	blockExtended
	blockNewSound
)

const (
	headerSize  = 26
	forever     = 0xFFFF
	maxRate     = 1_000_000 // what the shortest time constant gives
	maxChannels = 8
)

// settings say how samples are stored.
type settings struct {
	rate, channels int
	codec          *codec // nil for silence
}

// A run is a sound block and those that continue it, or a silence.
type run struct {
	settings
	data      []byte
	continues bool // the codec's state comes from the run before
	silent    int64
	markers   []string // at its start
}

// A passage is runs that play together, once or repeatedly.
type passage struct {
	runs    []*run
	repeats int
}

type file struct {
	passages  []passage
	texts     []string
	markers   []string // that wait for the next run
	newBlocks bool     // of version 1.20

	current  settings
	extended *settings
	open     *run // the run that a blockMore extends
	inRepeat bool
}

func readBlocks(src *format.Source) (*file, error) {
	f, r := &file{passages: make([]passage, 1)}, src.LittleEndian()
	if err := src.Limits().CheckMemory("the sound", src.Size()); err != nil {
		return f, err
	}
	r.Magic("signature", magic)
	start := int64(r.U16("offset of the first block"))
	r.Check(start >= headerSize, "%d lies inside the header", start)
	if version := r.U16("version"); r.U16("check") != checkOf(version) && r.Err() == nil {
		src.Warn("the header's check does not match its version")
	}
	r.Goto("first block", start)
	var err error
	for count, ended := 0, false; !ended && err == nil && r.Remaining() > 0; count++ {
		if count > src.Limits().Members {
			return f, fault.OverLimit("more than %d blocks", src.Limits().Members)
		}
		r.Group("block", func() {
			kind := r.U8("type")
			ended = kind == blockEnd
			if ended || !r.Check(kind <= blockNewSound, "there is no type %d", kind) {
				return
			}
			size := int64(r.U24("size"))
			if size > r.Remaining() && r.Err() == nil {
				err = fault.DamagedAt("block size", r.Offset()-3, "it is %d, and the file has %d bytes left", size, r.Remaining())
			}
			err = fault.Join(err, f.add(src, kind, r.Section("body", min(size, r.Remaining()))))
		})
	}
	if err == nil && r.Err() == nil {
		src.EndsAt(r.Offset())
	}
	if f.inRepeat && err == nil && r.Err() == nil {
		src.Warn("a repeat has no end, so it plays once")
		f.passages[len(f.passages)-1].repeats = 0
	}
	return f, fault.Join(err, r.Err())
}

func checkOf(version uint16) uint16 { return 0x1234 + ^version }

func rateOf(timeConstant uint8) int { return 1_000_000 / (256 - int(timeConstant)) }

func (f *file) add(src *format.Source, kind uint8, r *binio.Reader) (err error) {
	switch kind {
	case blockSound:
		s := settings{rate: rateOf(r.U8("time constant")), channels: 1}
		number := r.U8("codec")
		if f.extended != nil {
			s, f.extended = *f.extended, nil
		} else {
			s.codec, err = codecOf(uint16(number))
		}
		return f.begin(s, r, err)
	case blockNewSound:
		s := settings{rate: int(r.U32("rate"))}
		r.Check(s.rate > 0 && s.rate <= maxRate, "it is %d hertz", s.rate)
		bits := r.U8("bits a sample")
		s.channels = int(r.U8("channels"))
		r.Check(s.channels > 0 && s.channels <= maxChannels, "there are %d", s.channels)
		s.codec, err = codecOf(r.U16("codec"))
		if s.codec == unsigned8 && bits == 16 {
			src.Warn("a block of 16 bits names the 8-bit codec, and is read as 16-bit")
			s.codec = signed16
		}
		r.Skip("reserved", 4)
		f.newBlocks = true
		return f.begin(s, r, err)
	case blockExtended:
		constant := int(r.U16("time constant"))
		s := new(settings)
		s.codec, err = codecOf(uint16(r.U8("codec")))
		s.channels = int(r.U8("channels less one")) + 1
		s.rate = 256_000_000 / (s.channels * (0x10000 - constant))
		r.Check(s.channels <= maxChannels && s.rate <= maxRate, "%d channels at %d hertz", s.channels, s.rate)
		f.extended = s
		return err
	case blockMore:
		if r.Check(f.current.codec != nil, "it continues a sound, and none has begun") {
			f.extend(r.Bytes("samples", r.Remaining()))
		}
		return nil
	case blockText:
		f.texts = append(f.texts, r.Padded("text", r.Remaining()))
		return nil
	}
	f.open = nil
	return f.direct(kind, r)
}

// direct takes the blocks that say how to play the sound.
func (f *file) direct(kind uint8, r *binio.Reader) error {
	switch kind {
	case blockSilence:
		length := int64(r.U16("samples less one")) + 1
		if rate := rateOf(r.U8("time constant")); r.Err() == nil {
			f.append(&run{settings: settings{rate: rate, channels: 1}, silent: length})
		}
	case blockMarker:
		f.markers = append(f.markers, strconv.Itoa(int(r.U16("marker"))))
	case blockRepeat:
		if f.inRepeat {
			return fault.Unsupported("a repeat inside a repeat, at offset %d", r.Offset())
		}
		f.passages, f.inRepeat = append(f.passages, passage{repeats: int(r.U16("repeats"))}), true
	case blockRepeatEnd:
		f.passages, f.inRepeat = append(f.passages, passage{}), false
	}
	return nil
}

func (f *file) begin(s settings, r *binio.Reader, err error) error {
	if err != nil || r.Err() != nil {
		return err
	}
	if s.codec.adpcm != nil && s.channels > 1 {
		return fault.Unsupported("ADPCM in %d channels", s.channels)
	}
	f.current, f.open = s, &run{settings: s, data: r.Bytes("samples", r.Remaining())}
	f.append(f.open)
	return nil
}

// extend joins blocks, as a frame may lie across two of them.
func (f *file) extend(data []byte) {
	if f.open == nil {
		f.open = &run{settings: f.current, continues: true}
		f.append(f.open)
	}
	f.open.data = append(f.open.data, data...) // the reader's slices have no spare room, so this copies
}

func (f *file) append(r *run) {
	r.markers, f.markers = f.markers, nil
	last := &f.passages[len(f.passages)-1]
	last.runs = append(last.runs, r)
}

func (f *file) runs(yield func(*run) bool) {
	for _, p := range f.passages {
		for _, r := range p.runs {
			if !yield(r) {
				return
			}
		}
	}
}

// first returns the settings of the first sound. A file of silence alone counts as 8-bit, and an empty one has no rate.
func (f *file) first() settings {
	s := settings{channels: 1, codec: unsigned8}
	for r := range f.runs {
		if r.codec != nil {
			return r.settings
		}
		s.rate = r.rate
	}
	return s
}
