package convert

import (
	"cmp"
	"context"
	"io"
	"path/filepath"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/tree"
)

// ExtractOptions are those of Extract.
type ExtractOptions struct {
	Options
	// Recursive opens members that are merely containers, in place of writing them.
	Recursive bool
	// Manifest is the path of a manifest to write, or "" for none. Dedupe always writes one, by default in dir.
	Manifest string
}

// Extract writes the members of each input into dir as they are. A member that is cut short is reported and not written.
// One that fails a checksum, or unpacks only in part, is reported and written.
func Extract(ctx context.Context, inputs []*tree.Node, dir string, options ExtractOptions) error {
	b, err := newBatch(ctx, inputs, dir, options.Options)
	if err != nil {
		return err
	}
	defer b.close()
	if options.Dedupe && options.Manifest == "" {
		options.Manifest = filepath.Join(dir, ManifestName)
	}
	if options.Manifest != "" {
		if err = b.recall(options.Manifest); err != nil {
			return err
		}
		b.manifest = &manifestFile{save: func(write func(io.WriteSeeker) error) error {
			return hostfs.WriteFile(options.Manifest, true, write)
		}}
		if hostfs.SameFile(dir, filepath.Dir(options.Manifest)) {
			b.manifest.name = filepath.Base(options.Manifest)
		}
	}
	b.extracts = true
	b.visit = func(it *item) []*tree.Node { return b.extract(it, options.Recursive) }
	return b.run(len(inputs) == 1 && inputs[0].IsContainer())
}

func (b *batch) extract(it *item, recursive bool) []*tree.Node {
	n := it.node
	if n.IsFolder() {
		members := it.members()
		if len(members) == 0 && !it.input && !b.ByType && b.Filter.Includes(it.filtered()) {
			it.fail(b.dir.Mkdir(it.stem.folder().path))
		}
		return members
	}
	nested := recursive && merelyContainer(n)
	mayBePiece := nested || (recursive || it.input) && !n.IsContainer()
	if mayBePiece {
		if owner := n.Owner(); owner != nil && merelyContainer(owner) && b.owner(it) != nil {
			return nil
		}
	}
	if nested || it.input && n.IsContainer() {
		it.asset.Status = Opened
		it.fail(n.Err())
		it.fail(n.Verify(b.ctx))
		b.recordGuess(it)
		// A nested container that gives nothing is written as it is, so that nothing is lost.
		if members := it.members(); len(members) > 0 || it.input {
			return members
		}
	}
	switch {
	case n.IsPart():
		it.fail(fault.Unsupported("a part has no bytes of its own; convert it instead"))
	case it.input && n.HostPath() != "":
		it.fail(cmp.Or(n.Identify().Err, fault.Unsupported("its format is %s, which has no members to extract", it.asset.Format)))
	case !b.Filter.Includes(it.filtered()):
		if recursive && n.MayHideFiles() {
			it.fail(n.Identify().Err)
		}
	case b.Dedupe:
		b.extractOnce(it)
	default:
		b.copyOut(it)
	}
	return nil
}

func (b *batch) copyOut(it *item) {
	made := Made{Target: Copied}
	if b.ByType { // a piece stays with its owner, which needs it beside itself
		made.Kind = kindOf(cmp.Or(it.node.Owner(), it.node))
	}
	it.asset.Status = Extracted
	it.fail(b.write(it, made, copyBytes(b.ctx, it.node)))
	it.fail(it.node.Damage())
	if len(it.asset.Made) > 0 {
		it.asset.Hash = it.asset.Made[0].Hash
	}
}

// merelyContainer reports whether n is a folder, or an archive with no media of its own.
func merelyContainer(n *tree.Node) bool {
	if n.IsFolder() {
		return true
	}
	if !n.IsArchive() {
		return false
	}
	parts, _ := n.Parts(n.Source()) // of some formats only a few archives have any
	return len(parts) == 0
}
