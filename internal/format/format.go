// Package format says what a format is: a descriptor whose functions read a
// Source and give facts, members and parts.
package format

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/trowel/trowel/internal/analysis/program"
	"github.com/trowel/trowel/media"
)

// A Format describes one file format. Only ID, Title, Kind and Evidence are required.
//
// Each function may return a result together with an error, which then says what was lost.
type Format struct {
	ID       string
	Title    string
	Kind     media.Kind
	Evidence Evidence
	Options  []Option

	// Probe scores a file cheaply. Without it, the format is used only where the user or a container names it.
	Probe func(*Source) Match
	// Describe reads the facts from the headers.
	Describe func(*Source) (Facts, error)
	// Members lists the files inside, in stored order.
	Members func(*Source) ([]Member, error)
	// MembersAndFacts gives what both Members and Describe do, for a format that takes long to do either. It may be nil.
	MembersAndFacts func(*Source) ([]Member, Facts, error)
	// Record, for a format that guesses its members, gives what a manifest keeps of the guess. It may be nil.
	Record func(*Source) []json.RawMessage
	// Recall gives a format whose members are just those that records describe, in their order. See Record and Member.Find.
	Recall func(records []json.RawMessage) *Format
	// Holds says what the members are.
	Holds Holding
	// HasMembers tells cheaply whether a file is a container, where few files of the format are. It may be nil.
	HasMembers func(*Source) bool
	// Parts lists the media inside, in stored order, without decoding them.
	Parts func(*Source) ([]Part, error)

	// Write holds the ways back. Its zero value is a format that is only read.
	Write Writers
	// Verify holds the checks of a disc or an archive.
	Verify Checks
	// Program loads an executable, for listings.
	Program func(*Source) (*program.Program, error)

	// KindOf tells the kind from the facts, where files of the format differ in it.
	KindOf func(Facts) media.Kind
	// Label finds what people call the file, where its container does not say. It may return "".
	Label func(*Source) string
	// Claims names the files beside this one that are mere pieces of it.
	Claims *Claims
	// Targets are outputs of the format's own that fit no kind of media.
	Targets []Target
	// Revision tells the texts of a description apart, so that convert does its files again when it changes. Other formats have none.
	Revision string
	// Everyday marks a format that opens anywhere already, such as PNG.
	Everyday bool
	// OpensAs gives the lower-case name endings under which other programs open an Everyday file, the usual one first.
	OpensAs func(*Source) []string
	// Endings are the lower-case name endings that promise this format, where an output might be given one.
	Endings []string
}

// A Holding says what a container's members are.
type Holding int

const (
	// NamedFiles have the names that their makers gave them.
	NamedFiles Holding = iota
	// TaggedFiles have names made of numbers and tags, which play no part in identifying them.
	TaggedFiles
	// Sections are named like TaggedFiles, and are pieces of one file. So one that no format fits is not an unknown file.
	Sections
)

// Evidence says how well a format's reader is known to be right.
type Evidence string

// The grades of evidence.
const (
	Verified   Evidence = "verified"   // on real files, against another program
	Documented Evidence = "documented" // written from a description, or only recognised
)

// Facts are a file's figures, such as "width" and "rate". Values are strings, numbers, bools or slices of them.
type Facts map[string]any

// Score ranks the formats that accept a file. Of equal scores, the earlier in the list wins.
type Score int

// The scores, from the weakest.
const (
	Guess   Score = 10  // only a name or a size speaks for it
	Generic Score = 30  // a catch-all that any specific format should beat, such as text or IFF
	Likely  Score = 60  // no magic number, but a structure that adds up
	Certain Score = 100 // a magic number, and a header that makes sense
)

// A Match is a probe's verdict. The zero value is a plain no.
type Match struct {
	Score Score
	// Reason says why a file that looked like the format was refused.
	Reason string
}

// NearMiss refuses a file that came close, and keeps the reason to show to the user.
func NearMiss(format string, args ...any) Match { return Match{Reason: fmt.Sprintf(format, args...)} }

// MatchIf gives score if ok, and otherwise a plain no.
func MatchIf(ok bool, score Score) Match {
	if !ok {
		return Match{}
	}
	return Match{Score: score}
}

// A Part is one piece of media in a file.
type Part struct {
	// Name tells the parts of a file apart. It is empty for a part that stands for the whole file.
	Name  string
	Label string
	Kind  media.Kind
	// Covers holds the names of members that add nothing to this part, so that convert passes over them.
	Covers []string
	// Stored is the size of the file that holds its data, if that is another than this one.
	Stored int64
	// ReadOnly marks a part that the format's Encode cannot write.
	ReadOnly bool
	Decode   func() (media.Media, error)
}

// OnePart makes the Parts function of a format whose files hold one piece of media.
func OnePart[M any, P interface {
	*M
	media.Media
}](decode func(*Source) (P, error)) func(*Source) ([]Part, error) {
	return func(src *Source) ([]Part, error) {
		return []Part{NewPart("", func() (P, error) { return decode(src) })}, nil
	}
}

// NewPart makes a Part whose kind is that of decode's result.
func NewPart[M any, P interface {
	*M
	media.Media
}](name string, decode func() (P, error)) Part {
	return Part{Name: name, Kind: P(nil).Kind(), Decode: func() (media.Media, error) {
		m, err := decode()
		if m == nil { // a nil pointer must not become a non-nil interface
			return nil, err
		}
		return m, err
	}}
}

// Claims lets a file own others in its folder, which convert then leaves to it.
type Claims struct {
	// Endings are the lower-case name endings of owners. Only such files are asked, so a large folder stays cheap.
	Endings []string
	Files   func(*Source) []Place
}

// A Target is an output that one format writes straight from its source.
type Target struct {
	ID      string
	Title   string
	Default bool // written when the user names no target
	Write   func(*Source, Output) error
}

// Output takes the files that a target writes for one asset or part.
// A suffix is added to the asset's name: ".png", or "/0000.png" for a file in a folder of that name.
type Output interface {
	// File makes a file of what write writes, or nothing if write fails.
	File(suffix string, write func(io.WriteSeeker) error) error
	// Link returns the path of the file with this suffix, as a file beside the asset refers to it.
	Link(suffix string) string
}
