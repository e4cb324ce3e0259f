package floor

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/render"
	"github.com/trowel/trowel/media"
)

// CameraOption picks the model of one camera's view.
var CameraOption = format.Option{Key: "camera", Max: math.MaxUint16,
	Help: "give only what this camera sees, at life size, so that objects can be moved before its backdrop"}

// Parts returns the model, the masks and then the cameras' views. src is the floor's archive.
func (f *Floor) Parts(src *format.Source) ([]format.Part, error) {
	objects := sync.OnceValues(func() ([]object, error) { return f.objects(src) })
	model := format.NewPart("", func() (*media.Model, error) {
		all, lost := objects()
		model, err := f.chosenModel(src, all)
		return model, fault.Join(lost, err)
	})
	pictures := f.maskParts(src)
	for n, c := range f.cameras {
		if c == nil || backdropPlace(src, src.Name(), n) == nil {
			continue
		}
		pictures = append(pictures, format.NewPart(fmt.Sprintf("camera%02d-view", n), func() (*media.Picture, error) {
			all, lost := objects()
			model, eye, err := f.lifeSize(src, n, all)
			if err != nil {
				return nil, err
			}
			return media.Still(render.Through(model, eye, screen.Size())), lost
		}))
	}
	pictures, tooMany := limited(src, pictures)
	return append([]format.Part{model}, pictures...), tooMany
}

func (f *Floor) chosenModel(src *format.Source, objects []object) (*media.Model, error) {
	n, unset := strconv.Atoi(src.Option(CameraOption))
	if unset != nil {
		return f.whole(src, objects)
	}
	if n >= len(f.cameras) || f.cameras[n] == nil {
		return nil, fault.Unsupported("there is no camera %d; the floor has %d, from 0", n, len(f.cameras))
	}
	model, _, err := f.lifeSize(src, n, objects)
	return model, err
}

// whole returns the floor as layers, in each of which the rooms lie at their places.
func (f *Floor) whole(src *format.Source, objects []object) (*media.Model, error) {
	b := f.newBuilder(src.Stem())
	b.addBoxes("collider", colliderLooks, func(rm *room) []box { return rm.colliders })
	b.addBoxes("trigger", triggerLooks, func(rm *room) []box { return rm.triggers })
	eyes := b.addCameras()
	b.addZones()
	b.addObjects(objects)

	var numbers []int
	for n, c := range f.cameras {
		if c != nil && backdropPlace(src, src.Name(), n) != nil {
			numbers = append(numbers, n)
		}
	}
	if err := f.checkWork(src, &b.Model, len(objects), numbers); err != nil || len(numbers) == 0 {
		return &b.Model, err
	}
	var stages []*stage
	var losses fault.Losses
	for _, n := range numbers {
		if s, err := f.stage(src, n, objects); err != nil {
			losses.Add(err)
		} else {
			stages = append(stages, s)
		}
	}
	all := media.Model{Nodes: slices.Clone(b.Nodes)}
	for i := range all.Nodes {
		all.Nodes[i].Hidden = false // Blender shows them
	}
	for i, at := range berths(stages, geom.Flatten(&all, geom.Pose(&all, nil, 0))) {
		b.addMiniature(stages[i], eyes[stages[i].number], at)
	}
	return &b.Model, losses.Err()
}

// checkWork refuses cameras that would each have to go through countless shapes or masks.
func (f *Floor) checkWork(src *format.Source, model *media.Model, objects int, cameras []int) error {
	const cornerWork = 16
	each := int64(4 * screen.Dx() * screen.Dy())
	for _, node := range model.Nodes {
		each += cornerWork * cornersOf(node.Mesh)
	}
	var work int64
	for _, n := range cameras {
		work += each
		for _, v := range f.cameras[n].views {
			for i := range v.masks {
				work += int64(objects) * v.masks[i].work()
			}
		}
	}
	return src.Limits().CheckMemory("showing the cameras' views", work)
}

func (f *Floor) stage(src *format.Source, n int, objects []object) (*stage, error) {
	if backdropPlace(src, src.Name(), n) == nil {
		return nil, fault.Unsupported("the backdrop of camera %d is not near; --with adds the folder of the CAMERA archives", n)
	}
	picture := backdropOf(src, src.Name(), n)
	if picture == nil {
		return nil, fault.Damaged("the backdrop of camera %d cannot be read", n)
	}
	return f.stageOf(n, picture, objects), nil
}

// lifeSize returns one camera with the objects of its rooms, and its backdrop beyond the floor's far side.
func (f *Floor) lifeSize(src *format.Source, n int, objects []object) (model *media.Model, eye int, err error) {
	b, c := f.newBuilder(src.Stem()), f.cameras[n]
	objects = slices.DeleteFunc(slices.Clone(objects), func(o object) bool { return !f.shows(c, o) })
	b.addObjects(objects)
	if err := f.checkWork(src, &b.Model, len(objects), []int{n}); err != nil {
		return nil, 0, err
	}
	s, err := f.stage(src, n, objects)
	if err != nil {
		return nil, 0, err
	}
	eye, depth := b.addCamera(n, b.layer("cameras")), s.reach
	for _, rm := range f.rooms {
		for i := 0; rm != nil && i < len(rm.colliders); i++ {
			for _, corner := range [...]game.Triple{rm.colliders[i].low, rm.colliders[i].high} {
				depth = max(depth, geom.Length(geom.Sub(game.Point(rm.origin.Plus(corner).Vec()), b.Nodes[eye].Translation)))
			}
		}
	}
	lens := b.Nodes[eye].Camera
	b.Nodes[eye].Mesh = nil // the outline
	lens.Near, lens.Far = min(lens.Near, s.near()), max(lens.Far, 2*depth)
	b.addCards(s, eye, backdropLag*depth)
	return &b.Model, eye, nil
}
