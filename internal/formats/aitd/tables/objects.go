// Package tables reads and writes the tables of Alone in the Dark, and names the game's files that Trowel only identifies.
package tables

import (
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/media"
)

// ObjectsName is the file of the object table.
const ObjectsName = "OBJETS.ITD"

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
	Write: format.Writers{Encode: format.EncodeOne(encodeObjects), Editable: []string{"json"}},
}

// fields are those of a record. Only the second game has the last.
var fields = []string{"actor", "body", "flags", "box_mode", "inventory_body", "name", "inventory_flags", "inventory_script",
	"x", "y", "z", "angle_x", "angle_y", "angle_z", "floor", "room", "script_mode", "script", "floor_script",
	"animation", "key", "animation_mode", "next_animation", "track_mode", "track", "track_position", "extra"}

// fieldsOf returns the fields of a record, and whether so many records make up the size exactly.
func fieldsOf(count int, size int64) (names []string, exact bool) {
	if size == int64(2+2*count*len(fields)) {
		return fields, true
	}
	return fields[:len(fields)-1], size == int64(2+2*count*(len(fields)-1))
}

// probeObjects takes a file of any name if its size adds up and its first objects are no actors, as before the game starts.
func probeObjects(src *format.Source) format.Match {
	const idle, enough = 0xFFFF, 8
	count := game.Word(src.Head(), 0)
	names, exact := fieldsOf(count, src.Size())
	if count < 1 || !exact {
		return format.MatchIf(isNamed(src, ObjectsName), format.Guess)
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

func encodeObjects(w *format.Writing, edit format.Edit) error {
	all, err := readRows(edit)
	if err != nil {
		return err
	}
	names := fields[:len(fields)-1]
	if all.list[0]["extra"] != nil {
		names = fields
	}
	if w.Original != nil {
		had := game.Word(w.Original.Head(), 0)
		names, _ = fieldsOf(had, w.Original.Size())
		if err := all.checkCount(w, had); err != nil {
			return err
		}
	}
	values, err := all.values("object", names, "object", wordSpan)
	if err != nil {
		return err
	}
	out := binio.NewWriter(binio.LittleEndian)
	out.U16(uint16(len(all.list)))
	for _, value := range values {
		out.U16(uint16(value))
	}
	return w.Put(out.Data())
}

// An Object is what other files need of a record. -1 stands for none.
type Object struct {
	Body, InventoryBody, BoxMode, Name   int
	Script, FloorScript, InventoryScript int
	Animation, Key, NextAnimation        int
	Floor, Room                          int
	Position, Angles                     game.Triple
}

// The box modes, which say how an object's collision box comes from its body's.
const (
	AnyHeading = iota
	AsStored
	Squared
	Turned
	// StandIn has the box of the painted furniture whose id is its Name.
	StandIn
)

type objectsKey struct{}

// ObjectsAround returns the records of the object table near src, if there is one. The caller must not change them.
func ObjectsAround(src *format.Source) []Object {
	place := src.Find(ObjectsName)
	if place == nil {
		return nil
	}
	return place.Memo(objectsKey{}, func() any {
		var objects []Object
		if table, _ := decodeObjects(place.Source()); table != nil { // its own conversion reports damage
			for _, row := range table.Rows {
				objects = append(objects, objectOf(row))
			}
		}
		return objects
	}).([]Object)
}

func objectOf(row []any) Object {
	field := func(name string) int { return row[1+slices.Index(fields, name)].(int) }
	return Object{
		Body: field("body"), InventoryBody: field("inventory_body"), BoxMode: field("box_mode"), Name: field("name"),
		Script: field("script"), FloorScript: field("floor_script"), InventoryScript: field("inventory_script"),
		Animation: field("animation"), Key: field("key"), NextAnimation: field("next_animation"),
		Floor: field("floor"), Room: field("room"),
		Position: game.Triple{field("x"), field("y"), field("z")},
		Angles:   game.Triple{field("angle_x"), field("angle_y"), field("angle_z")},
	}
}
