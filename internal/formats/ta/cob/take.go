package cob

import (
	"slices"
)

// An ending says when a take is over. In each, the script has returned and no piece is on its way.
type ending int

const (
	untilReturn    ending = iota
	untilAllReturn        // and so have the scripts that it started
	untilStill            // and nothing more has happened for a while
)

func (b *baker) moving(m *machine) bool {
	for piece := range m.motions {
		for index, motion := range m.motions[piece] {
			if !b.fidgets[piece].axes[index] && (motion.step != 0 || motion.rate != motion.goal) {
				return true
			}
		}
	}
	return false
}

// record runs a tick and adds its pose. An unchanged pose shares the memory of the one before.
func (m *machine) record(poses []Pose) []Pose {
	m.tick()
	if slices.Equal(m.pose, poses[len(poses)-1]) {
		return append(poses, poses[len(poses)-1])
	}
	return append(poses, slices.Clone(m.pose))
}

// differs reports whether two poses differ in more than steady spins and fidgets, which may be nil.
func (m *machine) differs(a, b Pose, fidgets []fidget) bool {
	for piece := range a {
		if a[piece] == b[piece] {
			continue
		}
		var ignored fidget
		if fidgets != nil {
			ignored = fidgets[piece]
		}
		if a[piece].Hidden != b[piece].Hidden && !ignored.visibility {
			return true
		}
		for index, motion := range m.motions[piece] {
			steady := motion.rate != 0 && motion.rate == motion.goal
			if a[piece].Axes[index] != b[piece].Axes[index] && !steady && !ignored.axes[index] {
				return true
			}
		}
	}
	return false
}

// act starts a script and records what follows, without the pauses before and after.
func (b *baker) act(m *machine, until ending, script string, arguments ...int32) take {
	spinsBefore := slices.Clone(m.motions)
	id := m.start(script, arguments...)
	if id == 0 {
		return take{}
	}
	poses := []Pose{slices.Clone(m.pose)}
	var first, last int // the ticks in which something changed, or 0
	var returned int    // the last tick in which the script ran
	for tick := 1; tick <= longestScript && m.runaway == ""; tick++ {
		poses = m.record(poses)
		if m.differs(poses[tick-1], poses[tick], b.fidgets) {
			last = tick
			if first == 0 {
				first = tick
			}
		}
		if m.alive(id) {
			returned = tick
			continue
		}
		quiet := tick - max(last, returned)
		offspring := slices.ContainsFunc(m.threads, func(t *thread) bool { return t.family == id })
		allOver := !offspring && (until == untilAllReturn || quiet > second)
		waitedEnough := until == untilReturn || quiet > patience || allOver
		if !b.moving(m) && waitedEnough {
			break
		}
	}
	restless := last > longestScript-patience
	turn := m.slowestSpin(spinsBefore)
	switch {
	case m.runaway != "":
		return take{endless: m.runaway}
	case m.alive(id) && (until != untilStill || restless || first == 0 && turn == 0): // some open the unit, and then puff smoke for ever
		return take{endless: script}
	case restless: // it set something going for good, such as a pump
		last = min(last, max(first, returned)+longestLoop)
	}
	if turn > 0 { // show a spin that has just begun
		first = max(first, 1)
		last = max(last, first+min(turn, patience))
		for len(poses) <= last {
			poses = m.record(poses)
		}
	}
	if first == 0 {
		return take{}
	}
	return take{poses: poses[first-1 : last+1]}
}

// slowestSpin returns the ticks that a turn takes, among the spins that are not in except, or 0.
func (m *machine) slowestSpin(except [][axisCount]motion) (ticks int) {
	for piece := range m.motions {
		for index, motion := range m.motions[piece] {
			if motion.goal != 0 && (except == nil || except[piece][index].goal != motion.goal) {
				ticks = max(ticks, int(FullTurn/magnitude(motion.goal)), 1)
			}
		}
	}
	return min(ticks, longestSpin)
}
