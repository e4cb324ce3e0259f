package cob

import (
	"slices"
)

// A Clip is a pose for each tick.
type Clip struct {
	Name  string
	Poses []Pose
	Loop  bool
}

// All in ticks.
const (
	second        = TicksPerSecond
	longestScript = 30 * second // after which a script counts as endless
	longestCreate = 60 * second
	longestLoop   = 8 * second
	longestSpin   = 20 * second
	patience      = 4 * second // scripts pause for about this long between the steps of opening a factory
)

// What a unit aims and builds at: to its left, and up.
const heading, pitch = FullTurn / 8, FullTurn / 24

// mostPieces bounds the memory that poses take.
const mostPieces = 512

// A fidget says what of a piece changes while the unit is idle, and so is no sign that another script is at work.
type fidget struct {
	axes       [axisCount]bool
	visibility bool
}

type baker struct {
	warn    func(format string, args ...any)
	idle    []Pose
	fidgets []fidget // by piece
	clips   []Clip
}

// Bake runs the scripts. It returns the resting pose, and those clips in which something happens.
func (p *Program) Bake(warn func(format string, args ...any)) (Pose, []Clip) {
	rest := newMachine(p)
	if len(p.Pieces) > mostPieces {
		warn("its script is not run: it has %d pieces, and the limit is %d", len(p.Pieces), mostPieces)
		return rest.pose, nil
	}
	b := &baker{warn: warn, fidgets: make([]fidget, len(p.Pieces))}
	rest = b.create(rest)
	if rest.runaway != "" {
		warn("the script %s never ends, so it was cut off, and the resting pose may be wrong", rest.runaway)
	}
	b.loop("idle", rest.fork())
	opened := rest.fork()
	if b.add("open", b.act(opened, untilStill, "Activate")) {
		b.add("close", b.act(opened.fork(), untilStill, "Deactivate"))
	}
	if walking := rest.fork(); walking.start("StartMoving") != 0 {
		b.loop("walk", walking)
	}
	for _, w := range weapons {
		b.shoot(w, rest, opened)
	}
	b.build(rest, opened)
	return rest.pose, b.clips
}

// A weapon has the ending of its clips' names, and those of its scripts' in the game and in Spring.
type weapon struct{ clip, game, spring string }

var weapons = []weapon{{"", "Primary", "Weapon1"}, {"2", "Secondary", "Weapon2"}, {"3", "Tertiary", "Weapon3"}}

// script returns the name under which a program aims or fires the weapon.
func (w weapon) script(p *Program, verb string) string {
	if slices.ContainsFunc(p.Scripts, func(s Script) bool { return s.Name == verb+w.game }) {
		return verb + w.game
	}
	return verb + w.spring
}

// shoot aims a weapon, and fires it from there.
func (b *baker) shoot(w weapon, rest, opened *machine) {
	aimed, aimScript := rest.fork(), w.script(rest.Program, "Aim")
	aim := b.act(aimed, untilReturn, aimScript, heading, pitch)
	if aim.endless != "" { // some units aim only once they are switched on
		aimed = opened.fork()
		aim = b.act(aimed, untilReturn, aimScript, heading, pitch)
	}
	if !b.add("aim"+w.clip, aim) {
		aimed = rest
	}
	b.add("fire"+w.clip, b.act(aimed.fork(), untilAllReturn, w.script(rest.Program, "Fire")))
}

// create runs Create until the unit is at rest. A commander may take a minute to arrive, and some scripts never return.
func (b *baker) create(m *machine) *machine {
	id := m.start("Create")
	for tick := 0; tick < second || tick < patience && (m.alive(id) || b.moving(m)); tick++ {
		m.tick()
	}
	if !m.alive(id) || m.runaway != "" {
		return m
	}
	later := m.fork()
	for tick := 0; tick < longestCreate && later.alive(id); tick++ {
		later.tick()
	}
	if later.alive(id) || later.runaway != "" {
		return m
	}
	for tick := 0; tick < patience && b.moving(later); tick++ {
		later.tick()
	}
	return later
}

// build is played on an open factory, but on a builder at rest: Activate would make a plane take off.
func (b *baker) build(rest, opened *machine) {
	const yardOpenID = 18
	m := rest.fork()
	if opened.values[yardOpenID] != 0 {
		m = opened.fork()
	}
	t := b.act(m, untilStill, "StartBuilding", heading, pitch)
	if t.poses != nil {
		stop := b.act(m, untilStill, "StopBuilding")
		t.poses = append(t.poses, stop.poses...)
		t.endless = stop.endless
	}
	b.add("build", t)
}

// A take is the outcome of one script. It has no poses if nothing happened.
type take struct {
	poses   []Pose
	endless string // the script that was cut off, if any
}

// add reports whether the script came to an end.
func (b *baker) add(name string, t take) bool {
	if t.endless != "" {
		b.warn("the script %s never ends, so it was cut off, and there is no clip %q", t.endless, name)
	} else if t.poses != nil {
		b.clips = append(b.clips, Clip{Name: name, Poses: t.poses})
	}
	return t.endless == ""
}
