package cob

// TicksPerSecond is the game's clock.
const TicksPerSecond = 30

// FullTurn is the unit of angles.
const FullTurn = 65536

// A Stance is how a script has placed one piece, relative to the model as it is stored.
type Stance struct {
	// Axes holds the offsets along X, Y and Z in 16.16, and then the angles about them.
	Axes   [axisCount]int32
	Hidden bool
}

// Angles is the index of the first angle in Stance.Axes.
const Angles = 3

const axisCount = 2 * Angles

// A Pose is the stance of each of a program's pieces.
type Pose []Stance

// A motion is what one axis of a piece is doing.
type motion struct {
	target, step int32 // step is 0 once the target is reached
	// A spin adds rate to the angle each tick, and the rate gains acceleration until it is goal.
	rate, goal, acceleration int32
}

func (m *motion) spinning() bool { return m.rate != 0 || m.goal != 0 }

func approach(from, to, step int64) int32 { return int32(from + min(max(to-from, -step), step)) }

func magnitude(v int32) int64 { return max(int64(v), -int64(v)) }

// advance returns the axis's value a tick later.
func (m *motion) advance(value int32, isAngle bool) int32 {
	if m.spinning() {
		if m.acceleration == 0 {
			m.rate = m.goal
		}
		m.rate = approach(int64(m.rate), int64(m.goal), magnitude(m.acceleration))
		return wrap(value + m.rate)
	}
	if m.step == 0 {
		return value
	}
	if isAngle { // by the shorter way
		value = wrap(value + approach(0, int64(int16(m.target-value)), magnitude(m.step)))
	} else {
		value = approach(int64(value), int64(m.target), magnitude(m.step))
	}
	if value == m.target {
		m.step = 0
	}
	return value
}

func wrap(angle int32) int32 { return angle & (FullTurn - 1) }
