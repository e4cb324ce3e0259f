package archive

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Gzip is a gzip file, as a container of one member.
var Gzip = &format.Format{
	ID:       "gzip",
	Title:    "Gzip file",
	Kind:     media.KindArchive,
	Evidence: format.Verified,
	Probe: func(src *format.Source) format.Match {
		const reservedFlags = 0xE0
		return format.MatchIf(src.Has(0, "\x1F\x8B\x08") && src.Size() >= 18 && src.Head()[3]&reservedFlags == 0, format.Certain)
	},
	Members: gzipMembers,
	Verify:  format.Checks{Sums: "their CRCs"},
	Write:   format.Writers{Container: format.ReplacingOnly(rewriteGzip)},
}

// Zlib is a bare zlib stream, as a container of one member.
var Zlib = &format.Format{
	ID:       "zlib",
	Title:    "Zlib stream",
	Kind:     media.KindArchive,
	Evidence: format.Verified,
	Probe:    probeZlib,
	Members:  zlibMembers,
	Verify:   format.Checks{Sums: "their checksums"},
	Write:    format.Writers{Container: format.ReplacingOnly(rewriteZlib)},
}

// probeZlib unpacks the head, since two bytes of header prove little.
func probeZlib(src *format.Source) format.Match {
	const deflate, enough = 8, 1 << 20
	head := src.Head()
	const methodAndWindowTop, usualStart = 0x8F, 0x78
	if len(head) < 8 || head[0]&methodAndWindowTop != deflate || binary.BigEndian.Uint16(head)%31 != 0 {
		return format.Match{}
	}
	packed := bytes.NewReader(head)
	stream, err := zlib.NewReader(packed)
	if err != nil {
		return format.Match{}
	}
	size, err := io.CopyN(io.Discard, stream, enough)
	rest := head[len(head)-packed.Len():]
	switch {
	case err == io.EOF: // its sum is right, but a pack may merely open with a stream
		return format.MatchIf(len(bytes.Trim(rest, "\x00")) == 0, format.Certain)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return format.MatchIf(size > 256 && head[0] == usualStart, format.Likely)
	}
	return format.MatchIf(err == nil, format.Likely)
}

// An inflater opens a stream. It reads no further than the stream's end.
type inflater func(*bufio.Reader) (io.Reader, error)

func openZlib(packed *bufio.Reader) (io.Reader, error) { return zlib.NewReader(packed) }

func openGzip(packed *bufio.Reader) (io.Reader, error) {
	stream, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	stream.Multistream(false)
	return &gzipStreams{stream, packed}, nil
}

// gzipStreams joins streams that follow each other, and unlike the library stops quietly at padding.
type gzipStreams struct {
	*gzip.Reader
	packed *bufio.Reader
}

func (g *gzipStreams) Read(p []byte) (int, error) {
	n, err := g.Reader.Read(p)
	if err != io.EOF {
		return n, err
	}
	if next, _ := g.packed.Peek(2); string(next) != "\x1F\x8B" {
		return n, io.EOF
	}
	err = g.Reset(g.packed)
	g.Multistream(false)
	return n, err
}

// measure unpacks a stream to learn its size, and where in the file it ends.
func measure(src *format.Source, open inflater) (size, end int64, err error) {
	file := io.NewSectionReader(src, 0, src.Size())
	packed, most := bufio.NewReader(file), src.Limits().Unpacked(src.Size())
	stream, err := open(packed)
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(stream, most+1))
	}
	read, _ := file.Seek(0, io.SeekCurrent)
	switch {
	case size > most:
		return 0, 0, fault.OverLimit("it unpacks to more than %d bytes", most)
	case err != nil:
		return size, 0, fault.Damaged("unpacking stopped after %d bytes: %w", size, err)
	}
	return size, read - int64(packed.Buffered()), nil
}

func onlyMember(src *format.Source, name string, open inflater) ([]format.Member, error) {
	size, end, err := measure(src, open)
	if err != nil && size == 0 {
		return nil, err
	}
	rest := make([]byte, min(src.Size()-end, format.HeadSize))
	src.ReadAt(rest, end) // what cannot be read counts as padding
	if err == nil && len(bytes.Trim(rest, "\x00")) > 0 {
		src.Warn("%d bytes follow the stream, and are no part of its member", src.Size()-end)
	}
	unpack := func(dst io.Writer) error {
		stream, err := open(bufio.NewReader(io.NewSectionReader(src, 0, src.Size())))
		if err != nil {
			return err
		}
		return format.CopyExactly(dst, io.LimitReader(stream, size), size)
	}
	member := format.Member{Path: []string{name}, Size: size, Err: err, Salvage: unpack}
	member.Open = func() (io.ReaderAt, error) { return spooled(size, unpack) }
	return []format.Member{member}, nil
}

// unnamed is the name of a member that its file does not name.
const unnamed = "content"

func zlibMembers(src *format.Source) ([]format.Member, error) {
	return onlyMember(src, unnamed, openZlib)
}

func gzipMembers(src *format.Source) ([]format.Member, error) {
	header, err := gzipHeader(src)
	if err != nil {
		return nil, err
	}
	name := strings.Trim(path.Base(strings.ReplaceAll(header.Name, `\`, "/")), "./")
	if name == "" && src.HasEnding(".gz") {
		name = src.Stem()
	}
	members, err := onlyMember(src, cmp.Or(name, unnamed), openGzip)
	if len(members) > 0 && header.ModTime.Unix() > 0 {
		members[0].ModTime = header.ModTime
	}
	return members, err
}

func gzipHeader(src *format.Source) (gzip.Header, error) {
	stream, err := gzip.NewReader(io.NewSectionReader(src, 0, src.Size()))
	if err != nil {
		return gzip.Header{}, fault.Damaged("the gzip header cannot be read: %w", err)
	}
	return stream.Header, nil
}

func rewriteGzip(w *format.Writing, replaced map[int]format.Member) error {
	header, err := gzipHeader(w.Original)
	if err != nil {
		return err
	}
	stream, _ := gzip.NewWriterLevel(w, gzip.BestCompression)
	stream.Header = header
	return rewrite(w, replaced, stream, openGzip)
}

func rewriteZlib(w *format.Writing, replaced map[int]format.Member) error {
	stream, _ := zlib.NewWriterLevel(w, zlib.BestCompression)
	return rewrite(w, replaced, stream, openZlib)
}

// rewrite packs the new member, and keeps what followed the old stream.
func rewrite(w *format.Writing, replaced map[int]format.Member, stream io.WriteCloser, open inflater) error {
	member, changed := replaced[0]
	if !changed {
		return w.Keep(0, w.Original.Size())
	}
	_, end, err := measure(w.Original, open)
	if err != nil {
		return err
	}
	if err := cmp.Or(member.CopyTo(stream), stream.Close()); err != nil {
		return err
	}
	return w.Keep(end, w.Original.Size()-end)
}
