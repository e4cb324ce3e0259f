// Package convert runs the two batch jobs, convert and extract, and keeps their manifest.
package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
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
	ctx    context.Context
	stop   context.CancelCauseFunc
	inputs []*tree.Node
	// protected are the inputs on the host.
	protected hostfs.Inputs
	dir       *hostfs.Dir
	history   *history
	ledger    ledger
	// visit does the work on one file or folder, and returns the members to go on with.
	visit    func(*item) []*tree.Node
	extracts bool          // so its outputs are the members themselves
	manifest *manifestFile // nil for a run that keeps none
	queues   sync.Map      // with Dedupe: by content, the latest *turn

	progress sync.Mutex
	done     float64
}

// A manifestFile is where a run's manifest goes.
type manifestFile struct {
	name string // in the output folder, or "" if it lies elsewhere
	save func(write func(io.WriteSeeker) error) error
}

func newBatch(ctx context.Context, inputs []*tree.Node, dir string, options Options) (*batch, error) {
	var hostPaths []string
	for _, input := range inputs {
		hostPaths = append(hostPaths, input.Root().ProtectedPath())
	}
	b := &batch{Options: options, inputs: inputs, protected: hostfs.NewInputs(hostPaths...), history: new(history)}
	var err error
	if b.dir, err = hostfs.Open(dir); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(inputs, b.isOutputFolder) {
		b.dir.Close()
		return nil, fmt.Errorf("%s is an input, and inputs are never changed; name another output folder", names.Printable(dir))
	}
	b.ctx, b.stop = context.WithCancelCause(ctx)
	return b, nil
}

func (b *batch) close() {
	b.stop(nil)
	b.history.close()
	b.dir.Close()
}

func (b *batch) isOutputFolder(n *tree.Node) bool {
	return n.IsFolder() && hostfs.SameFile(n.ProtectedPath(), b.dir.Path(""))
}

// run visits everything. If spread is set, the members of the only input go straight into the output folder.
// After a run that stopped early, the manifest holds what was finished.
func (b *batch) run(spread bool) error {
	if b.manifest == nil {
		b.ledger.record = b.Record
		b.walk(spread)
		return context.Cause(b.ctx)
	}
	draft := newManifestDraft()
	defer draft.text.Close()
	b.ledger.record = func(asset *Asset) {
		b.Record(asset)
		b.history.claim(asset)
		draft.add(assetsKey, asset)
	}
	b.walk(spread)
	b.history.leftovers(func(asset *Asset) { draft.add(earlierKey, asset) }, b.dir.Has)
	return cmp.Or(context.Cause(b.ctx), b.manifest.save(draft.finish))
}

func (b *batch) walk(spread bool) {
	root := newFolder("")
	if b.manifest != nil && b.manifest.name != "" {
		root.take(b.manifest.name)
	}
	root.take(hostfs.ScratchName)
	top := &item{share: 1}
	tasks := b.tasks(top, b.inputs, root)
	var paths names.Set
	for _, it := range top.below {
		it.input, it.source = true, sourceOf(it.node)
		it.path = paths.Take(it.path)
		if spread {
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
	tasks := make([]tree.Task, len(nodes))
	shares := b.shares(nodes)
	named := make([]sync.WaitGroup, len(nodes))
	for i, rival := range rivals(siblings) {
		it := &item{
			node:      nodes[i],
			line:      new(line),
			siblings:  nodes,
			path:      siblings[i],
			source:    parent.source,
			stem:      &stem{in: in, name: b.stemName(nodes[i])},
			share:     parent.share * shares[i],
			allowance: parent.allowance,
		}
		if parent.path != "" {
			it.path = parent.path + "/" + it.path
		}
		if it.allowance == nil && !it.node.IsFolder() {
			it.allowance = newAllowance(it.node)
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
				it.node, it.stem, it.siblings, it.asset, it.below = nil, nil, nil, nil, nil // its parent still holds it
			},
		}
	}
	return tasks
}

func (b *batch) step(it *item) []tree.Task {
	defer b.ledger.settle(it)
	var members []*tree.Node
	if !b.Filter.Excludes(it.filtered()) && !b.isOutputFolder(it.node) {
		damage := b.salvage(it)
		it.asset = newAsset(it)
		it.fail(damage)
		if b.manifest != nil { // which alone shows labels, and a label may take reading many other files
			it.asset.Label = it.node.Label()
		}
		members = b.guardedVisit(it)
		b.settle(it)
	}
	if len(members) == 0 {
		b.advance(it, 1)
		return nil
	}
	return b.tasks(it, members, it.stem.folder())
}

func (b *batch) guardedVisit(it *item) []*tree.Node {
	var bug error
	defer func() { it.fail(bug) }()
	defer fault.Guard(&bug)
	return b.visit(it)
}

// settle completes the record of an item, or drops it.
func (b *batch) settle(it *item) {
	asset := it.asset
	if hostfs.Hopeless(asset.Err) {
		b.stop(asset.Err)
	}
	if asset.Err != nil {
		asset.Status, asset.Error = Failed, names.Printable(asset.Err.Error())
	}
	for i, warning := range asset.Warnings {
		asset.Warnings[i] = names.Printable(warning)
	}
	interrupted := errors.Is(asset.Err, context.Canceled) || errors.Is(asset.Err, context.DeadlineExceeded)
	nothingToReport := asset.Status == "" && len(asset.Warnings) == 0
	if nothingToReport || interrupted && len(asset.Outputs) == 0 {
		it.asset = nil
	} else if asset.Status == "" {
		asset.Status = Opened
	}
}
