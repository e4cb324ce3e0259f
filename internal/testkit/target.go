package testkit

import (
	"io"
	"slices"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/spool"
)

// Files are the outputs of an asset called "a", by suffix.
type Files map[string][]byte

// File implements format.Output.
func (f Files) File(suffix string, write func(io.WriteSeeker) error) error {
	return spool.Through(write, func(content *io.SectionReader) (err error) {
		f[suffix], err = io.ReadAll(content)
		return err
	})
}

// Link implements format.Output.
func (Files) Link(suffix string) string { return "a" + suffix }

// Target returns what one of a format's own targets writes.
func Target(f *format.Format, id string, src *format.Source) (Files, error) {
	files := Files{}
	return files, f.Targets[slices.IndexFunc(f.Targets, func(t format.Target) bool { return t.ID == id })].Write(src, files)
}
