package elf

import (
	"bytes"

	"github.com/trowel/trowel/internal/format"
)

// reportLeftover allows for what the SDK's tools put after the last section: a copyright text, and a signature.
func (f *file) reportLeftover(src *format.Source) {
	const longestNotice, signatureSize = 1024, 128
	r := src.BigEndian().Trace(nil)
	r.Goto("end", min(f.end, src.Size()))
	end, rest := f.end, r.Peek(min(r.Remaining(), longestNotice))
	if notice := bytes.TrimLeft(rest, "\x00"); bytes.HasPrefix(notice, []byte("Copyright")) {
		after := bytes.TrimLeftFunc(notice, func(c rune) bool { return c == '\n' || c >= ' ' && c <= '~' })
		end += int64(len(rest) - len(after) + 1)
	}
	if f.isSigned() {
		end += signatureSize
	}
	src.EndsAt(end)
}
