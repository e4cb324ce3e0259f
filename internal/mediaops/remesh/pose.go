package remesh

import (
	"iter"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A property is what one track moves.
type property int

const (
	translation property = iota
	rotation
	scale
)

func propertyOf(track *media.Track) property {
	switch {
	case track.Translations != nil:
		return translation
	case track.Rotations != nil:
		return rotation
	}
	return scale
}

// turnSlack is how far rounding may move the tip of an axis of length 1.
const turnSlack = 1e-3

// angleBetween is in radians, and close enough for small angles.
func angleBetween(a, b media.Quat) float32 {
	between := geom.Product(geom.Inverse(a), b)
	return 2 * geom.Length(media.Vec3(between[:3]))
}

func (p property) same(a, b *media.Node, slack float32) bool {
	switch p {
	case translation:
		return geom.Near(a.Translation, b.Translation, slack)
	case rotation:
		return angleBetween(a.Rotation, b.Rotation) <= turnSlack
	}
	return geom.Near(a.Scale, b.Scale, turnSlack)
}

func (p property) copy(to, from *media.Node) {
	switch p {
	case translation:
		to.Translation = from.Translation
	case rotation:
		to.Rotation = from.Rotation
	default:
		to.Scale = from.Scale
	}
}

// A Posed is a property of an edited node that stands as a clip puts it, and not as the original rests.
type Posed struct {
	Node int
	Clip string
	// Doubtful says that the user may as well have put it there.
	Doubtful bool

	property property
	rest     *media.Node
}

// Undo puts the node of the edited model back.
func (p Posed) Undo(edited *media.Model) { p.property.copy(&edited.Nodes[p.Node], p.rest) }

// A channel is one property of one node.
type channel struct {
	node     int
	property property
}

// Poses finds what is a pose, and no edit, among the transforms of an edited model. An editor exports those of
// whichever frame it shows. matches is from Match.
//
// A frame is beyond doubt if it explains enough nodes, and hardly any rests that it would have moved.
func Poses(edited, original *media.Model, matches []int, slack float32, enough int) (poses []Posed) {
	f := &poseFinder{edited: edited, slack: slack, enough: enough,
		moved: map[channel]int{}, resting: map[channel]int{}, found: map[channel]Posed{}}
	for e, o := range matches {
		for p := translation; p <= scale && o != Unmatched; p++ {
			if p.same(&edited.Nodes[e], &original.Nodes[o], slack) {
				f.resting[channel{o, p}] = e
			} else {
				f.moved[channel{o, p}] = e
			}
		}
	}
	f.searchNew(matches)
	for i := range original.Clips {
		f.search(&original.Clips[i])
	}
	for _, o := range matches {
		for p := translation; p <= scale; p++ {
			if pose, found := f.found[channel{o, p}]; found {
				pose.property, pose.rest = p, &original.Nodes[o]
				poses = append(poses, pose)
			}
		}
	}
	return poses
}

type poseFinder struct {
	edited *media.Model
	slack  float32
	enough int
	// These give the edited node for a channel of the original.
	moved, resting map[channel]int
	found          map[channel]Posed
}

// shows reports whether an edited node is as a track has it at a time.
func (f *poseFinder) shows(node int, track *media.Track, at time.Duration) bool {
	posed := f.edited.Nodes[node]
	geom.Animate(track, at, &posed)
	return propertyOf(track).same(&posed, &f.edited.Nodes[node], f.slack)
}

// searchNew doubts the nodes that stand where a movement in one of the edited model's own clips starts.
func (f *poseFinder) searchNew(matches []int) {
	for _, clip := range f.edited.Clips {
		for _, track := range clip.Tracks {
			c := channel{matches[track.Node], propertyOf(&track)}
			leaves := func(at time.Duration) bool { return !f.shows(track.Node, &track, at) }
			if _, moved := f.moved[c]; moved && !leaves(0) && slices.ContainsFunc(track.Times, leaves) {
				f.found[c] = Posed{Node: track.Node, Clip: clip.Name, Doubtful: true}
			}
		}
	}
}

// search tries each frame of one of the original's clips.
func (f *poseFinder) search(clip *media.Clip) {
	var tracks []*media.Track
	for i, track := range clip.Tracks {
		if _, moved := f.moved[channel{track.Node, propertyOf(&track)}]; moved {
			tracks = append(tracks, &clip.Tracks[i])
		}
	}
	for at := range frames(clip.Duration()) {
		var shown, between []channel
		for _, track := range tracks {
			if c := (channel{track.Node, propertyOf(track)}); f.shows(f.moved[c], track, at) {
				shown = append(shown, c)
			} else if c.property == rotation && f.showsRoughly(f.moved[c], track, at) {
				between = append(between, c)
			}
		}
		if len(shown) > 1 {
			shown = append(shown, between...)
		}
		certain := nodesIn(shown) >= f.enough && f.leftBehind(clip, at) <= len(shown)/shownForOneLeft
		for _, c := range shown {
			if known, found := f.found[c]; !found || known.Doubtful {
				f.found[c] = Posed{Node: f.moved[c], Clip: clip.Name, Doubtful: !certain}
			}
		}
	}
}

func nodesIn(channels []channel) int {
	nodes := map[int]bool{}
	for _, c := range channels {
		nodes[c.node] = true
	}
	return len(nodes)
}

// shownForOneLeft is how many channels of a frame make up for one that rests, as an editor may not play every track.
const shownForOneLeft = 8

// leftBehind counts the channels that rest although a frame has moved them.
func (f *poseFinder) leftBehind(clip *media.Clip, at time.Duration) (count int) {
	for i := range clip.Tracks {
		track := &clip.Tracks[i]
		c := channel{track.Node, propertyOf(track)}
		node, rests := f.resting[c]
		if rests && !f.shows(node, track, at) && !(c.property == rotation && f.showsRoughly(node, track, at)) {
			count++
		}
	}
	return count
}

// showsRoughly allows for Blender, which blends the four numbers of a rotation and so is a little off between two keys.
func (f *poseFinder) showsRoughly(node int, track *media.Track, at time.Duration) bool {
	const off = 0.15 // radians, the most that this comes to
	var posed media.Node
	geom.Animate(track, at, &posed)
	return angleBetween(posed.Rotation, f.edited.Nodes[node].Rotation) <= off
}

// frames yields the times of a clip that an editor shows at 24, 25, 30 or 60 frames a second, and its end.
func frames(end time.Duration) iter.Seq[time.Duration] {
	const common = 600 // steps a second, on which the frames of all four rates fall
	return func(yield func(time.Duration) bool) {
		for n := time.Duration(0); n*time.Second/common < end; n++ {
			if (n%(common/24) == 0 || n%(common/25) == 0 || n%(common/60) == 0) && !yield(n*time.Second/common) {
				return
			}
		}
		yield(end)
	}
}
