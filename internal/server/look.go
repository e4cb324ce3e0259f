package server

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/trowel/trowel"
)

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

func (s *Server) fields(w http.ResponseWriter, r *request) error {
	at, err := s.open(r.place)
	if err != nil {
		return err
	}
	inspection, err := at.Inspect()
	spellValues(inspection.Fields)
	return sendJSON(w, object{"fields": inspection.Fields, "error": errorText(err)})
}

// detachedBytes sends the bytes in which the offsets below a detached field count. Such fields are numbered from 1.
func (s *Server) detachedBytes(w http.ResponseWriter, r *request) error {
	all, err := s.detached.getOrMake(r.key(), func() ([]trowel.Field, int64, error) {
		at, err := s.open(r.place)
		if err != nil {
			return nil, 0, err
		}
		inspection, _ := at.Inspect() // the route for fields reports the damage
		return detachedAmong(inspection.Fields), at.Size(), nil
	})
	if err != nil {
		return err
	}
	number := r.number("number", len(all))
	if number == 0 {
		return badRequest("%s has no decoded data of the number %q", r.path, r.query.Get("number"))
	}
	attach(w, "decoded")
	http.ServeContent(w, r.Request, "", time.Time{}, io.NewSectionReader(all[number-1].Data, 0, all[number-1].Size))
	return nil
}

func detachedAmong(fields []trowel.Field) (detached []trowel.Field) {
	for _, f := range fields {
		if f.Detached {
			detached = append(detached, trowel.Field{Size: f.Size, Data: f.Data})
		}
		detached = append(detached, detachedAmong(f.Children)...)
	}
	return detached
}

// spellValues makes text of each value, since JSON holds neither 64 bits nor arbitrary bytes.
func spellValues(fields []trowel.Field) {
	for i, f := range fields {
		switch value := f.Value.(type) {
		case nil:
		case string:
			fields[i].Value = strconv.Quote(value)
		default:
			fields[i].Value = fmt.Sprint(value)
		}
		spellValues(f.Children)
	}
}

func (s *Server) guesses(w http.ResponseWriter, r *request) error {
	findings, found := s.probed.get(r.key())
	if !found {
		at, err := s.open(r.place)
		if err != nil {
			return err
		}
		if findings, err = at.Probe(r.Context()); err != nil {
			return cmp.Or(r.Context().Err(), err)
		}
		const guessBytes, floatBytes = 2000, 8
		s.probed.put(r.key(), findings, int64(len(findings.Guesses)*guessBytes+len(findings.Entropy)*floatBytes))
	}
	return sendJSON(w, findings)
}

type program struct {
	*trowel.Listing
	damage error
}

// listingBytes is about what a listing takes for each byte of its file.
const listingBytes = 40

func (s *Server) programAt(p place) (program, error) {
	return s.programs.getOrMake(p.key(), func() (program, int64, error) {
		at, err := s.open(p)
		if err != nil {
			return program{}, 0, err
		}
		listing, err := at.Disassemble()
		if listing == nil {
			return program{}, 0, err
		}
		return program{listing, err}, at.Size() * listingBytes, nil
	})
}

func (s *Server) functions(w http.ResponseWriter, r *request) error {
	p, err := s.programAt(r.place)
	if err != nil {
		return err
	}
	return sendJSON(w, object{"blocks": p.Blocks(), "error": errorText(p.damage)})
}

func (s *Server) code(w http.ResponseWriter, r *request) error {
	p, err := s.programAt(r.place)
	if err != nil {
		return err
	}
	address, err := strconv.ParseUint(r.query.Get("address"), 10, 32)
	block, found := p.BlockAt(uint32(address))
	if err != nil || !found {
		return badRequest("the program has no address %q", r.query.Get("address"))
	}
	list := p.Assembly
	if r.query.Has("pseudo") {
		list = p.Pseudocode
	}
	return sendJSON(w, object{"lines": listOf(list(block))})
}

func (s *Server) verify(w http.ResponseWriter, r *request) error {
	at, err := s.open(r.place)
	if err != nil {
		return err
	}
	verified, err := trowel.Verify(r.Context(), at.Node, trowel.VerifyOptions{})
	if err != nil {
		return err
	}
	results := listOf(verified.Verifications)
	for i := range results {
		results[i].Path = s.belowRoot(results[i].Path)
	}
	return sendJSON(w, object{"verifications": results})
}
