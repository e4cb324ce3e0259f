package tree

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/spool"
)

// content is a node's bytes. It opens on the first read and may be closed at
// any moment, since the next read opens it again. So nothing counts references.
type content struct {
	open  func() (io.ReaderAt, error)
	size  func() int64
	files *openFiles

	mu       sync.RWMutex
	data     io.ReaderAt
	known    []byte // the first bytes, or all of them
	failure  error  // kept until release, so that a broken member is not unpacked for every read
	frees    []func()
	lastUsed atomic.Int64
}

func (t *Tree) contentOf(member format.Member) *content {
	size := member.Size
	return &content{open: member.Open, size: func() int64 { return size }, files: &t.open}
}

func (c *content) ReadAt(p []byte, at int64) (int, error) {
	if c == nil || c.open == nil {
		return 0, io.EOF
	}
	for {
		if n, open, err := c.readIfOpen(p, at); open {
			return n, err
		}
		if err := c.ensureOpen(); err != nil {
			return 0, err
		}
	}
}

func (c *content) readIfOpen(p []byte, at int64) (n int, open bool, err error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.data == nil {
		return 0, false, nil
	}
	c.lastUsed.Store(c.files.clock.Load())
	n, err = c.data.ReadAt(p, at)
	return n, true, hostCause(err)
}

func (c *content) ensureOpen() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.data == nil && c.failure == nil {
		data, err := c.open()
		c.failure = err
		if err == nil {
			c.adopt(data)
		}
	}
	return c.failure
}

// adopt makes data the open form of the content. The caller holds the lock.
func (c *content) adopt(data io.ReaderAt) {
	c.closeData()
	c.data = data
	var memory int64
	switch data := data.(type) {
	case *spool.Spool:
		memory = int64(len(data.Memory()))
		if memory > 0 {
			c.known = data.Memory()
		}
	case *bytes.Reader:
		memory = data.Size()
	}
	c.files.add(c, memory)
}

// start returns the first bytes, which identification and decoding share, or nil if they cannot be read.
func (c *content) start() []byte {
	c.mu.RLock()
	known := c.known
	c.mu.RUnlock()
	if known != nil {
		return known
	}
	head := make([]byte, min(c.size(), format.HeadSize))
	if binio.ReadFull(c, head, 0) != nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil && c.data != nil {
		c.known = head
	}
	if c.known != nil {
		return c.known
	}
	return head
}

func (c *content) load(slow bool) error {
	c.mu.RLock()
	known := c.known
	c.mu.RUnlock()
	if c.size() <= format.HeadSize { // of a longer one, the start alone may cost unpacking a piece twice
		known = c.start()
	}
	if int64(len(known)) == c.size() || c.size() > spool.MemoryLimit && !slow {
		return nil
	}
	if c.size() <= spool.MemoryLimit {
		all := make([]byte, c.size())
		if err := binio.ReadFull(c, all, 0); err != nil {
			return err
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.adopt(bytes.NewReader(all))
		c.known = all
		return nil
	}
	copied, err := format.Unpack(io.NewSectionReader(c, 0, c.size()), c.size())
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.adopt(copied)
	return nil
}

func (c *content) onRelease(free func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.frees = append(c.frees, free)
}

func (c *content) release() {
	c.mu.Lock()
	c.closeData()
	c.known, c.failure = nil, nil
	frees := c.frees
	c.mu.Unlock()
	c.files.remove(c)
	for _, free := range frees {
		free()
	}
}

func (c *content) closeData() {
	if closer, ok := c.data.(io.Closer); ok {
		closer.Close() // it was only read
	}
	c.data = nil
}
