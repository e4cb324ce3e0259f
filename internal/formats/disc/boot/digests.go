package boot

import (
	"context"
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
)

// A piece is what one digest covers.
const (
	blocksInAPiece = 16
	pieceSize      = blocksInAPiece * blockSize
)

// labelPieces hold labels and tags, which are written after the digests.
var labelPieces = []int64{0, 14, 2063}

// The console passes over one piece of Fatty Bear.
const fattyBearPiece = 774

var fattyBearName = regexp.MustCompile(`(?i)fatty|fbear`)

func (c *checking) pieces() int64 {
	return int64(binary.BigEndian.Uint32(c.label[labelBlocksAt:])) / blocksInAPiece
}

func (c *checking) checkDigests(ctx context.Context, wanted func(start, end int64) bool) {
	t, _ := c.tag(tagDigests)
	if t.size == 0 {
		c.find(format.Unchecked, "it has no table of digests, so the content of its files is not checked against one")
		return
	}
	count := min(c.pieces(), min(slices.Max(c.lengthsOf(t)), largestSigned)/md5.Size)
	table := c.read(t.start, count*md5.Size)
	if table == nil {
		c.find(format.Wrong, "the table of digests lies beyond the end of the image")
		return
	}
	var good, absent int
	var wrong []int64
	data := make([]byte, pieceSize)
	for piece := range count {
		start, want := piece*pieceSize, [md5.Size]byte(table[piece*md5.Size:])
		if isExempt(piece, t) || want == [md5.Size]byte{} || !wanted(start, start+pieceSize) {
			continue
		}
		if start+pieceSize > c.Data.Size() {
			absent++
			continue
		}
		sum := c.sumOf(ctx, piece, data)
		switch {
		case c.err != nil:
			return
		case sum == want:
			good++
		case piece == fattyBearPiece && c.isFattyBear():
			c.find(format.Unchecked, fmt.Sprintf("the digest of %s is one that the console passes over", blocksOf(piece, piece)))
		default:
			wrong = append(wrong, piece)
		}
	}
	if good > 0 {
		c.find(format.Good, fmt.Sprintf("%d digests of 32 KiB each match", good))
	}
	c.findWrongPieces(wrong)
	if absent > 0 {
		c.find(format.Wrong, fmt.Sprintf("the image ends before the last %d KiB that have digests", absent*pieceSize>>10),
			c.filesIn(c.Data.Size(), count*pieceSize)...)
	}
}

// isExempt is true of the pieces that change after the digests are made: those with a label, and those of the table itself.
func isExempt(piece int64, table tag) bool {
	const leastSpan = 12 // pieces after the table's first, however short it is
	first := table.start / pieceSize
	last := first + max(leastSpan, table.size/pieceSize)
	return slices.Contains(labelPieces, piece) || piece >= first && piece <= last
}

func (c *checking) sumOf(ctx context.Context, piece int64, buffer []byte) [md5.Size]byte {
	if c.Sums != nil {
		return c.Sums.pieces[piece]
	}
	if c.err = ctx.Err(); c.err == nil {
		c.err = binio.ReadFull(c.Data, buffer, piece*pieceSize)
	}
	return md5.Sum(buffer)
}

// Sums gathers a disc's digests from a reading that somebody else makes.
type Sums struct{ pieces [][md5.Size]byte }

// NewSums returns nil for a disc that has no table to compare them with.
func NewSums(disc Disc) *Sums {
	c := &checking{Disc: disc}
	c.readTags()
	if t, _ := c.tag(tagDigests); t.size == 0 {
		return nil
	}
	return &Sums{make([][md5.Size]byte, disc.Data.Size()/pieceSize)}
}

// Add takes bytes that start at a multiple of 32 KiB. It may be called for several ranges at once.
func (s *Sums) Add(at int64, data []byte) {
	for piece := at / pieceSize; len(data) >= pieceSize; piece, data = piece+1, data[pieceSize:] {
		s.pieces[piece] = md5.Sum(data[:pieceSize])
	}
}

// findWrongPieces makes one finding of each run of pieces.
func (c *checking) findWrongPieces(pieces []int64) {
	for len(pieces) > 0 {
		run := 1
		for run < len(pieces) && pieces[run] == pieces[run-1]+1 {
			run++
		}
		first, last := pieces[0], pieces[run-1]
		files := c.filesIn(first*pieceSize, (last+1)*pieceSize)
		c.find(format.Wrong, blocksOf(first, last)+" do not match the disc's digests", files...)
		pieces = pieces[run:]
	}
}

func blocksOf(first, last int64) string {
	return fmt.Sprintf("blocks %d to %d", first*blocksInAPiece, (last+1)*blocksInAPiece-1)
}

// isFattyBear goes by the names of the files, as the label's id is not known.
func (c *checking) isFattyBear() bool {
	return slices.ContainsFunc(c.filesIn(0, c.Data.Size()), fattyBearName.MatchString)
}
