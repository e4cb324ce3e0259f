package tree

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// A Node is a file, a folder or a part, on the host or inside containers. It is safe for concurrent use.
type Node struct {
	tree         *Tree
	parent, root *Node
	name, path   string
	member       format.Member
	index        int // among the container's members; -1 for a folder that only their paths imply
	heldAs       format.Holding
	at           location
	nesting      int // containers above it
	view         View
	undug        *View  // for the container of a file's finds: how the file itself is read
	part         string // the one part of the file that this node stands for
	content      *content
	overlay      *Overlay // how it differs from the original, if it does
	base         *Node    // with an overlay: the container whose listing that changes

	identified sync.Once
	identity   Identity

	lister sync.Mutex // held while the listing is made, so that others wait for it
	listed sync.Mutex // guards list
	list   *listing

	memoized atomic.Pointer[sync.Map] // nil until it is needed, as few of a disc's nodes ever have a memo
	tally    *tally                   // of a file on the host: all that is unpacked below it

	salvaged bool // see Salvaged
}

// A View overrides how a node is read.
type View struct {
	// Format is taken in place of identification. On a folder it applies to the files below, but not inside them.
	Format   *format.Format
	Settings format.Settings
}

// Equal reports whether both read a file in the same way.
func (v View) Equal(other View) bool {
	return v.Format == other.Format && maps.Equal(v.Settings, other.Settings)
}

func (t *Tree) newNode(parent *Node, name, path string, member format.Member) *Node {
	n := &Node{tree: t, parent: parent, name: name, path: path, member: member, index: -1}
	n.root, n.view.Settings = n, t.config.Settings
	if parent != nil {
		n.root = parent.root
		n.nesting = parent.nesting
		n.tally = parent.tally
		n.view.Settings = parent.view.Settings
		n.member.Slow = n.member.Slow || parent.member.Slow
		if parent.IsFolder() {
			n.view.Format = parent.view.Format
		} else {
			n.nesting++
		}
	}
	if !member.Folder {
		n.content = t.contentOf(member)
		if n.tally == nil {
			n.tally = &tally{size: member.Size}
		}
	}
	return n
}

// With returns the same file read another way. Settings add to those in force.
func (n *Node) With(view View) *Node {
	settings := format.Settings{}
	maps.Copy(settings, n.view.Settings)
	maps.Copy(settings, view.Settings)
	if view.Format == nil {
		view.Format = n.view.Format
	}
	twin := n.twin()
	twin.view = View{Format: view.Format, Settings: settings}
	if n.IsFolder() && (!n.InFileSystem() || n.base != nil) {
		twin.list = n.listing().under(twin)
	}
	return twin
}

// Exactly returns the same file read another way. Unlike With, it drops the settings in force.
func (n *Node) Exactly(view View) *Node {
	twin := n.twin()
	twin.view = view
	return twin
}

// View returns how the node is read.
func (n *Node) View() View { return n.view }

// twin returns a node of the same bytes that has yet to be identified and listed.
func (n *Node) twin() *Node {
	return &Node{
		tree: n.tree, parent: n.parent, root: n.root, name: n.name, path: n.path, member: n.member, index: n.index,
		heldAs: n.heldAs, at: n.at, nesting: n.nesting, view: n.view, part: n.part, content: n.content,
		tally: n.tally, overlay: n.overlay, base: n.base, salvaged: n.salvaged,
	}
}

// Tree returns the tree that n belongs to.
func (n *Node) Tree() *Tree { return n.tree }

// Name returns the last element of Path. It is printable, and unique in its folder.
func (n *Node) Name() string { return n.name }

// Path returns the path that the user gave, followed by the names below it.
func (n *Node) Path() string { return n.path }

// StoredName returns the name as its container or the host has it.
func (n *Node) StoredName() string {
	if n.part == "" && n.member.RawName != "" {
		return n.member.RawName
	}
	return n.OwnName()
}

// Label returns what people call the file, if its container or its format knows.
func (n *Node) Label() string {
	var ignored error // decoding meets the same fault, and reports it
	defer fault.Guard(&ignored)
	if f := n.Identify().Format; n.member.Label == "" && f != nil && f.Label != nil {
		return names.Printable(f.Label(n.Source()))
	}
	return escapeInvalid(n.member.Label)
}

// Parent returns the folder or container above, or nil for the path on the host that was opened.
func (n *Node) Parent() *Node { return n.parent }

// Index returns the node's index in the list that its container's Members gave, or -1.
func (n *Node) Index() int { return n.index }

// HostPath returns the absolute path of what lies on the host, and otherwise "".
func (n *Node) HostPath() string { return n.at.hostPath() }

// ProtectedPath returns where n lies on the disk, through whichever file system it was opened, or "". No output may go there.
func (n *Node) ProtectedPath() string { return n.at.diskPath() }

// InFileSystem reports whether n lies on the host or in another fs.FS, and not inside a container.
func (n *Node) InFileSystem() bool { return n.at.system != nil }

// Member returns the node as a container would list it. Its Path is from that container down.
func (n *Node) Member() format.Member {
	member := n.member
	if !n.IsFolder() {
		member.Size, member.Open = n.Size(), func() (io.ReaderAt, error) { return n.Reader(), nil }
	}
	return member
}

// OwnName returns the name that the container or the file system gives, decoded but neither escaped nor numbered.
func (n *Node) OwnName() string {
	if n.part != "" || len(n.member.Path) == 0 {
		return n.name
	}
	return n.member.Path[len(n.member.Path)-1]
}

// Container returns the nearest file above n, or nil.
func (n *Node) Container() *Node {
	for n = n.parent; n != nil && n.IsFolder(); {
		n = n.parent
	}
	return n
}

// Root returns the file or folder on the host through which n was reached.
func (n *Node) Root() *Node { return n.root }

// IsFolder reports whether n is a folder, on the host or in a container.
func (n *Node) IsFolder() bool { return n.member.Folder }

// IsPart reports whether n stands for one part of a file. Its bytes are then the whole file's.
func (n *Node) IsPart() bool { return n.part != "" }

// Size returns the length in bytes.
func (n *Node) Size() int64 {
	if n.content == nil {
		return n.member.Size
	}
	return n.content.size()
}

// ModTime returns the time of the last change, or zero if the container keeps none.
func (n *Node) ModTime() time.Time { return n.member.ModTime }

// Settings returns the options in force.
func (n *Node) Settings() format.Settings { return n.view.Settings }

// Err says that the file's container does not hold all of it.
func (n *Node) Err() error { return n.member.Err }

// Damage reports the checksums of the file's container that have failed in what has been read of the file.
func (n *Node) Damage() error {
	if n.member.Damage == nil {
		return nil
	}
	return n.member.Damage(0, n.member.Size)
}

// Verify is Damage of the whole file, which it reads if its container keeps checksums.
func (n *Node) Verify(ctx context.Context) error {
	if n.member.Damage == nil {
		return nil
	}
	const piece = 1 << 20
	for at := int64(0); at < n.Size(); at += piece {
		if err := cmp.Or(ctx.Err(), hostfs.Copy(nowhere{}, io.NewSectionReader(n.Reader(), at, piece))); err != nil {
			return fault.Join(n.Damage(), err)
		}
	}
	return n.Damage()
}

// nowhere is io.Discard without its ReadFrom, whose reads are small.
type nowhere struct{}

func (nowhere) Write(p []byte) (int, error) { return len(p), nil }

// Reader returns the raw bytes. Its reads fail, naming the cause, if the file cannot be opened.
func (n *Node) Reader() *io.SectionReader { return io.NewSectionReader(n.content, 0, n.Size()) }

// Source returns the file as its format sees it, for one job.
func (n *Node) Source() *format.Source { return n.Traced(nil) }

// Traced is Source with the fields that get read recorded below root.
func (n *Node) Traced(root *binio.Field) *format.Source {
	env := n.env()
	identity := n.Identify()
	env.FormatID, env.Chosen, env.Trace = identity.ID(), identity.Chosen, root
	return n.source(env)
}

func (n *Node) env() format.Env {
	return format.Env{
		Limits: n.tree.config.Limits, Settings: n.view.Settings, Around: n.around, With: n.with,
		Damage: n.member.Damage, Sequel: n.member.Sequel,
	}
}

func (n *Node) source(env format.Env) *format.Source {
	if n.IsFolder() {
		return format.FromBytes(n.name, nil, env)
	}
	if n.IsPart() {
		return n.sourceNamed(n.parent.name, env)
	}
	return n.sourceNamed(n.name, env)
}

func (n *Node) sourceNamed(name string, env format.Env) *format.Source {
	env.OnRelease = n.content.onRelease
	return format.NewSource(name, n.content, n.Size(), n.content.start(), env)
}

// Load prepares for reading all of the file, several times over: a small one
// is read into memory, and a slow one is copied. An error changes nothing.
func (n *Node) Load() error { return n.content.load(n.member.Slow) }

// Release closes the file and forgets the members of a container. Both come back when they are next needed.
func (n *Node) Release() {
	if n.content != nil {
		n.content.release()
	}
	if n.content != nil || n.InFileSystem() { // a folder in a container cannot be listed again by itself
		n.listed.Lock()
		n.list = nil
		n.listed.Unlock()
	}
	n.memoized.Store(nil)
}

// memos holds what has been worked out about the node, until it is released.
func (n *Node) memos() *sync.Map {
	for {
		if memos := n.memoized.Load(); memos != nil {
			return memos
		}
		n.memoized.CompareAndSwap(nil, new(sync.Map))
	}
}

// Fail puts the node's path before err, or returns nil.
func (n *Node) Fail(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", n.path, err)
}

func (n *Node) below(name string) string {
	if n.path == "." {
		return name
	}
	return strings.TrimSuffix(n.path, "/") + "/" + name
}
