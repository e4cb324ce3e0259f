package sample

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
	"github.com/trowel/trowel/internal/formats/ta/cob"
	"github.com/trowel/trowel/internal/formats/ta/model"
	"github.com/trowel/trowel/media"
)

type machine struct {
	id, name string
	portrait string // the texture that stands for it in a build menu
	root     *model.Piece
	script   script
}

func (u machine) writeModel(w *format.Writing) error {
	if err := model.AddPlate(u.root); err != nil {
		return err
	}
	return model.Write(w, []*model.Piece{u.root})
}

// writePortrait writes the unit's picture as the game wants it: a PCX of 96 by 96 pixels.
func (u machine) writePortrait(w *format.Writing) error {
	const half = 48
	t := textures[slices.IndexFunc(textures, func(t texture) bool { return t.name == u.portrait })]
	img := paint(2*half, 2*half, func(x, y float64) (tone, bool) { return t.shade(x/half-1, y/half-1), true })
	return pcx.Format.Write.Encode(w, []format.Edit{format.EditOf(format.WholeFile, media.Still(img))})
}

func (u machine) definition() []byte {
	const text = "[UNITINFO]\r\n{\r\n\tUnitName=%s;\r\n\tObjectname=%[1]s;\r\n\tName=%s;\r\n}\r\n"
	return fmt.Appendf(nil, text, strings.ToUpper(u.id), u.name)
}

// A spot is in whole units of a model that faces -Z, and has its left side at +X.
type spot [3]int32

func (s spot) point() model.Point { return model.Point{s[0] << 16, s[1] << 16, s[2] << 16} }

// box returns a piece that spans two corners around its origin. Its front may have a texture of its own.
func box(name string, origin, low, high spot, front, rest string, children ...*model.Piece) *model.Piece {
	piece := &model.Piece{Name: name, Origin: origin.point(), Selection: -1, Children: children}
	for corner := range 8 {
		var at spot
		for axis := range at {
			at[axis] = [2]spot{low, high}[corner>>axis&1][axis]
		}
		piece.Vertices = append(piece.Vertices, at.point())
	}
	texture := &front
	for _, corners := range [][]uint16{{2, 3, 1, 0}, {7, 6, 4, 5}, {3, 7, 5, 1}, {6, 2, 0, 4}, {6, 7, 3, 2}, {0, 1, 5, 4}} {
		piece.Faces = append(piece.Faces, model.Face{Corners: corners, Texture: texture})
		texture = &rest
	}
	return piece
}

// tapered narrows the top or the bottom of a box to a quarter.
func tapered(piece *model.Piece, top bool) *model.Piece {
	for corner := range piece.Vertices {
		if isAtTop := corner&2 != 0; isAtTop == top {
			v := &piece.Vertices[corner]
			v[0], v[2] = v[0]/4, v[2]/4
		}
	}
	return piece
}

// A script writes a unit's program in degrees and milliseconds.
type script struct{ *cob.Program }

const aboutX, aboutY = 0, 1

func angle(degrees int32) int32 { return degrees * cob.FullTurn / 360 }

func (s script) piece(name string) int32 {
	if !slices.Contains(s.Pieces, name) {
		s.Pieces = append(s.Pieces, name)
	}
	return int32(slices.Index(s.Pieces, name))
}

func (s script) turn(piece string, axis, degrees, perSecond int32) {
	s.Emit("turn", s.piece(piece), axis, angle(perSecond), angle(degrees))
}

// repeat writes a script that takes two steps in turn for ever. Side is 1 and then -1.
func (s script) repeat(name string, pause int32, step func(side int32)) {
	s.Begin(name)
	start := int32(len(s.Code))
	for _, side := range []int32{1, -1} {
		step(side)
		s.Emit("sleep", pause)
	}
	s.Emit("jump", start)
}

// digger is a robot with a trowel in its right hand.
func digger() machine {
	leg := func(name string, x int32) *model.Piece {
		return box(name+"leg", spot{x, 0, 0}, spot{-2, -10, -2}, spot{2, 0, 2}, "steel", "steel",
			box(name+"foot", spot{0, -10, 0}, spot{-3, -3, -5}, spot{3, 0, 3}, "stripes", "brass"))
	}
	arm := func(name string, x int32, held ...*model.Piece) *model.Piece {
		return box(name+"arm", spot{x, 11, 0}, spot{-2, -10, -2}, spot{2, 2, 2}, "stripes", "stripes", held...)
	}
	blade := tapered(box("trowel", spot{0, -10, 0}, spot{-3, -9, -1}, spot{3, 0, 1}, "steel", "steel"), false)
	head := box("head", spot{0, 14, 0}, spot{-5, 0, -4}, spot{5, 8, 4}, "face", "steel",
		tapered(box("hat", spot{0, 8, 0}, spot{-7, 0, -6}, spot{7, 4, 6}, "team", "team"), true))
	body := box("body", spot{0, 13, 0}, spot{-7, 0, -4}, spot{7, 14, 4}, "badge", "brass",
		head, arm("l", 9), arm("r", -9, blade), leg("l", 4), leg("r", -4))

	s := script{new(cob.Program)}
	s.Begin("Create")
	s.Emit("turn-now", s.piece("trowel"), aboutX, angle(-70))
	s.Emit("return", 0)
	s.repeat("StartMoving", 500, func(side int32) {
		s.turn("lleg", aboutX, 30*side, 120)
		s.turn("rleg", aboutX, -30*side, 120)
		s.turn("larm", aboutX, -25*side, 100)
		s.turn("rarm", aboutX, 25*side, 100)
		s.turn("head", aboutY, 8*side, 32)
	})
	s.Begin("StartBuilding")
	for range 3 {
		s.turn("rarm", aboutX, -110, 330)
		s.Emit("wait-for-turn", s.piece("rarm"), aboutX)
		s.turn("rarm", aboutX, 0, 550)
		s.Emit("wait-for-turn", s.piece("rarm"), aboutX)
	}
	s.Emit("return", 0)
	return machine{"digger", "Digger", "face", &model.Piece{Name: "base", Children: []*model.Piece{body}}, s}
}

// beacon is a tower whose lamp turns.
func beacon() machine {
	lamp := box("lamp", spot{0, 30, 0}, spot{-4, 0, -4}, spot{4, 8, 4}, "lamp", "brass",
		tapered(box("roof", spot{0, 8, 0}, spot{-6, 0, -6}, spot{6, 5, 6}, "team", "team"), true))
	s := script{new(cob.Program)}
	s.Begin("Create")
	s.Emit("spin", s.piece("lamp"), aboutY, 0, angle(120))
	s.Emit("return", 0)
	base := tapered(box("base", spot{}, spot{-12, 0, -12}, spot{12, 30, 12}, "stone", "stone", lamp), true)
	return machine{"beacon", "Beacon", "lamp", base, s}
}
