package remesh

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/trowel/trowel/media"
)

// A Stored is one of an original's faces, as an editor was given it.
type Stored struct {
	Face
	// Cut holds the triangles that a GLB had in its place. A line or a point has none.
	Cut []Face
}

// Compare tells which of an original's faces an edited mesh still has, in whatever order, and returns the mesh's other
// faces with their quads rebuilt. It welds the edited corners, of which rounding may have moved any by slack.
func Compare(stored []Stored, edited []Face, slack float32) (kept []bool, fresh []Face) {
	var known []media.Vec3
	for _, s := range stored {
		known = append(known, s.Points()...)
		for _, triangle := range s.Cut {
			known = append(known, triangle.Points()...)
		}
	}
	NewWelder(known, slack).weld(edited)
	kept = make([]bool, len(stored))
	fresh = subtract(stored, edited, kept, func(s Stored) []Face { return s.Cut })
	fresh = subtract(stored, Join(fresh), kept, func(s Stored) []Face { return []Face{s.Face} })
	return kept, fresh
}

// subtract marks the stored faces of which all the pieces are among the edited ones, and returns the rest of those.
func subtract(stored []Stored, edited []Face, kept []bool, pieces func(Stored) []Face) (rest []Face) {
	if len(stored) == 0 {
		return edited
	}
	keys, present, claimed := make([]string, len(edited)), map[string]bool{}, map[string]bool{}
	for i, f := range edited {
		keys[i] = f.key()
		present[keys[i]] = true
	}
	missing := func(f Face) bool { return !f.collapsed() && !present[f.key()] }
	for i, s := range stored {
		if all := pieces(s); len(edited) > 0 && len(all) > 0 && !slices.ContainsFunc(all, missing) {
			kept[i] = true
			for _, piece := range all {
				claimed[piece.key()] = true
			}
		}
	}
	for i, f := range edited {
		if !claimed[keys[i]] {
			rest = append(rest, f)
		}
	}
	return rest
}

// uvSteps is how finely UVs are compared. Every cut of a texture into up to eight strips falls on a step.
const uvSteps = 840

// key is the same for faces that look the same, whichever corner they start at.
func (f Face) key() string {
	if len(f.Corners) == 0 { // a game's file can store such a face
		return f.Look
	}
	corners := make([]string, len(f.Corners))
	for i, c := range f.Corners {
		data := append(make([]byte, 0, 32), c.Color.R, c.Color.G, c.Color.B, c.Color.A)
		data = binary.LittleEndian.AppendUint16(data, c.Joint)
		for _, v := range c.Position {
			if v == 0 { // which has two forms
				v = 0
			}
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
		}
		for _, v := range c.UV {
			data = binary.AppendVarint(data, int64(math.Round(float64(v)*uvSteps)))
		}
		corners[i] = string(data)
	}
	start := slices.Index(corners, slices.Min(corners))
	return f.Look + "\x00" + strings.Join(corners[start:], "") + strings.Join(corners[:start], "")
}
