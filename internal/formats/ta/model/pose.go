package model

import (
	"fmt"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

var poseOption = format.Option{Key: "pose", Default: "refuse", Choices: []string{"refuse", "undo", "keep"}, ForWriting: true,
	Help: "when writing, what becomes of a piece that may stand as a clip puts it: it goes back, or stays as an edit"}

var unturned = media.Quat{3: 1}

// enoughPieces is how many pieces must stand as one frame puts them for that to be no accident.
// Clips turn by round angles, as users do, so a turret and its barrel may well match.
const enoughPieces = 3

// unpose puts back the nodes that stand as one of the original's clips puts them.
func (im *importer) unpose(model *media.Model, matches []int) error {
	choice := im.w.Option(poseOption)
	if choice == "keep" {
		return nil
	}
	if name := im.movedByUnknownScript(model, matches); name != "" {
		return fault.DoesNotFit("%q is not where the model stores it, which may be the resting pose of a script that was not found; "+
			"add the mod's folder with --with, or --set pose=keep takes it for your edit", name)
	}
	original := &media.Model{Nodes: im.original.model.Nodes, Clips: []media.Clip{im.storedPose()}}
	if !isScripted(model, matches) { // as script=false gives it
		for _, pose := range remesh.Poses(model, original, matches, originSlack, 1) {
			if !pose.Doubtful {
				im.putBack(model, pose)
			}
		}
	}
	original.Clips = append(original.Clips, im.original.model.Clips...)
	for _, pose := range remesh.Poses(model, original, matches, originSlack, enoughPieces) {
		if pose.Doubtful && choice == poseOption.Default {
			return fault.DoesNotFit("%q stands %s, which may be a pose or your edit; "+
				"--set pose=undo puts it back, and --set pose=keep leaves it there", model.Nodes[pose.Node].Name, manner(pose))
		}
		im.putBack(model, pose)
	}
	return nil
}

// storedPose is a nameless clip of one frame, in which no script has moved anything.
func (im *importer) storedPose() (clip media.Clip) {
	for n, piece := range im.original.pieces {
		clip.Tracks = append(clip.Tracks,
			media.Track{Node: n, Times: []time.Duration{0}, Translations: []media.Vec3{toModel(piece.Origin)}},
			media.Track{Node: n, Times: []time.Duration{0}, Rotations: []media.Quat{unturned}})
	}
	return clip
}

func manner(pose remesh.Posed) string {
	if pose.Clip == "" {
		return "as it does before its script has run"
	}
	return fmt.Sprintf("as the clip %q puts it", pose.Clip)
}

func (im *importer) putBack(model *media.Model, pose remesh.Posed) {
	pose.Undo(model)
	im.w.Note("%q stood %s, and was put back; --set pose=keep takes that for an edit", model.Nodes[pose.Node].Name, manner(pose))
}

// isScripted reports whether an edited model shows traces of a script, which are clips and the holders of hidden meshes.
func isScripted(model *media.Model, matches []int) bool {
	for n, stored := range matches {
		if stored == remesh.Unmatched && remesh.IsHolder(model.Nodes, n) {
			return true
		}
	}
	return len(model.Clips) > 0
}

// movedByUnknownScript returns the name of a piece that has moved, if the edited model shows traces of a script and the original has none.
func (im *importer) movedByUnknownScript(model *media.Model, matches []int) (name string) {
	original := im.original.model
	for n, stored := range matches {
		if stored == remesh.Unmatched {
			continue
		}
		now, then := transformOf(&model.Nodes[n]), transformOf(&original.Nodes[stored])
		if !now.SameAxes(then, axisSlack) || !geom.Near(now[3], then[3], originSlack) {
			name = model.Nodes[n].Name
		}
	}
	if !isScripted(model, matches) || len(original.Clips) > 0 || len(original.Nodes) > len(im.original.pieces) {
		return ""
	}
	return name
}
