//go:build js

package main

import (
	"cmp"
	"context"
	"io"
	"log"
	"net/http"
	"runtime/debug"
	"syscall/js"
)

const (
	chunkSize = 256 << 10
	// maxUntaken bounds the chunks that the page has not read yet, which holds back a movie that is paused.
	maxUntaken = 8
)

// An exchange is one request of the page, and the http.ResponseWriter of its answer.
type exchange struct {
	id      int
	ctx     context.Context
	cancel  context.CancelFunc
	header  http.Header
	status  int
	begun   bool // the status and the header have been sent
	pending []byte
	untaken chan struct{}
}

func newExchange(id int) *exchange {
	ctx, cancel := context.WithCancel(context.Background())
	return &exchange{id: id, ctx: ctx, cancel: cancel, header: make(http.Header), untaken: make(chan struct{}, maxUntaken)}
}

func (x *exchange) serve(handler http.Handler, message js.Value) {
	whole := false
	defer func() {
		if crash := recover(); crash != nil && crash != http.ErrAbortHandler {
			log.Printf("panic: %v\n%s", crash, debug.Stack())
		}
		x.cancel()
		post(object{"type": "end", "id": x.id, "whole": whole})
	}()
	address := "http://localhost/" + message.Get("url").String()
	request, err := http.NewRequestWithContext(sharingContext{x.ctx}, message.Get("method").String(), address, http.NoBody)
	if err != nil {
		return
	}
	if body := message.Get("body"); body.Truthy() {
		request.ContentLength = int64(body.Get("size").Float())
		request.Body = io.NopCloser(io.NewSectionReader(&blob{body}, 0, request.ContentLength))
	}
	headers := message.Get("headers")
	for i := range headers.Length() {
		pair := headers.Index(i)
		request.Header.Add(pair.Index(0).String(), pair.Index(1).String())
	}
	handler.ServeHTTP(x, request)
	whole = x.FlushError() == nil
}

func (x *exchange) Header() http.Header { return x.header }

func (x *exchange) WriteHeader(status int) { x.status = cmp.Or(x.status, status) }

func (x *exchange) Write(p []byte) (int, error) {
	x.WriteHeader(http.StatusOK)
	var err error
	if len(x.pending)+len(p) < chunkSize {
		x.pending = append(x.pending, p...)
	} else {
		err = x.send(p)
	}
	if err = cmp.Or(err, sharingContext{x.ctx}.Err()); err != nil {
		return 0, err
	}
	return len(p), nil
}

// FlushError is what http.ResponseController calls.
func (x *exchange) FlushError() error { return x.send(nil) }

// send posts what is pending, followed by more, as one chunk.
func (x *exchange) send(more []byte) error {
	if !x.begun {
		x.begun = true
		var headers []any
		for name := range x.header {
			headers = append(headers, []any{name, x.header.Get(name)})
		}
		post(object{"type": "head", "id": x.id, "status": cmp.Or(x.status, http.StatusOK), "headers": headers})
	}
	if len(x.pending)+len(more) == 0 {
		return x.ctx.Err()
	}
	select {
	case x.untaken <- struct{}{}:
	case <-x.ctx.Done():
		return x.ctx.Err()
	}
	chunk := js.Global().Get("Uint8Array").New(len(x.pending) + len(more))
	js.CopyBytesToJS(chunk, x.pending)
	js.CopyBytesToJS(chunk.Call("subarray", len(x.pending)), more)
	x.pending = x.pending[:0]
	post(object{"type": "chunk", "id": x.id, "data": chunk}, chunk.Get("buffer"))
	return nil
}
