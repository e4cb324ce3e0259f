package convert

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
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
	firsts map[string]*first // by content and recipe

	onSheets sync.Map // by path, the warnings of each model on a contact sheet that the run has yet to meet
}

// A first is the one of several identical files that gets decoded.
type first struct {
	done   chan struct{}
	asset  *Asset // nil if its outputs cannot serve the others
	weight int64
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
	return b.run(len(inputs) == 1 && merelyContainer(inputs[0]), []string{ManifestName}, func(write func(io.WriteSeeker) error) error {
		_, err := b.dir.Write(hostfs.File{Name: ManifestName, Replace: hostfs.OnlyIf(true)}, write)
		return err
	})
}

func (c *converter) visit(it *item) []*tree.Node {
	n, wanted := it.node, c.Filter.Includes(it.filtered())
	if n.IsFolder() {
		c.contactSheet(it)
		return it.members()
	}
	if !wanted && !n.IsContainer() || c.owner(it) != nil {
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
	asset.Forced, asset.Settings, asset.Recipe = n.Identify().Chosen, n.Settings(), c.recipe(n)
	if asset.Hash == "" || asset.Err != nil {
		return c.decode(it).covered
	}
	earlier := c.earlier(asset)
	if err := c.checkEdits(asset, earlier); err != nil {
		it.fail(err)
		return coveredMembers(n)
	}
	if c.keepSharedEdit(it, earlier) {
		return coveredMembers(n)
	}
	it.deletedFrames = c.deletedFrames(asset, earlier)
	then := c.history.finished(asset)
	if c.Dedupe {
		return c.convertOnce(it, then)
	}
	if then != nil && c.keep(it, then) {
		return coveredMembers(n)
	}
	mine := &first{done: make(chan struct{})}
	if other := c.firstOf(asset.Hash+asset.Format+asset.Recipe, mine); other != mine {
		<-other.done
		if c.copyOutputs(it, other) {
			return coveredMembers(n)
		}
	}
	defer close(mine.done)
	result := c.decode(it)
	if asset.Err == nil && !it.keptEdit && result.anonymous && !n.Identify().Format.Everyday {
		mine.asset, mine.weight = asset.snapshot(), result.weight
	}
	return result.covered
}

// firstOf returns the first to come with a key. It forgets now and then, which bounds its memory and costs only time.
func (c *converter) firstOf(key string, mine *first) *first {
	const remembered = 4096
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.firsts[key] == nil {
		if len(c.firsts)%remembered == 0 {
			c.firsts = make(map[string]*first)
		}
		c.firsts[key] = mine
	}
	return c.firsts[key]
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
	hash, _ := hostfs.Hash(strings.NewReader(fmt.Sprint(build, c.targets, n.Settings(), n.Identify().Chosen, n.Tree().Config().Limits, part)))
	return hash[:16]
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
	asset.Outputs, asset.Made, asset.UpToDate = append(asset.Outputs, then.Outputs...), then.Made, true
	asset.Warnings = append(asset.Warnings, then.Warnings...)
	return true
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
