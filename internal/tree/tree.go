// Package tree presents folders, discs and archives, nested to any depth, as one tree of identified files.
package tree

import (
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// Config is what all nodes of a Tree share.
type Config struct {
	Formats  []*format.Format
	Limits   fault.Limits
	Settings format.Settings
	With     []string // further paths to search for companions
	Confined bool     // refuse symbolic links that lead out of an opened folder
}

// A Tree opens paths, and owns the files that stay open for their nodes. It is safe for concurrent use.
type Tree struct {
	config Config
	byID   map[string]*format.Format
	with   []*Node
	open   openFiles

	disks sync.Map // the *fileSystem of each hostfs.Disk

	mu      sync.Mutex
	folders map[location]*Node // around lone files; shared, so that each is listed once
	owned   []io.Closer
}

// New returns a Tree, after opening the With paths.
func New(config Config) (*Tree, error) {
	t := &Tree{config: config, byID: make(map[string]*format.Format), folders: make(map[location]*Node)}
	for _, f := range config.Formats {
		t.byID[f.ID] = f
	}
	for _, path := range config.With {
		node, err := t.Open(path)
		if err != nil {
			t.Close()
			return nil, err
		}
		t.with = append(t.with, node)
	}
	return t, nil
}

// Config returns the configuration.
func (t *Tree) Config() Config { return t.config }

// Format returns the format with an id, or nil.
func (t *Tree) Format(id string) *format.Format { return t.byID[id] }

// Own has a temporary file closed together with the Tree.
func (t *Tree) Own(file io.Closer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.owned = append(t.owned, file)
}

// Close closes every open file.
func (t *Tree) Close() {
	t.open.closeAll()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, file := range t.owned {
		file.Close()
	}
	t.owned = nil
}

// OpenReader returns a lone file that has no folder around it.
func (t *Tree) OpenReader(name string, data io.ReaderAt, size int64) *Node {
	open := func() (io.ReaderAt, error) { return io.NewSectionReader(data, 0, size), nil }
	return t.newNode(nil, names.InTree(name), names.InTree(name), format.Member{Size: size, Open: open})
}

// Resolve follows a slash-separated path down from n. A name may be that of a find, and the last that of a part.
func (n *Node) Resolve(path string) (*Node, error) {
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." {
			continue
		}
		next := n.Child(name)
		if next == nil {
			next = n.partNamed(name)
		}
		if next == nil {
			next = n.findNamed(name)
		}
		if next == nil {
			return nil, n.missing(name)
		}
		n = next
	}
	return n, nil
}

func (n *Node) missing(name string) error {
	if err := n.Identify().Err; err != nil {
		return fmt.Errorf("%w, as the file cannot be read: %w", notThere{n, name}, err)
	}
	if n.Identify().ID() == Unknown {
		return fmt.Errorf("%w, and the file's format is unknown", notThere{n, name})
	}
	if _, err := n.Children(); err != nil {
		return fmt.Errorf("%w in what could be listed: %w", notThere{n, name}, err)
	}
	return notThere{n, name}
}

type notThere struct {
	in   *Node
	name string
}

func (notThere) Is(target error) bool { return target == fs.ErrNotExist }

// Error searches for a like name only now, since rebuild may miss thousands of files and tell of none.
func (e notThere) Error() string {
	text := fmt.Sprintf("%s: %q was not found", e.in.path, names.Printable(e.name))
	children, err := e.in.Children()
	if i := slices.IndexFunc(children, func(c *Node) bool { return bare(c.name) == bare(e.name) }); i >= 0 && err == nil {
		text += fmt.Sprintf("; there is %q", children[i].name)
	}
	return text
}

// bare drops what people leave out of a name, as when they know "012.body" as 12.
func bare(name string) string {
	stem, _, _ := strings.Cut(name, ".")
	return strings.TrimLeft(names.Fold(stem), "0")
}
