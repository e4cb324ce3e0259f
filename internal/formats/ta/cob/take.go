package cob

import (
	"math"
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
			if !b.fidgets[piece][index] && (motion.step != 0 || motion.rate != motion.goal) {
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

// differs reports whether two poses differ in more than steady spins and what is masked.
func (m *machine) differs(a, b Pose, masked [][7]bool) bool {
	for piece := range a {
		if a[piece] == b[piece] {
			continue
		}
		if a[piece].Hidden != b[piece].Hidden && (masked == nil || !masked[piece][6]) {
			return true
		}
		for index, motion := range m.motions[piece] {
			steady := motion.rate != 0 && motion.rate == motion.goal
			if a[piece].Axes[index] != b[piece].Axes[index] && !steady && (masked == nil || !masked[piece][index]) {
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
	poses, first, last, returned := []Pose{slices.Clone(m.pose)}, 0, 0, 0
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
	restless, turn := last > longestScript-patience, m.slowestSpin(spinsBefore)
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
		for last = max(last, first+min(turn, patience)); len(poses) <= last; {
			poses = m.record(poses)
		}
	}
	if first == 0 {
		return take{}
	}
	return take{poses: poses[first-1 : last+1]}
}

// slowestSpin returns the ticks that a turn takes, among the spins that are not in except, or 0.
func (m *machine) slowestSpin(except [][6]motion) (ticks int) {
	for piece := range m.motions {
		for index, motion := range m.motions[piece] {
			if motion.goal != 0 && (except == nil || except[piece][index].goal != motion.goal) {
				ticks = max(ticks, int(FullTurn/magnitude(motion.goal)), 1)
			}
		}
	}
	return min(ticks, longestSpin)
}

// loop records a motion that goes on for ever, and keeps one round of it.
func (b *baker) loop(name string, m *machine) {
	const recorded = patience + 2*longestLoop
	poses := []Pose{slices.Clone(m.pose)}
	for len(poses) <= recorded && m.runaway == "" {
		poses = m.record(poses)
	}
	if m.runaway != "" {
		b.add(name, take{endless: m.runaway})
		return
	}
	settled := poses[patience:]
	if name == "idle" {
		b.idle = settled
		b.noteFidgets()
	} else if slices.EqualFunc(settled, b.idle, slices.Equal) {
		return
	}
	period, turn := m.period(settled), m.slowestSpin(nil)
	switch {
	case period == 1 && turn == 0 && name == "idle":
		return
	case period == 1 && turn == 0: // it moves into a pose and keeps it, as a plane spreads its wings
		for len(poses) > 2 && slices.Equal(poses[len(poses)-2], m.pose) {
			poses = poses[:len(poses)-1]
		}
		b.add(name, take{poses: poses})
		return
	}
	length := period
	if name == "idle" || period == 1 {
		length *= max((turn+period/2)/period, 1)
	}
	clip := Clip{Name: name, Loop: true}
	for tick := range length + 1 {
		clip.Poses = append(clip.Poses, m.withWholeTurns(settled[len(settled)-period+tick%period], tick, length))
	}
	b.clips = append(b.clips, clip)
}

func (b *baker) noteFidgets() {
	for _, pose := range b.idle {
		for piece, stance := range pose {
			if start := b.idle[0][piece]; stance != start {
				for index, v := range stance.Axes {
					b.fidgets[piece][index] = b.fidgets[piece][index] || v != start.Axes[index]
				}
				b.fidgets[piece][6] = b.fidgets[piece][6] || stance.Hidden != start.Hidden
			}
		}
	}
}

// period returns after how many ticks the last poses repeat, spins aside. If they never do, it finds the nearest miss.
func (m *machine) period(poses []Pose) int {
	last, best, least := len(poses)-1, longestLoop, int64(math.MaxInt64)
	for period := 1; period <= longestLoop; period++ {
		matched := 0
		for matched < longestLoop && !m.differs(poses[last-matched], poses[last-matched-period], nil) {
			matched++
		}
		if matched == longestLoop {
			return period
		}
	}
	for period := second / 2; period <= longestLoop; period++ {
		if miss := m.distance(poses[last], poses[last-period]) + m.distance(poses[last-second/3], poses[last-second/3-period]); miss < least {
			best, least = period, miss
		}
	}
	return best
}

// distance adds up how far apart two poses are, with a unit of length counting as much as about five degrees.
func (m *machine) distance(a, b Pose) (sum int64) {
	for piece := range a {
		for index, motion := range m.motions[piece] {
			if apart := a[piece].Axes[index] - b[piece].Axes[index]; index < Angles {
				sum += magnitude(apart) / 64
			} else if !motion.spinning() {
				sum += magnitude(int32(int16(apart)))
			}
		}
	}
	return sum
}

// withWholeTurns places what spins so that it turns a whole number of times in a loop, and the loop has no jolt.
func (m *machine) withWholeTurns(pose Pose, tick, length int) Pose {
	pose = slices.Clone(pose)
	for piece := range pose {
		for index, motion := range m.motions[piece] {
			if motion.goal != 0 {
				turns := int64(math.Round(float64(motion.goal) * float64(length) / FullTurn))
				pose[piece].Axes[index] = wrap(int32(turns * FullTurn * int64(tick) / int64(length)))
			}
		}
	}
	return pose
}
