package convert

import (
	"io"

	"github.com/trowel/trowel/internal/hostfs"
)

// A first is the one of several identical files that gets decoded.
type first struct {
	done   chan struct{}
	asset  *Asset // nil if its outputs cannot serve the others
	weight int64
}

// decodeOrCopy decodes a file, unless the outputs of an identical one in this run can be copied.
func (c *converter) decodeOrCopy(it *item) (covered map[string]bool) {
	mine := &first{done: make(chan struct{})}
	if other := c.firstOf(it.asset.work(), mine); other != mine {
		<-other.done
		if c.copyOutputs(it, other) {
			return coveredMembers(it.node)
		}
	}
	defer close(mine.done)
	result := c.decode(it)
	if it.asset.Err == nil && !it.keptEdit && result.anonymous && !it.node.Identify().Format.Everyday {
		mine.asset, mine.weight = it.asset.snapshot(), result.weight
	}
	return result.covered
}

// firstOf returns the first to come with some work. It forgets now and then, which bounds its memory and costs only time.
func (c *converter) firstOf(work string, mine *first) *first {
	const remembered = 4096
	c.mu.Lock()
	defer c.mu.Unlock()
	if other := c.firsts[work]; other != nil {
		return other
	}
	if c.firsts == nil || len(c.firsts) == remembered {
		c.firsts = make(map[string]*first)
	}
	c.firsts[work] = mine
	return mine
}

// copyOutputs reports whether the item is dealt with.
func (c *converter) copyOutputs(it *item, other *first) bool {
	from := other.asset
	if from == nil {
		return false
	}
	if err := it.allowance.take(other.weight); err != nil {
		it.fail(err)
		return true
	}
	it.warn(from.Warnings...)
	for i, made := range from.Made {
		err := c.write(it, made, func(w io.WriteSeeker) error {
			file, err := c.dir.Open(from.Outputs[i])
			if err != nil {
				return err
			}
			defer file.Close()
			return hostfs.Copy(w, cancellable{c.ctx, file})
		})
		it.fail(err)
		if err != nil {
			break
		}
	}
	return true
}
