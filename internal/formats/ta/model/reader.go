package model

import (
	"encoding/binary"
	"fmt"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/stored"
)

const (
	pieceSize  = 52
	vertexSize = 12
	faceSize   = 32
)

func deepest(limits fault.Limits) int { return 4 * limits.FolderDepth }

type reader struct {
	*binio.Reader
	limits   fault.Limits
	met      map[int64]bool
	textures map[int64]*string
	// budget is the bytes of arrays that may still be read. Pieces could otherwise share one large array without end.
	budget int64
	spare  []uint16 // for corners, so that a face needs no allocation of its own
}

// read returns the pieces at the top of the tree, of which real files have one.
// What follows the model is not reported, since the editors of Spring mods leave the end of a longer version there.
func read(src *format.Source) ([]*Piece, error) {
	limits := src.Limits()
	r := &reader{
		Reader:   src.LittleEndian(),
		limits:   limits,
		met:      map[int64]bool{},
		textures: map[int64]*string{},
		budget:   min(src.Size()*limits.Expansion/100, limits.MemberBytes/16),
		spare:    []uint16{},
	}
	r.Peek(min(src.Size(), 1<<20)) // one read, as offsets lead all over the file
	return r.siblings(0, 0, "the file")
}

// siblings reads the chain of pieces that starts at an offset, to which from leads.
func (r *reader) siblings(at int64, depth int, from string) (chain []*Piece, err error) {
	for {
		switch {
		case r.met[at]:
			return nil, fault.Damaged("%s leads to the piece at offset %d, which was met before: pieces form a cycle or are shared",
				from, at)
		case depth > deepest(r.limits):
			return nil, fault.OverLimit("%s: pieces are nested more than %d deep", from, deepest(r.limits))
		case at+pieceSize > r.Size():
			return nil, fault.Damaged("%s leads to a piece at offset %d, and the file ends at %d", from, at, r.Size())
		}
		r.met[at] = true
		piece, sibling, child := r.piece(at)
		from = fmt.Sprintf("piece %q at offset %d", piece.Name, at)
		if r.Err() != nil {
			return nil, fmt.Errorf("%s: %w", from, r.Err())
		}
		if r.budget < 0 {
			return nil, fault.OverLimit("%s: the model's vertices and faces add up to more than its size allows", from)
		}
		if child != 0 {
			if piece.Children, err = r.siblings(child, depth+1, from); err != nil {
				return nil, err
			}
		}
		chain, at = append(chain, piece), sibling
		if sibling == 0 {
			return chain, nil
		}
	}
}

// array returns the range of count items. An empty array may point anywhere.
func (r *reader) array(at, count, size int64) (from, length int64) {
	r.budget -= count * size
	if count == 0 || r.budget < 0 && at+count*size <= r.Size() {
		return 0, 0
	}
	return at, count * size
}

// arrayBytes reads an array of numbers as one field.
func (r *reader) arrayBytes(name, field string, at, count, size int64) []byte {
	from, length := r.array(at, count, size)
	return r.At(name, from, length).Bytes(field, length)
}

func (r *reader) piece(at int64) (p *Piece, sibling, child int64) {
	fields := r.At("piece", at, pieceSize)
	version := fields.S32("version")
	fields.Check(version == 1, "it is %d, not 1", version)
	vertexCount, faceCount := int64(fields.U32("vertices")), int64(fields.U32("faces"))
	p = &Piece{Selection: fields.S32("selection"), Origin: Point{fields.S32("x"), fields.S32("y"), fields.S32("z")}}
	if nameAt := int64(fields.U32("name offset")); nameAt != 0 {
		p.Name = stored.Decode(stored.NameAt(r.Reader, "name", nameAt))
	}
	p.Auxiliary = fields.U32("auxiliary")
	verticesAt, facesAt := int64(fields.U32("vertices offset")), int64(fields.U32("faces offset"))
	sibling, child = int64(fields.U32("sibling offset")), int64(fields.U32("child offset"))
	r.budget -= pieceSize

	data := r.arrayBytes("vertices", "x, y and z", verticesAt, vertexCount, vertexSize)
	p.Vertices = make([]Point, len(data)/vertexSize)
	for i := range len(data) / 4 {
		p.Vertices[i/3][i%3] = int32(binary.LittleEndian.Uint32(data[4*i:]))
	}
	from, length := r.array(facesAt, faceCount, faceSize)
	faces := r.At("faces", from, length)
	p.Faces = make([]Face, 0, faces.Remaining()/faceSize)
	for faces.Remaining() > 0 {
		p.Faces = append(p.Faces, r.face(faces.Section("face", faceSize)))
	}
	into := int64(p.Selection) - facesAt
	pointsAtFace := into >= 0 && into%faceSize == 0 && into/faceSize < faceCount
	if int64(p.Selection) >= faceCount && pointsAtFace {
		p.Selection, p.SelectionAsOffset = int32(into/faceSize), true
	}
	return p, sibling, child
}

func (r *reader) face(fields *binio.Reader) (f Face) {
	f.Color = fields.U32("colour")
	count := int64(fields.U32("corners"))
	f.Auxiliary = fields.U32("auxiliary")
	data := r.arrayBytes("corners", "indices", int64(fields.U32("corners offset")), count, 2)
	if count := len(data) / 2; count <= len(r.spare) {
		f.Corners, r.spare = r.spare[:count:count], r.spare[count:]
	} else {
		f.Corners, r.spare = make([]uint16, count), make([]uint16, 512)
	}
	for i := range f.Corners {
		f.Corners[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	if at := int64(fields.U32("texture offset")); at != 0 {
		if f.Texture = r.textures[at]; f.Texture == nil {
			f.Texture = new(stored.Decode(stored.NameAt(r.Reader, "texture name", at)))
			r.textures[at] = f.Texture
		}
	}
	f.Editor = [2]uint32{fields.U32("editor word 1"), fields.U32("editor word 2")}
	f.Flags = fields.U32("flags")
	return f
}
