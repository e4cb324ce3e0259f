// Package unitscript holds the formats of Total Annihilation's unit scripts, compiled and as source.
package unitscript

import (
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/cob"
	"github.com/trowel/trowel/media"
)

// COB is a compiled script. Its text is a listing.
var COB = &format.Format{
	ID:       "ta-cob",
	Title:    "Total Annihilation unit script (COB)",
	Kind:     media.KindText,
	Evidence: format.Documented,
	Probe:    cob.Probe,
	Describe: describe,
	Parts:    format.OnePart(decode),
}

func describe(src *format.Source) (format.Facts, error) {
	p, err := cob.Read(src)
	if err != nil {
		return nil, err
	}
	return format.Facts{"version": p.Version, "scripts": len(p.Scripts), "pieces": len(p.Pieces), "statics": p.Statics}, nil
}

func decode(src *format.Source) (*media.Text, error) {
	p, err := cob.Read(src)
	if err != nil {
		return nil, err
	}
	return &media.Text{Content: p.Listing(src.Warn)}, nil
}
