// Package model reads and writes Total Annihilation's .3do models, and dresses them in their game's textures and scripts.
package model

import (
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Format is a .3do file.
var Format = &format.Format{
	ID:       "ta-model",
	Title:    "Total Annihilation model (3DO)",
	Kind:     media.KindModel,
	Evidence: format.Verified,
	Options:  []format.Option{teamOption, subdivideOption, scriptOption, uvOption, sideOption, poseOption, fit.Reduce},
	Probe:    probe,
	Describe: describe,
	Label:    func(src *format.Source) string { return unitOf(src).label },
	Parts:    format.OnePart(decode),
	Targets:  []format.Target{{ID: "json", Title: "JSON of all that the file stores", Write: writeJSON}, s3oTarget},
	Write:    format.Writers{Encode: format.EncodeOne(encode), Editable: []string{"json"}},
}

var (
	teamOption = format.Option{Key: "team", Help: "the player's colour", Default: "blue",
		Choices: []string{"blue", "red", "white", "green", "navy", "purple", "yellow", "black", "sky", "tan"}}
	subdivideOption = format.Option{Key: "subdivide",
		Help:    "cut a skewed textured quad into so many rows and columns, so that its picture has no kink",
		Default: "2", Min: 1, Max: 8}
	scriptOption = format.Option{Key: "script", Help: "run the unit's script for its resting pose and its clips",
		Default: "true", Choices: []string{"false", "true"}}
)

// one is a unit of length in the file's 16.16 numbers.
const one = 1 << 16

// A Piece is a part of a model just as it is stored, in the file's left-handed space.
type Piece struct {
	Name   string `json:"name"`
	Origin Point  `json:"origin"` // from the parent's
	// Selection is the index of the face that the game draws around a selected unit, or -1.
	Selection int32 `json:"selection"`
	// SelectionAsOffset says that the file gives that face by its offset.
	SelectionAsOffset bool     `json:"selection_as_offset,omitempty"`
	Auxiliary         uint32   `json:"auxiliary,omitempty"`
	Vertices          []Point  `json:"vertices"`
	Faces             []Face   `json:"faces"`
	Children          []*Piece `json:"children,omitempty"`
}

// A Point is X, Y and Z in 16.16.
type Point [3]int32

// A Face is a polygon, a line or a point.
type Face struct {
	Corners []uint16 `json:"corners"`           // indices into the piece's vertices
	Texture *string  `json:"texture,omitempty"` // nil is not the same bytes as an empty name
	// Color is a palette index in its low byte, and Flags says with bit 0 that it counts. Editors leave junk in both.
	Color     uint32    `json:"color"`
	Flags     uint32    `json:"flags"`
	Auxiliary uint32    `json:"auxiliary,omitempty"`
	Editor    [2]uint32 `json:"editor,omitzero"`
}

// coloredFlag is the bit of a face's Flags that makes its colour count.
const coloredFlag = 1

func (f *Face) isColored() bool { return f.Flags&coloredFlag != 0 }

func (f *Face) textureName() string {
	if f.Texture == nil {
		return ""
	}
	return *f.Texture
}

// isForSpring reports whether a face has a texture and is no quad, which the game does not draw.
func (f Face) isForSpring() bool {
	return f.textureName() != "" && len(f.Corners) >= 3 && len(f.Corners) != 4
}

// A member is a piece and the index of its parent, in a list that has parents first.
type member struct {
	*Piece
	parent int
}

func flatten(list []member, pieces []*Piece, parent int) []member {
	for _, piece := range pieces {
		index := len(list)
		list = flatten(append(list, member{piece, parent}), piece.Children, index)
	}
	return list
}

func probe(src *format.Source) format.Match {
	if !src.Has(0, "\x01\x00\x00\x00") || src.Size() < pieceSize {
		return format.Match{}
	}
	odd := oddFields(src.Head())
	if odd > 1 || odd == 1 && !src.HasEnding(".3do") {
		return format.Match{}
	}
	if odd == 0 && src.HasEnding(".3do") {
		return format.Match{Score: format.Likely}
	}
	roots, err := read(src)
	switch {
	case err == nil && (src.HasEnding(".3do") || len(roots[0].Faces)+len(roots[0].Children) > 0 && roots[0].Name != ""):
		return format.Match{Score: format.Likely}
	case err != nil && src.HasEnding(".3do"):
		return format.Match{Score: format.Guess} // damaged, which decoding reports
	}
	return format.Match{}
}

// oddFields counts the fields of the first piece that no model of a usual size would have.
func oddFields(head []byte) (odd int) {
	const mostItems, largestFile = 1 << 16, 1 << 24
	r := binio.FromBytes(head, binio.LittleEndian)
	r.Skip("version", 4)
	vertices, faces := r.U32("vertices"), r.U32("faces")
	r.Skip("selection and origin", 16)
	nameAt := r.U32("name offset")
	r.Skip("auxiliary", 4)
	verticesAt, facesAt := r.U32("vertices offset"), r.U32("faces offset")
	siblingAt, childAt := r.U32("sibling offset"), r.U32("child offset")

	isOffset := func(at uint32) bool { return at >= pieceSize && at < largestFile }
	for _, usual := range []bool{
		vertices <= mostItems,
		faces <= mostItems,
		isOffset(nameAt),
		vertices == 0 || isOffset(verticesAt),
		faces == 0 || isOffset(facesAt),
		siblingAt == 0 || isOffset(siblingAt),
		childAt == 0 || isOffset(childAt),
	} {
		if !usual {
			odd++
		}
	}
	return odd
}

func describe(src *format.Source) (format.Facts, error) {
	roots, err := read(src)
	if err != nil {
		return nil, err
	}
	pieces := flatten(nil, roots, media.NoParent)
	vertices, faces, textures := 0, 0, map[string]bool{}
	for _, piece := range pieces {
		vertices, faces = vertices+len(piece.Vertices), faces+len(piece.Faces)
		for i, face := range piece.Faces {
			if i == 0 || face.Texture != piece.Faces[i-1].Texture {
				textures[strings.ToLower(face.textureName())] = true
			}
		}
	}
	delete(textures, "")
	return format.Facts{"pieces": len(pieces), "vertices": vertices, "faces": faces, "textures": len(textures), "top": top(roots)}, nil
}

// top is the height that the game gives a unit. Each level of the tree counts from 0, so it is not always that of the highest vertex.
func top(pieces []*Piece) (highest int32) {
	for _, piece := range pieces {
		for _, vertex := range piece.Vertices {
			highest = max(highest, vertex[1]+piece.Origin[1])
		}
		if len(piece.Children) > 0 {
			highest = max(highest, top(piece.Children)+piece.Origin[1])
		}
	}
	return highest
}
