package edit

import (
	"bufio"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/codec/vcdiff"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/tree"
)

// A Patch tells of a patch that was written, and of the file that it applies to.
type Patch struct {
	Size       int64
	Source     string
	SourceSize int64
	SourceSHA1 string
}

func isPatch(name string) bool {
	return slices.Contains([]string{".xdelta", ".vcdiff"}, strings.ToLower(filepath.Ext(name)))
}

// patchedFile returns the one file that holds all the edits, among those of a folder or a zip.
func patchedFile(n *tree.Node) (*tree.Node, error) {
	if !n.IsFolder() && (shapeOf(n) != format.Folder || n.Overlay().HasContent()) {
		return n, nil
	}
	changed, rearranged := changedFiles(n)
	if len(changed) == 0 {
		changed = looseFiles(n)
	}
	if len(changed) != 1 || rearranged {
		return nil, fault.Unsupported("a patch changes one file, and the edits do not all lie in one file of %s; "+
			"make a patch for each file, with that as the source", n.Path())
	}
	return changed[0], nil
}

// changedFiles lists those of a folder or a zip at every depth, and reports whether any is added or removed.
func changedFiles(in *tree.Node) (files []*tree.Node, rearranged bool) {
	o := cmp.Or(in.Overlay(), new(tree.Overlay))
	rearranged = len(o.Added) > 0
	for name, below := range o.Below {
		switch child := in.Child(name); {
		case below.Removed:
			rearranged = true
		case child.IsFolder() || becomesFolder(child):
			inner, innerRearranged := changedFiles(child)
			files = append(files, inner...)
			rearranged = rearranged || innerRearranged
		default:
			files = append(files, child)
		}
	}
	return files, rearranged
}

// originalOf returns a file of the edited tree as it was.
func (s Set) originalOf(edited *tree.Node) *tree.Node {
	if edited.Parent() == nil {
		return s.original
	}
	return s.originalOf(edited.Parent()).Child(edited.Name())
}

// patch writes what turns the original of a file into the file with its edits.
func (sv *saving) patch(original, edited *tree.Node) error {
	change := Change{Path: edited.Path(), Format: edited.Identify().ID(), Action: Replace}
	write := func(file *format.ChangedFile) (err error) {
		change.OldSize = file.Old.Size()
		change.Size, err = sv.writePatch(file)
		return err
	}
	err := cmp.Or(original.Err(), edited.Err())
	switch o := edited.Overlay(); {
	case err != nil:
	case shapeOf(edited) == format.Sheet && !o.HasContent():
		err = sv.patchTrack(edited.Base(), o, &change.Report, write)
	default:
		err = write(&format.ChangedFile{Name: original.Name(), Old: original.Reader(), Write: func(out io.WriteSeeker) error {
			if o.ChangesChildren() {
				return sv.container(edited.Base(), o, out, &change.Report, nil)
			}
			return cmp.Or(original.Damage(), sv.copy(out, edited))
		}})
	}
	change.Err = edited.Fail(err)
	sv.changes = append(sv.changes, change)
	return change.Err
}

// patchTrack asks a sheet for its file that changes. A new sheet, if the tracks move, goes beside the patch.
func (sv *saving) patchTrack(sheet *tree.Node, o *tree.Overlay, report *format.Report, write func(*format.ChangedFile) error) error {
	list, err := sheet.List(o)
	if err != nil {
		return err
	}
	return sv.like(sheet, nil, report, func(w *format.Writing) error {
		w.Name = strings.TrimSuffix(filepath.Base(sv.Path), filepath.Ext(sv.Path))
		w.Beside = func(name, _ string, content func(io.WriteSeeker) error) error {
			_, err := sv.write(hostfs.File{Name: name}, content)
			return err
		}
		file, err := sheet.Identify().Format.Write.Track(w, list)
		if err != nil {
			return err
		}
		return write(file)
	})
}

// writePatch returns the size of the file that the patch makes.
func (sv *saving) writePatch(file *format.ChangedFile) (size int64, err error) {
	source, err := vcdiff.NewSource(sv.ctx, file.Old)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", file.Name, err)
	}
	sv.patched = &Patch{Source: file.Name, SourceSize: file.Old.Size(), SourceSHA1: hex.EncodeToString(source.SHA1[:])}
	sv.patched.Size, err = sv.write(hostfs.File{Name: filepath.Base(sv.Path)}, func(out io.WriteSeeker) error {
		buffered := bufio.NewWriter(out)
		target := vcdiff.NewWriter(sv.ctx, buffered, source)
		if err := file.Write(inOrder{target}); err != nil {
			return err
		}
		size = target.Size()
		return cmp.Or(target.Close(), buffered.Flush())
	})
	return size, err
}

// inOrder is for the writers of discs, which never go back.
type inOrder struct{ *vcdiff.Writer }

func (inOrder) Seek(int64, int) (int64, error) { return 0, errors.ErrUnsupported }
