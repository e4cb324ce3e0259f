package opera

import (
	"cmp"
	"io"
	"slices"
	"sort"

	"github.com/trowel/trowel/internal/binio"
)

// preview returns the data that Write would write, without sector headers, for reading in any order.
func (im *Image) preview() *io.SectionReader {
	im.sortPieces()
	return io.NewSectionReader(preview{im, im.layout.Reader(im.old, im.old.Size())}, 0, im.Size()/im.layout.Stride*blockSize)
}

func (im *Image) sortPieces() {
	slices.SortStableFunc(im.pieces, func(a, b piece) int { return cmp.Compare(a.at, b.at) })
}

// piecesIn returns the pieces, which must be sorted, that have bytes in a range.
func (im *Image) piecesIn(start, end int64) []piece {
	first := sort.Search(len(im.pieces), func(i int) bool { return im.pieces[i].at+im.pieces[i].Size > start })
	last := sort.Search(len(im.pieces), func(i int) bool { return im.pieces[i].at >= end })
	return im.pieces[min(first, last):last]
}

type preview struct {
	*Image
	kept *io.SectionReader
}

func (p preview) ReadAt(data []byte, at int64) (int, error) {
	clear(data)
	end := at + int64(len(data))
	if size := min(end, p.kept.Size()) - at; size > 0 {
		if err := binio.ReadFull(p.kept, data[:size], at); err != nil {
			return 0, err
		}
	}
	for _, piece := range p.piecesIn(at, end) {
		from, to := max(at, piece.at), min(end, piece.at+piece.Size)
		if err := piece.read(data[from-at:max(to, from)-at], from-piece.at); err != nil {
			return 0, inMember(piece.Member, err)
		}
	}
	for block := at / blockSize; len(p.signed) > 0 && block*blockSize < end; block++ {
		if signed := p.signed[block]; signed != nil {
			copy(data[max(block*blockSize-at, 0):], signed[max(at-block*blockSize, 0):])
		}
	}
	return len(data), nil
}

func (p piece) read(data []byte, at int64) error {
	if p.Err != nil || len(data) == 0 {
		return p.Err
	}
	content, err := p.Open()
	if err != nil {
		return err
	}
	if closer, ok := content.(io.Closer); ok {
		defer closer.Close()
	}
	return binio.ReadFull(content, data, at)
}
