package rebuild

import (
	"context"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/spool"
	"github.com/trowel/trowel/internal/tree"
)

// A job is one writing of an output.
type job struct {
	Options
	ctx      context.Context
	root     *tree.Node // the file or folder on the host that the output stands for
	settings format.Settings
	out      string
	inputs   []string // on the host
	leftOut  string   // a folder on the host that is no part of the source, though it may lie in it

	changes  map[string]*change // by path
	order    []*change          // those with edits
	replaced map[string]bool    // the paths of companions that their owners have written anew
	stage    *stage
	report   format.Report
	result   Result
}

func newJob(ctx context.Context, source *tree.Node, out string, options Options) *job {
	j := &job{Options: options, ctx: ctx, root: source, settings: source.Settings(), out: out, changes: make(map[string]*change), replaced: make(map[string]bool)}
	for j.root.Parent() != nil {
		j.root = j.root.Parent()
	}
	j.inputs = []string{j.root.HostPath()}
	for _, track := range pieces(j.root) {
		j.inputs = append(j.inputs, track.HostPath())
	}
	return j
}

type piece interface {
	HostPath() string
	Size() int64
}

// pieces returns the files that belong to one, as tracks do to a cue sheet.
func pieces(n *tree.Node) (all []piece) {
	if f := n.Identify().Format; f != nil && f.Claims != nil {
		for _, place := range f.Claims.Files(n.Source()) {
			all = append(all, place.(piece)) // the tree's places are nodes
		}
	}
	return all
}

func (j *job) close() {
	for _, c := range j.order {
		if c.encoded != nil {
			c.encoded.Close()
		}
	}
	j.stage.discard()
}

// run encodes every edit first, so that all refusals are known before a disc is copied.
func (j *job) run() (*Result, error) {
	var encoding errgroup.Group
	encoding.SetLimit(runtime.GOMAXPROCS(0))
	for _, c := range j.order {
		c.refuse(rebuildable(c))
		if c.Err == nil && c.raw == nil {
			encoding.Go(func() error { c.refuse(j.encode(c)); return nil })
		}
	}
	encoding.Wait()
	if err := j.ctx.Err(); err != nil {
		return nil, err
	}
	var refusals []error
	for _, c := range j.order {
		if c.Err != nil {
			c.Err = c.node.Fail(c.Err)
			j.result.Changes, refusals = append(j.result.Changes, &c.Change), append(refusals, c.Err)
		}
	}
	if refusals != nil {
		return j.finish(fault.Join(refusals...))
	}
	return j.finish(j.placeRoot())
}

func (j *job) finish(err error) (*Result, error) {
	if err == nil {
		j.result.Outputs, err = j.stage.commit(j.Force)
	}
	j.result.Warnings = j.report.Warnings
	return &j.result, err
}

// spoolEarly is the size from which an encoded file waits on disk, so that thousands of edits take little memory.
const spoolEarly = 1 << 20

func (j *job) encode(c *change) error {
	c.encoded = new(spool.Spool)
	slices.SortStableFunc(c.edits, func(a, b format.Edit) int { return a.Part - b.Part })
	f := c.node.Identify().Format
	err := j.write(c, f, c.node.Source(), c.encoded, func(w *format.Writing) error { return encodeEdits(w, f, c.edits) })
	if err == nil && c.encoded.Size() > spoolEarly {
		err = c.encoded.Spill()
	}
	return err
}

// write runs one of a format's writers, and keeps its report.
func (j *job) write(c *change, f *format.Format, original *format.Source, out io.WriteSeeker, writer func(*format.Writing) error) (err error) {
	defer fault.Guard(&err)
	w := format.NewWriting(j.ctx, f, out, format.Settings{})
	w.Original, w.Name, w.Limits, w.Around, w.Report = original, c.node.Name(), c.node.Tree().Config().Limits, c.node.Source().Around, c.Report
	for key, value := range c.node.Settings() {
		if _, overruled := j.settings[strings.TrimPrefix(key, f.ID+".")]; !overruled {
			w.Settings[key] = value
		}
	}
	maps.Copy(w.Settings, j.settings)
	for _, option := range f.Options {
		if _, err := j.settings.Value(f.ID, option); err != nil {
			return fmt.Errorf("for %s, %w", f.ID, err)
		}
	}
	err = writer(w)
	c.Report = w.Report
	return fault.Join(j.ctx.Err(), err)
}

// produce writes a file's new bytes. adjust, if not nil, completes the Writing of a container.
func (j *job) produce(c *change, out io.WriteSeeker, adjust func(*format.Writing)) (err error) {
	src, f := c.node.Source(), c.node.Identify().Format
	if c.raw != nil {
		src = c.raw.Source()
		if c.raw.Err() != nil {
			return c.raw.Fail(c.raw.Err())
		}
	} else if c.encoded != nil {
		src = src.View(c.encoded, c.encoded.Size())
	}
	if len(c.below) == 0 && (adjust == nil || c.raw != nil) {
		err = j.copy(out, src, src.Size())
	} else {
		changed := make(map[int]format.Member)
		for _, member := range c.below {
			var content spool.Spool
			defer content.Close()
			data, err := j.member(member, &content)
			if err != nil {
				return err
			} else if !holds(member.node, data) {
				changed[member.node.Index()] = data
			}
		}
		err = j.write(c, f, src, out, func(w *format.Writing) error {
			if adjust != nil {
				adjust(w)
			}
			return f.Rebuild(w, changed)
		})
	}
	if err == nil {
		err = c.count(out)
	}
	c.Err = c.node.Fail(err)
	j.result.Changes = append(j.result.Changes, &c.Change)
	return c.Err
}

func (j *job) member(c *change, content *spool.Spool) (format.Member, error) {
	if c.encoded != nil && len(c.below) == 0 {
		content, c.Size = c.encoded, c.encoded.Size()
		j.result.Changes = append(j.result.Changes, &c.Change)
	} else if err := j.produce(c, content, nil); err != nil {
		return format.Member{}, err
	}
	return format.Member{Path: strings.Split(strings.TrimPrefix(c.Path, container(c.node).Path()+"/"), "/"), Size: c.Size, ModTime: c.node.ModTime(),
		Open: func() (io.ReaderAt, error) { return io.NewSectionReader(content, 0, c.Size), nil }}, nil
}

// holds reports whether a file has these very bytes, so that its container may stay as it is.
func holds(n *tree.Node, data format.Member) bool {
	if n.Size() != data.Size || n.Err() != nil {
		return false
	}
	content, _ := data.Open() // a spool is open already
	then, err := hostfs.Hash(n.Reader())
	now, err2 := hostfs.Hash(io.NewSectionReader(content, 0, data.Size))
	return err == nil && err2 == nil && then == now
}

func (j *job) copy(to io.Writer, from io.ReaderAt, size int64) error {
	return (&format.Writing{Context: j.ctx}).Copy(to, from, 0, size)
}
