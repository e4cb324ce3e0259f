package server

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/media"
)

// An entry is a file, a folder or a part, as a listing shows it.
type entry struct {
	Path      string         `json:"path"`
	Label     string         `json:"label,omitempty"`
	Size      int64          `json:"size"`
	Format    string         `json:"format"`
	Kind      media.Kind     `json:"kind"`
	Facts     map[string]any `json:"facts,omitempty"`
	Container bool           `json:"container,omitempty"`
	Code      bool           `json:"code,omitempty"`
	Part      bool           `json:"part,omitempty"`
	Found     bool           `json:"found,omitempty"`
	Parts     int            `json:"parts,omitempty"`   // those with a name
	Piece     bool           `json:"piece,omitempty"`   // of another file, as a track is of its cue sheet
	Covered   bool           `json:"covered,omitempty"` // by a part of the file that holds it
	Error     string         `json:"error,omitempty"`
}

const (
	// A movie's facts take a pass through all of it, which only a small one is worth while people wait for the list.
	quickMovie = 2 << 20
	// Digging takes a pass too. What a larger file holds shows in the gallery of its folder.
	quickDig = 32 << 20
)

var captionFacts = []string{"width", "height", "frames", "seconds", "rate"}

// glance describes a node without decoding it. Unless thorough, it does not read through a large movie.
func (s *Server) glance(at spot, thorough bool) (e entry, parts []trowel.Part) {
	stored := at.Stored()
	e = entry{
		Path: at.path, Label: stored.Label(), Size: stored.Size(), Format: at.Format(), Kind: s.formats[at.Format()].Kind,
		Container: at.IsContainer(), Code: at.HasCode(), Part: at.IsPart(), Found: at.IsFound(), Piece: at.Owner() != nil,
	}
	if e.Kind == media.KindMovie && e.Size > quickMovie && !thorough {
		e.Container, e.Error = false, errorText(at.Err())
		return e, nil
	}
	info, err := stored.Identify()
	parts, partsErr := stored.Parts()
	e.Kind, e.Facts, e.Error = info.Kind, make(map[string]any), errorText(cmp.Or(err, partsErr))
	if e.Container && len(parts) > 0 { // most files that may have members beside their media have none
		children, _ := at.Children()
		e.Container = len(children) > 0
	}
	for _, key := range captionFacts {
		if value, known := info.Facts[key]; known {
			e.Facts[key] = value
		}
	}
	for _, part := range parts {
		if part.Name != "" {
			e.Parts++
		}
	}
	return e, parts
}

func partEntry(file spot, part trowel.Part) entry {
	return entry{Path: file.below(part.Name).path, Label: part.Label, Format: file.Format(), Kind: part.Kind, Part: true}
}

// details are all that the side panel shows of an entry.
type details struct {
	entry
	Media      []entry           `json:"media"`
	Modified   time.Time         `json:"modified,omitzero"`
	Warnings   []string          `json:"warnings,omitempty"`
	NearMisses map[string]string `json:"near_misses,omitempty"`
}

func (s *Server) node(w http.ResponseWriter, r *request) error {
	at, err := s.open(r.place)
	if err != nil {
		return err
	}
	stored := at.Stored()
	if r.query.Has("written") {
		stored = at.Node
	}
	info, err := stored.Identify()
	parts, partsErr := stored.Parts()
	children, listErr := at.Children()
	answer := details{
		entry: entry{
			Path: at.path, Label: info.Label, Size: info.Size, Format: info.Format, Kind: info.Kind, Facts: info.Facts,
			Code: at.HasCode(), Part: at.IsPart(), Found: at.IsFound(), Error: errorText(cmp.Or(err, partsErr, listErr)),
		},
		Media:      []entry{},
		Modified:   at.ModTime(),
		Warnings:   slices.Concat(info.Warnings, at.ListingWarnings()),
		NearMisses: info.NearMisses,
	}
	answer.Container = at.IsContainer() && (len(parts) == 0 || len(children) > 0)
	if !answer.Container && info.Size <= quickDig {
		finds, _ := at.Dig(r.Context()) // the error is the one above
		answer.Container = len(finds) > 0
	}
	for _, part := range parts {
		e := partEntry(at, part)
		if part.Name == "" {
			e.Path = at.path
		} else {
			answer.Parts++
		}
		answer.Media = append(answer.Media, e)
	}
	return sendJSON(w, answer)
}
