package trowel

import (
	"context"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/convert"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// A Node is a file or folder, on disk or inside containers, or one part of a file.
// It is safe for concurrent use. Its errors start with its path.
type Node struct{ node *tree.Node }

func wrap(node *tree.Node, err error) (*Node, error) {
	if err != nil {
		return nil, err
	}
	return &Node{node}, nil
}

// Name returns the last element of Path. It is safe to print, and unique in its folder.
func (n *Node) Name() string { return n.node.Name() }

// Path returns the path that was opened, followed by the names below it.
func (n *Node) Path() string { return n.node.Path() }

// Label returns what people call the file, such as a unit's name, or "" if neither its container nor its format knows.
func (n *Node) Label() string { return n.node.Label() }

// Size returns the length in bytes, which is 0 for a folder and that of the whole file for a part.
func (n *Node) Size() int64 { return n.node.Size() }

// ModTime returns the time of the last change, or zero if the container keeps none.
func (n *Node) ModTime() time.Time { return n.node.ModTime() }

// IsFolder reports whether the node is a folder, on disk or in a container.
func (n *Node) IsFolder() bool { return n.node.IsFolder() }

// IsPart reports whether the node is one part of a file. Its bytes are then the whole file's.
func (n *Node) IsPart() bool { return n.node.IsPart() }

// IsContainer reports whether the node can have children: it is a folder, or a file of a format with members.
func (n *Node) IsContainer() bool { return n.node.IsContainer() }

// MayHideFiles reports whether the node may be a container that cannot be read, such as a disc in a zip with a password.
// A walk should report its Err even if a Filter does not include it.
func (n *Node) MayHideFiles() bool { return n.node.MayHideFiles() }

// Format returns the id of the node's format, or "folder", "empty", "section" (a plain piece of a known file) or "unknown".
// It is cheaper than Identify.
func (n *Node) Format() string { return n.node.Identify().ID() }

// Err says that the file cannot be opened, that its container holds only some of it, or that what has been read
// of it lies in a bad sector. So call it after reading.
// It is nil for a file that is there whole, even if its content is damaged.
func (n *Node) Err() error {
	if err := n.node.Err(); err != nil {
		return n.node.Fail(err)
	}
	return n.node.Fail(fault.Join(n.node.Identify().Err, n.node.Damage()))
}

// As returns the same file read as the format with an id, and with set on top of the settings in force. n stays as it is.
// On a folder the format applies to the files below, but not to their members. An empty id keeps the format of n.
func (n *Node) As(id string, set map[string]string) (*Node, error) {
	f := n.node.Tree().Format(usualID(id))
	if f == nil && id != "" {
		return nil, badOption("there is no format %q; `trowel formats` lists them", id)
	}
	return wrap(n.node.With(tree.View{Format: f, Settings: set}), checkSettings(n.node.Tree().Config().Formats, set))
}

// Open follows a slash-separated path down from the node, in any letter case. Its last name may be that of a part.
// If there is none, the error matches fs.ErrNotExist.
func (n *Node) Open(path string) (*Node, error) { return wrap(n.node.Resolve(path)) }

// Tree returns the Tree that the node belongs to.
func (n *Node) Tree() *Tree { return &Tree{n.node.Tree()} }

// Container returns the nearest file above the node, such as its disc, or nil for what lies in a file system.
func (n *Node) Container() *Node {
	if container := n.node.Container(); container != nil {
		return &Node{container}
	}
	return nil
}

// Children lists a folder or a container in stored order, and gives none for any other node.
// With an error, it gives those that could be listed. Parts are no children.
func (n *Node) Children() ([]*Node, error) {
	listed, err := n.node.Children()
	children := make([]*Node, len(listed))
	for i, child := range listed {
		children[i] = &Node{child}
	}
	return children, n.node.Fail(err)
}

// ListingWarnings returns the quirks that Children meets. They lose nothing.
func (n *Node) ListingWarnings() []string { return slices.Clone(n.node.ListingWarnings()) }

// Owner returns the file beside n of which n is a mere piece, as a track is of its cue sheet, or nil.
func (n *Node) Owner() *Node {
	if owner := n.node.Owner(); owner != nil {
		return &Node{owner}
	}
	return nil
}

// FS returns a folder or a container as a file system, which does not enter the containers inside it.
func (n *Node) FS() fs.FS { return n.node.FS() }

// Reader returns a new reader of the raw bytes. Its reads fail if the file cannot be opened.
// A bad sector is read as it is, and Err then reports it.
func (n *Node) Reader() *io.SectionReader { return n.node.Reader() }

// Release frees the memory and files that the node holds. They come back when they are next needed.
func (n *Node) Release() { n.node.Release() }

// Info is what a file's headers say. Path, Size, Format and Label are those of its Node.
type Info struct {
	Path   string     `json:"path"`
	Size   int64      `json:"size"`
	Format string     `json:"format"`
	Kind   media.Kind `json:"kind"`
	// Facts are figures such as "width", "frames" and "rate". Values are strings, numbers, bools or slices of them.
	Facts    map[string]any `json:"facts"`
	Label    string         `json:"label,omitempty"`
	Warnings []string       `json:"warnings,omitempty"`
	// NearMisses says, by format id, why each format that came close refused an unknown file.
	NearMisses map[string]string `json:"near_misses,omitempty"`
}

// Identify tells the format by content, and reads the facts without decoding. An unknown format is no error.
// With an error, the Info holds what could be read.
func (n *Node) Identify() (Info, error) {
	d, err := n.node.Describe()
	info := Info{Path: n.Path(), Size: n.Size(), Format: n.Format(), Kind: d.Kind, Facts: d.Facts, Label: n.Label(), Warnings: d.Warnings}
	if info.Facts == nil {
		info.Facts = map[string]any{}
	}
	if identity := n.node.Identify(); identity.Format == nil {
		info.NearMisses = identity.NearMisses
	}
	return info, n.node.Fail(err)
}

// A Part is one piece of media in a file: the only one in a cel, or one of a stream's channels.
type Part struct {
	// Name is empty for a part that stands for the whole file. Otherwise Node.Open takes it.
	Name string
	// Label is what people call the part, or is empty.
	Label string
	// Kind is that of the media that Decode gives.
	Kind media.Kind
	// Covers names the file's members that the part shows, and that Convert therefore leaves out.
	Covers []string

	node   *tree.Node
	src    *format.Source
	decode func() (media.Media, error)
}

// Parts lists the media in a file, in stored order, without decoding them. A node that is a part gives just that one.
// With an error, it gives those that could be listed.
func (n *Node) Parts() ([]Part, error) {
	src := n.node.Source()
	listed, err := n.node.Parts(src)
	parts := make([]Part, len(listed))
	for i, p := range listed {
		parts[i] = Part{Name: p.Name, Label: p.Label, Kind: p.Kind, node: n.node, src: src, decode: p.Decode}
		for _, name := range p.Covers {
			parts[i].Covers = append(parts[i].Covers, names.InTree(name))
		}
	}
	return parts, n.node.Fail(err)
}

// Decode returns a pointer to one of package media's types. With an error it returns what could be decoded, or nil.
// Sounds and movies read from the Tree as they play.
func (p Part) Decode() (media.Media, error) {
	m, err := p.decode()
	return m, p.node.Fail(err)
}

// Warnings returns the quirks met so far in listing and decoding the file's parts. They lose nothing.
func (p Part) Warnings() []string { return p.src.Warnings() }

// Export converts a file or a part, without any members, to those of the targets that fit it, or with none to its defaults.
// It passes each output to put under the slash-separated name that Convert would give it, and never calls put if no
// target fits. The content is valid until put returns. With an error, put has had what could be saved.
func (n *Node) Export(
	ctx context.Context, targets []string, put func(name string, content *io.SectionReader) error,
) (warnings []string, err error) {
	if targets, err = checkTargets(targets); err != nil {
		return nil, err
	}
	warnings, err = convert.Export(ctx, n.node, targets, put)
	return warnings, n.node.Fail(err)
}
