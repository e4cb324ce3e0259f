package script

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/tables"
	"github.com/trowel/trowel/internal/formats/aitd/texts"
)

// Names tells what the game's own files call things. It is not safe for concurrent use.
type Names struct {
	objects []tables.Object
	texts   texts.Language
	bodies  map[int]string // made on first use
}

// NamesAround reads the object table and the texts near src. Either may be missing.
func NamesAround(src *format.Source) *Names {
	return &Names{objects: tables.ObjectsAround(src), texts: texts.LanguageAround(src)}
}

// Object returns an object's name in the inventory, or "".
func (n *Names) Object(number int) string {
	if number >= len(n.objects) || n.objects[number].BoxMode == tables.StandIn {
		return ""
	}
	return n.texts.Messages[n.objects[number].Name]
}

// Body returns the name of the first item that has a body, in the room or in the inventory, or "".
func (n *Names) Body(number int) string {
	if n.bodies == nil {
		n.bodies = make(map[int]string)
		for i, o := range slices.Backward(n.objects) {
			if name := n.Object(i); name != "" {
				n.bodies[o.Body], n.bodies[o.InventoryBody] = name, name
			}
		}
		delete(n.bodies, none)
	}
	return n.bodies[number]
}

// describe falls back on what the table says of an object without a name.
func (n *Names) describe(number int, d *dialect) string {
	const hero = 1
	if name := n.Object(number); name != "" || number >= len(n.objects) {
		return name
	}
	switch o := n.objects[number]; {
	case number == hero && d.isFirst():
		return "the hero"
	case o.BoxMode == tables.StandIn:
		return fmt.Sprintf("furniture %d on floor %d, room %d", o.Name, o.Floor, o.Room)
	case o.Body != none:
		return "with body " + strconv.Itoa(o.Body)
	}
	return ""
}

func (n *Names) objectList(numbers []int, d *dialect) string {
	const most = 6
	var list []string
	for _, number := range numbers[:min(len(numbers), most)] {
		list = append(list, "object"+strconv.Itoa(number))
		if name := n.describe(number, d); name != "" {
			list[len(list)-1] += " (" + name + ")"
		}
	}
	if len(numbers) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(list, ", "), len(numbers)-most)
	}
	return strings.Join(list, ", ")
}

// explain returns the comment for a number, or "".
func (n *Names) explain(of noun, number int, d *dialect) string {
	switch of {
	case message:
		return quoted(n.texts.Messages[number])
	case book:
		return quoted(n.texts.Openings[number])
	case body:
		return n.Body(number)
	case object:
		if name := n.describe(number, d); name != "" {
			return fmt.Sprintf("object%d: %s", number, name)
		}
	case actions:
		if d.isFirst() {
			return n.actions(number)
		}
	case define:
		if d.isFirst() {
			return tables.DefineMeaning(number)
		}
	}
	return ""
}

func quoted(text string) string {
	if text == "" {
		return ""
	}
	return "\"" + text + "\""
}

// unofferedActions names the bits that no message stands for.
var unofferedActions = map[int]string{11: "on being taken", 13: "the action key"}

func (n *Names) actions(bits int) string {
	const firstMessage, offered = 23, 11
	var list []string
	for bit := range 16 {
		name := unofferedActions[bit]
		if bit < offered {
			name = n.texts.Messages[firstMessage+bit]
		}
		if bits>>bit&1 != 0 && name != "" {
			list = append(list, name)
		}
	}
	return strings.Join(list, ", ")
}
