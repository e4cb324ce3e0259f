package render

import (
	"image"
	"image/draw"
	"math"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// Through returns what a model's camera sees at rest, stretched over a picture of any shape.
// A texture is spread evenly on the screen, which is exact for a surface that faces the camera.
func Through(model *media.Model, cameraNode int, size image.Point) *image.NRGBA {
	pose := geom.Pose(model, nil, 0)
	scene := geom.Flatten(model, pose)
	camera := model.Nodes[cameraNode].Camera
	toEye := pose[cameraNode].Inverse()
	target := newRaster(max(size.X, size.Y) * oversampling)
	defer target.release()

	down := float32(math.Tan(float64(camera.FieldOfView) / 2))
	l := lens{near: camera.Near, across: down * camera.Aspect, down: down, centre: size.Mul(oversampling).Div(2)}
	for _, p := range scene {
		for _, position := range p.Positions {
			l.depthScale = max(l.depthScale, -toEye.Apply(position)[geom.Z]*float32(target.side))
		}
	}
	target.drawScene(scene, toEye, l.project)

	picture := image.NewNRGBA(image.Rectangle{Max: size})
	draw.Draw(picture, picture.Rect, target.resolve(), image.Point{}, draw.Src)
	return picture
}

// A lens takes shapes from the eye's space to samples.
type lens struct {
	near         float32
	across, down float32 // the tangents of half the field of view
	centre       image.Point
	// depthScale makes a step of depth at the scene's far end about as long as a sample is wide.
	depthScale float32
}

// project cuts off what is too near, which may leave two triangles of one.
func (l lens) project(s shape, put func(shape)) {
	kept := make([]vertex, 0, 4)
	for i, from := range s.at[:s.corners] {
		to := s.at[(i+1)%s.corners]
		fromBeyond, toBeyond := -from.Vec3[geom.Z]-l.near, -to.Vec3[geom.Z]-l.near
		if fromBeyond >= 0 {
			kept = append(kept, l.onScreen(from))
		}
		if (fromBeyond >= 0) != (toBeyond >= 0) {
			t := fromBeyond / (fromBeyond - toBeyond)
			uv := geom.Lerp(media.Vec3{from.uv[0], from.uv[1]}, media.Vec3{to.uv[0], to.uv[1]}, t)
			cut := vertex{geom.Lerp(from.Vec3, to.Vec3, t), [2]float32(uv[:2]), mix(from.color, to.color, to.color, t, 0)}
			kept = append(kept, l.onScreen(cut))
		}
	}
	if len(kept) == 0 {
		return
	}
	if s.corners == 2 && len(kept) == 3 && s.at[0].Vec3[geom.Z] > -l.near { // both ways along the line cross at one point
		kept = kept[1:]
	}
	copy(s.at[:], kept)
	put(s)
	if len(kept) == 4 {
		s.at[1], s.at[2] = kept[2], kept[3]
		put(s)
	}
}

func (l lens) onScreen(v vertex) vertex {
	distance := -v.Vec3[geom.Z]
	v.Vec3 = media.Vec3{
		float32(l.centre.X) * (1 + v.Vec3[geom.X]/(distance*l.across)),
		float32(l.centre.Y) * (1 - v.Vec3[geom.Y]/(distance*l.down)),
		l.depthScale / distance,
	}
	return v
}
