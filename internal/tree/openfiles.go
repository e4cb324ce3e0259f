package tree

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// openFiles bounds the memory and the file descriptors of a Tree's open contents.
type openFiles struct {
	clock atomic.Int64

	mu     sync.Mutex
	memory map[*content]int64
	total  int64
	// evicted contents still have their format's caches and temporary files, which closing the Tree frees.
	evicted map[*content]bool
}

const (
	maxOpenFiles  = 128
	maxOpenMemory = 64 << 20
	alwaysKept    = 4 // a member larger than the budget must not evict the containers above it for ever
)

func (o *openFiles) add(c *content, memory int64) {
	c.lastUsed.Store(o.clock.Add(1))
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.memory == nil {
		o.memory, o.evicted = make(map[*content]int64), make(map[*content]bool)
	}
	o.total += memory - o.memory[c]
	o.memory[c] = memory
	if len(o.memory) > maxOpenFiles || o.total > maxOpenMemory {
		o.evict()
	}
}

// evict closes the contents that were read longest ago. It passes over any that is being read.
func (o *openFiles) evict() {
	type aged struct {
		content  *content
		lastUsed int64
	}
	var byAge []aged
	for c := range o.memory {
		byAge = append(byAge, aged{c, c.lastUsed.Load()})
	}
	slices.SortFunc(byAge, func(a, b aged) int { return cmp.Compare(a.lastUsed, b.lastUsed) })
	for _, old := range byAge[:max(len(byAge)-alwaysKept, 0)] {
		c := old.content
		crowded := len(o.memory) > maxOpenFiles*3/4
		heavy := o.total > maxOpenMemory*3/4 && o.memory[c] > 0
		if (crowded || heavy) && c.mu.TryLock() {
			c.closeData()
			c.known = nil
			if len(c.frees) > 0 {
				o.evicted[c] = true
			}
			c.mu.Unlock()
			o.total -= o.memory[c]
			delete(o.memory, c)
		}
	}
}

func (o *openFiles) remove(c *content) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.total -= o.memory[c]
	delete(o.memory, c)
	delete(o.evicted, c)
}

func (o *openFiles) closeAll() {
	o.mu.Lock()
	var all []*content
	for c := range o.memory {
		all = append(all, c)
	}
	for c := range o.evicted {
		all = append(all, c)
	}
	o.mu.Unlock()
	for _, c := range all {
		c.release()
	}
}
