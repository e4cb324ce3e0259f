// Package level draws Dr. Riptide's maps, and takes them to the Tiled editor and back.
package level

import (
	"image"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Format is an .M file.
var Format = &format.Format{
	ID:       "riptide-map",
	Title:    "Dr. Riptide level",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Options:  []format.Option{viewOption, markersOption, cycleOption, fit.Reduce},
	Probe:    probe,
	Describe: describe,
	Parts:    format.OnePart(decode),
	Targets:  []format.Target{{ID: "tiled", Title: "Tiled map (.tmj) with its tile set", Write: writeTiled}},
	Write:    format.Writers{Encode: format.EncodeOne(encode), Editable: []string{"tiled"}},
}

func probe(src *format.Source) format.Match {
	if !mapfile.HasSize(src) {
		return format.Match{}
	}
	if _, err := mapfile.Read(src); err != nil {
		return format.NearMiss("%v", err)
	}
	return format.Match{Score: format.Likely}
}

func describe(src *format.Source) (format.Facts, error) {
	m, err := mapfile.Read(src)
	if err != nil {
		return nil, err
	}
	facts := format.StillFacts(m.Width*side, m.Height*side)
	facts["columns"], facts["rows"], facts["objects"], facts["cycle"] = m.Width, m.Height, len(objectsOf(m)), m.Cycle.Length()
	if known, ok := stageOf(src.Name()); ok {
		facts["title"], facts["music"] = known.title, known.music+".CMF"
	}
	return facts, nil
}

// A stage is what the game's program, and not the file, knows of a map.
type stage struct {
	title, music string
	sharks       bool // their sprites are loaded
	boss         string
	bossAt       image.Point
}

var stages = map[string]stage{
	"1-1.M":  {title: "Shallow Sea", music: "1"},
	"1-2.M":  {title: "Micro Menace", music: "2"},
	"1-3.M":  {title: "Tulip Tango", music: "3"},
	"1-4.M":  {title: "Red Tide", music: "1"},
	"1-5.M":  {title: "Fathoms of Teeth", music: "2", sharks: true},
	"1-6.M":  {title: "Think Tank", music: "3"},
	"BS1.M":  {title: "Oscar's Lair", music: "5", boss: "BS1_BDL", bossAt: image.Pt(452, 474)},
	"2-1.M":  {title: "Atlantis", music: "OXYGEN", sharks: true},
	"2-2.M":  {title: "Aqua Tremendom", music: "4"},
	"2-3.M":  {title: "Spawning Waters", music: "BOSSA"},
	"2-4.M":  {title: "JASON Quest", music: "1", sharks: true},
	"2-5.M":  {title: "Frantic Attack", music: "WEERD"},
	"BS2.M":  {title: "Enter Otis", music: "CHAOS", boss: "BS2_BOD", bossAt: image.Pt(493, 112)},
	"3-1.M":  {title: "Sea Escape", music: "1"},
	"3-2.M":  {title: "Deep Enigma", music: "OXYGEN"},
	"3-3.M":  {title: "Sink or Swim", music: "4", sharks: true},
	"3-4.M":  {title: "Marathon", music: "3"},
	"3-5.M":  {title: "Lab Rynth", music: "CHAOS"},
	"3-6.M":  {title: "Abyss of Peril", music: "TURN", sharks: true},
	"3-7.M":  {title: "Halls of Hell", music: "2"},
	"3-8.M":  {title: "Mysterious Maze", music: "OXYGEN", sharks: true},
	"BS3.M":  {title: "Confrontation", music: "5", boss: "BS3_BDL", bossAt: image.Pt(403, 101)},
	"SEC1.M": {title: "Outpost Enigma", music: "4", sharks: true},
	"SEC2.M": {title: "??????", music: "WEERD", sharks: true},
}

func (s stage) musicFile() string { return s.music + ".CMF" }

func stageOf(fileName string) (stage, bool) {
	s, ok := stages[strings.ToUpper(fileName)]
	return s, ok
}
