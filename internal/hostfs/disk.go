package hostfs

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Disk is one volume of the host as an fs.FS. Unlike os.DirFS, it takes names that are not UTF-8, as old games' are.
type Disk struct{ root string }

// Locate returns the volume of a path, and the path's name in it.
func Locate(path string) (disk Disk, name string, err error) {
	absolute, err := absoluteAsWritten(path)
	if err != nil {
		return Disk{}, "", err
	}
	volume := filepath.VolumeName(absolute)
	name = strings.TrimPrefix(filepath.ToSlash(absolute[len(volume):]), "/")
	return Disk{volume + string(filepath.Separator)}, cmp.Or(name, "."), nil
}

// absoluteAsWritten is filepath.Abs for a path that may go on inside an archive, where Windows must neither take
// "CON" for a device nor drop a name's last dot.
func absoluteAsWritten(path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	volume := filepath.VolumeName(path)
	start, rest := volume+".", path[len(volume):]
	if rest != "" && os.IsPathSeparator(rest[0]) {
		start = volume + rest[:1]
	}
	folder, err := filepath.Abs(start)
	return filepath.Join(folder, rest), err
}

// Path returns the absolute path of a name.
func (d Disk) Path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

// Open implements fs.FS.
func (d Disk) Open(name string) (fs.File, error) {
	file, err := os.Open(d.Path(name))
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Stat implements fs.StatFS.
func (d Disk) Stat(name string) (fs.FileInfo, error) {
	if isDevice := !filepath.IsLocal(filepath.FromSlash(name)); isDevice { // as on Windows is "CON" in any folder
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	return os.Stat(d.Path(name))
}

// ReadDir implements fs.ReadDirFS.
func (d Disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(d.Path(name)) }

// Within reports whether path is folder or lies below it, once links are resolved. Both must exist.
func Within(folder, path string) bool {
	folder, ok := resolve(folder)
	path, alsoOK := resolve(path)
	relative, err := filepath.Rel(folder, path)
	return ok && alsoOK && err == nil && filepath.IsLocal(relative)
}

func resolve(path string) (string, bool) {
	absolute, err := filepath.Abs(path)
	if err != nil || path == "" {
		return "", false
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	return resolved, err == nil
}

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

// NearestExisting returns a path as an absolute one or, if it does not exist, the nearest folder above it that does.
func NearestExisting(path string) (string, error) {
	path, err := filepath.Abs(path)
	for err == nil && path != filepath.Dir(path) {
		if _, absent := os.Stat(path); absent == nil {
			break
		}
		path = filepath.Dir(path)
	}
	return path, err
}

// IsFolder reports whether a path is a folder, or is written like one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || path != "" && os.IsPathSeparator(path[len(path)-1])
}

// IsExecutable reports whether a path is a file that may be run.
func IsExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o111 != 0
}

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
