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
	// bytesShown is the least that is shown of a match of bytes.
	bytesShown = 16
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
		if fits && !found(at, fmt.Sprintf("% x", data[at:min(at+max(len(s.bytes), bytesShown), len(data))])) {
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
		line, offsets := s.decode(data[start:end], haystack[start:])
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

// decode gives the text of a line, and for each of its bytes and its end the offset in the line, or nil where those are the same.
// haystack starts with the line, in the letter case of the anchor.
func (s *scanner) decode(line, haystack []byte) (string, []int32) {
	if s.characters.IsUTF8() {
		return string(line), nil
	}
	const telling = 3 // bytes; fewer would often be the second half of another character
	anchorStarts := func(at int) bool { return len(s.anchor) >= telling && bytes.HasPrefix(haystack[at:], s.anchor) }
	var text strings.Builder
	offsets := make([]int32, 0, len(line)+1)
	for at := 0; at < len(line); {
		r, size := s.characters.Next(line[at:])
		// A stray byte before a text must not swallow its first letter.
		if size == 0 || size == 2 && anchorStarts(at+1) && !anchorStarts(at) {
			r, size = utf8.RuneError, 1
		}
		text.WriteRune(r)
		for len(offsets) < text.Len() {
			offsets = append(offsets, int32(at))
		}
		at += size
	}
	return text.String(), append(offsets, int32(len(line)))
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
