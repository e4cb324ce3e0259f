package level

import (
	"fmt"
	"image"
	"sync"
)

// A field is the bits of a cell's object word that hold one class of object.
type field struct {
	class        string
	shift, width int
}

var (
	powerUpField = field{"barrel", 0, 4}
	coinField    = field{"barrel", 4, 1}
	podField     = field{"barrel", 5, 1}
	switchField  = field{"switch", 6, 2}
	doorField    = field{"door", 8, 2}
	itemField    = field{"item", 10, 6}
)

func (f field) of(word uint16) int { return int(word) >> f.shift & (1<<f.width - 1) }

// A role is what the score screen counts an object as.
type role int

const (
	scenery role = iota
	enemy
	collectable
)

// A kind is one value of a field.
type kind struct {
	name      string
	role      role
	even, odd string // the sprite, by the position; odd is "" if it is the same
	place     placing
	frame     int // the one that is drawn
	measured  int // the frame whose size place takes

	field field
	value int
}

// A placing returns the sprite's corner relative to the cell's, given its size.
type placing func(w, h int, odd bool) (dx, dy int)

func shifted(dx, dy int) placing { return func(int, int, bool) (int, int) { return dx, dy } }

func standing(w, h int, _ bool) (int, int) { return -(w / 2), -h }
func rooted(w, h int, _ bool) (int, int)   { return -(w / 2), 2 - h }
func hanging(w, _ int, _ bool) (int, int)  { return -(w / 2), 0 }
func floating(w, _ int, _ bool) (int, int) { return w / 2, 0 }
func centred(w, h int, _ bool) (int, int)  { return -(w / 2), -(h / 2) }
func onTop(_, h int, _ bool) (int, int)    { return 0, -h }

func spiking(w, h int, odd bool) (int, int) {
	if odd {
		return w, -h
	}
	return w, side
}

const sharkItem = 19

var items = [...]kind{
	1:         {name: "coin", role: collectable, even: "COIN", place: floating},
	2:         {name: "mine", role: enemy, even: "MINE", place: standing},
	3:         {name: "zapper", even: "ZAP_UD", place: shifted(-3, 8)},
	4:         {name: "pod", role: enemy, even: "POD1", odd: "POD2", place: shifted(0, 0)},
	5:         {name: "fish", role: enemy, even: "FISH1R", odd: "FISH2R", place: func(_, h int, _ bool) (int, int) { return 0, -(h / 2) }},
	6:         {name: "weed", even: "WEED1", place: rooted},
	7:         {name: "tulip", role: enemy, even: "TULIP", measured: 1, place: func(_, h int, _ bool) (int, int) { return -11, -3 - h }},
	8:         {name: "chest", role: collectable, even: "CHEST", place: standing},
	9:         {name: "piranha", role: enemy, even: "PIRANAR", odd: "PIRANAL", place: centred},
	10:        {name: "gem", role: collectable, even: "GEM", place: floating},
	11:        {name: "sideways fan", even: "DUCT_R", odd: "DUCT_L", place: shifted(0, 8)},
	12:        {name: "vertical fan", even: "DUCT_U", odd: "DUCT_D", place: shifted(8, 0)},
	13:        {name: "block", even: "BLOCK2", odd: "BLOCK", place: shifted(0, 0)},
	14:        {name: "stone face right", even: "FACE_R", place: shifted(7, -2)},
	15:        {name: "serpent", role: enemy, even: "SERP_R", odd: "SERP_L", place: standing},
	16:        {name: "crab", role: enemy, even: "CRAB", place: onTop},
	17:        {name: "cannon part", role: collectable, even: "PIECE_1", place: onTop},
	18:        {name: "jellyfish", role: enemy, even: "JELLY", place: hanging},
	sharkItem: {name: "shark", role: enemy, even: "SHARKR", odd: "SHARKL", place: hanging},
	20:        {name: "bonus", role: collectable, even: "BONUS2", odd: "BONUS1", place: floating},
	21:        {name: "tentacle", role: enemy, even: "TENT_OUT", place: func(_, h int, _ bool) (int, int) { return -15, h }},
	22:        {name: "spikes", even: "SPIKES_D", odd: "SPIKES_U", place: spiking},
	23:        {name: "statue", even: "STATUE", place: standing},
	24:        {name: "fire pit", even: "FIRE_PIT", place: shifted(0, -5)},
	25:        {name: "shuttle", role: enemy, even: "SHUTL_L", place: func(w, _ int, _ bool) (int, int) { return w, 0 }},
	26:        {name: "clam", role: enemy, even: "CLAM", place: rooted},
	27:        {name: "cannon", role: enemy, even: "CANNONR", measured: 2, place: hanging},
	28:        {name: "stone face left", even: "FACE_L", place: func(w, _ int, _ bool) (int, int) { return 1 - w, -2 }},
	29:        {name: "boat", role: enemy, even: "SHIPL", odd: "SHIPR", place: func(w, _ int, _ bool) (int, int) { return -(w / 2), -20 }},
}

var powerUps = [...]string{1: "air", "shield", "fire power", "top gun", "extra life", "key", "auto-fire", "jason", "jason gun"}

var (
	playerKind  = kind{name: "start", even: "SUBR", odd: "SUBL", place: shifted(0, 0)}
	keyDoorKind = kind{name: "key door", even: "END_DR", place: shifted(-4, 8)}
)

// kindOf gives a value that the game does not know a name, and no sprite.
func kindOf(f field, value int) kind {
	k := kind{name: fmt.Sprintf("%s %d", f.class, value)}
	switch {
	case f == switchField:
		k.even, k.frame, k.place = "SWITCH", 1, shifted(-1, 0)
	case f == doorField:
		k.even, k.place = "DOOR_UD", shifted(-4, 8)
	case f == coinField:
		k = kind{name: "coin barrel", role: collectable, even: "BARREL1", odd: "BARREL3", place: standing}
	case f == podField:
		k = kind{name: "pod barrel", role: enemy, even: "BARREL1", odd: "BARREL3", place: standing}
	case f == powerUpField && value < len(powerUps):
		k = kind{name: powerUps[value] + " barrel", role: collectable, even: "BARREL2", place: standing}
	case f == itemField && value < len(items):
		k = items[value]
	}
	k.field, k.value = f, value
	return k
}

// fixtureFields are in the order in which the game makes a cell's objects. Items come after those of all cells.
var fixtureFields = []field{switchField, doorField, powerUpField, coinField, podField}

var kindsByName = sync.OnceValue(func() map[string]kind {
	kinds := make(map[string]kind)
	for _, f := range append([]field{itemField}, fixtureFields...) {
		for value := 1; value < 1<<f.width; value++ {
			k := kindOf(f, value)
			kinds[k.name] = k
		}
	}
	return kinds
})

// An object is something that the game puts in a level.
type object struct {
	kind
	position int
	isOdd    bool
}

func (o object) sprite() string {
	if o.isOdd && o.odd != "" {
		return o.odd + ".L"
	}
	return o.even + ".L"
}

// offset returns where the sprite goes from the cell's corner, and false if it lacks the frames.
func (o object) offset(frames []*image.Paletted) (image.Point, bool) {
	if len(frames) <= max(o.frame, o.measured) {
		return image.Point{}, false
	}
	size := frames[o.measured].Rect.Size()
	return image.Pt(o.place(size.X, size.Y, o.isOdd)), true
}
