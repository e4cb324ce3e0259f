package trowel

import (
	"io"

	"github.com/trowel/trowel/internal/analysis/inspect"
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
	// Data reads the bytes of a Detached field, and is nil for any other.
	Data io.ReaderAt `json:"-"`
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
		list = append(list, Field{f.Name, f.Offset, f.Size, f.Value, f.Gap, f.Detached, publicFields(f.Children), f.Data})
	}
	return list
}
