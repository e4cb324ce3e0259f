package rebuild

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/spool"
	"github.com/trowel/trowel/internal/tree"
)

// A change is a file or folder that is edited, or holds something that is.
type change struct {
	Change
	node    *tree.Node
	edits   []format.Edit
	raw     *tree.Node
	encoded *spool.Spool
	below   []*change // for a container, its files, whatever folders lie between
}

// touch returns the change of a file that is edited.
func (j *job) touch(n *tree.Node) *change {
	c := j.changeOf(n)
	if len(c.From) == 0 {
		j.order = append(j.order, c)
	}
	return c
}

func (j *job) changeOf(n *tree.Node) *change {
	c := j.changes[n.Path()]
	if c != nil {
		return c
	}
	c = &change{Change: Change{Path: n.Path(), Format: n.Identify().ID(), OldSize: n.Size()}, node: n}
	j.changes[n.Path()] = c
	if n.Parent() != nil {
		j.changeOf(n.Parent())
	}
	if holder := container(n); holder != nil && !n.IsFolder() {
		j.changes[holder.Path()].below = append(j.changes[holder.Path()].below, c)
	}
	return c
}

// container returns the nearest file above n, or nil.
func container(n *tree.Node) *tree.Node {
	for n = n.Parent(); n != nil && n.IsFolder(); {
		n = n.Parent()
	}
	return n
}

// refuse records err, and reports whether there is one.
func (c *change) refuse(err error) bool {
	c.Err = fault.Join(c.Err, err)
	return err != nil
}

// count adds a finished file to the size, which for a disc is that of its sheet and tracks.
func (c *change) count(out io.Seeker) error {
	size, err := out.Seek(0, io.SeekEnd)
	c.Size += size
	return err
}

func (c *change) addEdit(edit format.Edit) {
	if slices.ContainsFunc(c.edits, func(e format.Edit) bool { return e.Part == edit.Part }) {
		c.refuse(fmt.Errorf("it is edited twice, in %s; undo one of the edits", strings.Join(c.From, " and ")))
	}
	c.edits = append(c.edits, edit)
}

// rebuildable refuses a file that lies in any container that cannot be written.
func rebuildable(c *change) error {
	if c.raw != nil && len(c.edits)+len(c.below) > 0 {
		return fmt.Errorf("both its copy and what was made of it are edited; undo one of the edits")
	}
	for holder := container(c.node); holder != nil; holder = container(holder) {
		f := holder.Identify().Format
		hasWriter := f.Unzips || f.Rebuild != nil
		becomesSeveralFiles := f.Unzips || f.RebuiltAs != ""
		if !hasWriter || becomesSeveralFiles && !loose(holder) {
			return fault.Unsupported("it lies in %s, and Trowel cannot rebuild the format %s there", holder.Path(), f.ID)
		}
	}
	return nil
}

// loose reports whether a file comes out as a file of the host.
func loose(n *tree.Node) bool {
	holder := container(n)
	return holder == nil || holder.Identify().Format.Unzips && loose(holder)
}
