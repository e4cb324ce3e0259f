package tree

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"regexp"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/trowel/trowel/internal/format"
)

// Digging reads all of a file, so its finds are no children: only a path that names one, or a job that asks, pays for it.

// Diggable reports whether things may lie in n that no format lists: it is an unknown file, a program,
// or a section that its container makes nothing of.
func (n *Node) Diggable() bool {
	identity := n.Identify()
	switch {
	case n.IsPart() || identity.Err != nil || n.tree.byID[format.FoundID] == nil:
		return false
	case identity.Format != nil:
		return identity.Format.Program != nil
	case identity.ID() != Section:
		return identity.ID() == Unknown
	}
	holder := n.Container()
	f := holder.Identify().Format
	if f.Program != nil { // it is dug whole, which shows nothing if it is packed
		return n.Size() > holder.Size() && n.isLargest()
	}
	return f.Parts == nil
}

func (n *Node) isLargest() bool {
	siblings, _ := n.parent.Children()
	for _, other := range siblings {
		if other.Size() > n.Size() {
			return false
		}
	}
	return true
}

type dugKey struct{}

// Dug returns a Diggable file as the container of what is found in it. Listing that does the digging, once.
func (n *Node) Dug() *Node {
	once, _ := n.memos().LoadOrStore(dugKey{}, sync.OnceValue(n.asFound))
	return once.(func() *Node)()
}

type diggerKey struct{}

// Dig returns Dug with the digging done. If ctx ends first, nothing is kept, so the next caller digs afresh.
func (n *Node) Dig(ctx context.Context) (*Node, error) {
	memo, _ := n.memos().LoadOrStore(diggerKey{}, semaphore.NewWeighted(1))
	digger := memo.(*semaphore.Weighted)
	if err := digger.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer digger.Release(1)
	if _, known := n.memos().Load(dugKey{}); !known {
		// The finds must stay readable after ctx, so it is heeded only until they are listed.
		digging, stop := context.WithCancel(context.Background())
		stopHeeding := context.AfterFunc(ctx, stop)
		dug := n.DugDuring(digging)
		dug.listing()
		if !stopHeeding() {
			return nil, ctx.Err()
		}
		n.memos().LoadOrStore(dugKey{}, func() *Node { return dug })
	}
	return n.Dug(), nil
}

func (n *Node) asFound() *Node { return n.dugAs(n.tree.byID[format.FoundID]) }

// Recalled is Dug with the finds of an earlier digging, by their records. It reads nothing.
func (n *Node) Recalled(records []json.RawMessage) *Node {
	return n.dugAs(n.tree.byID[format.FoundID].Recall(records))
}

func (n *Node) dugAs(f *format.Format) *Node {
	dug := n.With(View{Format: f})
	dug.undug = &n.view
	return dug
}

// OwnView is View, but for the container of a file's finds it is that of the file.
func (n *Node) OwnView() View { return *cmp.Or(n.undug, &n.view) }

// DugDuring is Dug for one job. Once ctx has ended, the digging stops and the finds cannot be read.
func (n *Node) DugDuring(ctx context.Context) *Node {
	dug := n.asFound()
	open := func() (io.ReaderAt, error) { return readerDuring{ctx, n.content}, nil }
	dug.content = n.tree.contentOf(format.Member{Size: n.Size(), Open: open})
	return dug
}

type readerDuring struct {
	ctx  context.Context
	data io.ReaderAt
}

func (r readerDuring) ReadAt(p []byte, at int64) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.data.ReadAt(p, at)
}

// IsFound reports whether n was found by digging, or lies in something that was.
func (n *Node) IsFound() bool {
	for holder := n.Container(); holder != nil; holder = holder.Container() {
		if holder.Identify().ID() == format.FoundID {
			return true
		}
	}
	return false
}

var nameOfFind = regexp.MustCompile(`^[0-9A-Fa-f]{8,}\.`)

// findNamed returns the find of a name, or nil.
func (n *Node) findNamed(name string) *Node {
	if !nameOfFind.MatchString(name) || !n.Diggable() {
		return nil
	}
	return n.Dug().Child(name)
}
