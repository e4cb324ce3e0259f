package obj

import (
	"image/color"
	"iter"
	"math"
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
			line, _, _ = strings.Cut(line, "#")
			line, continues := strings.CutSuffix(strings.TrimSpace(line), `\`)
			words = append(words, strings.Fields(line)...)
			if continues || len(words) == 0 {
				continue
			}
			if !yield(number, words) {
				return
			}
			words = nil
		}
	}
}

// numbers reads the words after the keyword, of which there must be at least so many. Zeros stand for the others.
func numbers(line int, words []string, least int) (v media.Vec3, err error) {
	if len(words) <= least {
		return v, fault.Damaged("line %d: %s needs %d numbers", line, words[0], least)
	}
	for i, word := range words[1:min(len(words), 4)] {
		n, err := strconv.ParseFloat(word, 32)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return v, fault.Damaged("line %d: %.20q is not a number such as -1.5", line, word)
		}
		v[i] = float32(n)
	}
	return v, nil
}

// Parse reads an OBJ file whose lines end in "\n". Groups count as objects if it names no object.
func Parse(text string) (*File, error) {
	var (
		file           File
		points, uvs    []media.Vec3
		name, material string
		named          bool
		object         *Object
	)
	for line, words := range statements(text) {
		var err error
		var v media.Vec3
		switch rest := strings.Join(words[1:], " "); words[0] {
		case "v":
			v, err = numbers(line, words, 3)
			points = append(points, v)
		case "vt":
			v, err = numbers(line, words, 1)
			uvs = append(uvs, v)
		case "o", "g":
			named = named || words[0] == "o"
			if words[0] == "o" || !named {
				name = rest
			}
		case "usemtl":
			material = rest
		case "mtllib":
			file.Libraries = append(file.Libraries, rest)
		case "f", "l", "p":
			if object == nil || object.Name != name {
				object = &Object{Name: name}
				file.Objects = append(file.Objects, object)
			}
			face := Face{Shape: media.Shape(strings.Index(keywords, words[0])), Material: material, Line: line}
			err = face.read(words[1:], points, uvs)
			object.Faces = append(object.Faces, face.split()...)
		}
		if err != nil {
			return nil, err
		}
	}
	return &file, nil
}

// keywords has the statement of each media.Shape.
const keywords = "flp"

// split cuts a statement of several lines or points into single ones.
func (f Face) split() (faces []Face) {
	if f.Shape == media.Triangles {
		return []Face{f}
	}
	for i, size := 0, geom.Corners(f.Shape); i+size <= len(f.Points); i++ {
		faces = append(faces, Face{Shape: f.Shape, Points: f.Points[i : i+size], Material: f.Material, Line: f.Line})
	}
	return faces
}

func slashed(path string) string { return strings.ReplaceAll(path, `\`, "/") }

func (f *Face) read(corners []string, points, uvs []media.Vec3) (err error) {
	if len(corners) < geom.Corners(f.Shape) {
		return fault.Damaged("line %d: a face has %d corners", f.Line, len(corners))
	}
	pick := func(word string, from []media.Vec3) media.Vec3 {
		n, _ := strconv.Atoi(word)
		if n < 0 { // from the end
			n += len(from) + 1
		}
		if n < 1 || n > len(from) {
			err = fault.Damaged("line %d: %.20q is not the number of one of the %d before it", f.Line, word, len(from))
			return media.Vec3{}
		}
		return from[n-1]
	}
	for _, corner := range corners {
		point, rest, _ := strings.Cut(corner, "/")
		f.Points = append(f.Points, pick(point, points))
		if word, _, _ := strings.Cut(rest, "/"); word != "" {
			uv := pick(word, uvs)
			f.UVs = append(f.UVs, [2]float32{uv[0], 1 - uv[1]})
		}
	}
	if len(f.UVs) < len(f.Points) {
		f.UVs = nil
	}
	return err
}

// A Material is what an MTL file says of a surface.
type Material struct {
	Color   color.Color // nil if it gives none
	Texture string      // the path of its picture, or ""
}

// ParseLibrary adds the materials of an MTL file.
func ParseLibrary(text string, materials map[string]Material) error {
	var name string
	for line, words := range statements(text) {
		m := materials[name]
		switch rest := strings.Join(words[1:], " "); strings.ToLower(words[0]) {
		case "newmtl":
			name, m = rest, Material{}
		case "map_kd":
			m.Texture = slashed(rest)
			if strings.HasPrefix(rest, "-") { // options come first
				m.Texture = slashed(words[len(words)-1])
			}
		case "kd":
			v, err := numbers(line, words, 3)
			if err != nil {
				return err
			}
			level := func(i int) uint8 { return uint8(min(max(v[i], 0), 1)*255 + 0.5) }
			m.Color = color.NRGBA{level(0), level(1), level(2), 0xFF}
		}
		materials[name] = m
	}
	return nil
}
