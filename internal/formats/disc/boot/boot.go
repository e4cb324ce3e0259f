// Package boot checks what a 3DO checks before it starts a disc: the signatures, and the table of digests.
// It holds public keys only.
package boot

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
)

const blockSize = 2048

// A Disc is a 3DO volume without its sector headers.
type Disc struct {
	Data *io.SectionReader
	// FilesIn names the files that have bytes in a range. It may be nil.
	FilesIn func(start, end int64) []string
	// Sums, if not nil, holds the digests of all that can be read of Data, which spares reading it again.
	Sums *Sums
}

// A Finding is one thing that was checked, or could not be.
type Finding struct {
	Verdict format.Verdict
	// Text is a clause that stands alone, such as "the signature of the banner does not match".
	Text string
	// Files are the paths on the disc where the fault may lie. A digest covers 32 KiB, which several files may share.
	Files []string
}

func (f Finding) String() string {
	if len(f.Files) == 0 {
		return f.Text
	}
	return f.Text + " (" + strings.Join(f.Files, ", ") + ")"
}

// A Report is all that was found on a disc.
type Report struct {
	// Signed says that the ROM tags bear a signature, be it right or wrong.
	Signed   bool
	Findings []Finding
}

// With returns the findings that have a verdict.
func (r Report) With(verdict format.Verdict) []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Verdict != verdict })
}

// Valid reports whether the disc is signed, and nothing that was checked is wrong.
func (r Report) Valid() bool { return r.Signed && len(r.With(format.Wrong)) == 0 }

// Check checks every signature and every digest, which reads the whole disc if it has a table of them.
// Its error is one of reading; what is wrong with the disc is in the Report.
func Check(ctx context.Context, disc Disc) (Report, error) {
	return CheckRanges(ctx, disc, func(_, _ int64) bool { return true })
}

// CheckRanges is Check with only the digests of the ranges that are wanted. If wanted is nil, it checks signatures alone.
func CheckRanges(ctx context.Context, disc Disc, wanted func(start, end int64) bool) (Report, error) {
	c := &checking{Disc: disc}
	if c.readTags() {
		c.checkSignatures()
		if wanted != nil {
			c.checkDigests(ctx, wanted)
		}
	}
	return c.Report, c.err
}

type checking struct {
	Disc
	Report
	label, table []byte // the table with its end entry
	tags         []tag
	err          error
}

func (c *checking) find(verdict format.Verdict, text string, files ...string) {
	c.Findings = append(c.Findings, Finding{verdict, text, files})
}

// read returns nil for a range that is not all there.
func (c *checking) read(at, size int64) []byte {
	if c.err != nil || at < 0 || at+size > c.Data.Size() {
		return nil
	}
	data := make([]byte, size)
	if c.err = binio.ReadFull(c.Data, data, at); c.err != nil {
		return nil
	}
	return data
}

func (c *checking) filesIn(start, end int64) []string {
	if c.FilesIn == nil {
		return nil
	}
	return c.FilesIn(start, end)
}
