package geom

import (
	"math"

	"github.com/trowel/trowel/media"
)

// A Matrix is an affine transform: where the three axes go, and then the origin.
type Matrix [4]media.Vec3

// Compose returns the transform that scales, then rotates, then translates.
func Compose(translation media.Vec3, rotation media.Quat, scale media.Vec3) (m Matrix) {
	for axis := range 3 {
		m[axis][axis] = scale[axis]
		m[axis] = Rotate(rotation, m[axis])
	}
	m[3] = translation
	return m
}

func (m *Matrix) direction(v media.Vec3) media.Vec3 {
	return Add(Add(Scaled(m[0], v[0]), Scaled(m[1], v[1])), Scaled(m[2], v[2]))
}

// Apply transforms a point.
func (m *Matrix) Apply(point media.Vec3) media.Vec3 { return Add(m.direction(point), m[3]) }

// After returns the transform that applies inner and then m.
func (m *Matrix) After(inner Matrix) Matrix {
	return Matrix{m.direction(inner[0]), m.direction(inner[1]), m.direction(inner[2]), m.Apply(inner[3])}
}

// Identity is the transform that changes nothing.
var Identity = Matrix{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}

// Determinant is negative for a transform that mirrors, and 0 for one that flattens.
func (m *Matrix) Determinant() float32 { return Dot(m[X], Cross(m[Y], m[Z])) }

// Inverse returns the transform that undoes m, or zeros if m flattens.
func (m *Matrix) Inverse() (inverse Matrix) {
	determinant := m.Determinant()
	if determinant == 0 {
		return inverse
	}
	for row := range 3 {
		for column, v := range Cross(m[(row+1)%3], m[(row+2)%3]) {
			inverse[column][row] = v / determinant
		}
	}
	inverse[3] = Scaled(inverse.direction(m[3]), -1)
	return inverse
}

// SameAxes reports whether two transforms turn and scale alike, to within a slack.
func (m *Matrix) SameAxes(other Matrix, slack float32) bool {
	return Near(m[X], other[X], slack) && Near(m[Y], other[Y], slack) && Near(m[Z], other[Z], slack)
}

// Near reports whether two points are at most a slack apart.
func Near(a, b media.Vec3, slack float32) bool { return Length(Sub(a, b)) <= slack }

// Decompose undoes Compose. It reports false for a transform that shears.
func (m *Matrix) Decompose() (translation media.Vec3, rotation media.Quat, scale media.Vec3, ok bool) {
	scale = media.Vec3{Length(m[X]), Length(m[Y]), Length(m[Z])}
	slack := 1e-3 * Length(scale)
	if m.Determinant() < 0 {
		scale[X] = -scale[X]
	}
	axes := Identity
	for axis, length := range scale {
		if length != 0 {
			axes[axis] = Scaled(m[axis], 1/length)
		}
	}
	for axis, length := range scale {
		if length == 0 {
			axes[axis] = Cross(axes[(axis+1)%3], axes[(axis+2)%3])
		}
	}
	rotation = axes.rotation()
	return m[3], rotation, scale, m.SameAxes(Compose(m[3], rotation, scale), slack)
}

// rotation converts a transform that only turns. It starts from the quaternion's largest number, which rounding harms least.
func (m *Matrix) rotation() media.Quat {
	xx, yy, zz := m[X][X], m[Y][Y], m[Z][Z]
	xy, xz, yz := m[X][Y]+m[Y][X], m[X][Z]+m[Z][X], m[Y][Z]+m[Z][Y]
	xw, yw, zw := m[Y][Z]-m[Z][Y], m[Z][X]-m[X][Z], m[X][Y]-m[Y][X]
	multiples := [4]media.Quat{
		{1 + xx - yy - zz, xy, xz, xw},
		{xy, 1 - xx + yy - zz, yz, yw},
		{xz, yz, 1 - xx - yy + zz, zw},
		{xw, yw, zw, 1 + xx + yy + zz},
	}
	largest := 0
	for i := range multiples {
		if multiples[i][i] > multiples[largest][largest] {
			largest = i
		}
	}
	return Unit(multiples[largest])
}

// Unit returns a rotation at length 1. All zeros stand for no rotation.
func Unit(q media.Quat) media.Quat {
	length := float32(math.Hypot(float64(Length(media.Vec3(q[:3]))), float64(q[3])))
	if length == 0 {
		return media.Quat{3: 1}
	}
	if math.Abs(float64(length-1)) < 1e-6 {
		return q
	}
	return media.Quat{q[0] / length, q[1] / length, q[2] / length, q[3] / length}
}
