package trowel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/export"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/media"
)

// A Format is a file format that Trowel knows.
type Format struct {
	ID    string     `json:"id"` // in lower case
	Title string     `json:"title"`
	Kind  media.Kind `json:"kind"` // of most of its files; Info.Kind tells that of one
	// Evidence is "verified", on real files against another program, or only "documented".
	Evidence string `json:"evidence"`
	Members  bool   `json:"members"` // it is a container
	Decodes  bool   `json:"decodes"` // it has parts
	// Copied says that it opens anywhere already, so that Convert copies it unchanged.
	Copied bool `json:"copied"`
	// Edits says that Rebuild and Replace can write edits of its media back, and Rebuilds the same of its members.
	Edits    bool     `json:"edits"`
	Rebuilds bool     `json:"rebuilds"`
	Encodes  bool     `json:"encodes"` // Encode can make a new file
	Packs    bool     `json:"packs"`   // Pack can make a new container
	Options  []Option `json:"options,omitempty"`
	// Targets are outputs of this format alone.
	Targets []Target `json:"targets,omitempty"`
}

// An Option is a key of Options.Set. It takes one of Choices if there are any,
// a whole number from Min to Max if Max is set, and otherwise any text.
type Option struct {
	Key     string   `json:"key"`
	Help    string   `json:"help"`
	Default string   `json:"default"`
	Choices []string `json:"choices,omitempty"`
	Min     int      `json:"min,omitempty"`
	Max     int      `json:"max,omitempty"`
	// ForWriting says that it bears only on Rebuild, Replace, Encode and Pack.
	ForWriting bool `json:"for_writing,omitempty"`
}

// A Target is an output format.
type Target struct {
	ID      string       `json:"id"`
	Title   string       `json:"title"`
	Kinds   []media.Kind `json:"kinds,omitempty"` // of the parts that it takes; none if it takes a whole file or folder
	Options []Option     `json:"options,omitempty"`
	// Missing says what this machine lacks for the target, or is empty.
	Missing string `json:"missing,omitempty"`
}

// Formats lists every format that comes with Trowel. The caller may change the result.
func Formats() []Format { return publicFormats(formats.All) }

func publicFormats(all []*format.Format) []Format {
	list := make([]Format, len(all))
	for i, f := range all {
		list[i] = publicFormat(f)
	}
	return list
}

func publicFormat(f *format.Format) Format {
	public := Format{ID: f.ID, Title: f.Title, Kind: f.Kind, Evidence: string(f.Evidence),
		Members: f.Members != nil, Decodes: f.Parts != nil, Copied: f.Everyday,
		Edits: f.Write.Encode != nil, Rebuilds: f.Write.Container != nil, Encodes: f.Write.Encode != nil, Packs: f.Write.Packs,
		Options: publicOptions(f.Options)}
	for _, own := range f.Targets {
		public.Targets = append(public.Targets, Target{ID: own.ID, Title: own.Title})
	}
	return public
}

// Targets lists the targets that take media of any format. Those of one format alone are in Format.Targets.
func Targets() []Target {
	list := make([]Target, len(export.Targets))
	for i, t := range export.Targets {
		list[i] = Target{ID: t.ID, Title: t.Title, Kinds: slices.Clone(t.Kinds), Options: publicOptions(t.Options)}
		if t.Ready != nil {
			if err := t.Ready(); err != nil {
				list[i].Missing = err.Error()
			}
		}
	}
	return list
}

// ImportOptions lists the options that bear on reading the user's own files, for a format of any kind.
func ImportOptions() []Option { return publicOptions(importer.Options) }

func publicOptions(options []format.Option) (list []Option) {
	for _, o := range options {
		list = append(list, Option{o.Key, o.Help, o.Default, slices.Clone(o.Choices), o.Min, o.Max, o.ForWriting})
	}
	return list
}

// usualID takes the id of a format or a target as people type it, such as ".PNG".
func usualID(typed string) string {
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(typed), "."))
}

// checkTargets returns the ids in their usual spelling.
func checkTargets(ids []string) (checked []string, err error) {
	var known []string
	for _, t := range export.Targets {
		known = append(known, t.ID)
	}
	for _, f := range formats.All {
		for _, own := range f.Targets {
			if !slices.Contains(known, own.ID) {
				known = append(known, own.ID)
			}
		}
	}
	for _, given := range ids {
		id := usualID(given)
		at := slices.Index(known, id)
		if at < 0 {
			return nil, badOption("there is no target %q; there are %s", given, strings.Join(known, ", "))
		}
		if at < len(export.Targets) && export.Targets[at].Ready != nil {
			if err := export.Targets[at].Ready(); err != nil {
				return nil, fmt.Errorf("%s: %w", id, err)
			}
		}
		checked = append(checked, id)
	}
	return checked, nil
}
