// Package compressed reads and writes files that the compression folio of the 3DO or the M2 has packed.
package compressed

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/lzss"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is a stream of LZSS, bare or after one word, as a container of one member.
var Format = &format.Format{
	ID:       "lzss",
	Title:    "File packed by the compression folio",
	Kind:     media.KindArchive,
	Evidence: format.Documented,
	Probe:    probe,
	Describe: func(src *format.Source) (format.Facts, error) {
		s := locate(src)
		return format.Facts{"dialect": dialectNames[s.dialect], "unpacked_size": s.size()}, nil
	},
	Members: members,
	Write:   format.Writers{Container: format.ReplacingOnly(rewrite)},
}

var dialectNames = map[lzss.Dialect]string{lzss.ThreeDO: "3do", lzss.M2: "m2"}

const (
	wordSize = 4
	slack    = 2 * wordSize // the compressors' padding, of input and output alike
)

// A stream is one way to read the file.
type stream struct {
	lzss.Extent
	dialect lzss.Dialect
	start   int64
	word    int64 // what stands before it, if it starts after a word
}

func (s stream) end() int64 { return s.start + s.Packed }

// sized reports whether the word before the stream is its unpacked size.
func (s stream) sized() bool {
	return s.start > 0 && s.Ended && s.word <= s.Unpacked && s.Unpacked-s.word < slack
}

// size is that of the content. Without a stated one, a last partial word is dropped, as the consoles drop it.
func (s stream) size() int64 {
	if s.sized() {
		return s.word
	}
	return s.Unpacked / wordSize * wordSize
}

// locate tries both dialects at both starts, and returns the one that gets furthest. Most files fail in their first bytes.
func locate(src *format.Source) (best stream) {
	head := src.Head()
	for _, start := range []int64{0, wordSize} {
		for _, dialect := range []lzss.Dialect{lzss.ThreeDO, lzss.M2} {
			if int64(len(head)) <= start {
				continue
			}
			s := stream{dialect: dialect, start: start, Extent: lzss.Measure(dialect, bytes.NewReader(head[start:]))}
			if s.Cut && src.Size() > int64(len(head)) {
				s.Extent = lzss.Measure(dialect, bufio.NewReader(io.NewSectionReader(src, start, src.Limits().MemberBytes)))
			}
			if start > 0 {
				s.word = int64(binary.BigEndian.Uint32(head))
			}
			if s.sized() && s.word > 0 {
				return s
			}
			if s.Unpacked > 0 && s.reach(src) > best.reach(src) {
				best = s
			}
		}
	}
	return best
}

// reach ranks a stream that ends with the file above any other.
func (s stream) reach(src *format.Source) int64 {
	if s.fills(src) {
		return src.Size() + 1
	}
	return s.end()
}

func (s stream) fills(src *format.Source) bool { return s.Ended && src.Size()-s.end() < slack }

// probe wants the stream to copy something at least once, as a file of nothing but set bits and then zeros would
// pass for literals and an end mark.
func probe(src *format.Source) format.Match {
	const shortest = 32
	if src.Size() < shortest {
		return format.Match{}
	}
	s := locate(src)
	sized := s.sized() && s.word >= shortest
	if sized && s.fills(src) {
		return format.Match{Score: format.Likely}
	}
	return format.MatchIf(sized || s.fills(src) && s.Matches > 0, format.Generic-1)
}

func members(src *format.Source) ([]format.Member, error) {
	s := locate(src)
	size, lost := s.size(), s.damage()
	if size == 0 {
		return nil, fault.Join(fault.Damaged("it is LZSS of neither dialect, or holds nothing"), lost)
	}
	if err := src.Limits().CheckMemory("the content", size); err != nil {
		return nil, err
	}
	if s.sized() {
		src.BigEndian().U32("unpacked size")
	} else if s.start > 0 && s.Ended {
		word := src.BigEndian().U32("unknown word")
		src.Warn("the word before the packed data is %#x, which is not the content's size of %d", word, size)
	}
	src.Explain("packed data", s.start, s.Packed)
	if s.Ended && !s.fills(src) {
		src.EndsAt(s.end())
	}
	return []format.Member{{Path: []string{"content"}, Size: size, Err: lost, Open: func() (io.ReaderAt, error) {
		packed, err := src.Slice(s.start, s.Packed).Bytes()
		if err != nil {
			return nil, err
		}
		content, _ := lzss.DecodeAll(s.dialect, packed, int(s.Unpacked)) // the member has the error
		return bytes.NewReader(content[:min(int64(len(content)), size)]), nil
	}}}, nil
}

func (s stream) damage() error {
	switch {
	case s.Ended:
		return nil
	case s.Cut:
		return fault.DamagedAt("packed data", s.end(), "it stops without an end mark")
	}
	return fault.DamagedAt("packed data", s.end(), "a match reaches back before the start of the content")
}

// rewrite keeps the dialect, the word before the stream, and what followed it.
func rewrite(w *format.Writing, replaced map[int]format.Member) error {
	member, changed := replaced[0]
	if !changed {
		return w.Keep(0, w.Original.Size())
	}
	s := locate(w.Original)
	if err := s.damage(); err != nil {
		return err
	}
	content, err := w.Bytes(member)
	if err != nil {
		return err
	}
	word := w.Original.Head()[:s.start]
	if s.sized() {
		word = binary.BigEndian.AppendUint32(nil, uint32(len(content)))
	} else if len(content)%wordSize != 0 {
		w.Warn("the file holds whole words, so zeros fill up the content's %d bytes", len(content))
	}
	if err := fault.Join(w.Put(word), w.Put(lzss.Encode(s.dialect, content))); err != nil || s.fills(w.Original) {
		return err
	}
	rest := binio.RoundUp(s.end(), wordSize)
	return w.Keep(rest, w.Original.Size()-rest)
}
