// Package tables reads the object table of Alone in the Dark, and names the game's files that Trowel only identifies.
package tables

import (
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/media"
)

// Objects is OBJETS.ITD: where each thing and creature starts, and what it looks like.
var Objects = &format.Format{
	ID:       "aitd-objects",
	Title:    "Alone in the Dark object table",
	Kind:     media.KindTable,
	Evidence: format.Documented,
	Probe:    probeObjects,
	Describe: func(src *format.Source) (format.Facts, error) {
		r := src.LittleEndian()
		return format.Facts{"rows": int(r.U16("objects"))}, r.Err()
	},
	Parts: format.OnePart(decodeObjects),
}

// fields are those of a record. Only the second game has the last.
var fields = []string{"actor", "body", "flags", "box_mode", "inventory_body", "name", "inventory_flags", "inventory_script",
	"x", "y", "z", "angle_x", "angle_y", "angle_z", "floor", "room", "script_mode", "script", "floor_script",
	"animation", "key", "animation_mode", "next_animation", "track_mode", "track", "track_position", "extra"}

// The columns that pair a body with an animation. The first holds the object's number.
const bodyColumn, animationColumn = 2, 20

func fieldsOf(count int, size int64) (names []string, exact bool) {
	if size == int64(2+2*count*len(fields)) {
		return fields, true
	}
	return fields[:len(fields)-1], size == int64(2+2*count*(len(fields)-1))
}

// probeObjects asks of a file with another name that it start before the game does, when no object is an actor.
func probeObjects(src *format.Source) format.Match {
	const idle, enough = 0xFFFF, 8
	count := game.Word(src.Head(), 0)
	names, exact := fieldsOf(count, src.Size())
	if count < 1 || !exact {
		return format.MatchIf(isNamed(src, "OBJETS.ITD"), format.Guess)
	}
	for i := range enough {
		if game.Word(src.Head(), 2+2*i*len(names)) != idle {
			return format.MatchIf(src.HasEnding(".itd"), format.Likely)
		}
	}
	return format.Match{Score: format.Likely}
}

func decodeObjects(src *format.Source) (*media.Table, error) {
	r := src.LittleEndian()
	count := int(r.U16("objects"))
	names, exact := fieldsOf(count, src.Size())
	if !exact && src.Size() > int64(2+2*count*len(names)) { // the width of a record is then in doubt
		r.Check(false, "%d records of 52 or 54 bytes do not make up the file", count)
		return nil, r.Err()
	}
	table := &media.Table{Columns: append([]string{"object"}, names...)}
	for i := range count {
		record, row := r.Section("object", 2*int64(len(names))), []any{i}
		for _, name := range names {
			row = append(row, int(record.S16(name)))
		}
		if r.Err() != nil {
			break
		}
		table.Rows = append(table.Rows, row)
	}
	return table, r.Err()
}

type pairsKey struct{}

// Animations returns the animations that the object table around src starts a body with.
func Animations(src *format.Source, body int) []int {
	place := src.Find("OBJETS.ITD")
	if place == nil {
		return nil
	}
	return place.Memo(pairsKey{}, func() any {
		pairs := make(map[int][]int)
		if table, _ := decodeObjects(place.Source()); table != nil { // its own conversion reports damage
			for _, row := range table.Rows {
				if body, animation := row[bodyColumn].(int), row[animationColumn].(int); body >= 0 && animation >= 0 {
					pairs[body] = append(pairs[body], animation)
				}
			}
		}
		return pairs
	}).(map[int][]int)[body]
}
