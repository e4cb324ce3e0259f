package obj

import (
	"image/color"
	"slices"
	"strings"

	"github.com/trowel/trowel/media"
)

// A Material is what an MTL file says of a surface.
type Material struct {
	Color   color.Color // nil if it gives none
	Texture string      // the path of its picture, or ""
	Mapping *Mapping    // nil if the picture lies as the UVs say
	Clamped bool        // the picture does not repeat
}

// A Mapping scales UVs and then moves them. Its V counts from the bottom.
type Mapping struct{ Scale, Offset media.Vec3 }

// apply takes and returns UVs that count from the top left. The mapping may be nil.
func (m *Mapping) apply(uvs [][2]float32) [][2]float32 {
	if m == nil {
		return uvs
	}
	mapped := slices.Clone(uvs)
	for i, uv := range uvs {
		mapped[i][0] = uv[0]*m.Scale[0] + m.Offset[0]
		mapped[i][1] = 1 - ((1-uv[1])*m.Scale[1] + m.Offset[1])
	}
	return mapped
}

// ParseLibrary adds the materials of an MTL file.
func ParseLibrary(text string, materials map[string]Material) error {
	var name string
	for line, words := range statements(text) {
		m := materials[name]
		switch strings.ToLower(words[0]) {
		case "newmtl":
			name, m = strings.Join(words[1:], " "), Material{}
		case "map_kd":
			m.readTexture(words[1:])
		case "kd":
			if len(words) == 2 { // a grey
				words = append(words, words[1], words[1])
			}
			levels, err := numbers(line, words, 3)
			if err != nil {
				return err
			}
			m.Color = colorOf(levels)
		}
		materials[name] = m
	}
	return nil
}

// wordOptions are the options of a texture that take one word. All others take up to three numbers.
var wordOptions = []string{"-blendu", "-blendv", "-cc", "-clamp", "-imfchan", "-type", "-colorspace"}

// readTexture reads options, and then a path that may have spaces.
func (m *Material) readTexture(words []string) {
	plain := Mapping{Scale: media.Vec3{1, 1, 1}}
	mapping := plain
	for len(words) > 2 && strings.HasPrefix(words[0], "-") {
		option, values := words[0], words[1:len(words)-1]
		var taken int
		switch {
		case slices.Contains(wordOptions, option):
			taken = 1
			m.Clamped = m.Clamped || option == "-clamp" && values[0] == "on"
		case option == "-s":
			taken = leadingNumbers(values, &mapping.Scale)
		case option == "-o":
			taken = leadingNumbers(values, &mapping.Offset)
		default:
			taken = leadingNumbers(values, new(media.Vec3))
		}
		words = words[1+taken:]
	}
	m.Texture = slashed(strings.Join(words, " "))
	if mapping != plain {
		m.Mapping = &mapping
	}
}

// leadingNumbers reads the numbers with which words start, and returns how many there are.
func leadingNumbers(words []string, into *media.Vec3) (count int) {
	for ; count < min(len(words), len(into)); count++ {
		n, ok := number(words[count])
		if !ok {
			break
		}
		into[count] = n
	}
	return count
}
