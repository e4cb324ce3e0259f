package cob

// The first words of instructions.
const (
	OpMove           = 0x10001000
	OpTurn           = 0x10002000
	OpSpin           = 0x10003000
	OpStopSpin       = 0x10004000
	OpShow           = 0x10005000
	OpHide           = 0x10006000
	OpCache          = 0x10007000
	OpDontCache      = 0x10008000
	OpDontShadow     = 0x1000A000
	OpMoveNow        = 0x1000B000
	OpTurnNow        = 0x1000C000
	OpShade          = 0x1000D000
	OpDontShade      = 0x1000E000
	OpEmitSFX        = 0x1000F000
	OpWaitForTurn    = 0x10011000
	OpWaitForMove    = 0x10012000
	OpSleep          = 0x10013000
	OpPush           = 0x10021001
	OpPushLocal      = 0x10021002
	OpPushStatic     = 0x10021004
	OpDeclare        = 0x10022000
	OpStoreLocal     = 0x10023002
	OpStoreStatic    = 0x10023004
	OpDiscard        = 0x10024000
	OpAdd            = 0x10031000
	OpSubtract       = 0x10032000
	OpMultiply       = 0x10033000
	OpDivide         = 0x10034000
	OpBitwiseAnd     = 0x10035000
	OpBitwiseOr      = 0x10036000
	OpBitwiseXor     = 0x10037000
	OpBitwiseNot     = 0x10038000
	OpRandom         = 0x10041000
	OpGet            = 0x10042000
	OpGetWith        = 0x10043000
	OpLess           = 0x10051000
	OpLessOrEqual    = 0x10052000
	OpGreater        = 0x10053000
	OpGreaterOrEqual = 0x10054000
	OpEqual          = 0x10055000
	OpNotEqual       = 0x10056000
	OpAnd            = 0x10057000
	OpOr             = 0x10058000
	OpXor            = 0x10059000
	OpNot            = 0x1005A000
	OpStart          = 0x10061000
	OpCall           = 0x10062000
	OpJump           = 0x10064000
	OpReturn         = 0x10065000
	OpJumpIfZero     = 0x10066000
	OpSignal         = 0x10067000
	OpSetSignalMask  = 0x10068000
	OpExplode        = 0x10071000
	OpPlaySound      = 0x10072000
	OpMission        = 0x10073000
	OpSet            = 0x10082000
	OpAttachUnit     = 0x10083000
	OpDropUnit       = 0x10084000
)

// An Operation describes an instruction.
type Operation struct {
	Name string
	// Inline has a letter for each word that follows: piece, axis, script, target, wave or number.
	Inline string
	Pops   int
	Pushes bool
	// Combine, if not nil, is all that the instruction does.
	Combine func(a, b int32) int32
}

func truth(holds bool) int32 {
	if holds {
		return 1
	}
	return 0
}

func binaryOp(name string, combine func(a, b int32) int32) Operation {
	return Operation{name, "", 2, true, combine}
}

func divide(a, b int32) int32 {
	if b == 0 {
		return 0
	}
	return a / b
}

// operationOf returns an operation with no name for a word that is no instruction.
func operationOf(word int32) Operation {
	if slot := uint32(word-0x10000000) >> 12; slot < uint32(len(operations)) {
		if variant := word & 0xFFF; int(variant) < len(operations[slot]) {
			return operations[slot][variant]
		}
	}
	return Operation{}
}

// operations is indexed by bits 12 to 19 of the word, and then by the bits below.
var operations = [...][]Operation{
	0x01: {{Name: "move", Inline: "pa", Pops: 2}},
	0x02: {{Name: "turn", Inline: "pa", Pops: 2}},
	0x03: {{Name: "spin", Inline: "pa", Pops: 2}},
	0x04: {{Name: "stop-spin", Inline: "pa", Pops: 1}},
	0x05: {{Name: "show", Inline: "p"}},
	0x06: {{Name: "hide", Inline: "p"}},
	0x07: {{Name: "cache", Inline: "p"}},
	0x08: {{Name: "dont-cache", Inline: "p"}},
	0x09: {{Name: "nothing", Inline: "p", Pops: 2}},
	0x0A: {{Name: "dont-shadow", Inline: "p"}},
	0x0B: {{Name: "move-now", Inline: "pa", Pops: 1}},
	0x0C: {{Name: "turn-now", Inline: "pa", Pops: 1}},
	0x0D: {{Name: "shade", Inline: "p"}},
	0x0E: {{Name: "dont-shade", Inline: "p"}},
	0x0F: {{Name: "emit-sfx", Inline: "p", Pops: 1}},
	0x11: {{Name: "wait-for-turn", Inline: "pa"}},
	0x12: {{Name: "wait-for-move", Inline: "pa"}},
	0x13: {{Name: "sleep", Pops: 1}},
	0x21: {
		1: {Name: "push", Inline: "n", Pushes: true},
		2: {Name: "push-local", Inline: "n", Pushes: true},
		4: {Name: "push-static", Inline: "n", Pushes: true},
	},
	0x22: {{Name: "declare-local"}},
	0x23: {2: {Name: "store-local", Inline: "n", Pops: 1}, 4: {Name: "store-static", Inline: "n", Pops: 1}},
	0x24: {{Name: "discard", Pops: 1}},
	0x31: {binaryOp("add", func(a, b int32) int32 { return a + b })},
	0x32: {binaryOp("subtract", func(a, b int32) int32 { return a - b })},
	0x33: {binaryOp("multiply", func(a, b int32) int32 { return a * b })},
	0x34: {binaryOp("divide", divide)},
	0x35: {binaryOp("bitwise-and", func(a, b int32) int32 { return a & b })},
	0x36: {binaryOp("bitwise-or", func(a, b int32) int32 { return a | b })},
	0x37: {binaryOp("bitwise-xor", func(a, b int32) int32 { return a ^ b })},
	0x38: {{Name: "bitwise-not", Pops: 1, Pushes: true}},
	0x41: {{Name: "random", Pops: 2, Pushes: true}},
	0x42: {{Name: "get", Pops: 1, Pushes: true}},
	0x43: {{Name: "get-with", Pops: 5, Pushes: true}},
	0x44: {{Name: "carries-unit", Pops: 1, Pushes: true}},
	0x45: {{Name: "carrier", Pushes: true}},
	0x51: {binaryOp("less", func(a, b int32) int32 { return truth(a < b) })},
	0x52: {binaryOp("less-or-equal", func(a, b int32) int32 { return truth(a <= b) })},
	0x53: {binaryOp("greater", func(a, b int32) int32 { return truth(a > b) })},
	0x54: {binaryOp("greater-or-equal", func(a, b int32) int32 { return truth(a >= b) })},
	0x55: {binaryOp("equal", func(a, b int32) int32 { return truth(a == b) })},
	0x56: {binaryOp("not-equal", func(a, b int32) int32 { return truth(a != b) })},
	0x57: {binaryOp("and", func(a, b int32) int32 { return truth(a != 0 && b != 0) })},
	0x58: {binaryOp("or", func(a, b int32) int32 { return truth(a != 0 || b != 0) })},
	0x59: {binaryOp("xor", func(a, b int32) int32 { return a ^ b })},
	0x5A: {{Name: "not", Pops: 1, Pushes: true}},
	0x61: {{Name: "start-script", Inline: "sn"}},
	0x62: {{Name: "call-script", Inline: "sn"}},
	0x64: {{Name: "jump", Inline: "t"}},
	0x65: {{Name: "return", Pops: 1}},
	0x66: {{Name: "jump-if-zero", Inline: "t", Pops: 1}},
	0x67: {{Name: "signal", Pops: 1}},
	0x68: {{Name: "set-signal-mask", Pops: 1}},
	0x71: {{Name: "explode", Inline: "p", Pops: 1}},
	0x72: {{Name: "play-sound", Inline: "w", Pops: 1, Pushes: true}},
	0x73: {{Name: "mission-command", Inline: "wn", Pushes: true}},
	0x82: {{Name: "set", Pops: 2}},
	0x83: {{Name: "attach-unit", Pops: 3}},
	0x84: {{Name: "drop-unit", Pops: 1}},
}

// Instruction returns the operation at a place in the code, and its inline words. It has no name if it cannot run.
func (p *Program) Instruction(at int) (Operation, []int32) {
	if at < 0 || at >= len(p.Code) {
		return Operation{}, nil
	}
	op := operationOf(p.Code[at])
	if at+1+len(op.Inline) > len(p.Code) {
		return Operation{}, nil
	}
	return op, p.Code[at+1 : at+1+len(op.Inline)]
}

// Begin starts a new script at the end of the code.
func (p *Program) Begin(name string) { p.Scripts = append(p.Scripts, Script{name, len(p.Code)}) }

// Emit appends an instruction by its name in a listing. The values beyond its inline words are pushed before it.
func (p *Program) Emit(name string, values ...int32) {
	for slot, variants := range operations {
		for variant, op := range variants {
			if op.Name != name {
				continue
			}
			for _, v := range values[len(op.Inline):] {
				p.Code = append(p.Code, OpPush, v)
			}
			p.Code = append(append(p.Code, int32(0x10000000|slot<<12|variant)), values[:len(op.Inline)]...)
			return
		}
	}
	panic("cob: there is no instruction " + name)
}
