// Package media holds what Trowel's decoders give, whatever the format:
// pictures, sounds, movies, models, texts and tables.
//
// Sounds and movies are read on demand, so their length costs no memory.
// Their readers share one rule: a value that comes together with an error
// stands in for damaged data, and reading may go on.
//
// Later releases may add fields to any struct, so build them with keyed fields.
package media

// Kind says what a file or a part holds.
type Kind string

// The kinds. The last three describe files, and no Media has them. Later releases may add kinds.
const (
	KindImage   Kind = "image"
	KindSound   Kind = "sound"
	KindMovie   Kind = "movie"
	KindModel   Kind = "model"
	KindText    Kind = "text"
	KindTable   Kind = "table"
	KindArchive Kind = "archive"
	KindFolder  Kind = "folder"
	KindOther   Kind = "other"
)

// Media is a pointer to one of this package's types. Later releases may add types.
type Media interface {
	// Kind says which of the types it is.
	Kind() Kind
}

// Text is text in UTF-8 whose lines end in "\n".
type Text struct {
	Content string
	// Source is the decompiled program, where Content is the listing of one.
	Source string
}

// Kind returns KindText.
func (*Text) Kind() Kind { return KindText }

// A Table is rows of values under named columns.
type Table struct {
	Columns []string
	// Rows hold one value a column: a string, a number, a bool or nil.
	Rows [][]any
}

// Kind returns KindTable.
func (*Table) Kind() Kind { return KindTable }
