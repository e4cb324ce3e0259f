// Package opaque names 3DO formats that Trowel can only identify.
package opaque

import (
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// PEBM is a picture that stores no width or height, so its pixels cannot be laid out.
var PEBM = &format.Format{
	ID:       "pebm",
	Title:    "PEBM picture (identified only)",
	Kind:     media.KindOther,
	Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(src.Has(0, "PEBM\x00") || src.Has(0, "FORM") && src.Has(8, "PEBM"), format.Certain)
	},
}

// Instrument is a program for the sound processor.
var Instrument = &format.Format{
	ID:       "dsp",
	Title:    "3DO or M2 DSP instrument (identified only)",
	Kind:     media.KindOther,
	Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(src.Has(0, "FORM") && src.Has(8, "3INS"), format.Certain)
	},
}
