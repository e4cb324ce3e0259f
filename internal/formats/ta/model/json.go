package model

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"sync"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
)

// A document is the lossless form. Users keep these files, so a key never changes its meaning.
type document struct {
	Version int      `json:"version"`
	Format  string   `json:"format"`
	Pieces  []*Piece `json:"pieces"`
}

const (
	documentVersion = 1
	documentFormat  = "ta-model"
)

// numberLists finds arrays of numbers as json.Indent writes them. A string holds no line end, so none matches.
var numberLists = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\n[-0-9,\s]+\]`) })

func writeJSON(src *format.Source, out format.Output) error {
	roots, err := read(src)
	if err != nil {
		return err
	}
	spread, err := json.MarshalIndent(document{documentVersion, documentFormat, roots}, "", " ")
	if err != nil {
		return err
	}
	return out.File(".json", func(w io.WriteSeeker) error {
		_, err := w.Write(append(numberLists().ReplaceAllFunc(spread, withoutSpaces), '\n'))
		return err
	})
}

func withoutSpaces(data []byte) []byte { return bytes.Join(bytes.Fields(data), nil) }

// UnmarshalJSON refuses a point of too few or too many numbers, which encoding/json would fill up or cut short.
func (p *Point) UnmarshalJSON(data []byte) error {
	var numbers []int32
	if err := json.Unmarshal(data, &numbers); err != nil || len(numbers) != len(p) {
		return fmt.Errorf("%.60s is not a point, which is three whole numbers in 65536ths of a unit", withoutSpaces(data))
	}
	*p = Point(numbers)
	return nil
}

func readJSON(src *format.Source) ([]*Piece, error) {
	content, err := text.Read(src, text.Charset("utf-8"))
	if err != nil {
		return nil, err
	}
	var d document
	err = fault.StrictJSON(content.Content, &d)
	switch {
	case d.Version > documentVersion:
		return nil, fault.Unsupported("%s is of version %d, from a later Trowel than this", src.Name(), d.Version)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", src.Name(), err)
	case d.Format != documentFormat || d.Version < 1 || len(d.Pieces) == 0:
		return nil, fault.Damaged(`%s is not a model's JSON, which is one object with "version", "format" and "pieces"`, src.Name())
	}
	return d.Pieces, nil
}
