package script

import (
	"slices"
	"strings"
)

// A noun says what a word names. Signatures spell each as its letter.
type noun byte

const (
	plain     noun = 'n'
	animation noun = 'A'
	body      noun = 'B'
	define    noun = 'D'
	book      noun = 'K'
	routine   noun = 'L' // a script
	route     noun = 'R' // a track
	object    noun = 'O'
	message   noun = 'T'
	variable  noun = 'V'
	actions   noun = 'F' // bits, each of which offers an action
	mover     noun = 'W' // an object or a track, by the move mode before it
)

// moverOf returns what the argument after a move mode names.
func moverOf(mode int) noun {
	const following, onTrack = 2, 3
	switch mode {
	case following:
		return object
	case onTrack:
		return route
	}
	return plain
}

// A parameter is one word, or an expression.
type parameter struct {
	noun     noun
	computed bool
}

// A form says how an operation's words are laid out.
type form int

const (
	fixed    form = iota // its parameters
	compares             // two expressions and a jump
	matches              // a value and a jump
	matchAny             // a count, as many values and a jump
	jumps                // a jump
	pairs                // a count and as many pairs
)

// An operation is an instruction, or a property that an expression asks for.
type operation struct {
	name       string
	code       int
	form       form
	parameters []parameter
	gives      noun // of a property
}

func (o *operation) isTest() bool {
	return o.form == compares || o.form == matches || o.form == matchAny
}

// A vocabulary holds operations by their codes. A code without one is nil.
type vocabulary []*operation

func (v vocabulary) byCode(code int) *operation {
	if code < 0 || code >= len(v) {
		return nil
	}
	return v[code]
}

func (v vocabulary) byName(name string) *operation {
	return v.byCode(slices.IndexFunc(v, func(o *operation) bool { return o != nil && o.name == name }))
}

var forms = map[string]form{"==": compares, "!=": compares, ">=": compares, ">": compares, "<=": compares, "<": compares,
	"case": matches, "cases": matchAny, "goto": jumps, "film_sounds": pairs}

// vocabularyOf takes signatures in the order of their codes. One is a name, then after a colon a letter for each
// parameter, with "e" before it for an expression, and after a slash what a property gives. "-" is a code without a use.
func vocabularyOf(signatures []string) vocabulary {
	v := make(vocabulary, len(signatures))
	for code, signature := range signatures {
		if signature == "-" {
			continue
		}
		signature, gives, _ := strings.Cut(signature, "/")
		name, letters, _ := strings.Cut(signature, ":")
		o := &operation{name: name, code: code, form: forms[name], gives: noun((gives + "n")[0])}
		for i, letter := range []byte(letters) {
			if letter != 'e' {
				o.parameters = append(o.parameters, parameter{noun(letter), i > 0 && letters[i-1] == 'e'})
			}
		}
		v[code] = o
	}
	return v
}

// The names in these lists are what users keep, so none may change within a version of the text.
var (
	firstInstructions = strings.Fields(`
		move anim_once:AA anim_locked:AA body:eB ==:enen !=:enen >=:enen >:enen <=:enen <:enen
		goto return end anim_loop:A anim_move:AAAAAAA move_mode:nW hit:AnnnenA message:T message_value:Tn set:Ven
		inc:V dec:V add:Ven sub:Ven script_mode:n switch:en case:n - start_timer cases
		offer:O script:L delete:O take:O in_hand:O read:nK anim_sound:enAn effect:n box_posed sound:en
		flags:n game_over manual_turn random_pitch:n music:n turn_y:nn box_rotated place:nnnnn item_name:T item_flags:F
		item_script:L camera_target:O drop:eOO fire:AnnnnA collide:n item_body:B turn_x:nn stop_turn box_max put:Onnnnnnnn
		set_define:Den box_plain box_square sound_then:enen light:n shake:n allow_inventory:n item_weight:n rise speed:n
		put_at:OO box:nnnnnn harm:nn find_collider angles:nnn sound_loop:enn throw:AnnOnnA water:n picture:nnn stop_sound
		next_music:n fade_music:n stop_harm copy_angles:O end_film sound_then_loop:enen wait_game_over`)
	laterInstructions = strings.Fields(`-
		floor_script:L continue_track anim_restart:AA reset_turn rain:n
		sprite_once:nn sprite_loop:nn set_define:Den open_inventory body_restart:eBeA
		clear_inventory use_inventory:n film:nnn sprite_sound:ennn ground:n
		protection box_absolute:nnnnnn film_sounds read_on_picture:nKnnnnnn`)

	firstProperties = strings.Fields(`
		- bumped/O trigger collider hit/O hit_by/O animation/A animation_ended key key_ended
		body/B mark track timer room_timer distance:O bumped_by/O carried:eO action/F side:O
		arrow_key action_key touched/O angle_x angle_y angle_z in_hand/O force camera random:n
		falling room script/L taken:O y fits:An music define:D floor thrown:O`)
	laterProperties = strings.Fields(`music define:D floor thrown:O matrix:nO material protection`)

	firstSteps = strings.Fields(`
		warp:nnnn steer:nnn stop repeat mark:n walk run stand back face:n
		collisions_off collisions_on idle:n triggers_off triggers_on steer_3d:nnnnn remember stairs_x:nnn stairs_z:nnn angles:nnn
		trailer`)
)

// A dialect is the codes of one game.
type dialect struct {
	name                     string
	instructions, properties vocabulary
	// cache is the bytes that the game keeps for such programs, or 0 if that is not known.
	cache int
}

// isFirst reports whether the dialect is of the first game, whose tables and texts are known.
func (d *dialect) isFirst() bool { return strings.HasPrefix(d.name, "aitd1") }

// A language is that of scripts or that of tracks.
type language struct {
	id, noun, ending string
	// dialects holds the likeliest first.
	dialects []*dialect
	// last names the instructions that may end a program.
	last []string
}

func (l *language) dialect(name string) *dialect {
	for _, d := range l.dialects {
		if d.name == name {
			return d
		}
	}
	return nil
}

// changed returns signatures with others in the places of those of the same names.
func changed(signatures []string, others ...string) []string {
	signatures = slices.Clone(signatures)
	for _, other := range others {
		name, _, _ := strings.Cut(other, ":")
		signatures[vocabularyOf(signatures).byName(name).code] = other
	}
	return signatures
}

var scripts = func() *language {
	// The later games close up the codes of these. They have set_define again, under a new code.
	dropped := strings.Fields("message_value:Tn - stop_turn set_define:Den rise speed:n find_collider end_film")
	jack := slices.DeleteFunc(slices.Clone(firstInstructions), func(signature string) bool { return slices.Contains(dropped, signature) })
	jack = append(jack, laterInstructions...)
	second := changed(jack, "sound:n", "sound_then:nn", "sound_loop:nn", "delete:eO", "in_hand:eO", "fire:eAnnnnneA")
	first := vocabularyOf(firstProperties)
	later := vocabularyOf(slices.Concat(firstProperties[:first.byName("y").code], laterProperties))
	return &language{id: "aitd-script", noun: "script", ending: Ending, last: []string{"end"}, dialects: []*dialect{
		{"aitd1", vocabularyOf(firstInstructions), first, 10_000},
		{"aitd1-cd", vocabularyOf(changed(firstInstructions, "read:nKn")), first, 10_000},
		{"aitd2", vocabularyOf(second), later, 0},
		{"jack", vocabularyOf(jack), later, 0},
	}}
}()

var tracks = &language{id: "aitd-track", noun: "track", ending: TrackEnding, last: []string{"stop", "repeat"}, dialects: []*dialect{
	{"aitd1", vocabularyOf(firstSteps), nil, 1_000},
	{"aitd2", vocabularyOf(slices.Concat(firstSteps[:5], []string{"wait"}, firstSteps[9:])), nil, 0},
}}
