package obj

import (
	"image/color"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A File is the polygons of an OBJ file.
type File struct {
	Objects   []*Object // those that have faces
	Libraries []string  // the MTL files that it names
}

// An Object is a run of faces under one name, which a later one may have again.
type Object struct {
	Name  string
	Faces []Face
}

// A Face is a polygon whose corners run counter-clockwise, a line or a point.
type Face struct {
	Shape  media.Shape
	Points []media.Vec3
	// UVs count from the top left, as in a media.Primitive. They are nil unless every corner has one.
	UVs      [][2]float32
	Colors   []color.NRGBA // nil unless every corner has one
	Material string
	Line     int
}

// statements yields each statement's line, and its words.
func statements(text string) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		var words []string
		number := 0
		for line := range strings.Lines(text) {
			number++
			line, continues := strings.CutSuffix(strings.TrimSpace(withoutComment(line)), `\`)
			words = append(words, strings.Fields(line)...)
			if continues || len(words) == 0 {
				continue
			}
			if !yield(number, words) {
				return
			}
			words = nil
		}
		if len(words) > 0 {
			yield(number, words)
		}
	}
}

// naming are the statements that end in a name or a path.
var naming = []string{"o", "g", "usemtl", "mtllib", "newmtl", "map_kd"}

// withoutComment keeps a # within a name, as Blender writes 3ds Max's "Material #25" as Material_#25.
func withoutComment(line string) string {
	code, _, commented := strings.Cut(line, "#")
	if !commented {
		return line
	}
	words := strings.Fields(line)
	if !slices.Contains(naming, strings.ToLower(words[0])) {
		return code
	}
	if end := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); end >= 0 {
		words = words[:end]
	}
	return strings.Join(words, " ")
}

func number(word string) (_ float32, ok bool) {
	n, err := strconv.ParseFloat(word, 32)
	return float32(n), err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// numbers reads the words after the keyword, of which there must be at least so many. Zeros stand for the others.
func numbers(line int, words []string, least int) (v media.Vec3, err error) {
	if len(words) <= least {
		return v, fault.Damaged("line %d: %s needs %d numbers", line, words[0], least)
	}
	for i, word := range words[1:min(len(words), 4)] {
		n, ok := number(word)
		if !ok {
			return v, fault.Damaged("line %d: %.20q is not a number such as -1.5", line, word)
		}
		v[i] = n
	}
	return v, nil
}

// A vertex has a colour only in the files of some programs, such as Blender and MeshLab.
type vertex struct {
	point   media.Vec3
	color   color.NRGBA
	colored bool
}

type parser struct {
	file     File
	vertices []vertex
	uvs      []media.Vec3

	name, material string // of the faces that follow
	hasObjects     bool
}

// Parse reads an OBJ file whose lines end in "\n". Groups count as objects if it names no object.
func Parse(text string) (*File, error) {
	var p parser
	for line, words := range statements(text) {
		if err := p.statement(line, words); err != nil {
			return nil, err
		}
	}
	return &p.file, nil
}

func (p *parser) statement(line int, words []string) error {
	rest := func() string { return strings.Join(words[1:], " ") }
	switch words[0] {
	case "v":
		return p.vertex(line, words)
	case "vt":
		uv, err := numbers(line, words, 1)
		p.uvs = append(p.uvs, uv)
		return err
	case "o":
		p.name, p.hasObjects = rest(), true
	case "g":
		if !p.hasObjects {
			p.name = rest()
		}
	case "usemtl":
		p.material = rest()
	case "mtllib":
		p.file.Libraries = append(p.file.Libraries, rest())
	case "f", "l", "p":
		return p.face(line, words)
	}
	return nil
}

func (p *parser) vertex(line int, words []string) (err error) {
	var v vertex
	if v.point, err = numbers(line, words, 3); err != nil {
		return err
	}
	if v.colored = len(words) >= 7; v.colored {
		levels, err := numbers(line, words[3:], 3)
		if err != nil {
			return err
		}
		v.color = colorOf(levels)
	}
	p.vertices = append(p.vertices, v)
	return nil
}

// colorOf takes red, green and blue from 0 to 1.
func colorOf(levels media.Vec3) color.NRGBA {
	level := func(i int) uint8 { return uint8(min(max(levels[i], 0), 1)*255 + 0.5) }
	return color.NRGBA{level(0), level(1), level(2), 0xFF}
}

func (p *parser) face(line int, words []string) error {
	f := Face{Shape: media.Shape(strings.Index(keywords, words[0])), Material: p.material, Line: line}
	corners := words[1:]
	if len(corners) < geom.Corners(f.Shape) {
		return fault.Damaged("line %d: a face has %d corners", line, len(corners))
	}
	for _, corner := range corners {
		if err := p.corner(&f, corner); err != nil {
			return err
		}
	}
	if len(f.UVs) < len(f.Points) {
		f.UVs = nil
	}
	if len(f.Colors) < len(f.Points) {
		f.Colors = nil
	}
	if n := len(p.file.Objects); n == 0 || p.file.Objects[n-1].Name != p.name {
		p.file.Objects = append(p.file.Objects, &Object{Name: p.name})
	}
	object := p.file.Objects[len(p.file.Objects)-1]
	object.Faces = append(object.Faces, f.split()...)
	return nil
}

// corner adds one that is written as vertex/uv/normal, of which the last two are optional.
func (p *parser) corner(to *Face, corner string) error {
	vertexNumber, rest, _ := strings.Cut(corner, "/")
	uvNumber, _, _ := strings.Cut(rest, "/")
	v, err := numbered(p.vertices, vertexNumber, to.Line)
	if err != nil {
		return err
	}
	to.Points = append(to.Points, v.point)
	if v.colored {
		to.Colors = append(to.Colors, v.color)
	}
	if uvNumber == "" {
		return nil
	}
	uv, err := numbered(p.uvs, uvNumber, to.Line)
	to.UVs = append(to.UVs, [2]float32{uv[0], 1 - uv[1]})
	return err
}

// numbered returns an item by its number, which counts from 1, or from the end if it is negative.
func numbered[T any](items []T, number string, line int) (item T, err error) {
	n, _ := strconv.Atoi(number)
	if n < 0 {
		n += len(items) + 1
	}
	if n < 1 || n > len(items) {
		return item, fault.Damaged("line %d: %.20q is not the number of one of the %d before it", line, number, len(items))
	}
	return items[n-1], nil
}

// keywords has the statement of each media.Shape.
const keywords = "flp"

// split cuts a statement of several lines or points into single ones.
func (f Face) split() (faces []Face) {
	if f.Shape == media.Triangles {
		return []Face{f}
	}
	for i, size := 0, geom.Corners(f.Shape); i+size <= len(f.Points); i++ {
		single := Face{Shape: f.Shape, Points: f.Points[i : i+size], Material: f.Material, Line: f.Line}
		if f.Colors != nil {
			single.Colors = f.Colors[i : i+size]
		}
		faces = append(faces, single)
	}
	return faces
}

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }
