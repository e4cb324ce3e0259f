package po

import (
	"bytes"
	"slices"
	"testing"
)

// FuzzRoundTrip holds that a catalogue keeps its entries when it is read, written and read again.
func FuzzRoundTrip(f *testing.F) {
	f.Add([]byte("# mine\n#, fuzzy\nmsgctxt \"a@1\"\nmsgid \"one\\n\"\n\"two\"\nmsgstr \"caf\\xE9 \\101\"\n"))
	f.Add([]byte("msgid \"\"\nmsgstr \"Language: de\\n\"\n\n#~ msgid \"é\"\r\n#~ msgstr \"\\\"\"\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := Read(data)
		if err != nil {
			return
		}
		first.Comments = nil
		first.Header = []Field{{"Content-Type", "text/plain; charset=UTF-8"}}
		var written bytes.Buffer
		first.Write(&written)
		second, err := Read(written.Bytes())
		same := func(a, b Entry) bool {
			return a.Context == b.Context && a.ID == b.ID && a.Translation == b.Translation && a.Obsolete == b.Obsolete &&
				slices.Equal(a.Flags, b.Flags) && len(a.Comments) == len(b.Comments)
		}
		if err != nil || !slices.EqualFunc(first.Entries, second.Entries, same) {
			t.Errorf("%+v is written as %q, which gives %+v and %v", first.Entries, written.Bytes(), second, err)
		}
	})
}
