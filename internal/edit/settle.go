package edit

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// settle returns the overlay that a step comes to, after writing the archives below it.
func (b *batch) settle(st *step) (*tree.Overlay, error) {
	n := st.node
	o := new(tree.Overlay).Clone()
	switch {
	case n == nil:
		o.Member = format.Member{Path: []string{st.name}, Folder: st.content == nil}
	case st.Action == Remove:
		b.changes = append(b.changes, st.Change)
		return &tree.Overlay{Removed: true}, nil
	default:
		view := n.OwnView() // a program with an edited find is still a program
		o = n.Overlay().Clone()
		o.View = &view
	}
	if st.content != nil { // it takes the place of all earlier edits inside
		o.Content, o.Below, o.Added = st.content, map[string]*tree.Overlay{}, map[string]*tree.Overlay{}
		o.Member.ModTime = st.content.ModTime
	}
	for _, child := range st.below {
		if err := b.settleChild(o, child); err != nil {
			return nil, err
		}
	}
	switch {
	case n == nil && st.content == nil:
		if st.request != nil {
			b.changes = append(b.changes, st.Change)
		}
		return o, nil
	case n != nil && (n.IsFolder() || len(st.below) > 0 && staysOverlaid(n)):
		o.Written = lazyBytes(n, b.settings)
		return o, nil
	case o.ChangesChildren():
		if err := b.fold(st, o); err != nil {
			return nil, Refusals{st.refusal(err)}
		}
	}
	if o.Content != nil && !st.isResavedModel() {
		st.Size = o.Content.Size
		b.changes = append(b.changes, st.Change)
	}
	return o, nil
}

// isResavedModel reports whether a model's edit came to the bytes that it has. Only encoding tells that of an editor's GLB.
func (st *step) isResavedModel() bool {
	if st.request == nil || st.request.Parts == nil || st.node.Identify().Format.Kind != media.KindModel {
		return false
	}
	return holds(st.node, *st.content)
}

func (b *batch) settleChild(in *tree.Overlay, child *step) error {
	o, err := b.settle(child)
	name := names.InTree(child.name)
	switch {
	case err != nil:
		return err
	case child.node == nil:
		o.Order = int(additions.Add(1))
		in.Added[name] = o
	case in.Added[name] != nil && o.Removed:
		delete(in.Added, name)
	case in.Added[name] != nil:
		in.Added[name] = o
	case leavesAsItWas(o, child.node):
		delete(in.Below, name) // so that its container may stay as it is
	default:
		in.Below[name] = o
	}
	return nil
}

// leavesAsItWas reports whether an overlay comes to the original bytes of a file.
func leavesAsItWas(o *tree.Overlay, n *tree.Node) bool {
	if o.Removed || n.IsFolder() || o.ChangesChildren() {
		return false
	}
	return o.Content == nil || n.Overlay() == nil && holds(n, *o.Content)
}

// additions numbers new members, which only need to keep their order.
var additions atomic.Int64

// fold writes an archive with its changed members, and leaves only the new bytes in its overlay.
func (b *batch) fold(st *step, o *tree.Overlay) error {
	original := st.node.Overlaid(&tree.Overlay{Content: o.Content})
	content, err := spooled(original.Tree(), func(out io.WriteSeeker) error {
		return writer{ctx: b.ctx, settings: b.settings}.container(original, o, out, &st.Report, nil)
	})
	o.Content, o.Below, o.Added = &content, nil, nil
	return err
}

// staysOverlaid reports whether a container's changes wait until it is saved.
func staysOverlaid(n *tree.Node) bool {
	return n.Identify().Format.Write.Shape != format.OneFile && isLoose(n)
}

// isLoose reports whether a file comes out as a file of its own, and not inside another.
func isLoose(n *tree.Node) bool {
	holder := n.Container()
	return holder == nil || shapeOf(holder) == format.Folder && isLoose(holder)
}

func shapeOf(n *tree.Node) format.Shape {
	if f := n.Identify().Format; f != nil {
		return f.Write.Shape
	}
	return format.OneFile
}

// lazyBytes returns what writes a disc image if its own bytes are read. Other shapes have none but the original's.
func lazyBytes(n *tree.Node, settings format.Settings) func(*tree.Node) (format.Member, error) {
	if shapeOf(n) != format.DiscImage {
		return nil
	}
	return func(edited *tree.Node) (format.Member, error) {
		return spooled(edited.Tree(), func(out io.WriteSeeker) error {
			wr := writer{ctx: context.Background(), settings: settings}
			return wr.container(edited.Base(), edited.Overlay(), out, new(format.Report), nil)
		})
	}
}

// holds reports whether a file has these very bytes.
func holds(n *tree.Node, data format.Member) bool {
	if n.Size() != data.Size || n.Err() != nil {
		return false
	}
	content, err := data.Open()
	if err != nil {
		return false
	}
	then, thenErr := hostfs.Hash(n.Reader())
	now, nowErr := hostfs.Hash(io.NewSectionReader(content, 0, data.Size))
	return thenErr == nil && nowErr == nil && then == now
}
