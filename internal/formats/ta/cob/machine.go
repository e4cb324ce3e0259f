package cob

import (
	"maps"
	"slices"
)

const (
	mostThreads = 64 // the game has 8, and Spring mods count on more
	mostLocals  = 256
	// The instructions that one thread may run in a tick, and all threads in one clip.
	threadFuel = 100_000
	clipFuel   = 1_000_000

	healthID = 4
)

// A machine runs the scripts of one unit.
type machine struct {
	*Program
	pose    Pose
	motions [][axisCount]motion
	statics []int32
	values  map[int32]int32 // what scripts have set
	threads []*thread
	made    int // how many threads there have been, which numbers them
	fuel    int
	runaway string // the script that was cut off, if any
}

type thread struct {
	id, family int // family is the id of the thread that the engine started, and that this one stems from
	script, at int
	stack      []int32
	locals     []int32
	declared   int
	mask       int32
	random     uint32
	ended      bool

	sleep  int32
	callee int // a thread's id
	awaits *axis
}

// An axis names one of Stance.Axes of a piece.
type axis struct{ piece, index int }

func newMachine(p *Program) *machine {
	return &machine{Program: p, pose: make(Pose, len(p.Pieces)), motions: make([][axisCount]motion, len(p.Pieces)),
		statics: make([]int32, p.Statics), values: map[int32]int32{healthID: 100}, fuel: clipFuel}
}

// fork returns a copy that runs on by itself.
func (m *machine) fork() *machine {
	twin := &machine{Program: m.Program, pose: slices.Clone(m.pose), motions: slices.Clone(m.motions),
		statics: slices.Clone(m.statics), values: maps.Clone(m.values), made: m.made, fuel: clipFuel}
	for _, t := range m.threads {
		copied := *t
		copied.stack, copied.locals = slices.Clone(t.stack), slices.Clone(t.locals)
		twin.threads = append(twin.threads, &copied)
	}
	return twin
}

// start runs a script as the engine does, and returns its thread's id, or 0 if there is no such script.
func (m *machine) start(name string, arguments ...int32) int {
	script := slices.IndexFunc(m.Scripts, func(s Script) bool { return s.Name == name })
	return m.spawn(script, arguments, &thread{family: m.made + 1, mask: 1})
}

func (m *machine) spawn(script int, arguments []int32, parent *thread) int {
	if script < 0 || script >= len(m.Scripts) || len(m.threads) >= mostThreads {
		return 0
	}
	m.made++
	// Each thread has its own fixed sequence of random numbers, so one clip's threads leave the others as they were.
	m.threads = append(m.threads, &thread{id: m.made, family: parent.family, script: script, at: m.Scripts[script].Start,
		locals: slices.Clone(arguments), mask: parent.mask, random: uint32(script)})
	return m.made
}

func (m *machine) alive(id int) bool {
	return slices.ContainsFunc(m.threads, func(t *thread) bool { return t.id == id && !t.ended })
}

func (m *machine) tick() {
	for i := 0; i < len(m.threads); i++ { // those that start now run too
		if t := m.threads[i]; m.ready(t) {
			m.run(t)
		}
	}
	m.threads = slices.DeleteFunc(m.threads, func(t *thread) bool { return t.ended })
	for piece := range m.motions {
		for index := range m.motions[piece] {
			if motion := &m.motions[piece][index]; motion.step|motion.rate|motion.goal != 0 {
				value := &m.pose[piece].Axes[index]
				*value = motion.advance(*value, index >= Angles)
			}
		}
	}
}

func (m *machine) ready(t *thread) bool {
	if t.sleep > 0 {
		t.sleep--
	}
	switch {
	case t.ended, t.sleep > 0,
		t.callee != 0 && m.alive(t.callee),
		t.awaits != nil && m.motions[t.awaits.piece][t.awaits.index].step != 0:
		return false
	}
	t.callee, t.awaits = 0, nil
	return true
}

// pop takes the top n values, the first pushed first. Zeros stand in for those that are not there.
func (t *thread) pop(n int) []int32 {
	if short := n - len(t.stack); short > 0 {
		t.stack = append(make([]int32, short), t.stack...)
	}
	values := t.stack[len(t.stack)-n:]
	t.stack = t.stack[:len(t.stack)-n]
	return values
}

// run goes on until the thread waits or ends.
func (m *machine) run(t *thread) {
	for fuel, waits := threadFuel, false; !waits && !t.ended; fuel-- {
		m.fuel--
		if fuel == 0 || m.fuel < 0 {
			m.runaway, t.ended = m.Scripts[t.script].Name, true
			return
		}
		op, inline := m.Instruction(t.at)
		if op.Name == "" {
			t.ended = true
			return
		}
		word, values := m.Code[t.at], t.pop(op.Pops)
		t.at += 1 + len(inline)
		var result int32
		switch {
		case op.Combine != nil:
			result = op.Combine(values[0], values[1])
		case op.Inline == "p" || op.Inline == "pa":
			waits = m.command(t, word, inline, values)
		default:
			result, waits = m.execute(t, word, inline, values)
		}
		if op.Pushes {
			t.stack = append(t.stack, result)
		}
	}
}

// slot returns a variable, or a spare one for an index out of range.
func slot(variables []int32, index int32) *int32 {
	if uint32(index) < uint32(len(variables)) {
		return &variables[index]
	}
	return new(int32)
}

func (m *machine) execute(t *thread, word int32, inline, values []int32) (result int32, waits bool) {
	switch word {
	case OpPush:
		result = inline[0]
	case OpPushLocal:
		result = *slot(t.locals, inline[0])
	case OpPushStatic:
		result = *slot(m.statics, inline[0])
	case OpStoreLocal:
		*slot(t.locals, inline[0]) = values[0]
	case OpStoreStatic:
		*slot(m.statics, inline[0]) = values[0]
	case OpDeclare: // arguments are declared too, and keep their values
		t.declared++
		if t.declared > len(t.locals) && t.declared <= mostLocals {
			t.locals = append(t.locals, 0)
		}
	case OpNot:
		result = truth(values[0] == 0)
	case OpBitwiseNot:
		result = ^values[0]
	case OpRandom:
		t.random = t.random*1664525 + 1013904223
		result = values[0] + int32(int64(t.random>>8)%max(int64(values[1])-int64(values[0])+1, 1))
	case OpGet, OpGetWith:
		result = m.values[values[0]]
	case OpSet:
		m.values[values[0]] = values[1]
	case OpSleep:
		t.sleep, waits = int32(int64(values[0])*TicksPerSecond/1000), true
	case OpJump:
		t.at = int(inline[0])
	case OpJumpIfZero:
		if values[0] == 0 {
			t.at = int(inline[0])
		}
	case OpReturn:
		t.ended = true
	case OpStart, OpCall:
		id := m.spawn(int(inline[0]), t.pop(argumentCount(inline)), t)
		if word == OpCall {
			t.callee, waits = id, true
		}
	case OpMission:
		t.pop(argumentCount(inline))
	case OpSignal:
		for _, other := range m.threads {
			other.ended = other.ended || other.mask&values[0] != 0
		}
	case OpSetSignalMask:
		t.mask = values[0]
	}
	return result, waits
}

func argumentCount(inline []int32) int { return int(min(uint32(inline[1]), mostLocals)) }

// command carries out an instruction that names a piece.
func (m *machine) command(t *thread, word int32, inline, values []int32) (waits bool) {
	piece := int(inline[0])
	if piece < 0 || piece >= len(m.pose) {
		return false
	}
	if word == OpShow || word == OpHide {
		m.pose[piece].Hidden = word == OpHide
	}
	if len(inline) < 2 || uint32(inline[1]) >= 3 {
		return false
	}
	index := int(inline[1])
	if word != OpMove && word != OpMoveNow && word != OpWaitForMove {
		index += Angles
	}
	target := func(v int32) int32 {
		if index >= Angles {
			return wrap(v)
		}
		return v
	}
	switch moving := &m.motions[piece][index]; word {
	case OpMove, OpTurn:
		*moving = motion{step: values[0] / TicksPerSecond, target: target(values[1])}
	case OpMoveNow, OpTurnNow:
		*moving, m.pose[piece].Axes[index] = motion{}, target(values[0])
	case OpSpin:
		*moving = motion{rate: moving.rate, acceleration: values[0] / TicksPerSecond, goal: values[1] / TicksPerSecond}
	case OpStopSpin:
		moving.goal, moving.acceleration = 0, values[0]/TicksPerSecond
	case OpWaitForMove, OpWaitForTurn:
		waits = moving.step != 0
		if waits {
			t.awaits = &axis{piece, index}
		}
	}
	return waits
}
