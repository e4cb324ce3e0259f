package opera

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// An Image is sectors that are yet to be written: old ones, with pieces laid over their data. Other sectors stay as they are.
type Image struct {
	old    *io.SectionReader
	layout cdsector.Layout
	added  int64 // bytes after the old ones
	pieces []piece
	signed map[int64][]byte // whole blocks, by their number, that go over all else
}

// A piece is new data at an offset in the volume.
type piece struct {
	at int64
	format.Member
}

const (
	blocksOnACD    = 80 * 60 * 75 // of 80 minutes
	sectorsAtATime = 128
)

// Size returns the number of bytes that Write writes.
func (im *Image) Size() int64 { return im.old.Size() + im.added }

func (im *Image) put(at int64, data format.Member) {
	if data.Size > 0 || data.Err != nil {
		im.pieces = append(im.pieces, piece{at, data})
	}
}

func (im *Image) putBytes(at int64, data []byte) { im.put(at, format.MemberOf("", data)) }

func (im *Image) putWords(at int64, values ...uint32) {
	w := binio.NewWriter(binio.BigEndian)
	w.U32(values...)
	im.putBytes(at, w.Data())
}

// grow adds blank sectors until the image holds size bytes of data.
func (im *Image) grow(w *format.Writing, size int64) error {
	sectors := binio.RoundUp(size, blockSize) / blockSize
	if im.layout != cdsector.Plain && sectors > cdsector.MaxBlocks {
		return fault.DoesNotFit("it would take %d sectors, and a CD can address %d; an .iso has no such limit", sectors, cdsector.MaxBlocks)
	}
	if sectors > blocksOnACD {
		w.Warn("it takes %d sectors, and an 80-minute CD holds %d", sectors, blocksOnACD)
	}
	im.added = max(sectors*im.layout.Stride-im.old.Size(), 0)
	return nil
}

// Write writes the image in one pass. If out is format.Patching, the image must start where the old one did.
func (im *Image) Write(ctx context.Context, out io.Writer) error {
	im.sortPieces()
	queue := pieceQueue{pieces: im.pieces, buffered: bufio.NewReaderSize(nil, 64<<10)}
	defer queue.close()
	stride := im.layout.Stride
	buffer := make([]byte, sectorsAtATime*stride)
	patching, isPatch := out.(format.Patching)
	for at := int64(0); at < im.Size(); at += int64(len(buffer)) {
		if isPatch {
			unchanged := im.unchangedFrom(at/stride, queue.pieces) * stride
			if err := patching.Unchanged(unchanged); err != nil {
				return err
			}
			at += unchanged
		}
		size := min(im.Size()-at, int64(len(buffer)))
		kept := min(max(im.old.Size()-at, 0), size)
		clear(buffer[kept:])
		if kept > 0 {
			if err := binio.ReadFull(im.old, buffer[:kept], at); err != nil {
				return err
			}
		}
		for offset := int64(0); offset < size; offset += stride {
			isNew := im.added > 0 && offset+stride > kept
			if err := im.edit(buffer[offset:][:stride], (at+offset)/stride, isNew, &queue); err != nil {
				return err
			}
		}
		if _, err := out.Write(buffer[:size]); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}

// edit lays the pieces and the signed blocks over a sector. One that is new or changes gets its checks computed.
func (im *Image) edit(sector []byte, block int64, isNew bool, queue *pieceQueue) error {
	data := sector[im.layout.Offset:][:blockSize]
	touched, err := queue.fill(data, block*blockSize)
	if err != nil {
		return err
	}
	signed := im.signed[block]
	copy(data, signed)
	if isNew || touched || signed != nil {
		im.layout.Mend(sector, block)
	}
	return nil
}

// shift moves all pieces, for a volume that does not start its image.
func (im *Image) shift(by int64) {
	for i := range im.pieces {
		im.pieces[i].at += by
	}
}

// unchangedFrom returns how many sectors stay as they are from one on, given the pieces that are still to come.
func (im *Image) unchangedFrom(block int64, pieces []piece) int64 {
	end := im.old.Size() / im.layout.Stride
	if len(pieces) > 0 {
		end = min(end, pieces[0].at/blockSize)
	}
	for signed := range im.signed {
		if signed >= block {
			end = min(end, signed)
		}
	}
	return max(end-block, 0)
}

// A pieceQueue reads pieces in the order of their offsets, with one open at a time.
type pieceQueue struct {
	pieces   []piece
	done     int64 // of the first
	open     io.ReaderAt
	buffered *bufio.Reader
}

// fill lays the pieces over the data of the next sector, and reports whether there were any.
func (q *pieceQueue) fill(data []byte, at int64) (touched bool, err error) {
	for len(q.pieces) > 0 && q.pieces[0].at < at+blockSize {
		p := &q.pieces[0]
		from := p.at + q.done - at
		if from < 0 {
			return false, fault.DamagedAt("volume", p.at, "two things that must change lie on top of each other")
		}
		if err := q.read(data[from:min(from+p.Size-q.done, blockSize)]); err != nil {
			return false, inMember(p.Member, err)
		}
		touched = true
		if q.done < p.Size {
			break
		}
		q.close()
		q.pieces, q.done = q.pieces[1:], 0
	}
	return touched, nil
}

// read takes the next bytes of the first piece.
func (q *pieceQueue) read(data []byte) (err error) {
	p := &q.pieces[0]
	if p.Err != nil {
		return p.Err
	}
	if q.done == 0 {
		if q.open, err = p.Open(); err != nil {
			return err
		}
		q.buffered.Reset(io.NewSectionReader(q.open, 0, p.Size))
	}
	n, err := io.ReadFull(q.buffered, data)
	q.done += int64(n)
	if err == nil && q.done == p.Size {
		return p.Damage.In(0, p.Size) // wrong bytes must not get right checksums
	}
	return err
}

func (q *pieceQueue) close() {
	if closer, ok := q.open.(io.Closer); ok {
		closer.Close()
	}
	q.open = nil
}

func inMember(member format.Member, err error) error {
	return fmt.Errorf("%s: %w", names.Printable(member.SlashPath()), err)
}

// zeros is a piece that blanks what a file no longer fills.
func zeros(size int64) format.Member {
	return format.Member{Size: size, Open: func() (io.ReaderAt, error) { return blank{}, nil }}
}

type blank struct{}

func (blank) ReadAt(p []byte, _ int64) (int, error) {
	clear(p)
	return len(p), nil
}
