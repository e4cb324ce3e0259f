package cob

// The instructions that do more than their operation says.
const (
	opMove          = 0x10001000
	opTurn          = 0x10002000
	opSpin          = 0x10003000
	opStopSpin      = 0x10004000
	opShow          = 0x10005000
	opHide          = 0x10006000
	opMoveNow       = 0x1000B000
	opTurnNow       = 0x1000C000
	opWaitForTurn   = 0x10011000
	opWaitForMove   = 0x10012000
	opSleep         = 0x10013000
	opPush          = 0x10021001
	opPushLocal     = 0x10021002
	opPushStatic    = 0x10021004
	opDeclare       = 0x10022000
	opStoreLocal    = 0x10023002
	opStoreStatic   = 0x10023004
	opBitwiseNot    = 0x10038000
	opRandom        = 0x10041000
	opGet           = 0x10042000
	opGetWith       = 0x10043000
	opNot           = 0x1005A000
	opStart         = 0x10061000
	opCall          = 0x10062000
	opJump          = 0x10064000
	opReturn        = 0x10065000
	opJumpIfZero    = 0x10066000
	opSignal        = 0x10067000
	opSetSignalMask = 0x10068000
	opMission       = 0x10073000
	opSet           = 0x10082000
)

// An operation describes an instruction.
type operation struct {
	name string
	// inline has a letter for each word that follows: piece, axis, script, target, wave or number.
	inline string
	pops   int
	pushes bool
	// combine, if not nil, is all that the instruction does.
	combine func(a, b int32) int32
}

func truth(holds bool) int32 {
	if holds {
		return 1
	}
	return 0
}

func binaryOp(name string, combine func(a, b int32) int32) operation {
	return operation{name, "", 2, true, combine}
}

func divide(a, b int32) int32 {
	if b == 0 {
		return 0
	}
	return a / b
}

// operationOf returns an operation with no name for a word that is no instruction.
func operationOf(word int32) operation {
	if slot := uint32(word-0x10000000) >> 12; slot < uint32(len(operations)) {
		if variant := word & 0xFFF; int(variant) < len(operations[slot]) {
			return operations[slot][variant]
		}
	}
	return operation{}
}

// operations is indexed by bits 12 to 19 of the word, and then by the bits below.
var operations = [...][]operation{
	0x01: {{name: "move", inline: "pa", pops: 2}},
	0x02: {{name: "turn", inline: "pa", pops: 2}},
	0x03: {{name: "spin", inline: "pa", pops: 2}},
	0x04: {{name: "stop-spin", inline: "pa", pops: 1}},
	0x05: {{name: "show", inline: "p"}},
	0x06: {{name: "hide", inline: "p"}},
	0x07: {{name: "cache", inline: "p"}},
	0x08: {{name: "dont-cache", inline: "p"}},
	0x09: {{name: "nothing", inline: "p", pops: 2}},
	0x0A: {{name: "dont-shadow", inline: "p"}},
	0x0B: {{name: "move-now", inline: "pa", pops: 1}},
	0x0C: {{name: "turn-now", inline: "pa", pops: 1}},
	0x0D: {{name: "shade", inline: "p"}},
	0x0E: {{name: "dont-shade", inline: "p"}},
	0x0F: {{name: "emit-sfx", inline: "p", pops: 1}},
	0x11: {{name: "wait-for-turn", inline: "pa"}},
	0x12: {{name: "wait-for-move", inline: "pa"}},
	0x13: {{name: "sleep", pops: 1}},
	0x21: {1: {name: "push", inline: "n", pushes: true}, 2: {name: "push-local", inline: "n", pushes: true}, 4: {name: "push-static", inline: "n", pushes: true}},
	0x22: {{name: "declare-local"}},
	0x23: {2: {name: "store-local", inline: "n", pops: 1}, 4: {name: "store-static", inline: "n", pops: 1}},
	0x24: {{name: "discard", pops: 1}},
	0x31: {binaryOp("add", func(a, b int32) int32 { return a + b })},
	0x32: {binaryOp("subtract", func(a, b int32) int32 { return a - b })},
	0x33: {binaryOp("multiply", func(a, b int32) int32 { return a * b })},
	0x34: {binaryOp("divide", divide)},
	0x35: {binaryOp("bitwise-and", func(a, b int32) int32 { return a & b })},
	0x36: {binaryOp("bitwise-or", func(a, b int32) int32 { return a | b })},
	0x37: {binaryOp("bitwise-xor", func(a, b int32) int32 { return a ^ b })},
	0x38: {{name: "bitwise-not", pops: 1, pushes: true}},
	0x41: {{name: "random", pops: 2, pushes: true}},
	0x42: {{name: "get", pops: 1, pushes: true}},
	0x43: {{name: "get-with", pops: 5, pushes: true}},
	0x44: {{name: "carries-unit", pops: 1, pushes: true}},
	0x45: {{name: "carrier", pushes: true}},
	0x51: {binaryOp("less", func(a, b int32) int32 { return truth(a < b) })},
	0x52: {binaryOp("less-or-equal", func(a, b int32) int32 { return truth(a <= b) })},
	0x53: {binaryOp("greater", func(a, b int32) int32 { return truth(a > b) })},
	0x54: {binaryOp("greater-or-equal", func(a, b int32) int32 { return truth(a >= b) })},
	0x55: {binaryOp("equal", func(a, b int32) int32 { return truth(a == b) })},
	0x56: {binaryOp("not-equal", func(a, b int32) int32 { return truth(a != b) })},
	0x57: {binaryOp("and", func(a, b int32) int32 { return truth(a != 0 && b != 0) })},
	0x58: {binaryOp("or", func(a, b int32) int32 { return truth(a != 0 || b != 0) })},
	0x59: {binaryOp("xor", func(a, b int32) int32 { return a ^ b })},
	0x5A: {{name: "not", pops: 1, pushes: true}},
	0x61: {{name: "start-script", inline: "sn"}},
	0x62: {{name: "call-script", inline: "sn"}},
	0x64: {{name: "jump", inline: "t"}},
	0x65: {{name: "return", pops: 1}},
	0x66: {{name: "jump-if-zero", inline: "t", pops: 1}},
	0x67: {{name: "signal", pops: 1}},
	0x68: {{name: "set-signal-mask", pops: 1}},
	0x71: {{name: "explode", inline: "p", pops: 1}},
	0x72: {{name: "play-sound", inline: "w", pops: 1, pushes: true}},
	0x73: {{name: "mission-command", inline: "wn", pushes: true}},
	0x82: {{name: "set", pops: 2}},
	0x83: {{name: "attach-unit", pops: 3}},
	0x84: {{name: "drop-unit", pops: 1}},
}

// instruction returns the operation at a place in the code, and its inline words. It has no name if it cannot run.
func (p *Program) instruction(at int) (operation, []int32) {
	if at < 0 || at >= len(p.Code) {
		return operation{}, nil
	}
	op := operationOf(p.Code[at])
	if at+1+len(op.inline) > len(p.Code) {
		return operation{}, nil
	}
	return op, p.Code[at+1 : at+1+len(op.inline)]
}

// Begin starts a new script at the end of the code.
func (p *Program) Begin(name string) { p.Scripts = append(p.Scripts, Script{name, len(p.Code)}) }

// Emit appends an instruction by its name in a listing. The values beyond its inline words are pushed before it.
func (p *Program) Emit(name string, values ...int32) {
	for slot, variants := range operations {
		for variant, op := range variants {
			if op.name != name {
				continue
			}
			for _, v := range values[len(op.inline):] {
				p.Code = append(p.Code, opPush, v)
			}
			p.Code = append(append(p.Code, int32(0x10000000|slot<<12|variant)), values[:len(op.inline)]...)
			return
		}
	}
	panic("cob: there is no instruction " + name)
}
