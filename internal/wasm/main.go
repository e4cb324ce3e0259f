//go:build js

// Wasm is the engine of the static page: the viewer's server in a web worker, with messages in place of a network.
// web/src/static/messages.ts gives their forms.
package main

import (
	"bytes"
	"net/http"
	"runtime"
	"runtime/debug"
	"syscall/js"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/server"
)

type object = map[string]any

func post(message object, transfer ...any) { js.Global().Call("postMessage", message, transfer) }

// An engine shows one game for as long as its worker lives.
type engine struct {
	handler   http.Handler
	exchanges map[int]*exchange // there is one thread, so it needs no lock
}

func main() {
	// WebAssembly never gives memory back, so the peak is what counts. The ballast spares a small heap most collections.
	debug.SetGCPercent(40)
	defer runtime.KeepAlive(make([]byte, 32<<20))
	e := &engine{exchanges: make(map[int]*exchange)}
	js.Global().Set("onmessage", js.FuncOf(func(_ js.Value, args []js.Value) any {
		e.receive(args[0].Get("data"))
		return nil
	}))
	post(object{"type": "ready"})
	select {}
}

// receive must not block, as the worker stands still until it returns.
func (e *engine) receive(message js.Value) {
	switch message.Get("type").String() {
	case "open":
		go e.open(message.Get("files"))
	case "request":
		x := newExchange(message.Get("id").Int())
		e.exchanges[x.id] = x
		turns.begin()
		go func() {
			defer delete(e.exchanges, x.id)
			x.serve(e.handler, message)
		}()
	case "taken":
		if x := e.exchanges[message.Get("id").Int()]; x != nil {
			<-x.untaken
		}
	case "cancel":
		if x := e.exchanges[message.Get("id").Int()]; x != nil {
			x.cancel()
		}
	}
}

func (e *engine) open(files js.Value) {
	root, identity, err := rootOf(files)
	if err != nil {
		post(object{"type": "failed", "error": err.Error()})
		return
	}
	e.handler = server.New(root, server.Options{Identity: identity})
	post(object{"type": "opened", "name": root.Name()})
}

// rootOf opens what the user chose, which with no files is the sample.
func rootOf(files js.Value) (root *trowel.Node, identity string, err error) {
	t, err := trowel.NewTree(trowel.Options{})
	if err != nil {
		return nil, "", err
	}
	if files.Length() == 0 {
		var disc bytes.Buffer
		err := trowel.WriteSample(&disc)
		return t.OpenReader("sample.iso", bytes.NewReader(disc.Bytes()), int64(disc.Len())), "", err
	}
	dropped, err := newDroppedFS(files)
	if err != nil {
		return nil, "", err
	}
	if root, err = t.OpenFS(dropped, droppedFolder); err != nil {
		return nil, "", err
	}
	children, err := root.Children()
	var whole []*trowel.Node // a cue sheet's tracks are pieces of it
	for _, child := range children {
		if child.Owner() == nil {
			whole = append(whole, child)
		}
	}
	if len(whole) == 1 {
		root, err = t.OpenFS(dropped, droppedFolder+"/"+dropped.nameOf(whole[0]))
	}
	return root, dropped.identity(), err
}
