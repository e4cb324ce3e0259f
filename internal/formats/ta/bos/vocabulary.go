package bos

import (
	"fmt"
	"regexp"
	"strings"
)

// unitValues are what get and set take: the game's up to 20, and then Spring's and those of the game's community patch.
var unitValues = map[int32]string{
	1: "ACTIVATION", 2: "STANDINGMOVEORDERS", 3: "STANDINGFIREORDERS", 4: "HEALTH", 5: "INBUILDSTANCE", 6: "BUSY",
	pieceXZ: "PIECE_XZ", pieceY: "PIECE_Y", 9: "UNIT_XZ", 10: "UNIT_Y", 11: "UNIT_HEIGHT", 12: "XZ_ATAN", 13: "XZ_HYPOT",
	14: "ATAN", 15: "HYPOT", 16: "GROUND_HEIGHT", 17: "BUILD_PERCENT_LEFT", 18: "YARD_OPEN", 19: "BUGGER_OFF", 20: "ARMORED",

	28: "IN_WATER", 29: "CURRENT_SPEED", 32: "VETERAN_LEVEL", 34: "ON_ROAD", 69: "MIN_ID", 70: "MAX_ID", 71: "MY_ID", 72: "UNIT_TEAM",
	73: "UNIT_BUILD_PERCENT_LEFT", 74: "UNIT_ALLIED",
}

// The unit values whose argument is a piece.
const pieceXZ, pieceY = 7, 8

var explosions = map[int32]string{
	1: "SHATTER", 2: "EXPLODE_ON_HIT", 4: "FALL", 8: "SMOKE", 16: "FIRE", 32: "BITMAPONLY",
	256: "BITMAP1", 512: "BITMAP2", 1024: "BITMAP3", 2048: "BITMAP4", 4096: "BITMAP5", 8192: "BITMAPNUKE",
}

var effects = map[int32]string{
	0: "SFXTYPE_VTOL", 1: "SFXTYPE_THRUST", 2: "SFXTYPE_WAKE1", 3: "SFXTYPE_WAKE2", 4: "SFXTYPE_REVERSEWAKE1", 5: "SFXTYPE_REVERSEWAKE2",
}

// puffs are the effects that are written as pointBased | n.
var puffs = map[int32]string{1: "SFXTYPE_WHITESMOKE", 2: "SFXTYPE_BLACKSMOKE", 3: "SFXTYPE_SUBBUBBLES"}

const pointBased = 256

// usualDefinition advises on a name that the game's headers define. For any other it returns "".
func usualDefinition(name string) string {
	for _, constants := range []map[int32]string{unitValues, explosions, effects} {
		for value, known := range constants {
			if known == name {
				return fmt.Sprintf(`; include the header that defines it, or add "#define %s %d"`, name, value)
			}
		}
	}
	return ""
}

var truths = map[int32]string{0: "FALSE", 1: "TRUE"}

// pieceParameter is the one through which a script answers with a piece.
const pieceParameter = "piecenum"

// signatures holds the parameters of the scripts that the engine or the usual headers call, by lower-case name.
var signatures = map[string][]string{
	"aimweapon":       {"heading", "pitch"},
	"aimfromweapon":   {pieceParameter},
	"queryweapon":     {pieceParameter},
	"querynanopiece":  {pieceParameter},
	"querybuildinfo":  {pieceParameter},
	"querytransport":  {pieceParameter},
	"querylandingpad": {pieceParameter, pieceParameter + "2", pieceParameter + "3", pieceParameter + "4"},
	"sweetspot":       {pieceParameter},
	"killed":          {"severity", "corpsetype"},
	"startbuilding":   {"heading", "pitch"},
	"hitbyweapon":     {"anglex", "anglez"},
	"rockunit":        {"anglex", "anglez"},
	"setdirection":    {"heading"},
	"targetheading":   {"heading"},
	"setspeed":        {"rate"},
	"setsfxoccupy":    {"terrain"},
	"targetcleared":   {"weaponnum"},
	"begintransport":  {"height"},
	"transportpickup": {"unitid"},
	"transportdrop":   {"unitid", "position"},
	"requeststate":    {"requestedstate"},

	"setmaxreloadtime": {"time"},
}

// usualLocals holds the variables of the scripts that nearly every unit takes from the game's headers.
var usualLocals = map[string][][]string{
	"smokeunit":    {{"healthpercent", "sleeptime", "smoketype"}, {"healthpercent", "sleeptime", "smoketype", "choice"}},
	"requeststate": {{"requestedstate", "actualstate"}},
}

var weaponEnding = regexp.MustCompile(`(primary|secondary|tertiary|weapon\d+)$`)

// role returns a script's name in lower case, and the same for every weapon.
func role(script string) string {
	return weaponEnding.ReplaceAllLiteralString(strings.ToLower(script), "weapon")
}
