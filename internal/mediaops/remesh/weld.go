package remesh

import (
	"math"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A Welder finds the vertex that a point stands for, in spite of the rounding on its way through an editor.
type Welder struct {
	Points []media.Vec3
	slack  float32
	exact  map[media.Vec3]int
	cells  map[[3]int64][]int
}

// crowd bounds the vertices that a cell lists, and so the time of a search. Others are found only where they lie exactly.
const crowd = 64

// NewWelder starts from known vertices, which keep their indices. slack is how far rounding may move a point.
func NewWelder(known []media.Vec3, slack float32) *Welder {
	w := &Welder{slack: slack, exact: map[media.Vec3]int{}, cells: map[[3]int64][]int{}}
	for _, point := range known {
		w.add(point)
	}
	return w
}

func (w *Welder) cell(point media.Vec3) (cell [3]int64) {
	for axis, v := range point {
		cell[axis] = int64(math.Floor(float64(v/(4*w.slack)) + 0.37)) // so that round numbers lie well inside
	}
	return cell
}

func (w *Welder) add(point media.Vec3) int {
	index, cell := len(w.Points), w.cell(point)
	w.Points = append(w.Points, point)
	if _, met := w.exact[point]; !met {
		w.exact[point] = index
		if len(w.cells[cell]) < crowd {
			w.cells[cell] = append(w.cells[cell], index)
		}
	}
	return index
}

// Index returns that of the nearest vertex within the slack, or else adds the point to Points.
func (w *Welder) Index(point media.Vec3) int {
	if index, met := w.exact[point]; met {
		return index
	}
	reach := media.Vec3{w.slack, w.slack, w.slack}
	low, high := w.cell(geom.Sub(point, reach)), w.cell(geom.Add(point, reach))
	best, least := -1, w.slack
	for corner := range 8 {
		cell := low
		for axis := range cell {
			if corner>>axis&1 == 1 {
				cell[axis] = high[axis]
			}
		}
		for _, index := range w.cells[cell] {
			if apart := geom.Length(geom.Sub(w.Points[index], point)); apart < least {
				best, least = index, apart
			}
		}
	}
	if best < 0 {
		return w.add(point)
	}
	return best
}

// weld moves the corners of faces onto their vertices.
func (w *Welder) weld(faces []Face) {
	for _, f := range faces {
		for i := range f.Corners {
			index := w.Index(f.Corners[i].Position)
			f.Corners[i].Position = w.Points[index]
		}
	}
}
