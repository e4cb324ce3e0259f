package level

import (
	"fmt"
	"image"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
	"github.com/trowel/trowel/internal/formats/riptide/sprite"
)

const side = mapfile.TileSide

// Places among a map's special positions.
const (
	startSlot     = 0
	exitSlot      = 1
	keyDoorSlot   = 3
	firstTeleport = 10 // pairs of from and to
	firstMessage  = 30 // pairs of a position and a number
	messagesEnd   = 40
)

const (
	messageName    = "message"
	markerClass    = "marker"
	teleportTarget = " target"
)

var landmarks = [...]string{"start", "exit", "key trigger", "key door", "secret exit"}

// slotName returns what a special position is called, or "" if it is not a position in use.
func slotName(slot int) string {
	switch {
	case slot < len(landmarks):
		return landmarks[slot]
	case slot >= firstTeleport && slot < firstMessage:
		name := fmt.Sprintf("teleport %d", (slot-firstTeleport)/2+1)
		if isTarget(slot) {
			name += teleportTarget
		}
		return name
	case isMessage(slot):
		return messageName
	}
	return ""
}

func isTarget(slot int) bool  { return slot >= firstTeleport && slot < firstMessage && slot%2 == 1 }
func isMessage(slot int) bool { return slot >= firstMessage && slot < messagesEnd && slot%2 == 0 }

// zeroIsNone reports whether the first cell cannot be named in a slot.
func zeroIsNone(slot int) bool { return slot > exitSlot && !isTarget(slot) }

// slotsInUse returns the special positions that the game acts on.
func slotsInUse(m *mapfile.Map) (slots []int) {
	for slot, position := range m.Specials {
		if isMessage(slot) && position == 0 { // which ends the list of messages
			break
		}
		isUnset := zeroIsNone(slot) && position == 0 || isTarget(slot) && m.Specials[slot-1] == 0
		if slotName(slot) != "" && !isUnset {
			slots = append(slots, slot)
		}
	}
	return slots
}

// cellObjects returns the objects of the cells, in the order in which the game makes them.
func cellObjects(m *mapfile.Map) (objects []object) {
	var items []object
	barrels := 0
	for position, cell := range m.Cells {
		if cell.Objects == 0 {
			continue
		}
		for _, f := range fixtureFields {
			if value := f.of(cell.Objects); value != 0 {
				// The two looks of a plain barrel take turns.
				objects = append(objects, object{kindOf(f, value), position, barrels%2 == 1})
				if f.class == powerUpField.class {
					barrels++
				}
			}
		}
		if value := itemField.of(cell.Objects); value != 0 {
			items = append(items, object{kindOf(itemField, value), position, position%2 == 1})
		}
	}
	return append(objects, items...)
}

// slotObject returns what stands at a special position, if anything does.
func slotObject(m *mapfile.Map, slot int) (o object, ok bool) {
	k, ok := map[int]kind{startSlot: playerKind, keyDoorSlot: keyDoorKind}[slot]
	position := int(m.Specials[slot])
	return object{k, position, position%2 == 1}, ok
}

// objectsOf returns all that is drawn, from back to front.
func objectsOf(m *mapfile.Map) []object {
	objects := cellObjects(m)
	for _, slot := range slotsInUse(m) {
		if o, ok := slotObject(m, slot); ok {
			objects = append(objects, o)
		}
	}
	return objects
}

// A wardrobe finds the sprites near a map, each once.
type wardrobe struct {
	src   *format.Source
	found map[string][]*image.Paletted
}

func newWardrobe(src *format.Source) wardrobe { return wardrobe{src, map[string][]*image.Paletted{}} }

// dress returns an object's picture and its offset from the cell, or nil.
func (w wardrobe) dress(o object) (*image.Paletted, image.Point) {
	if o.even == "" {
		return nil, image.Point{}
	}
	name := o.sprite()
	frames, asked := w.found[name]
	if !asked {
		if place := sprite.Find(w.src, name); place != nil {
			frames, _ = sprite.Frames(place.Source()) // frames that are lost count as missing
		}
		w.found[name] = frames
	}
	offset, ok := o.offset(frames)
	if !ok {
		return nil, offset
	}
	return frames[o.frame], offset
}
