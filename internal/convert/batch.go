// Package convert runs the two batch jobs, convert and extract, and keeps their manifest.
package convert

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/names"
	"github.com/trowel/trowel/internal/outdir"
	"github.com/trowel/trowel/internal/spool"
	"github.com/trowel/trowel/internal/tree"
)

// Options are those that both jobs share.
type Options struct {
	Filter  tree.Filter
	Workers int // 0 for one on each core
	Force   bool
	Dedupe  bool
	ByType  bool
	// Progress, if not nil, learns how much is done, from 0 to 1, and of which file. Calls do not overlap.
	Progress func(done float64, path string)
	// Record gets every file met, in stored order. Calls do not overlap.
	Record func(*Asset)
}

// A batch is one run over some inputs.
type batch struct {
	Options
	ctx     context.Context
	stop    context.CancelCauseFunc
	inputs  []*tree.Node
	dir     *outdir.Dir
	dirInfo os.FileInfo
	history *history
	ledger  ledger
	// visit does the work on one file or folder, and returns the members to go on with.
	visit    func(*item) []*tree.Node
	readsAll bool     // of every file, whatever its format
	queues   sync.Map // with Dedupe: by content, the latest *turn

	progress sync.Mutex
	done     float64
}

// An item is a node on its way through a batch.
type item struct {
	node     *tree.Node
	path     string
	input    bool
	stem     *stem
	asset    *Asset // nil for a folder with nothing to report, and for what is left out
	line     *line
	below    []*item
	siblings []*tree.Node // with itself
	// queued, with Dedupe, lets the next item start.
	queued func()

	share, counted float64 // of the whole run
}

func newBatch(ctx context.Context, inputs []*tree.Node, dir string, options Options) (*batch, error) {
	b := &batch{Options: options, inputs: inputs, history: new(history)}
	var err error
	if b.dir, err = outdir.Open(dir); err != nil {
		return nil, err
	}
	b.dirInfo, _ = os.Stat(dir)
	if slices.ContainsFunc(inputs, b.isOutputFolder) {
		b.dir.Close()
		return nil, fmt.Errorf("%s is an input, and inputs are never changed; name another output folder", names.Printable(dir))
	}
	b.ctx, b.stop = context.WithCancelCause(ctx)
	return b, nil
}

func (b *batch) close() error {
	b.stop(nil)
	b.history.close()
	return b.dir.Close()
}

func (b *batch) isOutputFolder(n *tree.Node) bool {
	if !n.IsFolder() || n.HostPath() == "" {
		return false
	}
	info, err := os.Stat(n.HostPath())
	return err == nil && os.SameFile(info, b.dirInfo)
}

// run visits everything. If spread is set, the members of the only input go straight into the output folder.
// save, if not nil, puts the manifest in place. After a run that stopped early, that holds what was finished.
func (b *batch) run(spread bool, reserved []string, save func(write func(io.WriteSeeker) error) error) error {
	manifest := newManifestDraft()
	defer manifest.text.Close()
	b.ledger.record = func(asset *Asset) {
		if b.Record(asset); save != nil {
			b.history.claim(asset)
			manifest.add(assetsKey, asset)
		}
	}
	b.walk(spread, reserved)
	if save == nil {
		return context.Cause(b.ctx)
	}
	unread := b.history.leftovers(b.dir, func(asset *Asset) { manifest.add(earlierKey, asset) })
	return cmp.Or(context.Cause(b.ctx), unread, save(manifest.finish))
}

func (b *batch) walk(spread bool, reserved []string) {
	root := newFolder("")
	for _, name := range append(reserved, outdir.Scratch) {
		root.take(name)
	}
	top := &item{share: 1}
	tasks := b.tasks(top, b.inputs, root)
	var paths names.Set
	for _, it := range top.below {
		if it.input, it.path = true, paths.Take(it.path); spread {
			it.stem.own = root
		}
	}
	b.ledger.waiting = [][]*line{linesOf(top.below)}
	defer b.ledger.close()
	if workers := cmp.Or(b.Workers, runtime.GOMAXPROCS(0)); b.Dedupe {
		b.walkInOrder(tasks, top.below, make(chan struct{}, workers))
	} else {
		tree.Walk(b.ctx, workers, tasks)
	}
}

func (b *batch) tasks(parent *item, nodes []*tree.Node, in *folder) []tree.Task {
	siblings := make([]string, len(nodes))
	for i, node := range nodes {
		siblings[i] = node.Name()
	}
	tasks, shares, named := make([]tree.Task, len(nodes)), b.shares(nodes), make([]sync.WaitGroup, len(nodes))
	for i, rival := range rivals(siblings) {
		it := &item{node: nodes[i], line: new(line), siblings: nodes, path: siblings[i], stem: &stem{in: in, name: siblings[i]}, share: parent.share * shares[i]}
		if parent.path != "" {
			it.path = parent.path + "/" + it.path
		}
		parent.below = append(parent.below, it)
		named[i].Add(1)
		tasks[i] = tree.Task{
			Run: func() []tree.Task {
				defer named[i].Done()
				if rival >= 0 {
					named[rival].Wait()
				}
				return b.step(it)
			},
			Done: func() {
				it.node.Release()
				it.node, it.stem, it.siblings, it.asset, it.below = nil, nil, nil, nil, nil
			},
		}
	}
	return tasks
}

func (b *batch) step(it *item) []tree.Task {
	defer b.ledger.settle(it)
	var members []*tree.Node
	if !b.Filter.Excludes(it.filtered()) && !b.isOutputFolder(it.node) {
		if b.readsAll && it.node.Size() <= spool.MemoryLimit && !it.node.IsFolder() && b.Filter.Includes(it.filtered()) {
			it.node.Load() // so that identifying it unpacks nothing twice
		}
		it.asset = newAsset(it)
		members = b.guardedVisit(it)
		b.settle(it)
	}
	if len(members) == 0 {
		b.advance(it, 1)
		return nil
	}
	return b.tasks(it, members, it.stem.folder())
}

// filtered returns the path that globs see. The name of an input that is opened plays no part.
func (it *item) filtered() string {
	for i := range len(it.path) {
		if it.path[i] == '/' {
			return it.path[i+1:]
		}
	}
	return it.path
}

func newAsset(it *item) *Asset {
	n := it.node
	asset := &Asset{Path: it.path, Format: n.Identify().ID(), Outputs: []string{}, Warnings: []string{}, Size: n.Size(), Label: n.Label()}
	if n.StoredName() != n.Name() {
		asset.StoredAs = hex.EncodeToString([]byte(n.StoredName()))
	}
	return asset
}

func (b *batch) guardedVisit(it *item) []*tree.Node {
	var bug error
	defer func() { it.fail(bug) }()
	defer fault.Guard(&bug)
	return b.visit(it)
}

func (it *item) fail(err error) {
	if err != nil {
		it.asset.Err = fault.Join(it.asset.Err, err)
	}
}

// members lists a container, and records what went wrong.
func (it *item) members() []*tree.Node {
	children, err := it.node.Children()
	it.fail(err)
	it.asset.Warnings = append(it.asset.Warnings, it.node.ListingWarnings()...)
	return children
}

// settle completes the record of an item, or drops it.
func (b *batch) settle(it *item) {
	asset := it.asset
	if outdir.Hopeless(asset.Err) {
		b.stop(asset.Err)
	}
	if asset.Err != nil {
		asset.Status, asset.Error = Failed, names.Printable(asset.Err.Error())
	}
	for i, warning := range asset.Warnings {
		asset.Warnings[i] = names.Printable(warning)
	}
	interrupted := errors.Is(asset.Err, context.Canceled) || errors.Is(asset.Err, context.DeadlineExceeded)
	if (asset.Status == "" && len(asset.Warnings) == 0) || interrupted && len(asset.Outputs) == 0 {
		it.asset = nil
	} else if asset.Status == "" {
		asset.Status = Opened
	}
}

// write makes one output of an item. A file that is in the way costs only that output.
func (b *batch) write(it *item, made Made, write func(io.WriteSeeker) error) (err error) {
	file := outdir.File{Name: b.outputName(it, made)}
	if made.Target == Copied {
		file.ModTime = it.node.ModTime()
	}
	file.Replace = func(hash string) error {
		if slices.ContainsFunc(b.inputs, func(n *tree.Node) bool { return tree.Within(n.Root().HostPath(), b.dir.Path(file.Name)) }) {
			return errIsInput
		}
		return outdir.OnlyIf(b.Force || b.history.wrote(file.Name, hash))(hash)
	}
	if made.Hash, err = b.dir.Write(file, write); errors.Is(err, outdir.ErrExists) || errors.Is(err, errIsInput) {
		it.fail(err)
		return nil
	} else if err == nil {
		it.asset.Outputs, it.asset.Made = append(it.asset.Outputs, file.Name), append(it.asset.Made, made)
	}
	return err
}

var errIsInput = errors.New("is an input, and inputs are never changed")

// copyBytes writes a node's own bytes, and stops when ctx ends.
func copyBytes(ctx context.Context, n *tree.Node) func(io.WriteSeeker) error {
	return func(w io.WriteSeeker) error {
		if err := n.Err(); err != nil {
			return err
		}
		return outdir.Copy(w, cancellable{ctx, n.Reader()})
	}
}

type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}
