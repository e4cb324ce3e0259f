package server

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/media"
)

// maxListed bounds the entries of a listing, and the strings of a place.
const maxListed = 100_000

// A check leaves larger pictures to their thumbnails, which report errors too.
const maxCheckedPixels = 4 << 20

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
		} else if checked := l.decodeWhole(at); checked.Error != "" || checked.Facts != nil && e.Facts == nil {
			checked.Covered = covered
			l.out.send(checked)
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

// takes reports whether the search and the limit let an entry through, and counts it.
func (l *walk) takes(e entry) bool {
	for word := range strings.FieldsSeq(l.search) {
		if !strings.Contains(trowel.FoldName(e.Path+" "+e.Label), word) {
			return false
		}
	}
	l.count++
	return l.count <= maxListed
}

// decodeWhole decodes a file to learn whether it is whole. Sounds and movies are opened, but not played through.
func (l *walk) decodeWhole(at spot) entry {
	if e, found := l.checked.get(at.key()); found {
		return e
	}
	if l.workers.Acquire(l.ctx, 1) != nil {
		return entry{} // the request was dropped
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
	const entryBytes = 500
	l.checked.put(at.key(), e, int64(len(e.Path)+len(e.Error))+entryBytes)
	return e
}
