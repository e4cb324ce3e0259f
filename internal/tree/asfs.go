package tree

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"
)

// FS presents the members of a folder or container as a file system. Containers among them are plain files.
func (n *Node) FS() fs.FS { return nodeFS{n} }

type nodeFS struct{ top *Node }

func (f nodeFS) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	if name == "." {
		return &fsFolder{fsInfo: fsInfo{f.top, true}}, nil
	}
	n := f.top
	for element := range strings.SplitSeq(name, "/") {
		child := n.Child(element)
		if child == nil || child.name != element || n != f.top && !n.IsFolder() {
			return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
		}
		n = child
	}
	switch {
	case n.IsFolder():
		return &fsFolder{fsInfo: fsInfo{n, true}}, nil
	case n.Err() != nil:
		return nil, &fs.PathError{Op: "open", Path: name, Err: n.Err()}
	}
	return fsFile{n.Reader(), fsInfo{n, false}}, nil
}

type fsInfo struct {
	node   *Node
	folder bool
}

func (i fsInfo) Name() string               { return i.node.name }
func (i fsInfo) Size() int64                { return i.node.Size() }
func (i fsInfo) ModTime() time.Time         { return i.node.ModTime() }
func (i fsInfo) IsDir() bool                { return i.folder }
func (i fsInfo) Sys() any                   { return nil }
func (i fsInfo) Stat() (fs.FileInfo, error) { return i, nil }
func (i fsInfo) Close() error               { return nil }

func (i fsInfo) Mode() fs.FileMode {
	if i.folder {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

type fsFile struct {
	*io.SectionReader
	fsInfo
}

// Read fails at the end if the container's checksums do.
func (f fsFile) Read(p []byte) (int, error) {
	n, err := f.SectionReader.Read(p)
	if err == io.EOF {
		err = cmp.Or(f.node.Damage(), err)
	}
	return n, err
}

type fsFolder struct {
	fsInfo
	given int
}

func (f *fsFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.Name(), Err: errors.New("is a folder")}
}

func (f *fsFolder) ReadDir(limit int) ([]fs.DirEntry, error) {
	children, err := f.node.Children()
	children = children[min(f.given, len(children)):]
	if limit > 0 && len(children) > 0 {
		children, err = children[:min(limit, len(children))], nil
	} else if limit > 0 && err == nil {
		err = io.EOF
	}
	f.given += len(children)
	entries := make([]fs.DirEntry, len(children))
	for i, child := range children {
		entries[i] = fs.FileInfoToDirEntry(fsInfo{child, child.IsFolder()})
	}
	return entries, err
}
