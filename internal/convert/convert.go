package convert

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/export"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// ConvertOptions are those of Convert.
type ConvertOptions struct {
	Options
	Targets []string
	NoDig   bool
	// Build identifies the program, whose outputs a second run reuses only if it is the same.
	Build string
}

type converter struct {
	*batch
	targets []string
	build   string
	noDig   bool

	mu     sync.Mutex
	firsts map[string]*first // by Asset.work

	onSheets sync.Map // by path, the warnings of each model on a contact sheet that the run has yet to meet
}

// Convert writes every asset at every depth of the inputs to the targets, and a manifest, into dir.
func Convert(ctx context.Context, inputs []*tree.Node, dir string, options ConvertOptions) error {
	b, err := newBatch(ctx, inputs, dir, options.Options)
	if err != nil {
		return err
	}
	defer b.close()
	if err := b.recall(b.dir.Path(ManifestName)); err != nil {
		return err
	}
	c := &converter{batch: b, targets: slices.Sorted(slices.Values(options.Targets)), build: options.Build, noDig: options.NoDig}
	b.visit = c.visitAndDig
	b.manifest = &manifestFile{name: ManifestName, save: func(write func(io.WriteSeeker) error) error {
		_, err := b.dir.Write(hostfs.File{Name: ManifestName, Replace: hostfs.OnlyIf(true)}, write)
		return err
	}}
	return b.run(len(inputs) == 1 && merelyContainer(inputs[0]))
}

func (c *converter) visit(it *item) []*tree.Node {
	n, wanted := it.node, c.Filter.Includes(it.filtered())
	if n.IsFolder() {
		c.contactSheet(it)
		return it.members()
	}
	if !wanted && !n.IsContainer() && !n.MayHideFiles() || c.owner(it) != nil {
		return nil
	}
	it.fail(n.Err())
	f := n.Identify().Format
	if f == nil {
		it.asset.Status = plainStatus[n.Identify().ID()]
		it.fail(n.Identify().Err)
		it.fail(n.Verify(c.ctx))
		return nil
	}
	it.asset.Status = Identified
	var covered map[string]bool
	if wanted && (f.Parts != nil || f.Targets != nil || f.Everyday) {
		covered = c.convert(it)
	} else if wanted {
		it.fail(n.Verify(c.ctx))
	}
	c.contactSheet(it)
	if len(it.asset.Outputs) > 0 && it.asset.Status != Duplicate {
		it.asset.Status = Converted
	} else if len(it.asset.Outputs) == 0 && n.IsContainer() {
		it.asset.Status = Opened
	}
	c.creditSheet(it)
	if !n.IsContainer() {
		return nil
	}
	c.recordGuess(it)
	return slices.DeleteFunc(slices.Clone(it.members()), func(member *tree.Node) bool { return covered[member.Name()] })
}

// plainStatus is that of a file with no format. A section has none, and so is recorded only if it fails.
var plainStatus = map[string]Status{tree.Unknown: Unknown, tree.Empty: Identified}

// convert makes an item's outputs by the cheapest way, and returns the names of the members that they cover.
func (c *converter) convert(it *item) (covered map[string]bool) {
	n, asset := it.node, it.asset
	it.allowance.grant(n.Size())
	// Damage fails these two, and decoding then reports it with the field that it hits.
	if err := n.Load(); hostfs.Hopeless(err) {
		it.fail(err)
		return nil
	}
	asset.Hash, _ = hostfs.Hash(cancellable{c.ctx, n.Reader()})
	it.fail(n.Damage())
	asset.Forced = n.Identify().Chosen
	asset.Settings = n.Settings()
	asset.Recipe = c.recipe(n)
	if asset.Hash == "" || asset.Err != nil {
		return c.decode(it).covered
	}
	records := c.history.recordsOf(asset.Path)
	earlier := c.respected(asset, records)
	if err := c.checkEdits(asset, earlier); err != nil {
		it.fail(err)
		return coveredMembers(n)
	}
	if c.keepSharedEdit(it, earlier) {
		return coveredMembers(n)
	}
	it.deletedFrames = c.deletedFrames(asset, earlier)
	then := finishedAmong(records, asset)
	if c.Dedupe {
		return c.convertOnce(it, then)
	}
	if then != nil && c.keep(it, then) {
		return coveredMembers(n)
	}
	return c.decodeOrCopy(it)
}

func (c *converter) recipe(n *tree.Node) string {
	var part string
	if n.IsPart() {
		part = n.Name()
	}
	build := c.build
	if f := n.Identify().Format; f != nil {
		build += f.Revision
	}
	all := fmt.Sprint(build, c.targets, n.Settings(), n.Identify().Chosen, n.Tree().Config().Limits, part)
	return hostfs.HashText(all)[:16]
}

// keep takes over the outputs of an earlier run, if they are all there unedited and under the names that they would get now.
func (c *converter) keep(it *item, then *Asset) bool {
	for i, made := range then.Made {
		if c.dir.HashOf(then.Outputs[i]) != made.Hash || c.outputName(it, made) != then.Outputs[i] {
			return false
		}
		if len(c.targets) == 0 && made.Kind == media.KindMovie && export.IsOtherMovieDefault(made.Target) {
			return false
		}
	}
	asset := it.asset
	asset.Outputs = append(asset.Outputs, then.Outputs...)
	asset.Made = then.Made
	asset.UpToDate = true
	it.warn(then.Warnings...)
	return true
}

func (c *converter) decode(it *item) *rendering {
	r := &rendering{ctx: c.ctx, node: it.node, targets: c.targets, stem: it.stem, allowance: it.allowance,
		put:      func(made Made, write func(io.WriteSeeker) error) error { return c.write(it, made, write) },
		progress: func(done float64) { c.advance(it, done) },
	}
	if members, _ := it.node.Children(); len(members) > 0 { // its share of the bar goes to its members
		r.progress = func(float64) {}
	}
	it.fail(r.run())
	it.warn(r.warnings...)
	if !r.standalone {
		it.asset.Recipe = ""
	}
	return r
}
