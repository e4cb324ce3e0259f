//go:build js

package main

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/trowel/trowel"
)

// droppedFolder holds all that was dropped, and is what several files are called together.
const droppedFolder = "files"

// A droppedFS is the files and folders that the user chose, by their paths.
type droppedFS map[string]*entry

// An entry is its own fs.FileInfo.
type entry struct {
	path     string
	content  *blob // nil for a folder
	size     int64
	modified time.Time
	children []fs.DirEntry
}

func newDroppedFS(files js.Value) (droppedFS, error) {
	d := droppedFS{".": {path: "."}}
	for i := range files.Length() {
		name, file := files.Index(i).Get("path").String(), files.Index(i).Get("file")
		e := &entry{path: path.Join(droppedFolder, name)}
		if file.Truthy() {
			e.content, e.size = &blob{file}, int64(file.Get("size").Float())
			e.modified = time.UnixMilli(int64(file.Get("lastModified").Float()))
		}
		if d[e.path] != nil {
			return nil, fmt.Errorf("two of the files are called %s; put them in folders, and open those", name)
		}
		d.add(e)
	}
	for _, e := range d {
		slices.SortFunc(e.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return d, nil
}

func (d droppedFS) add(e *entry) {
	above := path.Dir(e.path)
	if d[above] == nil {
		d.add(&entry{path: above})
	}
	d[e.path] = e
	d[above].children = append(d[above].children, fs.FileInfoToDirEntry(e))
}

// nameOf returns the name of a child of the dropped folder as the browser gave it, since a node's is escaped.
func (d droppedFS) nameOf(node *trowel.Node) string {
	if all := d[droppedFolder].children; len(all) == 1 {
		return all[0].Name()
	}
	return node.Name()
}

// identity tells one game from another, for the page to keep the work on each apart. A browser tells no path, so the
// oldest file stands for all: it stays the same when a patch or a note is saved beside it.
func (d droppedFS) identity() string {
	files := slices.DeleteFunc(slices.Collect(maps.Values(d)), (*entry).IsDir)
	if len(files) == 0 {
		return ""
	}
	oldest := slices.MinFunc(files, func(a, b *entry) int {
		return cmp.Or(a.modified.Compare(b.modified), strings.Compare(a.path, b.path))
	})
	return fmt.Sprint(oldest.path, " ", oldest.size)
}

func (d droppedFS) Open(name string) (fs.File, error) {
	e := d[name]
	if e == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return openEntry{io.NewSectionReader(e.content, 0, e.size), e}, nil
}

func (d droppedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if d[name] == nil {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: fs.ErrNotExist}
	}
	return slices.Clone(d[name].children), nil
}

type openEntry struct {
	*io.SectionReader
	entry *entry
}

func (o openEntry) Stat() (fs.FileInfo, error) { return o.entry, nil }
func (o openEntry) Close() error               { return nil }

func (e *entry) Name() string       { return path.Base(e.path) }
func (e *entry) Size() int64        { return e.size }
func (e *entry) ModTime() time.Time { return e.modified }
func (e *entry) IsDir() bool        { return e.content == nil }
func (e *entry) Sys() any           { return nil }

func (e *entry) Mode() fs.FileMode {
	if e.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}
