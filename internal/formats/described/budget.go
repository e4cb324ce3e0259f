package described

import (
	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/fault"
)

// What one run may use. Each member or part that it gives earns it more, so that only waste is stopped.
const (
	baseSteps     = 20_000_000
	stepsPerItem  = 200
	baseMemory    = 64 << 20
	memoryPerItem = 1 << 10
	maxCallDepth  = 200
	maxNumberBits = 1024
	// maxItems is below the usual limit on members, since a loop that never ends must be stopped in little memory.
	maxItems = 250_000

	// trackingCost is how many times more memory numbers take when they remember their fields.
	trackingCost = 8
	// stepsPerLook is how often the depth of calls is looked at.
	stepsPerLook = 256
)

// Rough sizes in memory.
const (
	slotSize   = 32 // of one element of a list, which grows by copying
	objectSize = 128
	entrySize  = 256 // of a dict, whose old table lives on while it doubles
)

// A budget counts all memory that a run asks for, whether or not it is still in use.
type budget struct {
	steps, memory int64 // allowed
	spent         int64
	scale         int64 // --raise-limits
	stopped       error
}

func (r *run) startBudget() {
	r.scale = 1
	if r.src != nil {
		r.scale = int64(max(r.src.Limits().Members/fault.DefaultLimits().Members, 1))
	}
	r.earn(baseSteps, baseMemory)
	r.thread.SetMaxExecutionSteps(stepsPerLook)
	r.thread.OnMaxSteps = func(thread *starlark.Thread) {
		switch {
		case int64(thread.Steps) > r.steps:
			r.stopped = fault.OverLimit("the description took more than %d steps; look for a loop that never ends", r.steps)
		case int64(thread.CallStackDepth()) > maxCallDepth*min(r.scale, 100):
			r.stopped = fault.OverLimit("the description's calls are nested more than %d deep", maxCallDepth*min(r.scale, 100))
		default:
			thread.SetMaxExecutionSteps(thread.Steps + stepsPerLook)
			return
		}
		thread.Cancel("over a limit")
	}
}

func (r *run) earn(steps, memory int64) {
	if r.tracking != nil {
		memory *= trackingCost
	}
	r.steps += steps * r.scale
	r.memory += memory * r.scale
}

// spend accounts for memory before it is taken.
func (b *budget) spend(size int64) error {
	if size > b.memory-b.spent {
		return fault.OverLimit("the description builds more than %d MB of values", b.memory>>20)
	}
	b.spent += max(size, 0)
	return nil
}

// work accounts for the time of going through so many bytes of values in one step.
func (r *run) work(size int64) { r.thread.Steps += uint64(size / slotSize) }

// admit accounts for one more member or part.
func (r *run) admit() error {
	const spare = 1024 // for the empty ones
	count, size := len(r.members)+len(r.parts)+1, r.src.Size()
	for _, other := range r.beside {
		size += other.src.Size()
	}
	if int64(count) > (size+spare)*r.scale {
		return fault.OverLimit("the description gives more members and parts than the file has bytes")
	}
	if int64(count) > maxItems*r.scale {
		return fault.OverLimit("the description gives more than %d members and parts", maxItems*r.scale)
	}
	r.earn(stepsPerItem, memoryPerItem)
	return nil
}

// sizeOf returns the memory of a value without that of its elements, or for a range that of its list.
func sizeOf(v starlark.Value) int64 {
	switch v := v.(type) {
	case starlark.Int, *number, starlark.Float, starlark.Bool, starlark.NoneType:
		return 0
	case starlark.String:
		return int64(len(v))
	case starlark.Bytes:
		return int64(len(v))
	case *starlark.Dict:
		return 4*objectSize + int64(v.Len())*objectSize
	case starlark.Sequence:
		return slotSize + min(int64(v.Len()), 1<<40)*slotSize
	case starlark.Iterable: // the elements of a text, which do not tell their number
		var size int64
		for range starlark.Elements(v) {
			size += slotSize
		}
		return size
	}
	return objectSize
}

// keptSize returns what it takes to keep a value in a list, for the kinds that are not accounted for when they are built.
func keptSize(v starlark.Value) int64 {
	switch v.(type) {
	case starlark.Int, *number, starlark.String, starlark.Tuple, *starlark.List, *span:
		return slotSize
	}
	return slotSize + 2*objectSize
}

// printedSize bounds the length of a value as text. It stops counting past limit, as lists can hold each other many times over.
func printedSize(v starlark.Value, limit int64, depth int) int64 {
	const escaped, digits, deepest = 4, 24, 64
	size := int64(digits)
	if depth > deepest {
		return limit + 1
	}
	switch v := v.(type) {
	case starlark.Int:
		if _, small := v.Int64(); !small {
			size += maxNumberBits
		}
	case *starlark.Dict:
		for key, value := range v.Entries() {
			size += printedSize(starlark.Tuple{key, value}, limit-size, depth)
			if size > limit {
				break
			}
		}
	case *starlark.List, starlark.Tuple:
		for element := range starlark.Elements(v.(starlark.Iterable)) {
			size += printedSize(element, limit-size, depth+1)
			if size > limit {
				break
			}
		}
	default:
		size += escaped * sizeOf(v)
	}
	return size
}

func (b *budget) printedSize(v starlark.Value) int64 { return printedSize(v, b.memory-b.spent, 0) }
