// Package probe makes ranked guesses about bytes that no format fits, and gives the evidence for each.
package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/analysis/probe/cels"
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Knowledge is what a probe is handed of the formats.
type Knowledge struct {
	Formats    []*format.Format
	Signatures []format.Signature
}

// The kinds of guess.
const (
	KindTable    = "table"
	KindLead     = "lead" // a table that is only likely
	KindEmbedded = "embedded"
	KindCels     = "cels"
	KindPixels   = "pixels"
	KindPalette  = "palette"
	KindSound    = "sound"
)

// A Guess is one reading of a file.
type Guess struct {
	Kind, Title string
	// Confidence runs from 0 to 1. For a table or a lead it is the chance that all members are right. Else it only ranks.
	Confidence   float64
	Evidence     []string
	Offset, Size int64
	// Format and Settings read the file this way. Format is empty if there is nothing to open.
	Format   string
	Settings format.Settings
	Layout   string // of a table's record, in C
	// Description is the guess in Starlark, or "" for a kind that has none.
	Description string
}

// A Result is all that was found, best first.
type Result struct {
	Guesses []Guess
	Entropy []float64 // bits a byte, in equal steps along the file
	Verdict string    // on compression
	Sampled []string  // where only some of the file was looked at
}

// Run probes a file. known is its format, or nil. Time and memory are bounded whatever its size.
func Run(ctx context.Context, src *format.Source, known *format.Format, knowledge Knowledge) (Result, error) {
	if err := src.Readable(); err != nil {
		return Result{}, err
	} else if src.Size() == 0 {
		return Result{Verdict: "the file is empty"}, nil
	}
	p := &prober{ctx: ctx, src: src, knowledge: knowledge}
	steps := []func(){p.entropy, p.embedded, p.pixels, p.palettes, p.sound}
	// The chunks of a known picture or sound hop just as an archive's members do. A described file is a pack, whatever it gives.
	if known == nil || known.Revision != "" || known.Kind == media.KindArchive || known.Members != nil || known.Kind == media.KindText {
		steps = append(steps, p.tables)
	}
	if known == nil || known.Program != nil {
		steps = append(steps, p.cels)
	}
	for _, step := range steps {
		step()
		if ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
	}
	p.rank()
	for i, g := range p.Guesses {
		p.Guesses[i].Description = cmp.Or(g.Description, describeMedia(src.Name(), g))
	}
	return p.Result, p.err
}

type prober struct {
	Result
	ctx       context.Context
	src       *format.Source
	knowledge Knowledge
	files     []cels.Range // of those embedded
	packed    bool         // compressed, encrypted or random throughout
	err       error
}

// read returns up to size bytes. What cannot be read is zeros, and is the run's error.
func (p *prober) read(at, size int64) []byte {
	data := make([]byte, max(min(size, p.src.Size()-at), 0))
	if err := binio.ReadFull(p.src, data, at); err != nil && p.err == nil {
		p.err = fmt.Errorf("at offset %d: %w", at, err)
	}
	return data
}

// sample returns the start of the file, and says so if that is not all of it.
func (p *prober) sample(what string, size int64) []byte {
	if p.src.Size() > size {
		p.Sampled = append(p.Sampled, fmt.Sprintf("%s: only the first %d KB", what, size>>10))
	}
	return p.read(0, size)
}

// rank lets a reading of the whole file overrule those that its members would explain.
func (p *prober) rank() {
	const shown = 0.25
	var archive float64
	for _, g := range p.Guesses {
		if g.Kind == KindTable || (g.Kind == KindEmbedded || g.Kind == KindCels) && 2*g.Size > p.src.Size() {
			archive = max(archive, g.Confidence)
		}
	}
	for i, g := range p.Guesses {
		if g.Kind != KindTable && g.Kind != KindLead && g.Kind != KindEmbedded && g.Kind != KindCels {
			p.Guesses[i].Confidence *= 1 - archive*archive
		}
	}
	p.Guesses = slices.DeleteFunc(p.Guesses, func(g Guess) bool { return g.Confidence < shown })
	slices.SortStableFunc(p.Guesses, func(a, b Guess) int { return cmp.Compare(b.Confidence, a.Confidence) })
}
