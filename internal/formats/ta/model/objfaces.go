package model

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/internal/interchange/obj"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

var uvOption = format.Option{Key: "uv", Help: "when writing from OBJ, what becomes of a face that does not show its whole texture",
	Default: "refuse", Choices: []string{"refuse", "stretch"}, ForWriting: true}

// plainColor is the grey of a face that has no material.
const plainColor = 85

func (im *importer) readLibraries(file *format.Source, names []string) error {
	for _, name := range names {
		place := file.Beside(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./"))
		if place == nil {
			im.w.Warn("%s was not found, so materials go by their names alone", name)
			continue
		}
		content, err := text.Read(place.Source(), text.Charset("utf-8"))
		if err == nil {
			err = obj.ParseLibrary(content.Content, im.materials)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// withoutCopyNumber drops the ".001" with which Blender tells names apart.
func withoutCopyNumber(name string) string {
	if ending := path.Ext(name); len(ending) == 4 && strings.Trim(ending, ".0123456789") == "" {
		return strings.TrimSuffix(name, ending)
	}
	return name
}

// blank returns a face without corners that looks as a material does.
func (im *importer) blank(material string) (Face, error) {
	if f, known := im.blanks[material]; known {
		return f, nil
	}
	m, name := im.materials[material], withoutCopyNumber(material)
	if m.Texture != "" {
		name = strings.TrimSuffix(path.Base(m.Texture), path.Ext(m.Texture))
	}
	index, err := strconv.ParseUint(strings.TrimPrefix(name, colorPrefix), 10, 8)
	numbered := err == nil && strings.HasPrefix(name, colorPrefix)
	f := Face{Color: uint32(index), Flags: 1}
	switch known := im.textures[strings.ToLower(name)]; {
	case known != nil:
		f = Face{Texture: known}
	case m.Texture != "" || m.Color == nil && !numbered && name != "":
		f = Face{Texture: &name}
	case m.Color != nil && !(numbered && m.Color == im.colors[index]):
		if f.Color, err = im.paletteIndex(m.Color); err != nil {
			return f, fmt.Errorf("material %s: %w", material, err)
		}
	case !numbered:
		f.Color = plainColor
	}
	im.blanks[material] = f
	return f, nil
}

func (im *importer) paletteIndex(c color.Color) (uint32, error) {
	dot := image.NewNRGBA(image.Rect(0, 0, 1, 1))
	dot.Set(0, 0, c)
	mapped, err := fit.ToPalette(im.w, dot, im.colors, nil)
	if err != nil {
		return 0, fault.DoesNotFit("#%x is none of the palette's %d colours; --set reduce=nearest makes it fit", dot.Pix[:3], len(im.colors))
	}
	return uint32(mapped.Pix[0]), nil
}

// slotsOf tells which corner of the texture each corner of a face shows, or -1.
func slotsOf(uvs [][2]float32) []int {
	slots := make([]int, len(uvs))
	for i, uv := range uvs {
		slots[i] = slices.IndexFunc(cornerUVs[:], func(corner [2]float32) bool {
			return math.Abs(float64(uv[0]-corner[0]))+math.Abs(float64(uv[1]-corner[1])) < 0.01
		})
	}
	return slots
}

// joinTriangles makes quads again of the textured ones that a program has cut in two.
func joinTriangles(faces []obj.Face) (joined []obj.Face) {
	type diagonal struct {
		material string
		from, to media.Vec3
		slot     int // of from
	}
	waiting := map[diagonal][2]int{} // a place in joined, and the corner at which its diagonal starts
next:
	for _, f := range faces {
		slots := slotsOf(f.UVs)
		for i := 0; i < 3 && len(slots) == 3 && !slices.Contains(slots, -1); i++ {
			j, k := (i+1)%3, (i+2)%3
			if slots[i]^slots[j] != 2 || (slots[i]^slots[k])&1 == 0 {
				continue
			}
			back := diagonal{f.Material, f.Points[j], f.Points[i], slots[j]}
			if other, found := waiting[back]; found {
				quad := &joined[other[0]]
				quad.Points, quad.UVs = slices.Insert(slices.Clone(quad.Points), other[1]+1, f.Points[k]), slices.Insert(slices.Clone(quad.UVs), other[1]+1, f.UVs[k])
				delete(waiting, back)
				continue next
			}
			waiting[diagonal{f.Material, f.Points[i], f.Points[j], slots[i]}] = [2]int{len(joined), i}
		}
		joined = append(joined, f)
	}
	return joined
}

// orient turns a textured face so that its first corner is the one that shows the texture's top left.
// It reports whether the format can show the texture as the face does.
func orient(f *Face, uvs [][2]float32) bool {
	if uvs == nil {
		return true
	}
	slots := slotsOf(reversed(uvs))
	if len(slots) > len(cornerUVs) {
		return slices.Max(slots) == 0 && slices.Min(slots) == 0
	}
	start := max(slices.Index(slots, 0), 0)
	f.Corners = slices.Concat(f.Corners[start:], f.Corners[:start])
	return slices.Equal(slices.Concat(slots[start:], slots[:start]), []int{0, 1, 2, 3}[:len(slots)])
}

// asQuads returns a textured face as faces that the game draws, each with the whole texture. Spring draws the others too.
func (im *importer) asQuads(f Face, from obj.Face, exact, spring bool) ([]Face, error) {
	if exact && (spring || len(f.Corners) == 4) {
		return []Face{f}, nil
	}
	if im.w.Option(uvOption) == uvOption.Default {
		return nil, fault.DoesNotFit("line %d: a textured face must be a quad that shows all of its texture, unmirrored; --set uv=stretch makes it fit", from.Line)
	}
	if im.w.Lose("textures were stretched whole over faces that showed them otherwise"); len(f.Corners) == 4 {
		return []Face{f}, nil
	}
	var quads []Face
	for _, t := range geom.Triangulate(reversed(from.Points)) {
		quad := f
		quad.Corners = []uint16{f.Corners[t[0]], f.Corners[t[1]], f.Corners[t[2]], f.Corners[t[2]]}
		quads = append(quads, quad)
	}
	return quads, nil
}
