package cob

import (
	"math"
	"slices"
)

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
				f := &b.fidgets[piece]
				for index, v := range stance.Axes {
					f.axes[index] = f.axes[index] || v != start.Axes[index]
				}
				f.visibility = f.visibility || stance.Hidden != start.Hidden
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
		earlier := last - second/3 // a second sample tells a swing forward from one back
		miss := m.distance(poses[last], poses[last-period]) + m.distance(poses[earlier], poses[earlier-period])
		if miss < least {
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
