// Package tdf reads Total Annihilation's text definitions of units, weapons, features, missions and menus.
package tdf

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/media"
)

// Format is a TDF, FBI, OTA or GUI file.
var Format = &format.Format{
	ID:       "ta-tdf",
	Title:    "Total Annihilation definitions (TDF, FBI, OTA, GUI)",
	Kind:     media.KindText,
	Evidence: format.Verified,
	Options:  []format.Option{charsetOption},
	Probe:    probe,
	Describe: describe,
	Parts:    format.OnePart(decode),
	Targets:  []format.Target{{ID: "json", Title: "JSON of the sections and their values", Write: writeJSON}},
	Write:    format.Writers{Encode: format.EncodeOne(encode)},
}

var charsetOption = text.Charset("windows-1252")

func probe(src *format.Source) format.Match {
	const searched = 1 << 18 // files open with long comments
	if !src.HasEnding(".tdf", ".fbi", ".ota", ".gui") {
		return format.Match{}
	}
	start, err := text.Read(src.Slice(0, searched), charsetOption)
	if err != nil {
		return format.Match{}
	}
	name, rest, _ := strings.Cut(strings.TrimSpace(blankComments(start.Content)), "]")
	return format.MatchIf(strings.HasPrefix(name, "[") && strings.HasPrefix(strings.TrimSpace(rest), "{"), format.Likely)
}

// Read returns a section that holds those of a file. With an error, it holds what came before.
func Read(src *format.Source) (*Section, error) {
	content, err := text.Read(src, charsetOption)
	if err != nil {
		return new(Section), err
	}
	return parse(content.Content, src.Limits(), src.Warn)
}

func describe(src *format.Source) (format.Facts, error) {
	file, err := Read(src)
	facts := format.Facts{"sections": len(file.Sections)}
	if unit := file.Section("UNITINFO"); unit != nil {
		facts["unit"], facts["name"] = unit.Value("UnitName"), unit.Value("Name")
	}
	return facts, err
}

func decode(src *format.Source) (*media.Text, error) {
	content, err := text.Decode(src, charsetOption)
	if err == nil {
		parse(content.Content, src.Limits(), src.Warn) // for its warnings; the text is whole in any case
	}
	return content, err
}

func encode(w *format.Writing, edit format.Edit) error {
	if edit.File(".json") != nil {
		return edit.Refuse("the text")
	}
	edited, err := edit.Text()
	if err != nil {
		return err
	}
	if _, err := parse(edited.Content, w.Limits, w.Warn); err != nil {
		return err
	}
	if w.Original == nil {
		edit = format.EditOf(edit.Part, &media.Text{Content: strings.ReplaceAll(edited.Content, "\n", "\r\n")})
	}
	return text.Write(w, edit, charsetOption)
}

type sectionJSON struct {
	Version    int           `json:"version,omitempty"`
	Name       *string       `json:"name,omitempty"`
	Values     orderedValues `json:"values,omitempty"`
	Overridden []Pair        `json:"overridden,omitempty"`
	Sections   []sectionJSON `json:"sections,omitempty"`
}

type orderedValues []Pair

func (values orderedValues) MarshalJSON() ([]byte, error) {
	members := make([]string, len(values))
	for i, pair := range values {
		key, _ := json.Marshal(pair.Key) // strings cannot fail
		value, _ := json.Marshal(pair.Value)
		members[i] = string(key) + ":" + string(value)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func (s *Section) json() sectionJSON {
	out, last := sectionJSON{Name: &s.Name}, map[string]int{}
	for i, pair := range s.Pairs {
		last[strings.ToLower(pair.Key)] = i
	}
	for i, pair := range s.Pairs {
		if last[strings.ToLower(pair.Key)] == i {
			out.Values = append(out.Values, pair)
		} else {
			out.Overridden = append(out.Overridden, pair)
		}
	}
	for _, inner := range s.Sections {
		out.Sections = append(out.Sections, inner.json())
	}
	return out
}

func writeJSON(src *format.Source, out format.Output) error {
	file, err := Read(src)
	if err != nil {
		return err
	}
	top := file.json()
	top.Version, top.Name = 1, nil
	return out.File(".json", func(w io.WriteSeeker) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(top)
	})
}
