// Package server is the viewer's server: the embedded page, and a JSON API over the public package.
// docs/viewer.md lists its routes.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/web"
)

// Options configure a server.
type Options struct {
	// Hosts holds the names by which browsers may reach it, besides those of loopback.
	// If there are any, it also answers to every IP address.
	Hosts []string
	// Settings are the options that the tree was made with, for the page to show.
	Settings map[string]string
}

// A Server is the viewer of a node and all below it.
type Server struct {
	Options
	http.Handler
	root    *trowel.Node
	formats map[string]trowel.Format
	// workers bounds the thumbnails and checks that run at once. A dropped request leaves the queue.
	workers *semaphore.Weighted

	listed   *cache[*trowel.Node] // the container to release when the listing is forgotten
	viewed   *cache[*trowel.Node]
	checked  *cache[entry]
	thumbs   *cache[thumbnail]
	decoded  *cache[*decoded]
	probed   *cache[trowel.Findings]
	programs *cache[program]

	downloads sync.Map // of *download, by token
}

// New returns the viewer of root. It uses the folder for temporary files, which must lie outside root.
func New(root *trowel.Node, options Options) *Server {
	s := &Server{
		Options: options, root: root, formats: make(map[string]trowel.Format),
		workers:  semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
		listed:   newCache(48<<20, (*trowel.Node).Release),
		viewed:   newCache[*trowel.Node](8<<20, nil),
		checked:  newCache[entry](16<<20, nil),
		thumbs:   newCache[thumbnail](16<<20, nil),
		decoded:  newCache(64<<20, (*decoded).close),
		probed:   newCache[trowel.Findings](2<<20, nil),
		programs: newCache[program](16<<20, nil),
	}
	for _, f := range root.Formats() {
		s.formats[f.ID] = f
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(web.Files()))
	mux.Handle("GET /api/about", failing(s.about))
	mux.Handle("POST /api/download", failing(s.prepareDownload))
	mux.Handle("GET /api/download/{token}", failing(s.sendDownload))
	for name, handle := range map[string]func(http.ResponseWriter, *request) error{
		"node": s.node, "list": s.list, "raw": s.raw, "thumbnail": s.thumbnail, "media": s.media,
		"tile": s.tile, "pixel": s.pixel, "frames": s.frames, "samples": s.samples, "peaks": s.peaks, "model": s.model,
		"fields": s.fields, "guesses": s.guesses, "functions": s.functions, "code": s.code,
	} {
		mux.Handle("GET /api/"+name, failing(func(w http.ResponseWriter, r *http.Request) error {
			query := r.URL.Query()
			at, err := placeOf(query)
			if err != nil {
				return err
			}
			return handle(w, &request{Request: r, place: at, query: query})
		}))
	}
	s.Handler = s.guard(mux)
	return s
}

// Close removes the temporary files.
func (s *Server) Close() { s.decoded.clear() }

func (s *Server) about(w http.ResponseWriter, _ *http.Request) error {
	formats := s.root.Formats()
	for i, f := range formats {
		// The viewer only reads, so these would be controls with no effect.
		formats[i].Options = slices.DeleteFunc(f.Options, func(o trowel.Option) bool { return o.ForWriting })
	}
	return sendJSON(w, object{
		"name": s.root.Name(), "folder": s.root.IsFolder(), "version": trowel.Version(), "system": runtime.GOOS + "/" + runtime.GOARCH,
		"formats": formats, "targets": trowel.Targets(), "settings": s.Settings,
	})
}

// failing answers with a handler's error. A handler returns one only before it has written.
func failing(handle func(http.ResponseWriter, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handle(w, r)
		switch {
		case err == nil || errors.Is(err, context.Canceled):
		case errors.Is(err, fs.ErrNotExist):
			sendError(w, http.StatusNotFound, err)
		case errors.Is(err, trowel.ErrOption):
			sendError(w, http.StatusBadRequest, err)
		default:
			sendError(w, http.StatusUnprocessableEntity, err)
		}
	}
}

func sendError(w http.ResponseWriter, status int, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(map[string]string{"error": err.Error()})
}

func sendJSON(w http.ResponseWriter, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return send(w, "application/json", data)
}

func send(w http.ResponseWriter, contentType string, data []byte) error {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	w.Write(data) // fails only if the browser has gone
	return nil
}

func badRequest(format string, args ...any) error {
	return fmt.Errorf("%w: %s", trowel.ErrOption, fmt.Sprintf(format, args...))
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
