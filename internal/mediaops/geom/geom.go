// Package geom is the arithmetic of models: vectors, rotations, triangulation and posing.
package geom

import (
	"math"

	"github.com/trowel/trowel/media"
)

// Add returns a + b.
func Add(a, b media.Vec3) media.Vec3 { return media.Vec3{a[0] + b[0], a[1] + b[1], a[2] + b[2]} }

// Sub returns a - b.
func Sub(a, b media.Vec3) media.Vec3 { return media.Vec3{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }

// Scaled returns v times k.
func Scaled(v media.Vec3, k float32) media.Vec3 { return media.Vec3{v[0] * k, v[1] * k, v[2] * k} }

// Lerp goes from a, at t = 0, to b.
func Lerp(a, b media.Vec3, t float32) media.Vec3 { return Add(a, Scaled(Sub(b, a), t)) }

// Dot returns the dot product.
func Dot(a, b media.Vec3) float32 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// Cross returns the cross product.
func Cross(a, b media.Vec3) media.Vec3 {
	return media.Vec3{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}

// Length returns how long v is.
func Length(v media.Vec3) float32 { return float32(math.Sqrt(float64(Dot(v, v)))) }

// The axes, as indices into a Vec3.
const (
	X = iota
	Y
	Z
)

// Turn returns the right-handed rotation about an axis.
func Turn(axis int, radians float64) (q media.Quat) {
	sin, cos := math.Sincos(radians / 2)
	q[axis], q[3] = float32(sin), float32(cos)
	return q
}

// Product multiplies rotations, so the last is applied first.
func Product(a media.Quat, rest ...media.Quat) media.Quat {
	for _, b := range rest {
		a = media.Quat{
			a[3]*b[0] + a[0]*b[3] + a[1]*b[2] - a[2]*b[1],
			a[3]*b[1] - a[0]*b[2] + a[1]*b[3] + a[2]*b[0],
			a[3]*b[2] + a[0]*b[1] - a[1]*b[0] + a[2]*b[3],
			a[3]*b[3] - a[0]*b[0] - a[1]*b[1] - a[2]*b[2],
		}
	}
	return a
}

// Inverse returns the rotation that undoes q.
func Inverse(q media.Quat) media.Quat { return media.Quat{-q[0], -q[1], -q[2], q[3]} }

// Rotate turns v by q.
func Rotate(q media.Quat, v media.Vec3) media.Vec3 {
	axis := media.Vec3(q[:3])
	twice := Scaled(Cross(axis, v), 2)
	return Add(Add(v, Scaled(twice, q[3])), Cross(axis, twice))
}

// Slerp turns evenly from a, at t = 0, to b, by the shorter way.
func Slerp(a, b media.Quat, t float32) (q media.Quat) {
	cos := float64(Dot(media.Vec3(a[:3]), media.Vec3(b[:3])) + a[3]*b[3])
	fromA, fromB := float64(1-t), float64(t)
	if angle := math.Acos(min(math.Abs(cos), 1)); angle > 1e-3 {
		fromA, fromB = math.Sin(fromA*angle)/math.Sin(angle), math.Sin(fromB*angle)/math.Sin(angle)
	}
	for i := range q {
		q[i] = float32(fromA)*a[i] + float32(math.Copysign(fromB, cos))*b[i]
	}
	return q
}
