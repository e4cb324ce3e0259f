package hpi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/stored"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// A newFile is a file or a folder that a new directory lists.
type newFile struct {
	format.Entry
	method byte
	old    *entry // nil for one that is added
}

// A branch is a file or a folder in a new directory.
type branch struct {
	name   string   // as stored
	file   *newFile // nil for a folder
	below  []*branch
	byName map[string]*branch
	record int
}

func newFolder(name string) *branch { return &branch{name: name, byName: map[string]*branch{}} }

func (b *branch) insert(f *newFile) error {
	for i, name := range f.Path {
		raw, err := stored.Encode(name)
		if err != nil {
			return err
		}
		isFile, next := i == len(f.Path)-1 && !f.Folder, b.byName[names.Fold(name)]
		if isFile && f.old != nil { // it keeps its name, even one that another file has too
			raw, next = f.old.rawName, nil
		}
		switch {
		case f.old == nil && strings.Contains(raw, `\`):
			return fault.DoesNotFit("the name %q has a backslash, which the game takes for a folder; rename it", name)
		case next == nil:
			next = newFolder(raw)
			b.below = append(b.below, next)
			b.byName[names.Fold(name)] = next
		case isFile || next.file != nil:
			return fault.DoesNotFit("%s differs from another name only in letter case, which the game ignores; rename one", f.SlashPath())
		}
		b = next
		if isFile {
			b.file = f
		}
	}
	return nil
}

// layOut writes a folder's part of the directory, and returns its files in order.
func (b *branch) layOut(w *binio.Writer) (files []*branch) {
	w.U32(uint32(len(b.below)), uint32(w.Len()+nodeSize))
	entries := w.Len()
	w.Zeros(entrySize * len(b.below))
	for i, next := range b.below {
		const nameField, offsetField, flagsField = 0, 4, 8
		at := entries + i*entrySize
		w.SetU32(at+nameField, uint32(w.Len()))
		w.String(next.name + "\x00")
		w.SetU32(at+offsetField, uint32(w.Len()))
		if next.file == nil {
			w.Data()[at+flagsField] = folderFlag
			files = append(files, next.layOut(w)...)
			continue
		}
		next.record = w.Len()
		files = append(files, next)
		w.U32(0, 0)
		w.U8(next.file.method)
	}
	return files
}

// archive writes the header and the directory, and has put write each file's data and fill in its record.
func (s *sink) archive(root *branch, put func(f *newFile, record []byte) error) error {
	directory := binio.NewWriter(binio.LittleEndian)
	directory.String("HAPI")
	directory.U32(original, 0, uint32(s.key), headerSize)
	files := root.layOut(directory)
	const directoryEndField = 8
	directory.SetU32(directoryEndField, uint32(directory.Len()))
	if err := s.put(directory.Data()); err != nil {
		return err
	}
	for _, f := range files {
		if err := put(f.file, directory.Data()[f.record:]); err != nil {
			return fmt.Errorf("%s: %w", f.file.SlashPath(), err)
		}
	}
	return s.patch(0, directory.Data())
}

// method returns the one for new files.
func (s *sink) method() byte { return byte(slices.Index(methodNames, s.Option(compressionOption))) }

func pack(w *format.Writing, members []format.Member) error {
	out, root := &sink{Writing: w, key: byte(w.Int(keyOption))}, newFolder("")
	for _, listed := range format.ListOf(members, format.Added) {
		if err := root.insert(&newFile{Entry: listed, method: out.method()}); err != nil {
			return err
		}
	}
	err := out.archive(root, func(f *newFile, record []byte) error { return out.file(f.Member, f.method, record) })
	if err != nil {
		return err
	}
	return w.Put([]byte(trailer))
}
