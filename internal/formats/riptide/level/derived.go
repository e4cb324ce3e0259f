package level

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
	"github.com/trowel/trowel/internal/interchange/tiled"
)

// The properties that an export takes from the game's program. A map has no place for them, so an edit to one cannot be written.
const (
	titleProperty  = "title"
	musicProperty  = "music"
	spriteProperty = "sprite"
	frameProperty  = "frame"
	dxProperty     = "dx"
	dyProperty     = "dy"
)

// differs is false of a property that is absent.
func differs(properties tiled.Properties, name string, want any) bool {
	given := properties.Value(name)
	return given != nil && !strings.EqualFold(strings.TrimSpace(fmt.Sprint(given)), fmt.Sprint(want))
}

// checkStage refuses an edited title or music. Those of another level come with a map that is put in this one's place.
func checkStage(w *format.Writing, properties tiled.Properties) error {
	fits := func(s stage) bool {
		return !differs(properties, titleProperty, s.title) && !differs(properties, musicProperty, s.musicFile())
	}
	own, isKnown := stageOf(w.Name)
	if fits(own) {
		return nil
	}
	for _, other := range stages {
		if properties.Value(titleProperty) == nil || !fits(other) {
			continue
		}
		if isKnown {
			w.Warn("the map has the title and music of another level, and the game gives %s its own, %q and %s",
				w.Name, own.title, own.musicFile())
		}
		return nil
	}
	advice := "undo the edit, or remove the two properties"
	if isKnown {
		advice = fmt.Sprintf("set them back to %q and %q; for other music, replace that file", own.title, own.musicFile())
	}
	return fault.DoesNotFit("its %q or %q is edited, and those stand in the game's program, not in a map; %s",
		titleProperty, musicProperty, advice)
}

// checkLooks refuses an object that is to look otherwise than its name says. original may be nil.
func checkLooks(w *format.Writing, layers []tiled.Layer, original *mapfile.Map) error {
	var exported []tiled.Object // whose ids count from 1
	if original != nil {
		exported = tiledObjects(original, newWardrobe(w.Original))
	}
	var faults fault.Losses
	for _, layer := range layers {
		for _, o := range layer.Objects {
			var then tiled.Object
			if o.ID >= 1 && o.ID <= len(exported) {
				then = exported[o.ID-1]
			}
			if err := checkLook(w, o, then); err != nil {
				faults.Add(fmt.Errorf("object %d, %q: %w", o.ID, o.Name, err))
			}
		}
	}
	return faults.Err()
}

// checkLook allows for the properties that an object keeps when it is renamed or moved. then is what had its id in the export.
func checkLook(w *format.Writing, o, then tiled.Object) error {
	shows := func(k kind) bool {
		hasSprite := func(isOdd bool) bool {
			return !differs(o.Properties, spriteProperty, object{kind: k, isOdd: isOdd}.sprite())
		}
		return (hasSprite(false) || hasSprite(true)) && !differs(o.Properties, frameProperty, k.frame)
	}
	name, all := nameOf(o), drawnKinds()
	isEdited := func(property string) bool {
		old := then.Properties.Value(property)
		return old != nil && differs(o.Properties, property, old)
	}
	switch {
	case shows(all[name]):
		inPlace := name == then.Name && o.X == then.X && o.Y == then.Y
		if inPlace && slices.ContainsFunc([]string{spriteProperty, dxProperty, dyProperty}, isEdited) {
			w.Warn("the game works out the %s, %s and %s of each %s from its cell, whatever the map's properties say",
				spriteProperty, dxProperty, dyProperty, name)
		}
		return nil
	case name != then.Name && slices.ContainsFunc(slices.Collect(maps.Values(all)), shows):
		w.Note("object %d, %q, is drawn as its name says, and not as its property %q does", o.ID, o.Name, spriteProperty)
		return nil
	}
	return fault.DoesNotFit("its %q or %q is not that of its name, by which alone the game draws it; "+
		"rename the object or remove the two properties, or edit the sprite's own pictures", spriteProperty, frameProperty)
}

// drawnKinds returns, by their names in Tiled, the kinds of the cells and of the special positions.
var drawnKinds = sync.OnceValue(func() map[string]kind {
	all := maps.Clone(kindsByName())
	all[slotName(startSlot)], all[slotName(keyDoorSlot)] = playerKind, keyDoorKind
	return all
})
