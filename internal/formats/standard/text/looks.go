package text

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// Looks reports whether the start of a file could be text.
func Looks(head []byte) bool {
	if startsUTF16(head) {
		return looksLikeUTF16(head)
	}
	head = bytes.TrimSuffix(bytes.TrimRight(head, "\x1A"), []byte{0})
	ascii := 0
	for _, b := range head {
		if isControl(rune(b)) {
			return false
		}
		if b < utf8.RuneSelf {
			ascii++
		}
	}
	// Unsigned samples and flat pictures have no control bytes either, but they have no spaces or line ends.
	spaced := bytes.ContainsAny(head, " \t\n\r") && 20*ascii > len(head)
	short := len(head) < 256 && utf8.Valid(head)
	return len(head) > 0 && (spaced || short) && !arePixels(head)
}

// startsUTF16 wants a byte-order mark, and then a character of Latin-1.
func startsUTF16(head []byte) bool {
	if len(head) < 4 {
		return false
	}
	mark := string(head[:2])
	return mark == "\xFF\xFE" && head[2] >= '\t' && head[3] == 0 || mark == "\xFE\xFF" && head[2] == 0 && head[3] >= '\t'
}

// looksLikeUTF16 looks beyond the mark, which is also how a run of a packed picture starts.
func looksLikeUTF16(head []byte) bool {
	decoded, _ := marks[string(head[:2])].NewDecoder().Bytes(head[:len(head)&^1])
	body := strings.TrimRight(string(decoded), endOfFile+"\uFFFD") // the head may end in half a pair
	return !strings.ContainsFunc(body, func(r rune) bool { return isControl(r) || r == utf8.RuneError })
}

func isControl(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\f\r\x1B", r) }

// arePixels tells a picture whose bytes all happen to be printable: it has no lines, and is smooth or has no words.
func arePixels(head []byte) bool {
	const fewest, manyWords = 64, 512
	if len(head) < fewest || hasLines(head) {
		return false
	}
	return isSmooth(head) || hasRuns(head) || len(head) >= manyWords && !hasWords(head)
}

// hasLines reports whether line ends come as often as in a source file or a table, or in pairs as only DOS makes them.
func hasLines(head []byte) bool {
	const shortest, longest = 4, 200 // on average
	feeds, returns := bytes.Count(head, []byte("\n")), bytes.Count(head, []byte("\r"))
	if feeds > 0 && feeds == bytes.Count(head, []byte("\r\n")) && returns <= feeds+1 {
		return true
	}
	ends := max(feeds, returns)
	return ends > 1 && len(head) >= shortest*ends && len(head) <= longest*ends
}

// isSmooth reports whether most bytes, in some channel of a pixel of up to four, are near their neighbour's.
// Digits, spaces and rules repeat in text too, as do the first bytes of Japanese and Russian letters.
func isSmooth(head []byte) bool {
	repeated := " \r\n"
	if utf8.Valid(head) {
		repeated += "0123456789,.-=*"
	}
	for size := 1; size <= 4; size++ {
		for channel := range size {
			near := 0
			for at := channel + size; at < len(head); at += size {
				b := head[at]
				repeatsInText := strings.IndexByte(repeated, b) >= 0 || b >= utf8.RuneSelf && size > 1
				if step := int8(b - head[at-size]); step >= -2 && step <= 2 && !repeatsInText {
					near++
				}
			}
			if 3*near*size > 2*len(head) {
				return true
			}
		}
	}
	return false
}

// hasRuns reports whether 16-bit pixels often equal the one before, as letters of two bytes do not.
func hasRuns(head []byte) bool {
	equal := 0
	for at := 2; at+2 <= len(head); at += 2 {
		if head[at] != head[at+1] && bytes.Equal(head[at:at+2], head[at-2:at]) {
			equal++
		}
	}
	return 5*equal > len(head)/2 && !utf8.Valid(head)
}

// hasWords reports whether separators or small letters come more often than by chance, or the script is one that needs none.
func hasWords(head []byte) bool {
	separators, small, wide := 0, 0, 0
	for _, b := range head {
		if strings.IndexByte(" \n\r,\"<", b) >= 0 {
			separators++
		} else if b >= utf8.RuneSelf {
			wide++
		} else if b >= 'a' && b <= 'z' {
			small++
		}
	}
	return 14*separators > len(head) || 2*small > len(head) || 3*wide > len(head)
}
