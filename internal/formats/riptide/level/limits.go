package level

import (
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
	"github.com/trowel/trowel/internal/formats/riptide/sprite"
)

// What the game's program has room for.
const (
	maxObjects = 200
	// crowded leaves little room for the bubbles and shots, which count as objects too.
	crowded       = 150
	doorsASwitch  = 2
	lastMessage   = 14
	unusedMessage = 11
)

const tooManyObjects = "the map has %d objects, and the game takes %d, bubbles and shots included"

var cycleLengths = []int{4, 8, 12, 16}

// checkPlayable refuses what would crash the game, and warns of what would only surprise. original may be nil.
func checkPlayable(w *format.Writing, m, original *mapfile.Map) error {
	var faults fault.Losses
	refuseIf := func(wrong bool, format string, args ...any) {
		if wrong {
			faults.Add(fault.DoesNotFit(format, args...))
		}
	}
	objects := objectsOf(m)
	known, isKnown := stageOf(w.Name)
	refuseIf(len(objects) > maxObjects, tooManyObjects, len(objects), maxObjects)
	refuseIf(m.Cycle.First != 0 && !slices.Contains(cycleLengths, m.Cycle.Length()),
		"the colour cycle runs from entry %d to before %d, and the game turns 4, 8, 12 or 16 entries; a %q of 0 means none",
		m.Cycle.First, m.Cycle.End, cycleFirstProperty)
	hadNoEnemy := original != nil && !hasRole(objectsOf(original), enemy) // so the program supplies one
	hasEnemy := hasRole(objects, enemy) || known.boss != ""
	refuseIf(!hasEnemy && !hadNoEnemy, "the map needs an enemy, such as a fish, or the game's score screen aborts")
	refuseIf(!hasRole(objects, collectable), "the map needs something to collect, such as a coin, or the game's score screen aborts")
	if hasSharks(objects) && !known.sharks && (original == nil || !hasSharks(objectsOf(original))) {
		refuseIf(isKnown, "the map has a shark, and the game loads sharks only for levels that came with some")
		w.Warn("the map has a shark, so it can only take the place of a level that came with some")
	}
	for _, o := range objects {
		refuseIf(o.even == "", "the game has no %s", o.name)
	}
	for _, slot := range slotsInUse(m) {
		if isMessage(slot) {
			n := m.Specials[slot+1]
			refuseIf(n == unusedMessage || n > lastMessage, "the game has no message %d, only 0 to 10 and 12 to %d", n, lastMessage)
		}
	}
	// Without the player's sprite the game is not near, and nothing is known of what it lacks.
	if around := w.Surroundings(); faults.Err() == nil && sprite.Find(around, playerKind.even+".L") != nil {
		for _, o := range objects {
			isMissing := sprite.Find(around, o.sprite()) == nil
			refuseIf(isMissing, "the %s needs %s, which this copy of the game lacks; add that first", o.name, o.sprite())
		}
	}
	if faults.Err() == nil {
		warnOfSurprises(w, m, objects)
	}
	return faults.Err()
}

func hasRole(objects []object, r role) bool {
	return slices.ContainsFunc(objects, func(o object) bool { return o.role == r })
}

func hasSharks(objects []object) bool {
	return slices.ContainsFunc(objects, func(o object) bool { return o.field == itemField && o.value == sharkItem })
}

func warnOfSurprises(w *format.Writing, m *mapfile.Map, objects []object) {
	if len(objects) > crowded {
		w.Warn("%d objects leave only %d of the game's %d for bubbles and shots", len(objects), maxObjects-len(objects), maxObjects)
	}
	if m.Cells[m.Specials[startSlot]].Tile < mapfile.SolidTiles {
		w.Warn("the start is in a solid cell")
	}
	doors := make(map[int]int)
	for _, o := range objects {
		if o.field == doorField {
			doors[o.value]++
			if doors[o.value] > doorsASwitch {
				w.Warn("a switch drives only %d of the objects named %s", doorsASwitch, o.name)
			}
		}
	}
}
