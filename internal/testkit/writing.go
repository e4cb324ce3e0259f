package testkit

import (
	"context"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Written is what one of a format's writers made and said.
type Written struct {
	Data []byte
	format.Report
	Extras []format.Extra
}

// Writing runs write with settings given as KEY=VALUE. original may be nil.
func Writing(f *format.Format, original *format.Source, write func(*format.Writing) error, settings ...string) (Written, error) {
	w := format.NewWriting(context.Background(), f, nil, settingsOf(settings))
	if original != nil {
		w.Name = original.Name()
	}
	data, err := w.Embedded(original, write)
	return Written{data, w.Report, w.Extras}, err
}

// Encode writes m in place of the first part of original, or afresh if that is nil.
func Encode(f *format.Format, original *format.Source, m media.Media, settings ...string) (Written, error) {
	edit := format.EditOf(0, m)
	if original == nil {
		edit.Part = format.WholeFile
	}
	return EncodeEdits(f, original, []format.Edit{edit}, settings...)
}

// EncodeEdits is Encode of any edits.
func EncodeEdits(f *format.Format, original *format.Source, edits []format.Edit, settings ...string) (Written, error) {
	return Writing(f, original, func(w *format.Writing) error { return f.Write.Encode(w, edits) }, settings...)
}

// FileEdit returns an edit of files that the format reads by itself.
func FileEdit(part int, files ...*format.Source) format.Edit {
	edit := format.Edit{Part: part}
	edit.Import = func() (media.Media, error) { return nil, fault.Unsupported("it is no picture, sound or text") }
	edit.Name, _, _ = strings.Cut(files[0].Name(), ".")
	for _, file := range files {
		edit.Files = append(edit.Files, format.EditedFile{Source: file, Changed: true})
	}
	return edit
}

// Rebuild writes a container with new bytes for the members at some indices.
func Rebuild(f *format.Format, original *format.Source, changed map[int][]byte, settings ...string) (Written, error) {
	listed, _ := f.Members(original)
	list := format.ListOf(listed, format.Kept)
	for i, data := range changed {
		list[i] = format.Entry{Member: format.MemberOf(listed[i].SlashPath(), data), Fate: format.Replaced}
	}
	return Writing(f, original, func(w *format.Writing) error { return f.Write.Container(w, list) }, settings...)
}

// Pack writes a new container.
func Pack(f *format.Format, members []format.Member, settings ...string) (Written, error) {
	return Writing(f, nil, func(w *format.Writing) error { return f.Write.Container(w, format.ListOf(members, format.Added)) }, settings...)
}
