package model

import (
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

var poseOption = format.Option{Key: "pose", Default: "refuse", Choices: []string{"refuse", "undo", "keep"}, ForWriting: true,
	Help: "when writing, what becomes of a piece that may stand as a clip puts it: it goes back, or stays as an edit"}

// unpose puts back the nodes that stand as one of the original's clips puts them.
func (im *importer) unpose(model *media.Model, matches []int) error {
	choice := im.w.Option(poseOption)
	if choice == "keep" {
		return nil
	}
	unscripted := media.Clip{Name: "script=false"}
	for n, piece := range im.original.pieces {
		unscripted.Tracks = append(unscripted.Tracks,
			media.Track{Node: n, Times: []time.Duration{0}, Translations: []media.Vec3{toModel(piece.Origin)}},
			media.Track{Node: n, Times: []time.Duration{0}, Rotations: []media.Quat{{3: 1}}})
	}
	original := &media.Model{Nodes: im.original.model.Nodes, Clips: append([]media.Clip{unscripted}, im.original.model.Clips...)}
	if name := im.movedByUnknownScript(model, matches); name != "" {
		return fault.DoesNotFit("%q is not where the model stores it, which may be the resting pose of a script that was not found; "+
			"add the mod's folder with --with, or --set pose=keep takes it for your edit", name)
	}
	for _, pose := range remesh.Poses(model, original, matches, originSlack) {
		name := model.Nodes[pose.Node].Name
		if pose.Doubtful && choice == poseOption.Default {
			return fault.DoesNotFit("%q stands as the clip %q puts it, which may be a pose or your edit; "+
				"--set pose=undo puts it back, and --set pose=keep leaves it there", name, pose.Clip)
		}
		pose.Undo(model)
		im.w.Note("%q stood as %q puts it, and was put back; --set pose=keep takes that for an edit", name, pose.Clip)
	}
	return nil
}

// movedByUnknownScript returns the name of a piece that has moved, if the edited model shows traces of a script and the original has none.
func (im *importer) movedByUnknownScript(model *media.Model, matches []int) (name string) {
	original, scripted := im.original.model, len(model.Clips) > 0
	for n, stored := range matches {
		if stored == remesh.Unmatched {
			scripted = scripted || remesh.IsHolder(model.Nodes, n)
			continue
		}
		now, then := transformOf(&model.Nodes[n]), transformOf(&original.Nodes[stored])
		if !now.SameAxes(then, axisSlack) || !geom.Near(now[3], then[3], originSlack) {
			name = model.Nodes[n].Name
		}
	}
	if !scripted || len(original.Clips) > 0 || len(original.Nodes) > len(im.original.pieces) {
		return ""
	}
	return name
}
