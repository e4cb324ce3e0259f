package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/tree"
)

// write makes one output of an item. A file that is in the way costs only that output.
func (b *batch) write(it *item, made Made, write func(io.WriteSeeker) error) (err error) {
	file := hostfs.File{Name: b.outputName(it, made)}
	if made.Target == Copied {
		file.ModTime = it.node.ModTime()
	}
	file.Replace = func(hash string) error { return b.mayReplace(it, file.Name, hash) }

	if hash, deleted := it.deletedFrames[file.Name]; deleted {
		made.Hash = hash
		it.keepEdit("a deleted frame stays deleted; --force writes it again")
	} else {
		made.Hash, err = b.dir.Write(file, write)
	}
	if edited, isEdited := errors.AsType[editedSince](err); isEdited && edited.isOf(it, made) {
		it.keepEdit("an edited output is kept; --force discards the edit")
		err = nil
	}

	switch {
	case errors.Is(err, hostfs.ErrExists) || errors.Is(err, errIsInput):
		it.fail(err)
	case err != nil:
		return err
	default:
		it.asset.Outputs = append(it.asset.Outputs, file.Name)
		it.asset.Made = append(it.asset.Made, made)
	}
	return nil
}

// mayReplace decides about a file with other content, and this hash, that has the name of an output.
func (b *batch) mayReplace(it *item, output, hash string) error {
	then, madeHash := b.history.makerOf(output, it.asset)
	switch {
	case b.isInput(output, then != nil):
		return errIsInput
	case b.Force:
		return nil
	case then == nil || hash == "":
		return hostfs.ErrExists
	case !then.fromSourceOf(it.asset):
		return otherSource{then.Path}
	case hash != madeHash:
		return editedSince{then}
	}
	return nil
}

// isInput allows for an output folder that lies in an input, as in "convert . -o out". What earlier runs made there is no input.
func (b *batch) isInput(output string, madeEarlier bool) bool {
	if madeEarlier {
		return b.protected.HoldBelow(b.dir.Path(""), b.dir.Path(output))
	}
	return b.protected.Hold(b.dir.Path(output))
}

// editedSince says that the user has changed an output since the run that left this record.
type editedSince struct{ record *Asset }

func (editedSince) Is(target error) bool { return target == hostfs.ErrExists }

func (editedSince) Error() string { return hostfs.ErrExists.Error() }

// isOf reports whether the edit was made to the output of this very file, with the bytes that it has now.
func (e editedSince) isOf(it *item, made Made) bool {
	return belowInput(e.record.Path) == it.filtered() && e.record.Hash == cmp.Or(it.asset.Hash, made.Hash)
}

// otherSource says that an output's name belongs to what another input gave.
type otherSource struct{ path string }

func (otherSource) Is(target error) bool { return target == hostfs.ErrExists }

func (e otherSource) Error() string {
	return fmt.Sprintf("was made from another source, as %s; convert each source into a folder of its own, or --force replaces it", e.path)
}

var errIsInput = errors.New("is an input, and inputs are never changed")

// copyBytes writes a node's own bytes, and stops when ctx ends.
func copyBytes(ctx context.Context, n *tree.Node) func(io.WriteSeeker) error {
	return func(w io.WriteSeeker) error {
		if err := n.Err(); err != nil {
			return err
		}
		return hostfs.Copy(w, cancellable{ctx, n.Reader()})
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
