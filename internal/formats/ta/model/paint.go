package model

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/gaf"
	"github.com/trowel/trowel/internal/formats/ta/textures"
	"github.com/trowel/trowel/internal/interchange/obj"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

var uvOption = format.Option{Key: "uv", Help: "when writing, what becomes of a face that does not show one of the game's textures whole",
	Default: "bake", Choices: []string{"bake", "refuse", "stretch"}, ForWriting: true}

// plainColor is the grey of a face that has no material.
const plainColor = 85

// A painter gives the faces of an edited model the game's textures and colours.
type painter struct {
	w       *format.Writing
	colors  color.Palette
	library *textures.Library
	oven    *oven

	known   map[string]string // the original's textures, by the lower-case names that editors have for them
	names   map[*media.Material]string
	indices map[color.NRGBA]uint8
	blanks  map[string]Face // faces without corners, by their remesh.Face's Look; none for one that has to be baked
}

func newPainter(w *format.Writing, original *builder) *painter {
	p := &painter{w: w, colors: original.colors, library: original.library, oven: newOven(w, original.colors, original.library),
		known: map[string]string{}, names: map[*media.Material]string{}, indices: map[color.NRGBA]uint8{}, blanks: map[string]Face{}}
	for l, m := range original.materials {
		if l.texture != "" {
			p.known[l.texture], p.known[obj.Word(l.texture)] = m.Name, m.Name
		}
	}
	return p
}

// recognise sets a face's Look, and clears what the game ignores.
func (p *painter) recognise(f *remesh.Face) error {
	if _, met := p.names[f.Material]; !met {
		p.names[f.Material] = p.textureName(f.Material)
	}
	name, hasPicture := p.names[f.Material], f.Material != nil && f.Material.Texture != nil
	untinted := !f.Graded() && f.Corners[0].Color == geom.White
	switch {
	case len(f.Corners) >= 3 && name != "" && (untinted || !hasPicture):
		f.Look = look{texture: strings.ToLower(name)}.String()
		p.blanks[f.Look] = Face{Texture: &name}
		for i := 0; i < len(f.Corners) && !f.Mapped; i++ {
			f.Corners[i].UV = shownUV(i, len(f.Corners))
		}
	case len(f.Corners) >= 3 && (hasPicture || f.Graded()):
		f.Look = fmt.Sprintf("picture %p", f.Material)
	default:
		index, err := p.colorIndex(f)
		if err != nil {
			return err
		}
		f.Look = look{color: index}.String()
		p.blanks[f.Look] = Face{Color: uint32(index), Flags: coloredFlag}
		for i, c := range f.Corners {
			f.Corners[i] = remesh.Corner{Position: c.Position, Color: geom.White}
		}
	}
	return nil
}

// numberOf returns the palette index in the name of a flat face's material.
func numberOf(m *media.Material) (index uint8, numbered bool) {
	digits, prefixed := strings.CutPrefix(remesh.Plain(m.Name), colorPrefix)
	n, err := strconv.ParseUint(digits, 10, 8)
	return uint8(n), prefixed && err == nil
}

// spelled returns a texture's name as the original has it, if it does.
func (p *painter) spelled(name string) (string, bool) {
	known := cmp.Or(p.known[strings.ToLower(name)], p.known[strings.ToLower(remesh.Plain(name))])
	return cmp.Or(known, remesh.Plain(name)), known != ""
}

// textureName returns the game's texture that a material shows, or "". A picture counts only if it is still the game's.
func (p *painter) textureName(m *media.Material) string {
	if m == nil {
		return ""
	}
	if m.Texture == nil {
		if _, numbered := numberOf(m); numbered || m.Color != nil && geom.ColorOf(m) != p.colors[missingColor] {
			return ""
		}
		name, _ := p.spelled(m.Name)
		return name
	}
	if geom.ColorOf(m) != geom.White {
		return ""
	}
	for _, given := range []string{m.Name, m.Texture.Name} {
		if name, known := p.spelled(given); (known || p.library.InGame(name)) && p.looksLike(name, m.Texture.Image) {
			return name
		}
	}
	name, known := p.spelled(cmp.Or(m.Texture.Name, m.Name))
	if found, _ := p.library.Find(name, 0); found == nil && (known || p.w.Option(uvOption) != uvOption.Default) {
		p.w.Warn("textures that were not found go by their names, and any change to their pictures is left out; " +
			"add the game's folder with --with")
		return name
	}
	return ""
}

// looksLike reports whether a picture is a texture, in the colour of any player.
func (p *painter) looksLike(name string, picture image.Image) bool {
	for team := range teamOption.Choices {
		if found, _ := p.library.Find(name, team); found != nil && fit.Same(found.Image, picture) {
			return true
		}
	}
	return false
}

func (p *painter) colorIndex(f *remesh.Face) (uint8, error) {
	m := cmp.Or(f.Material, new(media.Material))
	c := geom.Tint(geom.ColorOf(m), f.Corners[0].Color)
	if m.Alpha != media.Opaque && c.A != 0xFF {
		p.w.Lose("material %q became opaque, as all faces are in the game", m.Name)
	}
	c.A = 0xFF
	unpainted := m.Color == nil && c == geom.White
	if index, numbered := numberOf(m); numbered && (unpainted || c == p.colors[index]) {
		return index, nil
	}
	if unpainted {
		return plainColor, nil
	}
	if _, met := p.indices[c]; !met {
		dot := image.NewNRGBA(image.Rect(0, 0, 1, 1))
		dot.SetNRGBA(0, 0, c)
		mapped, err := gaf.Fit(p.w, dot, p.colors)
		if err != nil {
			return 0, fault.DoesNotFit("material %q: #%x is none of the palette's %d opaque colours; --set reduce=nearest makes it fit",
				m.Name, dot.Pix[:3], len(p.colors))
		}
		p.indices[c] = mapped.Pix[0]
		if p.colors[mapped.Pix[0]] != c {
			p.w.Lose("the colour #%x became colour %d of the palette", dot.Pix[:3], mapped.Pix[0])
		}
	}
	return p.indices[c], nil
}

// shownUV is where a corner lies in its face's texture, if the corners run counter-clockwise from the first.
func shownUV(corner, corners int) (uv [2]float32) {
	if corners > len(cornerUVs) { // larger faces take the first texel
		return uv
	}
	return cornerUVs[(corners-corner)%corners]
}

// turned starts a face at the corner that shows its texture's top left, and reports whether the format can show it so.
func turned(f remesh.Face) (remesh.Face, bool) {
	f = f.Upright()
	for i, c := range f.Corners {
		if !remesh.NearUV(c.UV, shownUV(i, len(f.Corners))) {
			return f, false
		}
	}
	return f, true
}

// paint returns the faces that the game draws for edited ones, and the quads that still have to be baked.
// anyShape allows textures on others than quads, as Spring does.
func (p *painter) paint(faces []remesh.Face, anyShape bool) (all []painted, toBake []remesh.Face, err error) {
	for _, f := range faces {
		blank, ready := p.blanks[f.Look]
		upright, whole := turned(f)
		if f.Material != nil && f.Material.DoubleSided {
			p.w.Note("new faces show only from their front, as all do in the game")
		}
		switch choice := p.w.Option(uvOption); {
		case ready && blank.Texture == nil:
			all = append(all, painted{blank, f.Points()})
			if len(f.Corners) < 3 {
				p.w.Note("lines and points are stored, and the game draws none")
			}
		case ready && whole && (anyShape || len(f.Corners) == 4):
			all = append(all, painted{blank, upright.Points()})
		case choice == "stretch" && ready:
			p.w.Lose("textures were stretched whole over faces that showed them otherwise")
			for _, quad := range quads(upright) {
				all = append(all, painted{blank, quad.Points()})
			}
		case choice != "bake":
			return nil, nil, fault.DoesNotFit("a face must be a quad that shows all of one of the game's textures, unmirrored; " +
				"--set uv=bake or --set uv=stretch makes it fit")
		default:
			if ready {
				if f.Material, err = p.withPicture(f.Material, *blank.Texture); err != nil {
					return nil, nil, err
				}
			}
			toBake = append(toBake, quads(f)...)
		}
	}
	return all, toBake, p.oven.plan(toBake)
}

// withPicture returns a material that stands for one of the game's textures, ready for baking.
func (p *painter) withPicture(m *media.Material, name string) (*media.Material, error) {
	if p.library.TeamMask(name) != nil {
		p.w.Warn("faces that show only a part of %s were baked, and no longer take the player's colour", name)
	}
	if m.Texture != nil {
		return m, nil
	}
	found, err := p.library.Find(name, 0)
	if found == nil {
		return nil, cmp.Or(err, fault.DoesNotFit("a face shows only a part of the texture %s, or shows it mirrored, "+
			"and that was not found to be baked; add the game's folder with --with, or --set uv=stretch lays it whole over the face", name))
	}
	return &media.Material{Name: name, Texture: found}, nil
}

// quads cuts a polygon into quads. A triangle has a corner twice, which is the last as the file stores them.
func quads(f remesh.Face) []remesh.Face {
	all := []remesh.Face{f}
	if len(f.Corners) > 4 {
		all = remesh.Join(f.Triangles())
	}
	for i, piece := range all {
		all[i] = piece.Upright()
		if len(piece.Corners) == 3 {
			all[i].Corners = slices.Insert(all[i].Corners, 1, all[i].Corners[1])
		}
	}
	return all
}
