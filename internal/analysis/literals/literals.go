// Package literals finds the text in programs and in unknown bytes, and tells how much room each string has.
package literals

import (
	"context"
	"io"
	"math"
	"unicode"

	"golang.org/x/text/encoding"

	"github.com/trowel/trowel/internal/analysis/charset"
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// A Literal is a string in a file.
type Literal struct {
	Offset int64
	Text   string
	// Size is the bytes that it takes, and Room those that it may take. Neither counts a final zero.
	Size, Room int
	// Padded says that no zero ends it, so that a shorter text is filled up with spaces.
	Padded bool
	// Users names the functions of a program that refer to it.
	Users []string
}

// NewCharset returns the characters of a set that a string may hold. A nil set is ASCII alone.
func NewCharset(set encoding.Encoding) *charset.Table {
	return charset.New(set, func(r rune) bool { return r == '\n' || r == '\r' || r == '\t' || unicode.IsGraphic(r) })
}

// Bare returns what the bytes around a string tell of it, without its Text.
func Bare(data []byte, at, size int) Literal {
	terminated := at+size < len(data) && data[at+size] == 0
	counted := at > 0 && int(data[at-1]) == size
	return Literal{Offset: int64(at), Size: size, Room: size, Padded: !terminated || counted}
}

// InData finds the strings of a file whose format is not known, in little memory. check may refuse their number.
func InData(ctx context.Context, file *io.SectionReader, characters *charset.Table, check func(count int) error) ([]Literal, error) {
	const chunk, margin = 1 << 20, longest + mostZeros + 8
	chain := chain{needed: evidenceNeeded(file.Size())}
	s := scanner{characters: characters, found: chain.add}
	buffer := make([]byte, min(chunk+margin, file.Size()))
	for at := int64(0); at < file.Size(); {
		s.base = max(at-1, 0) // the byte before a string may give its length
		s.data = buffer[:min(int64(len(buffer)), file.Size()-s.base)]
		if err := fault.Join(ctx.Err(), binio.ReadFull(file, s.data, s.base)); err != nil {
			return nil, err
		}
		at = s.base + int64(s.scan(int(at-s.base), min(len(s.data), chunk)))
		if err := check(len(chain.accepted)); err != nil {
			return nil, err
		}
	}
	doubtCounts(chain.accepted)
	widenFields(chain.accepted)
	return literalsOf(chain.accepted), nil
}

// evidenceNeeded grows with a file, which has ever more places at which chance can spell a word.
func evidenceNeeded(size int64) float32 {
	const least, beyondChance = 22, 13 // bits
	return max(least, float32(math.Log2(float64(size)))+beyondChance)
}

func literalsOf(accepted []candidate) []Literal {
	list := make([]Literal, len(accepted))
	for i, c := range accepted {
		list[i] = c.Literal
	}
	return list
}

// doubtCounts takes the byte before a string for chance, and not for its length, if the strings around it have no such byte.
func doubtCounts(list []candidate) {
	for i := range list {
		var plain, counted bool
		for _, j := range []int{i - 1, i + 1} {
			if j >= 0 && j < len(list) && max(list[i].Offset-list[j].Offset, list[j].Offset-list[i].Offset) <= farthest {
				plain = plain || !list[j].Padded
				counted = counted || list[j].Padded
			}
		}
		if list[i].zeros > 0 && plain && !counted {
			list[i].Padded = false
		}
	}
}

// widenFields gives the strings of a table with even rows the room of the longest. Zeros beyond that may be another field.
func widenFields(list []candidate) {
	const fewestRows = 3
	for len(list) >= fewestRows {
		stride := list[1].Offset - list[0].Offset
		rows := 1
		widest := list[0].Size
		for ; rows < len(list) && list[rows].Offset-list[rows-1].Offset == stride; rows++ {
			widest = max(widest, list[rows].Size)
		}
		isTable := rows >= fewestRows
		for _, row := range list[:rows] {
			isTable = isTable && !row.Padded && row.Size+row.zeros > widest
		}
		for i := 0; isTable && i < rows; i++ {
			list[i].Room = widest
		}
		list = list[max(rows-1, 1):]
	}
}
