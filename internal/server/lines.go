package server

import (
	"encoding/json"
	"net/http"
	"sync"
	"time"
)

// lines sends one JSON value a line. Lines go out in batches, yet none waits for a slow one after it.
type lines struct {
	w       http.ResponseWriter
	mu      sync.Mutex
	waiting *time.Timer
	closed  bool
}

const batchTime = 20 * time.Millisecond

func newLines(w http.ResponseWriter) *lines {
	w.Header().Set("Content-Type", "application/x-ndjson")
	return &lines{w: w}
}

func (l *lines) send(value any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return
	}
	json.NewEncoder(l.w).Encode(value) // the request's context tells when the browser has gone
	if l.waiting == nil {
		l.waiting = time.AfterFunc(batchTime, l.flush)
	}
}

func (l *lines) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = nil
	if !l.closed {
		http.NewResponseController(l.w).Flush()
	}
}

// close must be called before the handler returns.
func (l *lines) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
}
