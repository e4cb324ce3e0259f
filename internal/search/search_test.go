package search

import (
	"bytes"
	"io"
	"testing"
)

// FuzzScan holds that the anchor only saves time: a search without it finds the same.
func FuzzScan(f *testing.F) {
	f.Add("(?i)he+l(lo)?", []byte("\x00HEEL\xffhello\n"))
	f.Add("41 ?? 43", []byte("AABCC"))
	f.Fuzz(func(t *testing.T, pattern string, data []byte) {
		p, err := Hex(pattern)
		if err != nil {
			p, err = Text(pattern, false, false, "")
		}
		if err != nil || bytes.ContainsAny(append(data, pattern...), "\u212A\u017F\uFFFD") { // which match K, S and any stray byte
			return
		}
		count := func() (n int) {
			s := scanner{Pattern: p}
			s.scan(t.Context(), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), func(int64, string) bool {
				n++
				return true
			})
			return n
		}
		anchored := count()
		p.anchor, p.anchorAt = nil, 0
		if count() != anchored {
			t.Errorf("%d matches with the anchor, and %d without", anchored, count())
		}
	})
}
