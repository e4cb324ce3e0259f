package executable

import (
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// NewSection returns the new bytes of a section, which must be as many as the old.
func NewSection(w *format.Writing, section format.Member, oldSize int64) ([]byte, error) {
	if section.Size != oldSize {
		return nil, fault.DoesNotFit("%s must keep its %d bytes, as the program holds addresses that depend on them, and it has %d",
			section.SlashPath(), oldSize, section.Size)
	}
	return w.Bytes(section)
}

// WarnOfSignature is for a program that has one.
func WarnOfSignature(w *format.Writing) {
	w.Warn("the program has a signature of its own, which this edit breaks")
}
