package model

import (
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// A Survey is what the 1997 game would make of a model.
type Survey struct {
	Pieces []string
	// Textures are those of the faces that it draws, in lower case and sorted.
	Textures []string
	// These hold the name of its piece for each face that the game does not draw, or cannot load.
	NoQuads, Unpainted, Cornerless []string
}

// SurveyOf reads a model without its textures or its script.
func SurveyOf(src *format.Source) (s Survey, err error) {
	roots, err := read(src)
	for _, piece := range flatten(nil, roots, media.NoParent) {
		s.Pieces = append(s.Pieces, piece.Name)
		for i, face := range piece.Faces {
			switch name := face.textureName(); {
			case len(face.Corners) == 0:
				s.Cornerless = append(s.Cornerless, piece.Name)
			case len(face.Corners) < 3 || i == int(piece.Selection) || face.isColored():
			case face.isForSpring():
				s.NoQuads = append(s.NoQuads, piece.Name)
			case name != "":
				s.Textures = append(s.Textures, strings.ToLower(name))
			case face.Color != 0: // with colour 0 it is meant to be invisible
				s.Unpainted = append(s.Unpainted, piece.Name)
			}
		}
	}
	slices.Sort(s.Textures)
	s.Textures = slices.Compact(s.Textures)
	return s, err
}
