package body

import (
	"fmt"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/formats/aitd/script"
	"github.com/trowel/trowel/media"
)

// Anim is key frames for the groups of any body, into whose model they go.
var Anim = &format.Format{
	ID:       "aitd-anim",
	Title:    "Alone in the Dark animation (exported with the bodies)",
	Kind:     media.KindOther,
	Evidence: format.Documented,
	Probe:    func(src *format.Source) format.Match { return format.MatchIf(IsAnim(src), format.Likely) },
	Label:    func(src *format.Source) string { return script.CastAround(src).Use(format.LeadingNumber(src.Name())) },
	Describe: func(src *format.Source) (format.Facts, error) {
		a, err := readAnim(src)
		if err != nil {
			return nil, err
		}
		ticks := 0
		for _, k := range a.keys {
			ticks += k.ticks
		}
		seconds := format.Rounded(float64(ticks) / ticksASecond)
		return format.Facts{"keys": len(a.keys), "groups": a.groups, "ticks": ticks, "seconds": seconds}, nil
	},
}

const (
	ticksASecond = 60
	// animMemory is what a stored byte is reckoned at. It bounds the animations that are held together at 16 MiB.
	animMemory = 64
	// largestProbed keeps the probe cheap.
	largestProbed = 1 << 20

	animHeader, keyHeader = 4, 8
	// The sizes of a group's state, in the first game and in the second.
	plainState, absoluteState = 8, 16
)

type animation struct {
	groups int
	// absolute marks the second game's form, in which a group does not inherit its parent's rotation.
	absolute bool
	keys     []key
}

type key struct {
	ticks  int         // to reach this key from the one before
	step   game.Triple // how far the actor travels in that time
	states []state
}

// What a state's value does.
const (
	rotate = iota
	offset
	scale
)

type state struct {
	kind          int
	value, angles game.Triple
}

// stateSize returns the size of a state that makes up the file's size, or 0.
func stateSize(keys, groups int, size int64) int64 {
	for _, state := range [...]int64{plainState, absoluteState} {
		if keys > 0 && size == animHeader+int64(keys)*(keyHeader+int64(groups)*state) {
			return state
		}
	}
	return 0
}

// IsAnim reports whether the counts give the size of src exactly, and all its states are of known types.
func IsAnim(src *format.Source) bool {
	keys, groups := game.Word(src.Head(), 0), game.Word(src.Head(), 2)
	if groups < 1 || groups > mostGroups || stateSize(keys, groups, src.Size()) == 0 || src.Size() > largestProbed {
		return false
	}
	_, err := readAnim(src)
	return err == nil
}

func readAnim(src *format.Source) (*animation, error) {
	r := src.LittleEndian()
	keys, groups := int(r.U16("keys")), int(r.U16("groups"))
	size := stateSize(keys, groups, src.Size())
	if !r.Check(size != 0, "%d keys of %d groups do not make up the file's %d bytes", keys, groups, src.Size()) {
		return nil, r.Err()
	}
	if err := src.Limits().CheckMemory("the animation", animMemory*src.Size()); err != nil {
		return nil, err
	}
	a := &animation{groups: groups, absolute: size == absoluteState, keys: make([]key, keys)}
	for i := range a.keys {
		record := r.Section(fmt.Sprintf("key %d", i), keyHeader+int64(groups)*size)
		k := key{ticks: int(record.U16("ticks")), step: game.ReadTriple(record, "step"), states: make([]state, groups)}
		for g := range k.states {
			s := &k.states[g]
			s.kind = int(record.U16("type"))
			if s.kind > scale {
				record.Check(false, "it is %d for group %d, not 0, 1 or 2", s.kind, g)
			}
			s.value = game.ReadTriple(record, "value")
			if a.absolute {
				s.angles = game.ReadTriple(record, "angles")
				record.U16("unused")
			}
		}
		a.keys[i] = k
		if r.Err() != nil {
			return nil, r.Err()
		}
	}
	return a, nil
}
