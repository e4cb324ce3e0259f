package datastream

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/lzss"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

const unpackedSizeAt = 12 // in the body of a DAT1 chunk

// A file is what JOIN, DATA or FMOD chunks carry in pieces.
type file struct {
	pieces        binio.Joined
	offset        int64 // of its first chunk's body
	ending, label string
	size          int64 // unpacked
	packed        bool
	count, wanted int // of pieces, where they are numbered
	err           error
}

func (f *file) take(r *binio.Reader, size int64) {
	at := r.Offset()
	r.Skip("data", size)
	if r.Err() == nil {
		f.pieces.Add(at, size)
		f.count++
	}
}

type fileTrack interface{ files() []*file }

// A carrier is a track of files.
type carrier struct{ all []*file }

func (*carrier) codec() string    { return "" }
func (t *carrier) files() []*file { return t.all }

// A serialCarrier has one file open at a time, whose pieces have no numbers.
type serialCarrier struct {
	carrier
	open *file // nil after damage, which may have cost a piece
}

// start opens a file at the field that gives its size.
func (t *serialCarrier) start(c chunk) {
	t.open = &file{offset: c.body.Offset(), ending: "bin", label: fmt.Sprintf("at %.1f s", c.time.Seconds())}
	t.open.size = int64(c.body.U32("total size"))
	t.all = append(t.all, t.open)
}

func (t *serialCarrier) takePiece(r *binio.Reader) {
	size := int64(r.U32("bytes here"))
	if r.Check(t.open != nil, "a piece of a file does not follow the one before it") {
		t.open.take(r, min(size, t.open.size-t.open.pieces.Size()))
	}
}

// A joinTrack is JOIN chunks.
type joinTrack struct{ serialCarrier }

func (t *joinTrack) add(c chunk) {
	r := c.body
	if c.afterGap {
		t.open = nil
	}
	switch kind := r.Tag("piece"); kind {
	case "JHDR":
		t.start(c)
		r.U32("memory type")
		if r.U32("compression") != 0 {
			t.open.err = fault.Unsupported("a compressed JOIN file")
		}
		if ending := strings.TrimSpace(c.subtype); ending != "" && binio.IsPrintable(c.subtype) {
			t.open.ending = strings.ToLower(ending)
		}
		t.takePiece(r)
	case "JDAT":
		t.takePiece(r)
	}
}

// A dataTrack is DATA chunks, whose files may take turns.
type dataTrack struct {
	carrier
	open map[uint32]*file // by signature
}

func (t *dataTrack) add(c chunk) {
	switch r := c.body; c.subtype {
	case "DAT1":
		f := &file{offset: r.Offset(), ending: "bin"}
		if user := r.Padded("user data", 8); binio.IsPrintable(user) {
			f.label = user
		}
		signature := r.U32("signature")
		f.size = int64(r.U32("unpacked size"))
		size := int64(r.U32("bytes here"))
		f.wanted = int(r.S32("pieces"))
		r.U32("memory type")
		switch method := r.Tag("compression"); method {
		case "3DOC":
			f.packed = true
		case "NONE":
		default:
			f.err = fault.Unsupported("the compression %q", method)
		}
		if t.open == nil {
			t.open = make(map[uint32]*file)
		}
		t.all, t.open[signature] = append(t.all, f), f
		f.take(r, size)
	case "DATn":
		f := t.open[r.U32("signature")]
		size := int64(r.U32("bytes here"))
		number := int(r.S32("piece number"))
		if r.Check(f != nil && number == f.count+1, "piece %d does not follow the one before it", number) {
			f.take(r, size)
		}
	}
}

// A moduleTrack is Immercenary's FMOD chunks.
type moduleTrack struct{ serialCarrier }

func (t *moduleTrack) add(c chunk) {
	if c.afterGap {
		t.open = nil
	}
	switch r := c.body; c.subtype {
	case "DHDR":
		r.U32("unused")
		t.start(c)
	case "DDAT":
		t.takePiece(r)
	default:
		r.Check(false, "%q is no kind of FMOD chunk", c.subtype)
	}
}

// keepUnknown gathers the chunks of a game's own type, whole, as one more file.
func (s *stream) keepUnknown(p storedChunk, body *binio.Reader) {
	f := s.unknown[p.tag]
	if f == nil {
		if !body.Check(len(s.unknown) < maxTracks, "it would be unknown type number %d, and the limit is %d", maxTracks+1, maxTracks) {
			return
		}
		f = &file{offset: p.offset, ending: "chunks", label: p.tag + " chunks"}
		s.unknown[p.tag] = f
		s.src.Warn("chunks of the unknown type %q are not played; they are a member, which extract writes", p.tag)
	}
	f.pieces.Add(p.offset, p.size)
	f.size += p.size
}

// files returns those of all tracks in stored order, and then the chunks of unknown types.
func (s *stream) files() (all []*file) {
	for _, t := range s.tracks {
		if carrier, ok := t.track.(fileTrack); ok {
			all = append(all, carrier.files()...)
		}
	}
	byOffset := func(a, b *file) int { return cmp.Compare(a.offset, b.offset) }
	slices.SortFunc(all, byOffset)
	return append(all, slices.SortedFunc(maps.Values(s.unknown), byOffset)...)
}

func members(src *format.Source) (list []format.Member, err error) {
	s := scan(src)
	for n, f := range s.files() {
		member := f.member(src)
		member.Path = []string{fmt.Sprintf("%04d.%s", n, f.ending)}
		list = append(list, member)
	}
	if len(list) == 0 { // whatever was lost is for the parts to tell
		return nil, nil
	}
	return list, s.losses.Err()
}

func (f *file) member(src *format.Source) format.Member {
	held := f.pieces.Size()
	m := format.Member{Label: f.label, Size: min(f.size, held), Err: f.err}
	m.Open = func() (io.ReaderAt, error) { return f.pieces.In(src), nil }
	switch {
	case f.err != nil:
	case f.count < f.wanted && f.packed:
		m.Size, m.Err = 0, fault.DamagedAt("file", f.offset, "only %d of its %d pieces are there", f.count, f.wanted)
	case f.packed:
		m.Size, m.Open = f.size, func() (io.ReaderAt, error) {
			data, _, err := f.unpack(src)
			return bytes.NewReader(data), err
		}
	case held < f.size:
		m.Err = fault.DamagedAt("file", f.offset, "only %d of its %d bytes are there", held, f.size)
	}
	return m
}

// unpack tries each dialect, as nothing says which console the stream is for. Only the right one ends at the stated size.
func (f *file) unpack(src *format.Source) ([]byte, lzss.Dialect, error) {
	if err := src.Limits().CheckMemory("a DATA block", max(f.size, f.pieces.Size())); err != nil {
		return nil, 0, err
	}
	packed := make([]byte, f.pieces.Size())
	if err := binio.ReadFull(f.pieces.In(src), packed, 0); err != nil {
		return nil, 0, err
	}
	for _, dialect := range []lzss.Dialect{lzss.M2, lzss.ThreeDO} {
		if data, err := lzss.Decode(dialect, packed, int(f.size)); err == nil && int64(len(data)) >= f.size {
			return data[:f.size], dialect, nil
		}
	}
	return nil, 0, fault.DamagedAt("file", f.offset, "neither dialect of LZSS unpacks it to its stated %d bytes", f.size)
}

// rebuild puts files back into their pieces, which keep their sizes, as the stream's timing rests on them.
func rebuild(w *format.Writing, changed map[int]format.Member) error {
	var patches []patch
	all := scan(w.Original).files()
	for _, n := range slices.Sorted(maps.Keys(changed)) {
		f := all[n]
		data, err := f.store(w, changed[n])
		if err != nil {
			return fmt.Errorf("%s: %w", changed[n].SlashPath(), err)
		}
		if f.packed {
			patches = append(patches, wordPatch(f.offset+unpackedSizeAt, uint32(changed[n].Size)))
		}
		for offset, size := range f.pieces.All() {
			size = min(size, int64(len(data)))
			patches, data = append(patches, patch{offset: offset, data: data[:size]}), data[size:]
		}
	}
	return applyPatches(w, patches)
}

// store returns what the pieces are to hold for a new content.
func (f *file) store(w *format.Writing, content format.Member) ([]byte, error) {
	if err := f.member(w.Original).Err; err != nil {
		return nil, err
	}
	if !f.packed && content.Size != f.size {
		return nil, fault.DoesNotFit("it has %d bytes, and a file in a stream must keep its %d", content.Size, f.size)
	}
	data, err := w.Bytes(content)
	if err != nil || !f.packed {
		return data, err
	}
	_, dialect, err := f.unpack(w.Original)
	if err != nil {
		return nil, err
	}
	data = lzss.Encode(dialect, data)
	spare := f.pieces.Size() - int64(len(data))
	if spare < 0 {
		return nil, fault.DoesNotFit("it packs to %d bytes, and the stream has room for %d", len(data), f.pieces.Size())
	}
	return append(data, make([]byte, spare)...), nil
}
