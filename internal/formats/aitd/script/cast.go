package script

import (
	"maps"
	"slices"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/formats/aitd/tables"
)

// A Cast is what the object table and the scripts may give each object, whatever their tests come to.
type Cast struct {
	// Unfollowed says why the scripts had no part in the cast, or is empty if they had.
	Unfollowed string
	roles      []role
	// owners holds the objects that run each script.
	owners map[int][]int
	uses   map[int]int // by animation, an index in useNames
}

// A role is what one object may be given.
type role struct {
	start                       int // its first animation
	scripts, bodies, animations map[int]bool
}

// useNames begins with the arguments of anim_move. Of several uses of an animation, the earliest here names it.
var useNames = []string{"stand", "walk", "run", "halt", "back", "turn right", "turn left", "hit", "fire", "throw"}

// mostSteps bounds the search, which takes the first game some 38,000.
const mostSteps = 2_000_000

// The reasons for which scripts are not followed.
const (
	notNear = game.ScriptArchive + " and " + tables.ObjectsName + " are not both near (--with adds their folder)"
	tooLong = "the scripts are too long to follow"
)

type castKey struct{ scripts string }

// CastAround follows the scripts near src from the object table near it. Without that table it is empty.
func CastAround(src *format.Source) *Cast {
	table := src.Find(tables.ObjectsName)
	if table == nil {
		return &Cast{Unfollowed: notNear}
	}
	archive, key := game.FindArchive(src, game.ScriptArchive), castKey{}
	if archive != nil {
		key.scripts = archive.Path()
	}
	return table.Memo(key, func() any { return castOf(tables.ObjectsAround(src), archive) }).(*Cast)
}

// castOf takes the archive of scripts, which may be nil.
func castOf(objects []tables.Object, archive format.Place) *Cast {
	if archive == nil {
		return startingCast(objects, notNear)
	}
	stored, fit := scripts.programsIn(archive)
	if !fit {
		return startingCast(objects, tooLong)
	}
	if len(stored) == 0 {
		return startingCast(objects, notNear)
	}
	d := scripts.likeliest(scripts.failuresIn(archive))
	programs := make(map[int]*program)
	for number, data := range stored {
		programs[number], _ = scripts.read(data, d) // its own conversion reports damage
	}
	c := startingCast(objects, "")
	if !c.followAll(objects, programs) {
		return startingCast(objects, tooLong)
	}
	return c
}

// startingCast has only what the object table gives each object.
func startingCast(objects []tables.Object, unfollowed string) *Cast {
	c := &Cast{Unfollowed: unfollowed, owners: make(map[int][]int), uses: make(map[int]int)}
	for _, o := range objects {
		c.roles = append(c.roles, role{
			start:      o.Animation,
			scripts:    map[int]bool{},
			bodies:     map[int]bool{o.Body: true},
			animations: map[int]bool{o.Animation: true, o.NextAnimation: true},
		})
	}
	return c
}

// A part is a script that an object runs.
type part struct{ object, script int }

// followAll goes through every script that an object may come to run. It reports false if that takes too many steps.
func (c *Cast) followAll(objects []tables.Object, programs map[int]*program) bool {
	var waiting []part
	for i, o := range objects {
		waiting = append(waiting, part{i, o.Script}, part{i, o.FloorScript}, part{i, o.InventoryScript})
	}
	for steps := 0; len(waiting) > 0; waiting = waiting[1:] {
		next := waiting[0]
		if programs[next.script] == nil || c.roles[next.object].scripts[next.script] {
			continue
		}
		steps += programs[next.script].words
		if steps > mostSteps {
			return false
		}
		c.roles[next.object].scripts[next.script] = true
		c.owners[next.script] = append(c.owners[next.script], next.object)
		for _, in := range programs[next.script].instructions {
			waiting = append(waiting, c.follow(&in, next.object)...)
		}
	}
	for _, owners := range c.owners {
		slices.Sort(owners)
	}
	return true
}

// follow notes what an instruction gives its target, and returns any script among that.
func (c *Cast) follow(in *instruction, owner int) (started []part) {
	if in.target != noTarget {
		owner = in.target
	}
	if in.operation == nil || owner >= len(c.roles) || in.name == "anim_sound" { // which only waits for an animation
		return nil
	}
	for i, p := range in.parameters {
		switch v := in.arguments[i]; {
		case !v.isNumber() || v.number < 0:
		case p.noun == routine:
			started = append(started, part{owner, v.number})
		case p.noun == body && in.name != "item_body":
			c.roles[owner].bodies[v.number] = true
		case p.noun == animation:
			c.roles[owner].animations[v.number] = true
			if in.name == "anim_move" {
				c.noteUse(v.number, i)
			} else if i == 0 {
				c.noteUse(v.number, slices.Index(useNames, in.name))
			}
		}
	}
	return started
}

func (c *Cast) noteUse(animation, use int) {
	if known, has := c.uses[animation]; use >= 0 && (!has || use < known) {
		c.uses[animation] = use
	}
}

// Use returns what the scripts play an animation for, such as "walk", or "".
func (c *Cast) Use(animation int) string {
	if use, has := c.uses[animation]; has {
		return useNames[use]
	}
	return ""
}

// Animations returns those that a body may be given: first the ones that its objects start with, then the rest in order.
func (c *Cast) Animations(body int) (first, rest []int) {
	starts, others := make(map[int]bool), make(map[int]bool)
	for _, r := range c.roles {
		if body >= 0 && r.bodies[body] {
			starts[r.start] = true
			maps.Copy(others, r.animations)
		}
	}
	maps.DeleteFunc(others, func(number int, _ bool) bool { return number < 0 || starts[number] })
	maps.DeleteFunc(starts, func(number int, _ bool) bool { return number < 0 })
	return slices.Sorted(maps.Keys(starts)), slices.Sorted(maps.Keys(others))
}
