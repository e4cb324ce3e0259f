package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/tree"
)

// write makes one output of an item. A file that is in the way costs only that output.
func (b *batch) write(it *item, made Made, write func(io.WriteSeeker) error) (err error) {
	file := hostfs.File{Name: b.outputName(it, made)}
	if made.Target == Copied {
		file.ModTime = it.node.ModTime()
	}
	var edited *Asset // the record under which the file in the way was made, if the user has changed it since
	file.Replace = func(hash string) error {
		if slices.ContainsFunc(b.inputs, func(n *tree.Node) bool { return hostfs.Within(n.Root().HostPath(), b.dir.Path(file.Name)) }) {
			return errIsInput
		}
		then, madeHash := b.history.makerOf(file.Name, it.asset)
		switch {
		case b.Force:
			return nil
		case then == nil || hash == "":
			return hostfs.ErrExists
		case !then.fromSourceOf(it.asset):
			return otherSource{then.Path}
		case hash != madeHash:
			edited = then
			return hostfs.ErrExists
		}
		return nil
	}
	if hash, deleted := it.deletedFrames[file.Name]; deleted {
		made.Hash, it.keptEdit = hash, true
		it.asset.Warnings = append(it.asset.Warnings, "a deleted frame stays deleted; --force writes it again")
	} else {
		made.Hash, err = b.dir.Write(file, write)
	}
	if edited != nil && belowInput(edited.Path) == it.filtered() && edited.Hash == cmp.Or(it.asset.Hash, made.Hash) {
		it.keptEdit, err = true, nil
		it.asset.Warnings = append(it.asset.Warnings, "an edited output is kept; --force discards the edit")
	}
	if errors.Is(err, hostfs.ErrExists) || errors.Is(err, errIsInput) {
		it.fail(err)
		return nil
	} else if err == nil {
		it.asset.Outputs, it.asset.Made = append(it.asset.Outputs, file.Name), append(it.asset.Made, made)
	}
	return err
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
