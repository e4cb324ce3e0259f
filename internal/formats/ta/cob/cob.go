// Package cob lists and runs the compiled scripts that move Total Annihilation's units.
package cob

import (
	"encoding/binary"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/stored"
	"github.com/trowel/trowel/media"
)

// Format is a COB file. Its text is a listing.
var Format = &format.Format{
	ID:       "ta-cob",
	Title:    "Total Annihilation unit script (COB)",
	Kind:     media.KindText,
	Evidence: format.Documented,
	Probe:    probe,
	Describe: func(src *format.Source) (format.Facts, error) {
		p, err := Read(src)
		if err != nil {
			return nil, err
		}
		return format.Facts{"version": p.version, "scripts": len(p.Scripts), "pieces": len(p.Pieces), "statics": p.Statics}, nil
	},
	Parts: format.OnePart(func(src *format.Source) (*media.Text, error) {
		p, err := Read(src)
		if err != nil {
			return nil, err
		}
		return &media.Text{Content: p.listing(src.Warn)}, nil
	}),
}

// A Program is the scripts of one unit.
type Program struct {
	Scripts []Script
	Pieces  []string
	Statics int
	Code    []int32

	version uint32
	sounds  []string
}

// A Script is a named entry point.
type Script struct {
	Name  string
	Start int // an index into Code
}

const (
	headerSize = 44
	// mostNames bounds the scripts, pieces, sounds and statics of a program. Real ones have at most a few hundred.
	mostNames = 4096
)

func probe(src *format.Source) format.Match {
	if !(src.Has(0, "\x04\x00\x00\x00") && src.Has(36, "\x2C\x00\x00\x00") || src.Has(0, "\x06\x00\x00\x00") && src.Has(36, "\x34\x00\x00\x00")) {
		return format.Match{}
	}
	word := func(n int) int64 { return int64(binary.LittleEndian.Uint32(src.Head()[4*n:])) }
	return format.MatchIf(word(6) == word(9)+4*word(3), format.Likely)
}

// Read reads a whole program.
func Read(src *format.Source) (*Program, error) {
	r := src.LittleEndian()
	count := func(name string) int64 {
		n := int64(r.U32(name))
		r.Check(n <= mostNames, "%d is more than the %d that a script may have", n, mostNames)
		return n
	}
	p := &Program{version: r.U32("version")}
	r.Check(p.version == 4 || p.version == 6, "it is %d, not 4 or 6", p.version)
	scripts, pieces, words := count("scripts"), count("pieces"), int64(r.U32("code words"))
	p.Statics = int(count("statics"))
	r.U32("reserved")
	starts := r.At("entry points", int64(r.U32("entry points offset")), 4*scripts)
	scriptNames := readNames(r, "script name", int64(r.U32("script names offset")), scripts)
	p.Pieces = readNames(r, "piece name", int64(r.U32("piece names offset")), pieces)
	code := r.At("code", int64(r.U32("code offset")), 4*words).Bytes("words", 4*words)
	r.U32("strings offset")
	if p.version == 6 {
		p.sounds = readNames(r, "sound name", int64(r.U32("sound names offset")), count("sounds"))
	}
	for _, name := range scriptNames {
		start := int64(starts.U32("entry point"))
		starts.Check(start <= words, "%s starts at word %d of %d", name, start, words)
		p.Scripts = append(p.Scripts, Script{name, int(start)})
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	p.Code = make([]int32, words)
	for i := range p.Code {
		p.Code[i] = int32(binary.LittleEndian.Uint32(code[4*i:]))
	}
	return p, nil
}

func readNames(r *binio.Reader, field string, at, count int64) (names []string) {
	for table := r.At(field+"s", at*min(count, 1), 4*count); table.Remaining() > 0; {
		names = append(names, stored.Decode(stored.NameAt(r, field, int64(table.U32("offset")))))
	}
	return names
}

// Bytes returns the program as a file of version 4. Its names must be ASCII.
func (p *Program) Bytes() []byte {
	w := binio.NewWriter(binio.LittleEndian)
	starts := uint32(headerSize + 4*len(p.Code))
	scripts, pieces := uint32(len(p.Scripts)), uint32(len(p.Pieces))
	strings := starts + 8*scripts + 4*pieces
	w.U32(4, scripts, pieces, uint32(len(p.Code)), uint32(p.Statics), 0, starts, starts+4*scripts, starts+8*scripts, headerSize, strings)
	for _, word := range p.Code {
		w.U32(uint32(word))
	}
	var names []string
	for _, script := range p.Scripts {
		w.U32(uint32(script.Start))
		names = append(names, script.Name)
	}
	var text []byte
	for _, name := range append(names, p.Pieces...) {
		w.U32(strings + uint32(len(text)))
		text = append(append(text, name...), 0)
	}
	w.Bytes(text)
	return w.Data()
}
