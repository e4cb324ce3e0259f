package body

import (
	"slices"
	"time"

	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// How far a player's own interpolation may stray from the game's before another sample is taken.
const (
	angleSlack = 0.004 // of a quaternion's length: under half a degree
	placeSlack = 0.001
)

// mostPieces bounds the samples between two keys.
const mostPieces = 32

// A playing says how an animation becomes a clip.
type playing struct {
	fromRest, travel bool
}

// A timeline gathers the samples of one group.
type timeline struct {
	times []time.Duration
	poses []pose
}

func tickTime(ticks float64) time.Duration {
	return time.Duration(ticks * float64(time.Second) / ticksASecond)
}

// add puts a jump just after the sample before it, as times must rise even in 32-bit seconds.
func (l *timeline) add(at time.Duration, p pose) {
	if n := len(l.times) - 1; n >= 0 {
		soonest := l.times[n] + max(time.Millisecond, l.times[n]>>20)
		if at < soonest && near(p, l.poses[n]) {
			return
		}
		at = max(at, soonest)
		if dot(p.rotation, l.poses[n].rotation) < 0 { // some players do not look for the shorter way
			p.rotation = media.Quat{-p.rotation[0], -p.rotation[1], -p.rotation[2], -p.rotation[3]}
		}
	}
	l.times, l.poses = append(l.times, at), append(l.poses, p)
}

func dot(a, b media.Quat) float32 { return geom.Dot(media.Vec3(a[:3]), media.Vec3(b[:3])) + a[3]*b[3] }

func near(a, b pose) bool {
	between := geom.Product(geom.Inverse(a.rotation), b.rotation)
	return geom.Length(media.Vec3(between[:3])) < angleSlack &&
		geom.Length(geom.Sub(a.translation, b.translation)) < placeSlack && geom.Length(geom.Sub(a.scale, b.scale)) < placeSlack
}

// glide returns the pose that a player shows between two samples.
func glide(from, to pose, t float32) pose {
	return pose{
		translation: geom.Lerp(from.translation, to.translation, t),
		rotation:    geom.Slerp(from.rotation, to.rotation, t),
		scale:       geom.Lerp(from.scale, to.scale, t),
	}
}

// follow samples the way from t0 to t1 of a stretch, halving it for as long as gliding straight would miss the game's path.
func (l *timeline) follow(at func(t float32) (time.Duration, pose), t0, t1 float32, p0 pose, pieces int) {
	end, p1 := at(t1)
	strays := func(t float32) bool {
		_, p := at(t0 + t*(t1-t0))
		return !near(p, glide(p0, p1, t))
	}
	if pieces < 2 || !strays(0.5) && !strays(0.25) {
		l.add(end, p1)
		return
	}
	middle := (t0 + t1) / 2
	_, between := at(middle)
	l.follow(at, t0, middle, p0, pieces/2)
	l.follow(at, middle, t1, between, pieces/2)
}

func (s *skeleton) timeline(a *animation, g int, before *key) (l timeline) {
	ticks := 0
	for i := range a.keys {
		w := stretch{before, &a.keys[i], a.absolute}
		at := func(t float32) (time.Duration, pose) {
			return tickTime(float64(ticks) + float64(t)*float64(w.to.ticks)), s.pose(w, g, t)
		}
		start, first := at(0)
		if w.to.ticks > 0 {
			l.add(start, first)
		}
		l.follow(at, 0, 1, first, min(2*w.to.ticks, mostPieces))
		before, ticks = w.to, ticks+w.to.ticks
	}
	return l
}

// clip starts from the last key's pose, as the game does when it repeats an animation.
func (s *skeleton) clip(name string, a *animation, how playing) media.Clip {
	clip, before := media.Clip{Name: name, Loop: !how.fromRest}, &a.keys[len(a.keys)-1]
	if how.fromRest {
		before = &key{states: make([]state, a.groups)}
	}
	var times []time.Duration // of any group, as all span the whole clip
	for g := range s.groups {
		l := s.timeline(a, g, before)
		if values := moving(l, game.Point(s.reach(g)), func(p pose) media.Vec3 { return p.translation }); values != nil {
			clip.Tracks = append(clip.Tracks, media.Track{Node: s.bones[g], Times: l.times, Translations: values})
		}
		if values := moving(l, still.rotation, func(p pose) media.Quat { return p.rotation }); values != nil {
			clip.Tracks = append(clip.Tracks, media.Track{Node: s.bones[g], Times: l.times, Rotations: values})
		}
		if values := moving(l, still.scale, func(p pose) media.Vec3 { return p.scale }); values != nil {
			clip.Tracks = append(clip.Tracks, media.Track{Node: s.joints[g], Times: l.times, Scales: values})
		}
		times = l.times
	}
	if how.travel {
		clip.Tracks = append(clip.Tracks, s.travel(a))
	} else if len(clip.Tracks) == 0 { // standing still takes time too
		clip.Tracks = []media.Track{{Node: s.root, Times: times, Translations: make([]media.Vec3, len(times))}}
	}
	return clip
}

// moving returns one part of each pose, or nil if it never leaves its resting value.
func moving[T comparable](l timeline, rest T, part func(pose) T) []T {
	if !slices.ContainsFunc(l.poses, func(p pose) bool { return part(p) != rest }) {
		return nil
	}
	values := make([]T, len(l.poses))
	for i, p := range l.poses {
		values[i] = part(p)
	}
	return values
}

func (s *skeleton) travel(a *animation) media.Track {
	var l timeline
	ticks, p := 0, still
	l.add(0, p)
	for _, k := range a.keys {
		ticks, p.translation = ticks+k.ticks, geom.Add(p.translation, game.Point(k.step.Vec()))
		l.add(tickTime(float64(ticks)), p)
	}
	track := media.Track{Node: s.root, Times: l.times}
	for _, p := range l.poses {
		track.Translations = append(track.Translations, p.translation)
	}
	return track
}
