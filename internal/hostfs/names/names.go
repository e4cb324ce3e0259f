// Package names makes names from game files safe to show, to type in a path and to create on any host.
// What cannot stay is written as %XX, byte by byte.
package names

import (
	"fmt"
	"hash/crc32"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Printable escapes what would drive a terminal: control characters, direction overrides and bytes that are not UTF-8.
func Printable(text string) string { return escape(text, "") }

// InTree returns a name that is printable and is exactly one element of a path.
func InTree(name string) string {
	switch name {
	case "":
		return "%00"
	case ".", "..":
		return strings.Repeat("%2E", len(name))
	}
	return escape(name, `/\`)
}

// maxOnHost leaves room for suffixes within the 255 bytes that file systems allow.
const maxOnHost = 200

var windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// OnHost returns a name that Linux, macOS and Windows can all create, so that output is the same everywhere.
func OnHost(name string) string {
	name = escape(InTree(name), `:*?"<>|`)
	if len(name) > maxOnHost {
		ending := path.Ext(name)
		if len(ending) > 16 {
			ending = ""
		}
		kept := strings.ToValidUTF8(name[:maxOnHost-9-len(ending)], "")
		name = fmt.Sprintf("%s-%08x%s", kept, crc32.ChecksumIEEE([]byte(name)), ending)
	}
	if last := len(name) - 1; name[last] == '.' || name[last] == ' ' {
		name = fmt.Sprintf("%s%%%02X", name[:last], name[last])
	}
	mayBeDevice := strings.ContainsRune("cpanlCPANL", rune(name[0])) // which saves most names the slower match
	if mayBeDevice && windowsDevice.MatchString(name) {
		name = fmt.Sprintf("%%%02X%s", name[0], name[1:])
	}
	return name
}

// FromHost is the reverse of OnHost. A name that OnHost would not have made, such as "50%25off", stays as it is.
func FromHost(name string) string {
	if original, err := url.PathUnescape(name); err == nil && original != name && OnHost(Literal(original)) == name {
		return original
	}
	return name
}

// Literal escapes the percent signs of a name that FromHost would otherwise take for an escaped one.
func Literal(name string) string {
	if FromHost(name) == name {
		return name
	}
	return strings.ReplaceAll(name, "%", "%25")
}

func escape(text, also string) string {
	var safe strings.Builder
	copied := 0
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		notUTF8 := r == utf8.RuneError && size == 1
		turnsText := r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r)
		if notUTF8 || turnsText || unicode.IsControl(r) || strings.ContainsRune(also, r) {
			safe.WriteString(text[copied:at])
			for _, b := range []byte(text[at : at+size]) {
				fmt.Fprintf(&safe, "%%%02X", b)
			}
			copied = at + size
		}
		at += size
	}
	if copied == 0 {
		return text
	}
	return safe.String() + text[copied:]
}

// Fold returns the form in which names that differ only in letter case or in Unicode form are equal, as they are on macOS.
func Fold(name string) string { return strings.ToLower(strings.ToUpper(norm.NFC.String(name))) }

// Numbered returns the nth name of those that collide: "a~2.png" for "a.png". The ending stays, so the file still opens.
func Numbered(name string, n int) string {
	if n < 2 {
		return name
	}
	ending := path.Ext(name)
	if ending == path.Base(name) {
		ending = ""
	}
	return strings.TrimSuffix(name, ending) + "~" + strconv.Itoa(n) + ending
}

// A Set hands out names that differ from each other. The zero value compares exactly.
type Set struct {
	IgnoreCase bool
	last       map[string]int // the number given last, which keeps a thousand equal names linear
}

// Take returns name, or a numbered form of it if it is taken.
func (s *Set) Take(name string) string {
	if s.last == nil {
		s.last = make(map[string]int)
	}
	key := s.key(name)
	for {
		s.last[key]++
		n := s.last[key]
		if n == 1 {
			return name
		}
		if numbered := Numbered(name, n); !s.Has(numbered) {
			s.last[s.key(numbered)] = 1
			return numbered
		}
	}
}

// Has reports whether name is taken.
func (s *Set) Has(name string) bool { return s.last[s.key(name)] > 0 }

func (s *Set) key(name string) string {
	if s.IgnoreCase {
		return Fold(name)
	}
	return name
}
