// Package server is the viewer's server: the embedded page, and a JSON API over the public package.
// docs/viewer.md lists its routes.
package server

import (
	"cmp"
	"fmt"
	"net/http"
	"runtime"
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
	// Identity tells the root from others, so that the page keeps the work on each apart. Without it, its name and size do.
	Identity string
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
	viewed   *cache[*trowel.Node] // files as a reading has them
	checked  *cache[entry]
	thumbs   *cache[thumbnail]
	decoded  *cache[*decoded]
	probed   *cache[trowel.Findings]
	programs *cache[program]
	detached *cache[[]trowel.Field]

	uploads   *cache[*upload]
	described *cache[*trowel.Description]
	drafts    *cache[*draft]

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
		detached: newCache[[]trowel.Field](2<<20, nil),

		uploads:   newCache[*upload](maxUploadedBytes, nil),
		described: newCache[*trowel.Description](2<<20, nil),
		drafts:    newCache[*draft](maxDrafts*draftBytes, nil),
	}
	for _, f := range root.Formats() {
		s.formats[f.ID] = f
	}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(web.Files()))
	mux.Handle("GET /api/about", failing(s.about))
	mux.Handle("POST /api/upload", failing(s.upload))
	mux.Handle("GET /api/description", failing(s.description))
	mux.Handle("POST /api/download", placed(s.prepareDownload))
	mux.Handle("POST /api/save", placed(s.save))
	mux.Handle("GET /api/download/{token}", failing(s.sendDownload))
	for name, handle := range map[string]func(http.ResponseWriter, *request) error{
		"node": s.node, "list": s.list, "raw": s.raw, "thumbnail": s.thumbnail, "media": s.media,
		"tile": s.tile, "pixel": s.pixel, "frames": s.frames, "samples": s.samples, "peaks": s.peaks, "model": s.model,
		"fields": s.fields, "decoded": s.detachedBytes, "guesses": s.guesses, "functions": s.functions, "code": s.code,
		"edits": s.outcomes, "strings": s.strings, "search": s.search, "verify": s.verify,
	} {
		mux.Handle("GET /api/"+name, placed(handle))
	}
	s.Handler = s.guard(mux)
	return s
}

// Close removes the temporary files.
func (s *Server) Close() {
	s.decoded.clear()
	for _, u := range s.uploads.values() {
		u.spool.Close()
	}
}

func (s *Server) about(w http.ResponseWriter, _ *http.Request) error {
	identity := cmp.Or(s.Identity, fmt.Sprint(s.root.Name(), " ", s.root.Size()))
	return sendJSON(w, object{
		"name":           s.root.Name(),
		"path":           s.root.Path(),
		"id":             digest([]byte(identity)),
		"folder":         s.root.IsFolder(),
		"loose":          s.isLooseFolder(),
		"version":        trowel.Version(),
		"system":         runtime.GOOS + "/" + runtime.GOARCH,
		"upload_limit":   maxUploadedBytes,
		"formats":        s.root.Formats(),
		"targets":        trowel.Targets(),
		"import_options": trowel.ImportOptions(),
		"settings":       s.Settings,
	})
}
