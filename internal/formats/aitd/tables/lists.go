package tables

import (
	"math"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// VariablesName is the file of the scripts' variables.
const VariablesName = "VARS.ITD"

// Table is a list of numbers that only its name tells. Any other file of this format is only identified.
var Table = &format.Format{
	ID:       "aitd-table",
	Title:    "Alone in the Dark table",
	Kind:     media.KindTable,
	Evidence: format.Documented,
	Probe:    func(src *format.Source) format.Match { return format.MatchIf(listOf(src) != nil, format.Likely) },
	Describe: func(src *format.Source) (format.Facts, error) {
		if l := listOf(src); l != nil {
			return format.Facts{"rows": int(src.Size() / l.size)}, nil
		}
		return nil, nil
	},
	KindOf: func(facts format.Facts) media.Kind {
		if facts["rows"] == nil {
			return media.KindOther
		}
		return media.KindTable
	},
	Parts: func(src *format.Source) ([]format.Part, error) {
		if l := listOf(src); l != nil {
			return format.OnePart(l.decode)(src)
		}
		return nil, nil
	},
	Write: format.Writers{Encode: format.EncodeOne(encodeList), Editable: []string{"json"}},
}

// A list is a file of numbers of one size.
type list struct {
	file string
	// index and field are the keys of a row's number and of its value.
	index, field string
	size         int64
	order        binio.Order
}

const definesName = "DEFINES.ITD"

// firstDefines is the count of the first game's settings, to which alone the meanings apply.
const firstDefines = 45

var defineMeanings = []string{"page sound", "flame body", "weight limit", "credits text", "thunder sound", "Carnby's introduction",
	"Emily's introduction", "hero object", "chosen hero", "impact sound", "splash sound", "reversing object", "sorcerer dead",
	"light object", "fog", "hero dead"}

// DefineMeaning returns what a word of the first game's DEFINES.ITD is for, or "".
func DefineMeaning(number int) string {
	if number >= len(defineMeanings) {
		return ""
	}
	return defineMeanings[number]
}

var lists = []*list{
	{file: VariablesName, index: "variable", field: "value", size: 2, order: binio.LittleEndian},
	{file: definesName, index: "define", field: "value", size: 2, order: binio.BigEndian},
	{file: "PRIORITY.ITD", index: "sound", field: "priority", size: 1},
}

func listOf(src *format.Source) *list {
	if i := slices.IndexFunc(lists, func(l *list) bool { return isNamed(src, l.file) }); i >= 0 {
		return lists[i]
	}
	return nil
}

func (l *list) decode(src *format.Source) (*media.Table, error) {
	const rowMemory = 4096 // bounds a table at 256 KiB
	if err := src.Limits().CheckMemory("a table of this size", rowMemory*src.Size()); err != nil {
		return nil, err
	}
	r := src.LittleEndian()
	if l.order == binio.BigEndian {
		r = src.BigEndian()
	}
	table := &media.Table{Columns: []string{l.index, l.field}}
	if l.file == definesName && src.Size() == firstDefines*l.size {
		table.Columns = append(table.Columns, "meaning")
	}
	for i := 0; r.Remaining() > 0; i++ {
		row := []any{i, 0, DefineMeaning(i)}
		if l.size == 1 {
			row[1] = int(r.U8(l.field))
		} else {
			row[1] = int(r.S16(l.field))
		}
		if r.Err() != nil {
			break
		}
		table.Rows = append(table.Rows, row[:len(table.Columns)])
	}
	return table, r.Err()
}

func encodeList(w *format.Writing, edit format.Edit) error {
	if w.Original != nil && listOf(w.Original) == nil {
		return fault.Unsupported("the layout of this table is not known; replace --raw takes its bytes")
	}
	all, err := readRows(edit)
	if err != nil {
		return err
	}
	var l *list
	if w.Original != nil {
		l = listOf(w.Original)
	} else if i := slices.IndexFunc(lists, func(l *list) bool { return all.list[0][l.index] != nil }); i >= 0 {
		l = lists[i]
	} else {
		return fault.Damaged(`%s: each row must be numbered by "variable", "define" or "sound"`, all.file)
	}
	within := wordSpan
	if l.size == 1 {
		within = span{0, math.MaxUint8}
	}
	values, err := all.values(l.index, []string{l.field}, "meaning", within)
	if err == nil && w.Original != nil {
		err = all.checkCount(w, int(w.Original.Size()/l.size))
	}
	if err != nil {
		return err
	}
	out := binio.NewWriter(l.order)
	for _, value := range values {
		if l.size == 1 {
			out.U8(uint8(value))
		} else {
			out.U16(uint16(value))
		}
	}
	return w.Put(out.Data())
}
