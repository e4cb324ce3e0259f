// Package compare lists what was added, removed and changed between two files or games, at any depth.
package compare

import (
	"bytes"
	"context"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/tree"
)

// The kinds of difference.
const (
	Added   = "added"
	Removed = "removed"
	Changed = "changed"
)

// A Difference is one file or part that is not the same on both sides.
type Difference struct {
	Path   string
	Change string
	Format string
	Part   bool
	Facts  []Fact
	// FirstByte is where a changed file's bytes first differ, or -1. Bytes counts those that do, in a file that keeps its size.
	FirstByte, Bytes int64
}

// A Fact has nil on the side that lacks it.
type Fact struct {
	Key      string
	Old, New any
}

// Result is the outcome of Run.
type Result struct {
	Differences []Difference
	Warnings    []string
	// Errs has an error for each file that could not be compared whole.
	Errs []error
}

// pieceSize is how much of each file is read at a time.
const pieceSize = 1 << 20

type comparison struct {
	Result
	ctx     context.Context
	filter  tree.Filter
	buffers [2][]byte
}

// Run compares two nodes. Of two discs, archives or folders it compares what they hold, so their formats may differ.
func Run(ctx context.Context, old, now *tree.Node, filter tree.Filter) (*Result, error) {
	c := &comparison{ctx: ctx, filter: filter, buffers: [2][]byte{make([]byte, pieceSize), make([]byte, pieceSize)}}
	var err error
	if old.IsDisc() {
		now, err = counterpart(old, now)
	} else if now.IsDisc() {
		old, err = counterpart(now, old)
	}
	switch {
	case err != nil:
		return nil, err
	case old.IsPart() && now.IsPart():
		c.parts(old, now, "")
	case old.IsPart() || now.IsPart():
		return nil, fault.Unsupported("one of %s and %s is a part of a file, and the other is not", old.Path(), now.Path())
	case holdsFiles(old) && holdsFiles(now):
		c.children(old, now, "")
		c.warnOfOtherBytes(old, now)
	case old.IsFolder() && !now.IsContainer() || now.IsFolder() && !old.IsContainer():
		return nil, fault.Unsupported("one of %s and %s is a folder, and the other holds no files", old.Path(), now.Path())
	default:
		c.pair(old, now, "")
	}
	return &c.Result, ctx.Err()
}

// counterpart returns what a disc is compared with: the one disc that a folder or an archive holds, or else that itself.
func counterpart(disc, other *tree.Node) (*tree.Node, error) {
	if other.IsDisc() || !holdsFiles(other) {
		return other, nil
	}
	own, _ := disc.Children() // comparing them reports the errors
	others, _ := other.Children()
	// The disc's own files may include an image, so a name or two in common, such as ReadMe, decide nothing.
	if partners, _ := pairByName(own, others); 2*len(partners) > len(own) {
		return other, nil
	}
	if discs := other.DiscsBelow(); len(discs) == 1 {
		return discs[0], nil
	}
	for _, child := range others {
		if child.MayHideFiles() && hasDiscEnding(child) {
			return nil, child.Fail(child.Identify().Err)
		}
	}
	return other, nil
}

func hasDiscEnding(n *tree.Node) bool {
	isNamedFor := func(f *format.Format) bool { return f.IsDisc() && n.Source().HasEnding(f.Endings...) }
	return slices.ContainsFunc(n.Tree().Config().Formats, isNamedFor)
}

func holdsFiles(n *tree.Node) bool {
	return n.IsFolder() || n.IsArchive()
}

// warnOfOtherBytes tells of two archives of one format that hold the same files, but differ in their order, dates or packing.
func (c *comparison) warnOfOtherBytes(old, now *tree.Node) {
	if len(c.Differences)+len(c.Errs) > 0 || old.IsFolder() || old.Identify().ID() != now.Identify().ID() || old.Pieces() != nil {
		return
	}
	if first, _ := c.bytes(old, now); first >= 0 {
		c.Warnings = append(c.Warnings, "the files that were compared are the same, but the two that hold them are not, byte for byte")
	}
}

func (c *comparison) fail(n *tree.Node, err error) {
	if err != nil {
		c.Errs = append(c.Errs, n.Fail(err))
	}
}

// pair compares two things of one name.
func (c *comparison) pair(old, now *tree.Node, at string) {
	defer old.Release()
	defer now.Release()
	anyFolder := old.IsFolder() || now.IsFolder()
	containers := old.IsContainer() && now.IsContainer()
	wanted := at == "" || c.filter.Includes(at)
	switch {
	case anyFolder && containers: // extract may have made a folder of an archive
		c.children(old, now, at)
		return
	case anyFolder:
		c.alone(old, at, Removed)
		c.alone(now, at, Added)
		return
	case !wanted && !containers && !old.MayHideFiles() && !now.MayHideFiles():
		return
	}
	first, count := c.bytes(old, now)
	differs := first >= 0
	if differs && wanted {
		facts := changedFacts(factsOf(old), factsOf(now))
		d := Difference{Path: at, Change: Changed, Format: now.Identify().ID(), Facts: facts, FirstByte: first, Bytes: count}
		c.Differences = append(c.Differences, d)
		c.parts(old, now, at)
	}
	if containers && (differs || old.Pieces() != nil) { // a cue sheet stays the same when its tracks change
		c.children(old, now, at)
	}
}

// bytes returns the FirstByte and the Bytes of a Difference.
// first is -1 for files that are the same, or that cannot be read as far as any difference.
func (c *comparison) bytes(old, now *tree.Node) (first, count int64) {
	first = -1
	defer func() {
		c.fail(old, fault.Join(old.Err(), old.Damage()))
		c.fail(now, fault.Join(now.Err(), now.Damage()))
	}()
	shared, sameSize := min(old.Size(), now.Size()), old.Size() == now.Size()
	for at := int64(0); at < shared && c.ctx.Err() == nil; at += pieceSize {
		size := min(shared-at, pieceSize)
		a, b := c.buffers[0][:size], c.buffers[1][:size]
		oldErr := binio.ReadFull(old.Reader(), a, at)
		nowErr := binio.ReadFull(now.Reader(), b, at)
		if oldErr != nil || nowErr != nil {
			c.fail(old, oldErr)
			c.fail(now, nowErr)
			return first, 0
		}
		if bytes.Equal(a, b) {
			continue
		}
		for i := range a {
			if a[i] != b[i] {
				count++
				if first < 0 {
					first = at + int64(i)
				}
			}
		}
		if !sameSize {
			return first, 0
		}
	}
	if !sameSize {
		return shared, 0
	}
	return first, count
}

func factsOf(n *tree.Node) format.Facts {
	facts := format.Facts{}
	description, _ := n.Describe() // the bytes differ in any case
	maps.Copy(facts, description.Facts)
	facts["size"], facts["format"] = n.Size(), n.Identify().ID()
	return facts
}

func changedFacts(old, now format.Facts) (changed []Fact) {
	keys := slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(now)))
	slices.Sort(keys)
	if old["format"] != now["format"] { // whose facts have nothing to do with each other
		keys = []string{"format", "size"}
	}
	for _, key := range slices.Compact(keys) {
		if !reflect.DeepEqual(old[key], now[key]) {
			changed = append(changed, Fact{key, old[key], now[key]})
		}
	}
	return changed
}

// children compares what two folders or containers hold. What could not be listed may be there all the same, so it is no difference.
func (c *comparison) children(old, now *tree.Node, at string) {
	olds, oldErr := old.Children()
	nows, nowErr := now.Children()
	c.fail(old, oldErr)
	c.fail(now, nowErr)
	c.Warnings = append(c.Warnings, old.LeftOutWarnings()...)
	c.Warnings = append(c.Warnings, now.LeftOutWarnings()...)
	partners, taken := pairByName(olds, nows)
	for _, o := range olds {
		switch n, at := partners[o], path.Join(at, o.Name()); {
		case c.ctx.Err() != nil || c.filter.Excludes(at):
		case n == nil && nowErr == nil:
			c.alone(o, at, Removed)
		case n != nil:
			c.pair(o, n, at)
		}
	}
	for _, n := range nows {
		if !taken[n] && oldErr == nil {
			c.alone(n, path.Join(at, n.Name()), Added)
		}
	}
}

// pairByName pairs files of the same name, and then those that are left by name in any letter case.
// partners is by the old files, and taken holds the new ones that have a partner.
func pairByName(olds, nows []*tree.Node) (partners map[*tree.Node]*tree.Node, taken map[*tree.Node]bool) {
	partners, taken = map[*tree.Node]*tree.Node{}, map[*tree.Node]bool{}
	for _, key := range []func(*tree.Node) string{(*tree.Node).Name, looseName} {
		free := map[string]*tree.Node{}
		for _, n := range slices.Backward(nows) {
			if !taken[n] {
				free[key(n)] = n
			}
		}
		for _, o := range olds {
			if n := free[key(o)]; n != nil && partners[o] == nil && !taken[n] {
				partners[o], taken[n] = n, true
			}
		}
	}
	return partners, taken
}

// looseName undoes what extract does to make a name safe, so that a disc can be compared with its folder.
func looseName(n *tree.Node) string {
	if n.InFileSystem() {
		return names.Fold(names.FromHost(n.OwnName()))
	}
	return names.Fold(n.OwnName())
}

// alone lists a file that one side lacks, or the files of such a folder.
func (c *comparison) alone(n *tree.Node, at, change string) {
	if c.ctx.Err() != nil || c.filter.Excludes(at) {
		return
	}
	defer n.Release()
	var children []*tree.Node
	if n.IsFolder() {
		var err error
		children, err = n.Children()
		c.fail(n, err)
	}
	for _, child := range children {
		c.alone(child, path.Join(at, child.Name()), change)
	}
	if len(children) > 0 || !c.filter.Includes(at) {
		return
	}
	d := Difference{Path: at, Change: change, Format: n.Identify().ID(), FirstByte: -1}
	if !n.IsFolder() && change == Added {
		d.Facts = []Fact{{Key: "size", New: n.Size()}}
	} else if !n.IsFolder() {
		d.Facts = []Fact{{Key: "size", Old: n.Size()}}
	}
	c.Differences = append(c.Differences, d)
}
