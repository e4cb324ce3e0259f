package export

import (
	"cmp"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/interchange/gltf"
	"github.com/trowel/trowel/internal/interchange/obj"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/render"
	"github.com/trowel/trowel/media"
)

var glbTarget = &Target{
	ID: "glb", Title: "Binary glTF, with textures, skins, clips and cameras inside",
	Kinds: []media.Kind{media.KindModel}, Default: always,
	Write: func(j *Job, m media.Media) error {
		return j.file(".glb", func(w io.Writer) error { return gltf.Write(w, m.(*media.Model)) })
	},
}

var objTarget = &Target{
	ID: "obj", Title: "Wavefront OBJ of the resting pose, with its MTL and textures",
	Kinds: []media.Kind{media.KindModel},
	Write: writeOBJ,
}

var (
	sizeOption = format.Option{Key: "size", Help: "the side of a model's picture, in pixels", Default: "320", Min: 16, Max: 2048}
	tileOption = format.Option{Key: "size", Help: sizeOption.Help, Default: "160", Min: 16, Max: 512}
	yawOption  = format.Option{Key: "yaw", Help: "degrees around a model from its front, towards its left",
		Default: "35", Min: -360, Max: 360}
	pitchOption = format.Option{Key: "pitch", Help: "degrees from which to look down on a model", Default: "25", Min: -90, Max: 90}
	shadeOption = format.Switch("shade", "light a model from the upper left")
	clipOption  = format.Option{Key: "clip", Help: "the name of the clip that poses a model; one that lacks it stays at rest"}
	timeOption  = format.Option{Key: "time", Help: "milliseconds into that clip", Default: "0", Max: 3_600_000}

	turntableOptions = []format.Option{sizeOption, yawOption, pitchOption, shadeOption, clipOption}
	portraitOptions  = append(slices.Clip(turntableOptions), timeOption)
)

func writeOBJ(j *Job, m media.Media) error {
	model := m.(*media.Model)
	var textures []*media.Texture
	suffixes, taken := map[*media.Texture]string{}, names.Set{IgnoreCase: true}
	shapes, materials := obj.Encode(model, geom.Pose(model, nil, 0), j.Out.Link(".mtl"), func(t *media.Texture) string {
		if suffixes[t] == "" {
			textures = append(textures, t)
			suffixes[t] = "/" + taken.Take(names.InTree(obj.Word(cmp.Or(t.Name, "texture")))+".png")
		}
		return j.Out.Link(suffixes[t])
	})
	if err := cmp.Or(j.bytes(".obj", shapes), j.bytes(".mtl", materials)); err != nil {
		return err
	}
	for _, t := range textures {
		if err := j.file(suffixes[t], func(w io.Writer) error { return png.Write(w, t.Image) }); err != nil {
			return err
		}
	}
	return nil
}

// A shot is the user's settings for a picture of a model.
type shot struct {
	render.View
	clip *media.Clip
	at   time.Duration
}

func (j *Job) shot(model *media.Model, size format.Option) (s shot, err error) {
	text := func(o format.Option) string {
		value, refused := j.Option(o)
		err = cmp.Or(err, refused)
		return value
	}
	number := func(o format.Option) int {
		n, _ := strconv.Atoi(text(o))
		return n
	}
	s.Size = number(size)
	s.Yaw = float64(number(yawOption))
	s.Pitch = float64(number(pitchOption))
	s.Shade = text(shadeOption) == "true"
	s.at = time.Duration(number(timeOption)) * time.Millisecond
	if name := text(clipOption); name != "" {
		s.clip = j.findClip(model, name)
	}
	return s, err
}

func (j *Job) findClip(model *media.Model, name string) *media.Clip {
	var known []string
	for i, clip := range model.Clips {
		known = append(known, clip.Name)
		if strings.EqualFold(clip.Name, name) {
			return &model.Clips[i]
		}
	}
	for i, clip := range model.Clips { // a label may follow the name
		if first, _, _ := strings.Cut(clip.Name, " "); strings.EqualFold(first, name) {
			return &model.Clips[i]
		}
	}
	if j.Warn != nil {
		j.Warn("there is no clip %q, so the model is drawn at rest; its clips are: %s", name, cmp.Or(strings.Join(known, ", "), "none"))
	}
	return nil
}

func (j *Job) portrait(model *media.Model, size format.Option) (image.Image, error) {
	s, err := j.shot(model, size)
	if err != nil {
		return nil, err
	}
	scene := geom.Flatten(model, geom.Pose(model, s.clip, s.at))
	return render.Draw(scene, render.Frame(scene, s.Pitch), s.View), nil
}

// turntable turns a model once around, while it plays the chosen clip a whole number of times.
func (j *Job) turntable(model *media.Model) (count int, frame reelFrame, err error) {
	const frames, usualTurn = 48, 4 * time.Second
	s, err := j.shot(model, sizeOption)
	turn, played := usualTurn, time.Duration(0)
	if s.clip != nil && s.clip.Duration() > 0 {
		played = s.clip.Duration()
		turn = played * max(usualTurn/played, 1)
	}
	scene := func(n int) []geom.Placed {
		sinceStart := turn * time.Duration(n) / frames
		return geom.Flatten(model, geom.Pose(model, s.clip, sinceStart%max(played, 1)))
	}
	all := scene(0)
	for n := 1; n < frames && played > 0; n++ {
		all = append(all, scene(n)...)
	}
	bounds := render.Frame(all, s.Pitch)
	return frames, func(n int) (image.Image, time.Duration, error) {
		view := s.View
		view.Yaw += 360 * float64(n) / frames
		return render.Draw(scene(n), bounds, view), turn / frames, j.Context.Err()
	}, err
}
