package trowel

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats"
	"github.com/trowel/trowel/internal/inspect"
	"github.com/trowel/trowel/internal/probe"
	"github.com/trowel/trowel/internal/render"
	"github.com/trowel/trowel/media"
)

// A Field is a range of a file that its parser read by name, or that it did not.
type Field struct {
	Name   string `json:"name"`
	Offset int64  `json:"offset"`
	Size   int64  `json:"size"`
	// Value is a uint64, an int64 or a string of the stored bytes. It is nil for plain bytes and for groups.
	Value any `json:"value,omitempty"`
	// Gap marks bytes that no field explains.
	Gap bool `json:"gap,omitempty"`
	// Detached marks other bytes that stand for the file, such as a disc without its sector headers.
	// The offsets of its children count in those, and not in the file.
	Detached bool    `json:"detached,omitempty"`
	Children []Field `json:"children,omitempty"`
}

// An Inspection is a file's fields, in order of offset.
type Inspection struct {
	Fields   []Field  `json:"fields"`
	Warnings []string `json:"warnings,omitempty"`
}

// Inspect runs the file's parser and returns the fields that it read. On a damaged file they go as far as the error.
func (n *Node) Inspect() (Inspection, error) {
	fields, warnings, err := inspect.Run(n.node.Identify().Format, n.Size(), n.node.Traced)
	return Inspection{append([]Field{}, publicFields(fields)...), warnings}, n.node.Fail(err)
}

func publicFields(fields []*inspect.Field) (list []Field) {
	for _, f := range fields {
		list = append(list, Field{f.Name, f.Offset, f.Size, f.Value, f.Gap, f.Detached, publicFields(f.Children)})
	}
	return list
}

// A Guess is one way to read unknown bytes.
type Guess struct {
	// Kind is "table", "embedded", "pixels", "palette" or "sound". Later releases may add kinds.
	Kind  string `json:"kind"`
	Title string `json:"title"`
	// Confidence runs from 0 to 1. It ranks guesses, and is no probability.
	Confidence float64  `json:"confidence"`
	Evidence   []string `json:"evidence"`
	Offset     int64    `json:"offset"`
	Size       int64    `json:"size"`
	// Format and Set, passed to Node.As, read the file this way.
	Format string            `json:"format"`
	Set    map[string]string `json:"set,omitempty"`
	// Layout is a table's record as a C struct.
	Layout string `json:"layout,omitempty"`
}

// Findings are what Probe makes of a file.
type Findings struct {
	Guesses []Guess   `json:"guesses"` // best first; none rather than a wild one
	Entropy []float64 `json:"entropy"` // bits a byte, in equal steps along the file
	Verdict string    `json:"verdict"` // on compression
	// Sampled says where only some of the file was looked at.
	Sampled []string `json:"sampled,omitempty"`
}

// Probe looks for an archive's table, embedded files, pixels and sound in any bytes. Its time and memory are bounded.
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
		found.Guesses = append(found.Guesses, Guess{g.Kind, g.Title, format.Rounded(g.Confidence), g.Evidence, g.Offset, g.Size, g.Format, g.Settings, g.Layout})
	}
	return found, n.node.Fail(err)
}

// WriteGuessSheet draws those of the guesses that are pictures side by side, as a PNG.
func (n *Node) WriteGuessSheet(w io.Writer, guesses []Guess) error {
	var tiles []render.Tile
	for i, g := range guesses {
		view, err := n.As(g.Format, g.Set)
		if err != nil {
			return err
		}
		parts, _ := view.Parts()
		if len(parts) == 0 || parts[0].Kind != media.KindImage {
			continue
		}
		decoded, err := parts[0].Decode()
		if err != nil {
			return err
		}
		tiles = append(tiles, render.Tile{Picture: decoded.(*media.Picture).Frames[0].Image, Name: fmt.Sprint("guess ", i+1), Label: g.Title})
	}
	if len(tiles) == 0 {
		return n.node.Fail(errors.New("there is no guess about pixels to draw"))
	}
	return probe.WriteSheet(w, tiles)
}
