package convert

import (
	"io"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/spool"
	"github.com/trowel/trowel/internal/tree"
)

// walkInOrder is the walk of a run that keeps one copy of each content. That copy must be the first in stored
// order on any number of workers, so an item starts only when the one before has finished or has queued up.
func (b *batch) walkInOrder(tasks []tree.Task, items []*item, workers chan struct{}) {
	var running sync.WaitGroup
	defer running.Wait()
	for i, task := range tasks {
		workers <- struct{}{}
		if b.ctx.Err() != nil {
			<-workers
			return
		}
		next := make(chan []tree.Task, 2)
		items[i].queued = func() { next <- nil }
		running.Go(func() {
			below := task.Run()
			<-workers
			next <- below
			if len(below) == 0 {
				task.Done()
			}
		})
		if below := <-next; len(below) > 0 {
			b.walkInOrder(below, items[i].below, workers)
			task.Done()
		}
	}
}

// A turn is one file's position in the queue of those with the same content.
type turn struct {
	done chan struct{}
	// originals are the files up to this one that were written.
	originals []original
}

type original struct {
	asset *Asset
	// anonymous says that the outputs follow from the content alone.
	anonymous bool
}

// queue waits for the earlier files with this content. The caller closes the turn's done.
func (b *batch) queue(it *item, content string) *turn {
	mine := &turn{done: make(chan struct{})}
	before, exists := b.queues.Swap(content, mine)
	if !it.node.IsContainer() { // the members of a container come before the next file
		it.queued()
	}
	if exists {
		<-before.(*turn).done
		mine.originals = before.(*turn).originals
	}
	return mine
}

// offer lets later files refer to an item's outputs, if they are whole.
func (t *turn) offer(it *item, anonymous bool) {
	if it.asset.Err == nil && !it.keptEdit && len(it.asset.Outputs) > 0 {
		t.originals = append(t.originals, original{it.asset.snapshot(), anonymous})
	}
}

// repeats records that the outputs of an earlier file stand for this one.
func (it *item) repeats(first *Asset) {
	asset := it.asset
	asset.Status, asset.DuplicateOf, asset.Recipe = Duplicate, first.Path, first.Recipe
	asset.Outputs = first.Outputs
	asset.Made = first.Made
	it.warn(first.Warnings...)
}

// extractOnce writes a file unless an earlier one has the same bytes.
func (b *batch) extractOnce(it *item) {
	it.node.Load() // it only saves a second read; copying reports what is wrong
	hash, err := hostfs.Hash(cancellable{b.ctx, it.node.Reader()})
	if err != nil || it.node.Err() != nil || it.node.Damage() != nil {
		b.copyOut(it)
		return
	}
	mine := b.queue(it, hash)
	defer close(mine.done)
	if len(mine.originals) > 0 {
		it.asset.Hash = hash
		it.repeats(mine.originals[0].asset)
		return
	}
	b.copyOut(it)
	mine.offer(it, true)
}

// convertOnce converts a file unless an earlier one with the same bytes gave the same outputs.
func (c *converter) convertOnce(it *item, then *Asset) (covered map[string]bool) {
	mine := c.queue(it, it.asset.work())
	defer close(mine.done)
	if first := c.sameOutputs(it, then, mine.originals); first != nil {
		it.repeats(first)
		return coveredMembers(it.node)
	}
	if then != nil && c.keep(it, then) {
		mine.offer(it, false)
		return coveredMembers(it.node)
	}
	result := c.decode(it)
	mine.offer(it, result.anonymous)
	return result.covered
}

// sameOutputs finds the original whose outputs the item would repeat. Equal
// bytes do not settle that where a palette beside the file or its name counts.
func (c *converter) sameOutputs(it *item, then *Asset, originals []original) *Asset {
	if len(originals) == 0 {
		return nil
	}
	if originals[0].anonymous {
		return originals[0].asset
	}
	var made []Made
	if then != nil {
		made = then.Made
	} else if made = c.rehearse(it); made == nil {
		return nil
	}
	for _, o := range originals {
		if slices.Equal(o.asset.Made, made) {
			return o.asset
		}
	}
	return nil
}

// rehearse returns what converting would make, or nil if something would be lost. It writes nothing.
func (c *converter) rehearse(it *item) (all []Made) {
	r := &rendering{ctx: c.ctx, node: it.node, targets: c.targets, stem: it.stem, allowance: it.allowance, progress: func(float64) {}}
	r.put = func(made Made, write func(io.WriteSeeker) error) error {
		return spool.Through(write, func(content *io.SectionReader) (err error) {
			made.Hash, err = hostfs.Hash(content)
			all = append(all, made)
			return err
		})
	}
	if r.run() != nil {
		return nil
	}
	return all
}
