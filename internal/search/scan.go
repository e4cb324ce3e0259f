package search

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/binio"
)

const (
	pieceSize = 1 << 20
	// overlap is read on both sides of a piece, so that a match at its edge is seen whole.
	overlap = 4 * longestPattern
	// around is how many bytes of a long line are shown on each side of a match.
	around = 80
)

// A scanner searches bytes. It keeps its buffers from file to file.
type scanner struct {
	*Pattern
	buffer, lower []byte
}

// scan passes on each match by its offset, until found returns false.
func (s *scanner) scan(ctx context.Context, file *io.SectionReader, found func(offset int64, text string) bool) error {
	if s.buffer == nil {
		s.buffer = make([]byte, pieceSize+2*overlap)
	}
	for start, goOn := int64(0), true; start < file.Size() && goOn && ctx.Err() == nil; start += pieceSize {
		from := max(start-overlap, 0)
		data := s.buffer[:min(start+pieceSize+overlap, file.Size())-from]
		if err := binio.ReadFull(file, data, from); err != nil {
			return err
		}
		own := func(at int, text string) bool {
			if offset := from + int64(at); offset >= start && offset < start+pieceSize {
				goOn = found(offset, text)
			}
			return goOn
		}
		if s.text == nil {
			s.scanBytes(data, own)
		} else {
			s.scanText(data, own)
		}
	}
	return nil
}

func (s *scanner) scanBytes(data []byte, found func(int, string) bool) {
	for next := s.anchorAt; next < len(data); next++ {
		i := bytes.Index(data[next:], s.anchor)
		if i < 0 {
			return
		}
		next += i
		at := next - s.anchorAt
		fits := at+len(s.bytes) <= len(data)
		for i := 0; fits && i < len(s.bytes); i++ {
			fits = s.wild[i] || data[at+i] == s.bytes[i]
		}
		if fits && !found(at, fmt.Sprintf("% x", data[at:min(at+max(len(s.bytes), 16), len(data))])) {
			return
		}
	}
}

// scanText takes each run of bytes between control bytes for a line, and decodes those that hold the anchor.
func (s *scanner) scanText(data []byte, found func(int, string) bool) {
	haystack := data
	if s.folded {
		s.lower = lowerASCII(s.lower, data)
		haystack = s.lower
	}
	for next := 0; next < len(data); {
		i := bytes.Index(haystack[next:], s.anchor)
		if i < 0 {
			return
		}
		start, end := next+i, next+i
		for start > next && !endsRun(data[start-1]) {
			start--
		}
		for end < len(data) && !endsRun(data[end]) {
			end++
		}
		next = end + 1
		if start == end {
			continue
		}
		const telling = 3 // bytes; fewer would often be the second half of another character
		line, offsets := s.charset.decode(data[start:end], func(at int) bool {
			return len(s.anchor) >= telling && bytes.HasPrefix(haystack[start+at:], s.anchor)
		})
		for _, match := range s.text.FindAllStringIndex(line, -1) {
			at := match[0]
			if offsets != nil {
				at = int(offsets[at])
			}
			if match[1] > match[0] && !found(start+at, excerpt(line, match[0], match[1])) {
				return
			}
		}
	}
}

// excerpt returns a match with what is text around it, as far as a reader needs.
func excerpt(line string, start, end int) string {
	end = min(end, start+4*around)
	from, to := max(start-around, 0), min(end+around, len(line))
	for from < start && !utf8.RuneStart(line[from]) {
		from++
	}
	for end < to && !utf8.RuneStart(line[end]) {
		end++
	}
	before, after := line[from:start], line[end:to]
	if i := strings.LastIndexFunc(before, isNoText); i >= 0 {
		_, size := utf8.DecodeRuneInString(before[i:])
		before = before[i+size:]
	}
	if i := strings.IndexFunc(after, isNoText); i >= 0 {
		after = after[:i]
	}
	return strings.ReplaceAll(before+line[start:end]+after, "\t", " ")
}

func isNoText(r rune) bool { return r == utf8.RuneError || r >= 0x7F && r < 0xA0 }
