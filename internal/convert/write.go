package convert

import (
	"context"
	"errors"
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
	file.Replace = func(hash string) error {
		if slices.ContainsFunc(b.inputs, func(n *tree.Node) bool { return tree.Within(n.Root().HostPath(), b.dir.Path(file.Name)) }) {
			return errIsInput
		}
		return hostfs.OnlyIf(b.Force || b.history.wrote(file.Name, hash))(hash)
	}
	made.Hash, err = b.dir.Write(file, write)
	if errors.Is(err, hostfs.ErrExists) || errors.Is(err, errIsInput) {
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
