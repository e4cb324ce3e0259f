package server

import (
	"container/list"
	"sync"

	"golang.org/x/sync/singleflight"
)

// A cache keeps the values that were used last, up to a budget of bytes.
// The newest stays even if it alone is larger, or each tile of a huge map would decode all of it.
type cache[V any] struct {
	budget  int64
	evicted func(V) // may be nil
	making  singleflight.Group

	mu    sync.Mutex
	used  int64
	byAge list.List // of cached[V], newest first
	byKey map[string]*list.Element
}

type cached[V any] struct {
	key   string
	value V
	size  int64
}

// bookkeeping is about what the list and the map take for each value.
const bookkeeping = 200

func newCache[V any](budget int64, evicted func(V)) *cache[V] {
	return &cache[V]{budget: budget, evicted: evicted, byKey: make(map[string]*list.Element)}
}

func (c *cache[V]) get(key string) (value V, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element := c.byKey[key]
	if element == nil {
		return value, false
	}
	c.byAge.MoveToFront(element)
	return element.Value.(cached[V]).value, true
}

func (c *cache[V]) put(key string, value V, size int64) {
	size += int64(len(key)) + bookkeeping
	c.mu.Lock()
	if old := c.byKey[key]; old != nil {
		c.remove(old)
	}
	c.byKey[key] = c.byAge.PushFront(cached[V]{key, value, size})
	c.used += size
	c.mu.Unlock()
	c.trim(c.budget, 1)
}

func (c *cache[V]) values() (all []V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, element := range c.byKey {
		all = append(all, element.Value.(cached[V]).value)
	}
	return all
}

func (c *cache[V]) clear() { c.trim(0, 0) }

// trim drops the oldest values until the rest fit a budget, but spares a number of the newest.
func (c *cache[V]) trim(budget int64, spared int) {
	var dropped []V
	c.mu.Lock()
	for c.used > budget && c.byAge.Len() > spared {
		dropped = append(dropped, c.remove(c.byAge.Back()))
	}
	c.mu.Unlock()
	for _, value := range dropped {
		if c.evicted != nil {
			c.evicted(value)
		}
	}
}

func (c *cache[V]) remove(element *list.Element) V {
	old := c.byAge.Remove(element).(cached[V])
	delete(c.byKey, old.key)
	c.used -= old.size
	return old.value
}

// getOrMake calls build only once for callers that ask at the same time. It keeps no failure.
func (c *cache[V]) getOrMake(key string, build func() (value V, size int64, err error)) (V, error) {
	made, err, _ := c.making.Do(key, func() (any, error) {
		if value, found := c.get(key); found {
			return value, nil
		}
		value, size, err := build()
		if err == nil {
			c.put(key, value, size)
		}
		return value, err
	})
	return made.(V), err
}
