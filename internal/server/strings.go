package server

import (
	"net/http"
	"slices"

	"github.com/trowel/trowel"
)

// strings sends, file by file, the text in the programs and the unknown files at or below a place.
// It shows them before any translation, since that is what a translation is written against.
func (s *Server) strings(w http.ResponseWriter, r *request) error {
	steps, err := s.stepsOf(r.edits)
	if err != nil {
		return err
	}
	d, err := s.replay(r.Context(), slices.DeleteFunc(steps, func(st step) bool { return st.Action == actionTranslate }))
	if err == nil {
		err = s.haveDescriptions(r.readings)
	}
	if err != nil {
		return err
	}
	top, err := s.descend(d.root, d.place(r.path, r.readings))
	if err != nil {
		return err
	}
	out, count := newLines(w), 0
	defer out.close()
	var visit func(at spot)
	visit = func(at spot) {
		if r.Context().Err() != nil || count > maxListed {
			return
		}
		if at.HasCode() || !at.IsContainer() && (at.Format() == "unknown" || at.path == top.path) {
			line := stringsOf(r, at)
			count += len(line.Strings)
			if len(line.Strings)+len(line.Warnings) > 0 {
				out.send(line)
			}
			return
		}
		s.keepListed(at)
		children, _ := at.Children() // the gallery reports the error
		for _, node := range children {
			if child, err := s.read(at.child(node)); err == nil && node.Owner() == nil {
				visit(child)
			}
		}
	}
	visit(top)
	out.send(object{"end": true, "truncated": count > maxListed})
	return nil
}

type fileStrings struct {
	Path     string          `json:"path"`
	Strings  []trowel.String `json:"strings"`
	Warnings []string        `json:"warnings"`
}

func stringsOf(r *request, at spot) fileStrings {
	options := trowel.StringsOptions{Earlier: trowel.Catalogue{Charset: r.query.Get("charset")}}
	found, err := trowel.FindStrings(r.Context(), at.Node, options)
	if err != nil {
		return fileStrings{Path: at.path, Strings: []trowel.String{}, Warnings: []string{err.Error()}}
	}
	line := fileStrings{Path: at.path, Strings: listOf(found.Strings), Warnings: listOf(found.Warnings)}
	for _, err := range found.Errs {
		line.Warnings = append(line.Warnings, err.Error())
	}
	return line
}
