package format

import "io"

// Writers are the ways in which a format is written.
type Writers struct {
	// Encode writes a file that holds the edits: like w.Original, or afresh if that is nil. There is at least one edit.
	Encode func(w *Writing, edits []Edit) error
	// Editable names the targets that Encode takes back best.
	// If it is nil, they are png for a picture, txt for a text, and wav for a sound or a movie.
	Editable []string
	// Suits reports whether a game that reads the original can be trusted to read another file of the format, which then goes in
	// without being encoded. If it is nil, all do, but for a sound of another codec, rate or number of channels.
	Suits func(original, other *Source) bool

	// Container writes a container from its whole new list: like w.Original, or afresh if that is nil.
	Container func(w *Writing, list List) error
	// Packs says that Container can do without an original.
	Packs bool
	// Shape says what a container comes out as.
	Shape Shape
	// SheetName returns the name of a Sheet's main file, given the name that the user asked for.
	SheetName func(output string) string
	// Track returns the one file of a Sheet that a list changes, to make a patch for.
	Track func(w *Writing, list List) (*ChangedFile, error)
}

// A ChangedFile is a file as it was, and the way to write it as it is to be.
type ChangedFile struct {
	Name  string
	Old   *io.SectionReader
	Write func(io.WriteSeeker) error
}

// A Patching is an output that compares what it gets with the original, and so need not be given what stays in its place.
type Patching interface {
	// Unchanged stands for writing so many bytes as the original file has them at the same offset.
	Unchanged(size int64) error
}

// A Shape is what a container comes out as when it is written.
type Shape int

// The shapes.
const (
	OneFile   Shape = iota
	DiscImage       // one file, which is too large to be written for every edit
	Sheet           // a small file, and others that Writing.Beside puts next to it
	Folder          // plain files, as the archive only carried a game to its user
)

// PackOrRebuild makes a Container function of one for a new file and one for an original.
func PackOrRebuild(pack func(*Writing, []Member) error, rebuild func(*Writing, List) error) func(*Writing, List) error {
	return func(w *Writing, list List) error {
		if w.Original == nil {
			return pack(w, list.Added())
		}
		return rebuild(w, list)
	}
}

// ReplacingOnly makes the Container function of a format that can neither gain nor lose a member.
func ReplacingOnly(rebuild func(w *Writing, replaced map[int]Member) error) func(*Writing, List) error {
	return func(w *Writing, list List) error {
		if err := list.CheckSameMembers(); err != nil {
			return err
		}
		return rebuild(w, list.Replaced())
	}
}

// IsDisc reports whether the format is that of a disc image, a cue sheet or a CHD. f may be nil.
func (f *Format) IsDisc() bool {
	return f != nil && (f.Write.Shape == DiscImage || f.Write.Shape == Sheet)
}
