package edit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/tree"
)

// A batch is requests that are carried out together, so that each container is written once.
type batch struct {
	ctx      context.Context
	byPath   map[string]*step
	asked    []*step // those that requests name, in their order
	settings format.Settings
	changes  []Change
}

// A step is a file or folder that a batch changes, or that holds something which it does.
type step struct {
	Change
	node    *tree.Node // nil for what is added
	name    string
	request *Request // nil where only something below changes
	content *format.Member
	extras  []format.Extra
	below   []*step
}

// Apply returns the Set with more edits, which must not overlap. If any cannot be made, the error is Refusals.
func (s Set) Apply(ctx context.Context, requests []Request) (Set, error) {
	if len(requests) == 0 {
		return s, nil
	}
	b := &batch{ctx: ctx, byPath: make(map[string]*step), settings: format.Settings{}}
	s.inputs = slices.Clone(s.inputs) // the earlier Set has them too
	for _, request := range requests {
		b.take(request)
		maps.Copy(b.settings, request.Settings)
		s.inputs = append(s.inputs, inputsOf(request)...)
	}
	if err := b.encodeAll(); err != nil {
		return Set{}, err
	}
	if err := b.placeExtras(&s); err != nil {
		return Set{}, err
	}
	root := b.byPath[s.edited.Path()]
	overlay, err := b.settle(root)
	if err != nil {
		return Set{}, err
	}
	s.edited = s.original.Overlaid(overlay)
	s.changes = merged(s.changes, b.changes)
	return s, nil
}

func inputsOf(request Request) (paths []string) {
	if request.Raw != nil {
		paths = append(paths, request.Raw.Root().ProtectedPath())
	}
	for _, edit := range request.Parts {
		for _, file := range edit.Files {
			paths = append(paths, file.HostPath)
		}
	}
	return paths
}

func (b *batch) take(request Request) *step {
	st := b.stepOf(request.File)
	for _, name := range request.NewPath {
		st = b.newStep(st, name)
	}
	st.From = append(st.From, request.From...)
	if st.request == nil {
		st.request, st.Action, st.Err = &request, request.Action, request.Err
		b.asked = append(b.asked, st)
		return st
	}
	st.Err = fault.Join(st.Err, request.Err)
	if st.Err == nil && clash(st.request.Parts, request.Parts) {
		st.Err = fmt.Errorf("it is edited twice, in %s; undo one of the edits", strings.Join(st.From, " and "))
	}
	st.request.Parts = slices.Concat(st.request.Parts, request.Parts)
	return st
}

// clash reports whether two requests for one file change the same part. One without parts changes them all.
func clash(earlier, later []format.Edit) bool {
	isEarlier := func(edit format.Edit) bool {
		return slices.ContainsFunc(earlier, func(e format.Edit) bool { return e.Part == edit.Part })
	}
	return len(earlier) == 0 || len(later) == 0 || slices.ContainsFunc(later, isEarlier)
}

func (b *batch) stepOf(n *tree.Node) *step {
	if st := b.byPath[n.Path()]; st != nil {
		return st
	}
	st := &step{node: n, name: n.Name()}
	st.Change = Change{Path: n.Path(), Format: n.Identify().ID(), Action: Replace, OldSize: n.Base().Size()}
	b.byPath[n.Path()] = st
	if n.Parent() != nil {
		parent := b.stepOf(n.Parent())
		parent.below = append(parent.below, st)
	}
	return st
}

// newStep returns the step of a new file or folder. Names that fold alike are one, as they are to a game.
func (b *batch) newStep(in *step, name string) *step {
	key := in.Path + "\x00" + names.Fold(name)
	if b.byPath[key] == nil {
		b.byPath[key] = &step{Change: Change{Path: in.Path + "/" + names.InTree(name), Format: tree.Folder, Action: Add}, name: name}
		in.below = append(in.below, b.byPath[key])
	}
	return b.byPath[key]
}

// encodeAll gives every step its bytes, so that all refusals are known before any container is written.
func (b *batch) encodeAll() error {
	var encoding errgroup.Group
	encoding.SetLimit(runtime.GOMAXPROCS(0))
	for _, st := range b.asked {
		if st.Err == nil {
			st.Err = st.check()
		}
		if st.Err == nil && st.Action != Remove {
			encoding.Go(func() error {
				st.Err = b.encode(st)
				return nil
			})
		}
	}
	encoding.Wait()
	if err := b.ctx.Err(); err != nil {
		return err
	}
	var refused Refusals
	for _, st := range b.asked {
		if st.Err != nil {
			refused = append(refused, st.refusal(st.Err))
		}
	}
	if refused != nil {
		return refused
	}
	return nil
}

func (st *step) refusal(err error) Change {
	change := st.Change
	change.Err = fmt.Errorf("%s: %w", st.Path, err)
	return change
}

// check refuses a step that overlaps another, or that lies in any container that cannot be written.
func (st *step) check() error {
	r := st.request
	if len(st.below) > 0 && (r.Action == Remove || r.Raw != nil && !r.Raw.IsFolder()) {
		return errors.New("both it and what it holds are edited; undo one of the edits")
	}
	holder := r.File.Container()
	if r.Action == Add && !r.File.IsFolder() {
		holder = r.File
	}
	for ; holder != nil; holder = holder.Container() {
		f := holder.Identify().Format
		severalFiles := f.Write.Shape == format.Sheet || f.Write.Shape == format.Folder
		writable := f.Write.Container != nil || f.Write.Shape == format.Folder
		if !writable || severalFiles && !isLoose(holder) {
			return fault.Unsupported("it lies in %s, and Trowel cannot rebuild the format %s there", holder.Path(), f.ID)
		}
	}
	return nil
}

func (b *batch) encode(st *step) error {
	r := st.request
	st.Notes = r.Notes
	if r.Raw != nil {
		if st.node == nil {
			st.Format = r.Raw.Identify().ID()
		}
		if !r.Raw.IsFolder() {
			content := r.Raw.Member()
			if r.amended != nil {
				amended := format.MemberOf("", r.amended)
				content.Size, content.Open = amended.Size, amended.Open
			}
			st.content = &content
		}
		return r.Raw.Fail(fault.Join(r.Raw.Err(), r.Raw.Verify(b.ctx)))
	}
	slices.SortStableFunc(r.Parts, func(a, b format.Edit) int { return a.Part - b.Part })
	f := st.node.Identify().Format
	content, err := spooled(st.node.Tree(), func(out io.WriteSeeker) error {
		return writer{ctx: b.ctx, settings: r.Settings}.like(st.node, out, &st.Report, func(w *format.Writing) error {
			err := encodeEdits(w, f, r.Parts)
			st.extras = w.Extras
			return err
		})
	})
	st.content = &content
	return err
}
