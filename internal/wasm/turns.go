//go:build js

package main

import (
	"context"
	"syscall/js"
	"time"
)

// turnLength is short enough for a movie's next frame to be in time while a disc is being listed.
const turnLength = 8 * time.Millisecond

// A rota shares the worker's one thread. Go does not interrupt a goroutine in WebAssembly, and takes no message while
// one can run, so without it a long job would hold up every other request, and could not be cancelled.
type rota struct {
	began   time.Time
	waiting []chan struct{}
	bell    js.Value // a port whose messages come back behind those of the page
}

var turns = newRota()

func newRota() *rota {
	channel := js.Global().Get("MessageChannel").New()
	r := &rota{bell: channel.Get("port1")}
	channel.Get("port2").Set("onmessage", js.FuncOf(func(js.Value, []js.Value) any {
		next := r.waiting[0]
		r.waiting = r.waiting[1:]
		r.begin()
		close(next)
		return nil
	}))
	return r
}

func (r *rota) begin() { r.began = time.Now() }

// share goes to the back of the queue if the turn is over.
func (r *rota) share() {
	if time.Since(r.began) < turnLength {
		return
	}
	turn := make(chan struct{})
	r.waiting = append(r.waiting, turn)
	r.bell.Call("postMessage", nil)
	<-turn
}

// A sharingContext shares the thread whenever a job asks whether it is to stop, which every long one does.
type sharingContext struct{ context.Context }

func (c sharingContext) Err() error {
	if c.Context.Err() == nil {
		turns.share()
	}
	return c.Context.Err()
}
