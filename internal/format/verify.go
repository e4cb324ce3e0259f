package format

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/trowel/trowel/internal/fault"
)

// Checks are what verify asks of a format. The zero value is a format that keeps no checks.
type Checks struct {
	// Sums names the checksums that reading a member tests, as in "their CRCs".
	Sums string
	// Whole checks what reading the members does not.
	Whole func(*Verifying, *Source)
	// Dumps gives the forms in which a list of known discs may have this one, the usual one first.
	Dumps func(*Source) []Dump
	// Mod checks a folder or a container as the game of this archive format would load it.
	// It finds nothing in one that holds none of the game's files.
	Mod func(*Verifying, Place)
	// ModEdit finds what an edit has newly broken in such a folder or container. changed holds slash-separated paths below it.
	ModEdit func(v *Verifying, before, after Place, changed []string)
}

// A Dump is a disc as a set of files, of which lists give the hashes.
type Dump []DumpFile

// A DumpFile is a track or a whole image.
type DumpFile struct {
	Name string // as in "track 2"
	// Data is nil for a file that states its SHA1, which Whole has checked.
	Data *io.SectionReader
	SHA1 []byte
}

// A Verdict is the outcome of a check.
type Verdict string

// The verdicts.
const (
	Good      Verdict = "good"
	Wrong     Verdict = "wrong"
	Warning   Verdict = "warning" // odd, and harms no file
	Unchecked Verdict = "unchecked"
)

// A Finding is one thing that was checked, or could not be.
type Finding struct {
	Verdict Verdict
	// Check names the kind of check, such as "sectors".
	Check string
	// Text is a clause that stands alone.
	Text string
	// Files are the slash-separated paths, below what is being verified, where the fault may lie.
	Files []string
}

// A Verifying is the checking of one disc, archive or mod.
type Verifying struct {
	Context  context.Context
	Findings []Finding
	// AllRead says that Whole has read the bytes of every member, and told of their faults.
	AllRead bool
	// Incomplete says that something that has checks could not be read.
	Incomplete bool
	// Packing says that the folder which Mod is given is to be the top of an archive.
	Packing bool
}

// Find adds a finding that concerns no file in particular.
func (v *Verifying) Find(verdict Verdict, check, format string, args ...any) {
	v.FindIn(nil, verdict, check, format, args...)
}

// FindIn adds a finding that concerns some files.
func (v *Verifying) FindIn(files []string, verdict Verdict, check, format string, args ...any) {
	v.Findings = append(v.Findings, Finding{verdict, check, fmt.Sprintf(format, args...), files})
}

// Fail adds an error as a finding, unless it is nil. Only damage is wrong; any other error leaves the check undone.
func (v *Verifying) Fail(check string, err error, files ...string) {
	switch {
	case errors.Is(err, fault.ErrDamaged):
		v.FindIn(files, Wrong, check, "%v", err)
	case err != nil:
		v.Incomplete = true
		v.FindIn(files, Unchecked, check, "%v", err)
	}
}

// Counted gives "1 file" or "2 files".
func Counted[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
