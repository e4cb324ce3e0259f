package server

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"slices"
	"strings"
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
	maxListed = 100_000
	// A movie's facts take a pass through all of it, which only a small one is worth while people wait for the list.
	quickMovie = 2 << 20
	// Digging takes a pass too. What a larger file holds shows in the gallery of its folder.
	quickDig = 32 << 20
	// A check leaves larger pictures to their thumbnails, which report errors too.
	maxCheckedPixels = 4 << 20
)

var captionFacts = []string{"width", "height", "frames", "seconds", "rate"}

// glance describes a node without decoding it. Unless thorough, it does not read through a large movie.
func (s *Server) glance(at spot, thorough bool) (e entry, parts []trowel.Part) {
	stored := at.Stored()
	e = entry{Path: at.path, Label: stored.Label(), Size: stored.Size(), Format: at.Format(), Container: at.IsContainer(), Code: at.HasCode(), Part: at.IsPart()}
	e.Found, e.Piece = at.IsFound(), at.Owner() != nil
	if e.Kind = s.formats[e.Format].Kind; e.Kind == media.KindMovie && e.Size > quickMovie && !thorough {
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
	answer := struct {
		entry
		Media      []entry           `json:"media"`
		Modified   time.Time         `json:"modified,omitzero"`
		Warnings   []string          `json:"warnings,omitempty"`
		NearMisses map[string]string `json:"near_misses,omitempty"`
	}{Media: []entry{}, Modified: at.ModTime(), Warnings: slices.Concat(info.Warnings, at.ListingWarnings()), NearMisses: info.NearMisses}
	children, listErr := at.Children()
	answer.entry = entry{Path: at.path, Label: info.Label, Size: info.Size, Format: info.Format, Kind: info.Kind, Facts: info.Facts,
		Container: at.IsContainer() && (len(parts) == 0 || len(children) > 0), Code: at.HasCode(), Part: at.IsPart(), Error: errorText(cmp.Or(err, partsErr, listErr))}
	if answer.Found = at.IsFound(); info.Size <= quickDig {
		finds, _ := at.Dig(r.Context()) // the error is the one above
		answer.Container = answer.Container || len(finds) > 0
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

// A walk is one answer to /api/list.
type walk struct {
	*Server
	ctx         context.Context
	out         *lines
	deep, check bool
	search      string
	count       int
	undug       []spot
}

func (s *Server) list(w http.ResponseWriter, r *request) error {
	at, err := s.open(r.place)
	if err != nil {
		return err
	}
	l := &walk{Server: s, ctx: r.Context(), out: newLines(w),
		deep: r.query.Has("deep"), check: r.query.Has("check"), search: trowel.FoldName(r.query.Get("search"))}
	defer l.out.close()
	parts, _ := at.Stored().Parts() // /api/node reports the error
	l.visitParts(at, parts)
	l.visitChildren(at, parts)
	l.visitFinds(at)
	for i := 0; i < len(l.undug); i++ { // last, so that digging keeps nothing else waiting
		l.visitFinds(l.undug[i])
	}
	l.out.send(map[string]bool{"end": true, "truncated": l.count > maxListed})
	return nil
}

func (l *walk) visitChildren(at spot, parts []trowel.Part) {
	covered := make(map[string]bool)
	for _, part := range parts {
		for _, name := range part.Covers {
			covered[name] = true
		}
	}
	l.keepListed(at)
	children, _ := at.Children()
	for _, node := range children {
		if l.ctx.Err() != nil || l.count > maxListed {
			return
		}
		l.visit(at.child(node), covered[node.Name()])
	}
}

func (l *walk) visit(at spot, covered bool) {
	at, misread := l.read(at)
	e, parts := l.glance(at, false)
	e.Error, e.Covered = cmp.Or(errorText(misread), e.Error), covered
	enter := l.deep && e.Container && at.Owner() == nil && !e.Code // a program's sections would swamp the unknown files
	if enter && e.Error == "" {
		_, err := at.Children()
		e.Error = errorText(err)
	}
	if l.takes(e) {
		if !l.check {
			l.out.send(e)
		} else if found := l.verify(at); found.Error != "" || found.Facts != nil && e.Facts == nil {
			found.Covered = covered
			l.out.send(found)
		}
	}
	if l.deep && e.Kind != media.KindMovie { // a movie's parts are its channels
		l.visitParts(at, parts)
	}
	if enter {
		l.visitChildren(at, parts)
	}
	if l.deep && !l.check && (e.Format == "unknown" || e.Code) && at.Owner() == nil {
		l.undug = append(l.undug, at)
	}
}

func (l *walk) visitFinds(at spot) {
	if l.ctx.Err() != nil || l.count > maxListed {
		return
	}
	finds, _ := at.Dig(l.ctx) // the file's own entry says if it cannot be read
	if len(finds) > 0 {
		l.listed.put("\x00found "+at.key(), at.Node, int64(len(finds))*nodeBytes)
	}
	for _, node := range finds {
		l.visit(at.child(node), false)
	}
}

func (l *walk) visitParts(file spot, parts []trowel.Part) {
	for _, part := range parts {
		if e := partEntry(file, part); part.Name != "" && l.takes(e) && !l.check {
			l.out.send(e)
		}
	}
}

func (l *walk) takes(e entry) bool {
	for word := range strings.FieldsSeq(l.search) {
		if !strings.Contains(trowel.FoldName(e.Path+" "+e.Label), word) {
			return false
		}
	}
	l.count++
	return l.count <= maxListed
}

// verify decodes a file to learn whether it is whole. Sounds and movies are opened, but not played through.
func (l *walk) verify(at spot) entry {
	if e, found := l.checked.get(at.key()); found || l.workers.Acquire(l.ctx, 1) != nil {
		return e
	}
	defer l.workers.Release(1)
	e, parts := l.glance(at, true)
	width, _ := e.Facts["width"].(int)
	height, _ := e.Facts["height"].(int)
	for _, part := range parts {
		if l.ctx.Err() != nil {
			return entry{}
		}
		if e.Error == "" && width*height <= maxCheckedPixels {
			_, err := part.Decode()
			e.Error = errorText(err)
		}
	}
	l.checked.put(at.key(), e, int64(len(e.Path)+len(e.Error))+500)
	return e
}

// raw sends a file's bytes, always as a download: an HTML or SVG member must not become a page of this origin.
func (s *Server) raw(w http.ResponseWriter, r *request) error {
	at, err := s.open(r.place)
	if err != nil {
		return err
	}
	if at.IsFolder() {
		return badRequest("%s is a folder, and has no bytes of its own", at.Path())
	}
	if _, err := at.Reader().Read(make([]byte, 1)); err != nil && at.Size() > 0 {
		return cmp.Or(at.Err(), err)
	}
	attach(w, at.Name())
	http.ServeContent(w, r.Request, "", time.Time{}, at.Reader())
	return nil
}

func attach(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": trowel.FileName(name)}))
}
