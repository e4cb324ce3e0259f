// Package game holds what the formats of Alone in the Dark share: the palette, the space, and how files find each other.
package game

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// The endings of the entries that other files look for.
const (
	AnimEnding     = ".anim"
	BackdropEnding = ".backdrop"
	PaletteEnding  = ".palette"
)

// The archives of the first game that other files look for.
const (
	BodyArchive   = "LISTBODY.PAK"
	AnimArchive   = "LISTANIM.PAK"
	ScriptArchive = "LISTLIFE.PAK"
	TrackArchive  = "LISTTRAK.PAK"
)

// EntryName names an archive's entry. The game knows entries by number alone.
func EntryName(number int, ending string) string { return fmt.Sprintf("%03d%s", number, ending) }

// InEntryOrder sorts the files of a new archive by the numbers that their names start with. Those without one come last.
// A file that would get another number than its own is refused.
func InEntryOrder(w *format.Writing, members []format.Member) ([]format.Member, error) {
	number := func(m format.Member) int { return format.LeadingNumber(m.Path[0]) }
	members = slices.Clone(members)
	// Without a sign, the -1 of a name without a number is the greatest.
	slices.SortStableFunc(members, func(a, b format.Member) int { return cmp.Compare(uint(number(a)), uint(number(b))) })
	for i, member := range members {
		own, name := number(member), member.Path[0]
		if own < 0 {
			w.Warn("%s becomes entry %d: names are not kept, and the game finds entries by number", name, i)
			break
		}
		if own != i {
			return nil, fault.DoesNotFit("%s would become entry %d, and the game finds entries by number; "+
				"number the files from 0, without gaps", name, i)
		}
	}
	return members, nil
}

// ArchiveName returns, in capitals, the name of the archive or folder that holds src.
func ArchiveName(src *format.Source) string {
	if around := src.Around(); len(around) > 0 {
		return strings.ToUpper(around[0].Name())
	}
	return ""
}

// A Triple is a point, with Y down and Z away in about millimetres, or three angles.
type Triple [3]int

// UnitsAMetre is the scale of the game's space.
const UnitsAMetre = 1000

// Turn is the steps of an angle in a whole turn.
const Turn = 1024

// Vec returns the numbers as they are.
func (t Triple) Vec() media.Vec3 { return media.Vec3{float32(t[0]), float32(t[1]), float32(t[2])} }

// Plus returns the sum.
func (t Triple) Plus(o Triple) Triple { return Triple{t[0] + o[0], t[1] + o[1], t[2] + o[2]} }

// Point maps the game's space to a model's. It is half a turn about X, so nothing is mirrored.
func Point(v media.Vec3) media.Vec3 {
	// Subtracting from 0 never gives the -0 that negating would, and that would show in exported files.
	return media.Vec3{v[0] / UnitsAMetre, (0 - v[1]) / UnitsAMetre, (0 - v[2]) / UnitsAMetre}
}

// Rotation maps the game's angles, which turn about Y, then X, then Z, to a model's space.
func Rotation(angles media.Vec3) media.Quat {
	const radians = 2 * math.Pi / Turn
	x := geom.Turn(geom.X, float64(angles[geom.X])*radians)
	y := geom.Turn(geom.Y, float64(angles[geom.Y])*radians)
	z := geom.Turn(geom.Z, -float64(angles[geom.Z])*radians)
	return geom.Product(z, x, y)
}

// FindArchive returns the nearest archive of a name, or the folder that it was extracted to, or nil.
func FindArchive(src *format.Source, name string) format.Place {
	for _, place := range src.Around() {
		if found := place.Entry(name); found != nil {
			return found
		}
		if strings.EqualFold(place.Name(), name) {
			return place
		}
	}
	return nil
}

type entriesKey struct{}

// Entry finds an archive's entry by its number, or returns nil.
func Entry(archive format.Place, number int) format.Place {
	return archive.Memo(entriesKey{}, func() any {
		entries := make(map[int]format.Place)
		for _, entry := range archive.Entries() {
			if number := format.LeadingNumber(entry.Name()); entries[number] == nil && !entry.IsFolder() {
				entries[number] = entry
			}
		}
		return entries
	}).(map[int]format.Place)[number]
}
