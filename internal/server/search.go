package server

import (
	"errors"
	"net/http"

	"github.com/trowel/trowel"
)

const maxMatches = 1000

var errEnough = errors.New("there are enough matches")

// search sends the places at or below a path whose contents have a text, in any letter case, or some bytes.
func (s *Server) search(w http.ResponseWriter, r *request) error {
	at, err := s.open(r.place)
	if err != nil {
		return err
	}
	pattern, options := r.query.Get("text"), trowel.GrepOptions{Fixed: true, IgnoreCase: true}
	if r.query.Has("hex") {
		pattern, options = r.query.Get("hex"), trowel.GrepOptions{Hex: true}
	}
	if pattern == "" {
		return badRequest("search takes text or hex")
	}
	out, count := newLines(w), 0
	defer out.close()
	spots, problems := s.unfold([]spot{at})
	for _, at := range spots {
		errs, err := trowel.Grep(r.Context(), at.Node, pattern, options, func(m trowel.Match) error {
			if count++; count > maxMatches {
				return errEnough
			}
			m.Path = s.belowRoot(m.Path)
			out.send(m)
			return nil
		})
		for _, err := range errs {
			problems = append(problems, err.Error())
		}
		if errors.Is(err, errEnough) || r.Context().Err() != nil {
			break
		} else if err != nil {
			problems = append(problems, err.Error())
		}
	}
	out.send(object{"end": true, "truncated": count > maxMatches, "problems": listOf(problems)})
	return nil
}
