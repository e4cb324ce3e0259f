package level

import (
	"fmt"
	"math"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
	"github.com/trowel/trowel/internal/interchange/tiled"
)

// A placer puts Tiled's objects into a map's cells and special positions.
type placer struct {
	w      *format.Writing
	m      *mapfile.Map
	filled map[int]bool // slots
}

// placeObjects fills a map whose special positions are the original's, or zeros.
func placeObjects(w *format.Writing, m *mapfile.Map, layers []tiled.Layer) error {
	count := 0
	for _, layer := range layers {
		count += len(layer.Objects)
	}
	if count > maxObjects+messagesEnd { // not even if all markers were among them, which the game does not count
		return fault.DoesNotFit(tooManyObjects, count, maxObjects)
	}
	for _, slot := range slotsInUse(m) {
		m.Specials[slot] = 0
		if isMessage(slot) {
			m.Specials[slot+1] = 0
		}
	}
	p := placer{w, m, map[int]bool{}}
	var faults fault.Losses
	for _, layer := range layers {
		for _, o := range layer.Objects {
			o.X, o.Y = o.X+layer.OffsetX, o.Y+layer.OffsetY
			if err := p.place(o); err != nil {
				faults.Add(fmt.Errorf("object %d, %q: %w", o.ID, o.Name, err))
			}
		}
	}
	if faults.Err() != nil {
		return faults.Err()
	}
	for slot := range firstMessage {
		otherEnd := slot ^ 1 // of a teleport
		if !p.filled[slot] && (slot <= exitSlot || slot >= firstTeleport && p.filled[otherEnd]) {
			faults.Add(fault.DoesNotFit("the map needs an object named %q", slotName(slot)))
		}
	}
	return faults.Err()
}

func nameOf(o tiled.Object) string { return strings.Join(strings.Fields(strings.ToLower(o.Name)), " ") }

func (p placer) place(o tiled.Object) error {
	name := nameOf(o)
	if name == "" && o.Template != "" {
		return fault.Unsupported("its name is in a template; detach it in Tiled")
	}
	position, err := p.cellOf(o)
	if err != nil {
		return err
	}
	if k, ok := kindsByName()[name]; ok {
		word := &p.m.Cells[position].Objects
		if there := k.field.of(*word); there != 0 {
			return fault.DoesNotFit("its cell has a %q already, and a cell holds one %s; move one of them",
				kindOf(k.field, there).name, k.field.class)
		}
		*word |= uint16(k.value << k.field.shift)
		return nil
	}
	slots := 0
	for slot := range messagesEnd {
		if name == "" || slotName(slot) != name {
			continue
		}
		slots++
		if !p.filled[slot] {
			return p.fill(slot, position, o)
		}
	}
	if slots > 0 {
		return fault.DoesNotFit("a map holds %d of that name", slots)
	}
	return fault.DoesNotFit("the game has nothing of that name; docs/formats/riptide.md lists the names")
}

func (p placer) fill(slot, position int, o tiled.Object) error {
	if position == 0 && zeroIsNone(slot) {
		return fault.DoesNotFit("the game takes the top left cell to mean none; move it")
	}
	p.m.Specials[slot], p.filled[slot] = uint16(position), true
	if !isMessage(slot) {
		return nil
	}
	number, ok := o.Properties.Int(messageProperty)
	if !ok || number < 0 || number > math.MaxUint16 {
		return fault.DoesNotFit("it needs a property %q with the message's number", messageProperty)
	}
	p.m.Specials[slot+1] = uint16(number)
	if slot+2 < messagesEnd {
		p.m.Specials[slot+2] = 0 // ends the list, should the original have left something there
	}
	return nil
}

// cellOf returns the cell that holds a point, or most of the first 8 x 8 pixels of an area.
func (p placer) cellOf(o tiled.Object) (int, error) {
	if o.Rotation != 0 {
		return 0, fault.DoesNotFit("it is rotated, which the game cannot do")
	}
	if o.GID != 0 {
		o.Y -= o.Height
	}
	column := math.Floor((o.X + min(o.Width, side)/2) / side)
	row := math.Floor((o.Y + min(o.Height, side)/2) / side)
	if column < 0 || row < 0 || column >= float64(p.m.Width) || row >= float64(p.m.Height) {
		return 0, fault.DoesNotFit("it lies outside the map, at (%g, %g)", o.X, o.Y)
	}
	if column*side != o.X || row*side != o.Y {
		p.w.Note("object %d, %q, goes from (%g, %g) to its cell at (%g, %g)", o.ID, o.Name, o.X, o.Y, column*side, row*side)
	}
	return int(row)*p.m.Width + int(column), nil
}
