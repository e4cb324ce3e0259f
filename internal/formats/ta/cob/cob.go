// Package cob reads, writes, lists and runs the compiled scripts that move Total Annihilation's units.
package cob

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/stored"
)

// A Program is the scripts of one unit.
type Program struct {
	Scripts []Script
	Pieces  []string
	Statics int
	Code    []int32
	Sounds  []string
	Version uint32 // 0 stands for PlainVersion
}

// A Script is a named entry point.
type Script struct {
	Name  string
	Start int // an index into Code
}

// The versions that the games' compilers write.
const (
	PlainVersion = 4
	SoundVersion = 6 // of Kingdoms, with a table of sounds
)

// MostNames bounds the scripts, pieces, sounds and statics of a program. Real ones have at most a few hundred.
const MostNames = 4096

// The sizes of the header, which the code follows.
const plainHeader, soundHeader = 44, 52

// Probe goes by the layout, as some tools write a version of their own.
func Probe(src *format.Source) format.Match {
	const codeOffsetAt = 36 // where the size of the header stands, in effect
	if !src.Has(codeOffsetAt, "\x2C\x00\x00\x00") && !src.Has(codeOffsetAt, "\x34\x00\x00\x00") {
		return format.Match{}
	}
	r := src.LittleEndian()
	version, scripts := r.U32("version"), int64(r.U32("scripts"))
	r.U32("pieces")
	words := int64(r.U32("code words"))
	r.Skip("statics and reserved", 8)
	starts := int64(r.U32("entry points"))
	scriptNames := int64(r.U32("script names"))
	pieceNames := int64(r.U32("piece names"))
	code := int64(r.U32("code"))
	usual := version == PlainVersion && code == plainHeader || version == SoundVersion && code == soundHeader
	tablesFollow := scripts > 0 && scriptNames == starts+4*scripts && pieceNames == scriptNames+4*scripts
	return format.MatchIf(starts == code+4*words && (usual || tablesFollow), format.Likely)
}

// Read reads a whole program.
func Read(src *format.Source) (*Program, error) {
	p, _, err := ReadToEnd(src)
	return p, err
}

type reader struct {
	*binio.Reader
	end int64 // of all that has been read
}

// ReadToEnd is Read, and also returns where the last table or name ends.
func ReadToEnd(src *format.Source) (p *Program, end int64, err error) {
	r := &reader{Reader: src.LittleEndian()}
	count := func(name string) int64 {
		n := int64(r.U32(name))
		r.Check(n <= MostNames, "%d is more than the %d that a script may have", n, MostNames)
		return n
	}
	p = &Program{Version: r.U32("version")}
	scripts, pieces, words := count("scripts"), count("pieces"), int64(r.U32("code words"))
	p.Statics = int(count("statics"))
	r.U32("reserved")
	starts := r.words("entry points", int64(r.U32("entry points offset")), scripts)
	scriptNames := r.names("script name", int64(r.U32("script names offset")), scripts)
	p.Pieces = r.names("piece name", int64(r.U32("piece names offset")), pieces)
	codeAt := int64(r.U32("code offset"))
	code := r.words("code", codeAt, words).Bytes("words", 4*words)
	r.U32("strings offset")
	if codeAt == soundHeader {
		p.Sounds = r.names("sound name", int64(r.U32("sound names offset")), count("sounds"))
	}
	for _, name := range scriptNames {
		start := int64(starts.U32("entry point"))
		starts.Check(start <= words, "%s starts at word %d of %d", name, start, words)
		p.Scripts = append(p.Scripts, Script{name, int(start)})
	}
	if r.Err() != nil {
		return nil, 0, r.Err()
	}
	p.Code = make([]int32, words)
	for i := range p.Code {
		p.Code[i] = int32(binary.LittleEndian.Uint32(code[4*i:]))
	}
	return p, r.end, nil
}

// words returns a reader of a table of 32-bit numbers.
func (r *reader) words(name string, at, count int64) *binio.Reader {
	r.end = max(r.end, at+4*count)
	return r.At(name, at, 4*count)
}

// names reads a table of the offsets of names. An empty one may point anywhere.
func (r *reader) names(field string, at, count int64) (names []string) {
	if count == 0 {
		return nil
	}
	for table := r.words(field+"s", at, count); table.Remaining() > 0; {
		nameAt := int64(table.U32("offset"))
		raw := stored.NameAt(r.Reader, field, nameAt)
		r.end = max(r.end, nameAt+int64(len(raw))+1)
		names = append(names, stored.Decode(raw))
	}
	return names
}

// Bytes returns the program as a file, laid out as the game's compilers do. Its names must pass stored.Encode.
func (p *Program) Bytes() []byte {
	version, code := cmp.Or(p.Version, PlainVersion), uint32(plainHeader)
	if version == SoundVersion || len(p.Sounds) > 0 {
		code = soundHeader
	}
	scripts, pieces, sounds := uint32(len(p.Scripts)), uint32(len(p.Pieces)), uint32(len(p.Sounds))
	starts := code + 4*uint32(len(p.Code))
	scriptNames := starts + 4*scripts
	pieceNames := scriptNames + 4*scripts
	soundNames := pieceNames + 4*pieces
	strings := soundNames + 4*sounds
	w := binio.NewWriter(binio.LittleEndian)
	w.U32(version, scripts, pieces, uint32(len(p.Code)), uint32(p.Statics), 0, starts, scriptNames, pieceNames, code, strings)
	if code == soundHeader {
		w.U32(soundNames, sounds)
	}
	for _, word := range p.Code {
		w.U32(uint32(word))
	}
	var names []string
	for _, script := range p.Scripts {
		w.U32(uint32(script.Start))
		names = append(names, script.Name)
	}
	var text []byte
	for _, name := range slices.Concat(names, p.Pieces, p.Sounds) {
		raw, _ := stored.Encode(name)
		w.U32(strings + uint32(len(text)))
		text = append(append(text, raw...), 0)
	}
	w.Bytes(text)
	return w.Data()
}
