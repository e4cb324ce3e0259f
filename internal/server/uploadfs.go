package server

import (
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"
)

// An uploadFS is one folder of uploads by name, so that a sheet finds its JSON and a script its includes.
type uploadFS map[string]*upload

func (u uploadFS) Open(name string) (fs.File, error) {
	if name == "." {
		return &uploadFile{io.NewSectionReader(nil, 0, 0), name}, nil
	}
	if u[name] == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return &uploadFile{u[name].reader(), name}, nil
}

func (u uploadFS) ReadDir(name string) (entries []fs.DirEntry, err error) {
	if name != "." {
		return nil, &fs.PathError{Op: "readdir", Path: name, Err: fs.ErrNotExist}
	}
	for _, name := range slices.Sorted(maps.Keys(u)) {
		entries = append(entries, fs.FileInfoToDirEntry(&uploadFile{u[name].reader(), name}))
	}
	return entries, nil
}

// An uploadFile is its own fs.FileInfo.
type uploadFile struct {
	*io.SectionReader
	name string
}

func (f *uploadFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f *uploadFile) Close() error               { return nil }
func (f *uploadFile) Name() string               { return path.Base(f.name) }
func (f *uploadFile) IsDir() bool                { return f.name == "." }
func (f *uploadFile) ModTime() time.Time         { return time.Time{} }
func (f *uploadFile) Sys() any                   { return nil }

func (f *uploadFile) Mode() fs.FileMode {
	if f.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}
