// Package bndy reads ReadySoft's movies: the pictures and sound of Space Ace, and the blocks of Dragon's Lair.
package bndy

import (
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is a chain of blocks, of a frame each.
var Format = &format.Format{
	ID:       "bndy",
	Title:    "ReadySoft movie",
	Kind:     media.KindMovie,
	Evidence: format.Documented,
	Options:  []format.Option{restoreOption},
	Probe:    probe,
	Describe: describe,
	Members:  members,
	Holds:    format.Sections,
	Parts:    parts,
	KindOf: func(facts format.Facts) media.Kind {
		if facts["frames"] == nil {
			return media.KindArchive
		}
		return media.KindMovie
	},
}

var restoreOption = format.Switch("restore", "let each COPY chunk restore the background; try it if figures leave trails")

const (
	blockHeader = 32
	notDecoded  = "the pictures of this kind of ReadySoft movie, as in Dragon's Lair, are not understood; its blocks are only listed"
)

func probe(src *format.Source) format.Match {
	if !src.Has(8, "BNDY") {
		return format.Match{}
	}
	if src.Has(blockHeader, "FORM") && src.Has(blockHeader+8, "SASQ") {
		return format.Match{Score: format.Certain}
	}
	r := src.BigEndian()
	readBlock(r)
	if r.Err() != nil {
		return format.NearMiss("%v", r.Err())
	}
	return format.Match{Score: format.Likely}
}

// A block with an error stands for bytes that could not be followed.
type block struct {
	body *binio.Reader
	err  error
}

func readBlock(r *binio.Reader) (body *binio.Reader) {
	r.Group("block", func() {
		size := int64(r.U32("size"))
		r.Check(size >= blockHeader, "it is %d, less than the header", size)
		r.U32("flags")
		tag := r.Tag("tag")
		r.Check(isBlockTag(tag), "it is %q, not ANDY", tag)
		r.U16("index")
		r.U16("mark")
		r.Skip("padding", 16)
		body = r.Section("body", size-blockHeader)
	})
	return body
}

func isBlockTag(tag string) bool { return tag == "BNDY" || tag == "ANDY" }

// readBlocks follows the chain, and after a break searches for the next block.
func readBlocks(src *format.Source) ([]block, error) {
	var blocks []block
	r := src.BigEndian()
	most := src.Limits().Members / 4 // hours of film; a block takes more memory than a plain member
	for r.Remaining() > 0 {
		start := r.Pos()
		body := readBlock(r)
		broken := r.Recover()
		if broken != nil && skipToBlock(r, start) {
			break
		}
		if len(blocks) == most {
			return nil, fault.OverLimit("it has more than %d blocks", most)
		}
		blocks = append(blocks, block{body, broken})
	}
	return blocks, nil
}

// skipToBlock moves to the first block after start, or to the end. It reports whether only zeros, which are padding, lay between.
func skipToBlock(r *binio.Reader, start int64) (padding bool) {
	const tagAt, tagEnd = 8, 12
	padding = true
	for at := start; at < r.Size(); at++ {
		r.Goto("block", at)
		ahead := r.Peek(min(r.Remaining(), tagEnd))
		if len(ahead) == tagEnd && at > start && isBlockTag(string(ahead[tagAt:])) {
			return false
		}
		if ahead == nil {
			padding = false
			break
		}
		padding = padding && ahead[0] == 0
	}
	r.Goto("end", r.Size())
	return padding
}

func isSpaceAce(b block) bool {
	start := b.body.Peek(12)
	return b.err == nil && start != nil && string(start[:4]) == "FORM" && string(start[8:]) == "SASQ"
}

func blockName(n int) string { return fmt.Sprintf("%04d", n) }

func members(src *format.Source) (list []format.Member, err error) {
	blocks, err := readBlocks(src)
	var losses fault.Losses
	losses.Add(err)
	for n, b := range blocks {
		if b.err != nil {
			losses.Add(fmt.Errorf("frame %d: %w", n, b.err))
		} else {
			list = append(list, src.Stored([]string{blockName(n)}, b.body.Offset(), b.body.Size()))
		}
	}
	if !slices.ContainsFunc(blocks, isSpaceAce) {
		src.Warn(notDecoded)
	}
	return list, losses.Err()
}

func describe(src *format.Source) (format.Facts, error) {
	blocks, err := readBlocks(src)
	facts := format.Facts{"blocks": len(blocks)}
	if !slices.ContainsFunc(blocks, isSpaceAce) {
		src.Warn(notDecoded)
		return facts, err
	}
	movie, lost := readMovie(src, blocks)
	if movie != nil {
		facts.AddMovie(movie)
	}
	return facts, fault.Join(err, lost)
}

func parts(src *format.Source) ([]format.Part, error) {
	blocks, err := readBlocks(src)
	if !slices.ContainsFunc(blocks, isSpaceAce) {
		return nil, err
	}
	movie, lost := readMovie(src, blocks)
	part := format.NewPart("", func() (*media.Movie, error) { return movie, lost })
	for n := range blocks {
		part.Covers = append(part.Covers, blockName(n))
	}
	return []format.Part{part}, err
}
