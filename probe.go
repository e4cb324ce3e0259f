package trowel

import (
	"context"

	"github.com/trowel/trowel/internal/analysis/probe"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats"
)

// A Guess is one way to read unknown bytes.
type Guess struct {
	// Kind is "table", "lead", "embedded", "cels", "pixels", "palette" or "sound". A lead is a table that is only likely.
	// Later releases may add kinds.
	Kind  string `json:"kind"`
	Title string `json:"title"`
	// Confidence runs from 0 to 1. For a table or a lead it is the chance that every member is exactly right.
	// For other kinds it only ranks the guesses.
	Confidence float64 `json:"confidence"`
	// Evidence holds the reasons, in words for people.
	Evidence []string `json:"evidence"`
	// Offset and Size are the range of the file that the guess explains.
	Offset int64 `json:"offset"`
	Size   int64 `json:"size"`
	// Format and Set, passed to Node.As, read the file this way.
	Format string            `json:"format"`
	Set    map[string]string `json:"set,omitempty"`
	// Layout is a table's record as a C struct.
	Layout string `json:"layout,omitempty"`
	// Description is the guess as text for ParseDescription, to be corrected. It is empty for embedded files and cels.
	Description string `json:"description,omitempty"`
}

// Findings are what Probe makes of a file.
type Findings struct {
	Guesses []Guess   `json:"guesses"` // best first; none rather than a wild one
	Entropy []float64 `json:"entropy"` // bits a byte, in equal steps along the file
	Verdict string    `json:"verdict"` // in words, whether the bytes look compressed
	// Sampled says where only some of the file was looked at.
	Sampled []string `json:"sampled,omitempty"`
}

// Probe looks for an archive's table, embedded files, cels, pixels and sound in any bytes. Its time and memory are bounded.
func (n *Node) Probe(ctx context.Context) (Findings, error) {
	if n.IsFolder() {
		return Findings{}, n.node.Fail(ErrUnsupported)
	}
	result, err := probe.Run(ctx, n.node.Source(), n.node.Identify().Format, formats.Probing)
	found := Findings{Guesses: []Guess{}, Entropy: []float64{}, Verdict: result.Verdict, Sampled: result.Sampled}
	for _, bits := range result.Entropy {
		found.Entropy = append(found.Entropy, format.Rounded(bits))
	}
	for _, g := range result.Guesses {
		found.Guesses = append(found.Guesses, Guess{
			Kind: g.Kind, Title: g.Title, Confidence: format.Rounded(g.Confidence), Evidence: g.Evidence,
			Offset: g.Offset, Size: g.Size, Format: g.Format, Set: g.Settings, Layout: g.Layout, Description: g.Description,
		})
	}
	return found, n.node.Fail(err)
}
