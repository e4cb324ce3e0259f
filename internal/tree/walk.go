package tree

import (
	"context"
	"slices"
	"sync"
)

// A Task is one step of a walk. It returns the steps that lie below it, in stored order.
type Task struct {
	Run func() []Task
	// Done, if not nil, is called once Run and all steps below have finished.
	Done func()
}

// Walk runs tasks, and those that they return, on several workers.
//
// Workers always take from the list that was returned last, so few containers
// are open at once however many there are. A list's tasks start in order, so
// one may wait for the Run of an earlier one. Cancelling ctx starts no more.
func Walk(ctx context.Context, workers int, tasks []Task) {
	w := &walk{ctx: ctx}
	w.changed = sync.NewCond(&w.mu)
	w.push(&level{tasks: tasks, unfinished: len(tasks)})
	var group sync.WaitGroup
	for range max(workers, 1) {
		group.Go(w.work)
	}
	group.Wait()
}

type walk struct {
	ctx     context.Context
	mu      sync.Mutex
	changed *sync.Cond
	stack   []*level // those with tasks left to start
	running int
}

type level struct {
	tasks      []Task
	unfinished int
	done       func()
	parent     *level
}

func (w *walk) push(l *level) {
	if len(l.tasks) > 0 {
		w.stack = append(w.stack, l)
	}
}

func (w *walk) work() {
	for {
		task, from := w.take()
		if from == nil {
			return
		}
		below := task.Run()
		for _, done := range w.finish(&level{tasks: below, unfinished: len(below), done: task.Done, parent: from}) {
			done()
		}
	}
}

func (w *walk) take() (Task, *level) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.stack) == 0 && w.running > 0 {
		w.changed.Wait()
	}
	if len(w.stack) == 0 || w.ctx.Err() != nil {
		return Task{}, nil
	}
	top := w.stack[len(w.stack)-1]
	task := top.tasks[0]
	top.tasks[0], top.tasks = Task{}, top.tasks[1:]
	if len(top.tasks) == 0 {
		w.stack = slices.Delete(w.stack, len(w.stack)-1, len(w.stack))
	}
	w.running++
	return task, top
}

// finish takes the outcome of a Run, and returns the Done functions that are now due, innermost first.
func (w *walk) finish(l *level) (due []func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running--
	w.push(l)
	w.changed.Broadcast()
	for ; l.unfinished == 0 && l.parent != nil; l = l.parent {
		if l.done != nil {
			due = append(due, l.done)
		}
		l.parent.unfinished--
	}
	return due
}
