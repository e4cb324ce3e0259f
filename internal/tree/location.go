package tree

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// A location is a file or folder of a file system, as opposed to one inside a container.
type location struct {
	system *fileSystem // nil inside a container
	name   string
}

// A fileSystem gives an fs.FS, which may be a map, an identity that can be compared.
type fileSystem struct{ fs.FS }

// hostPath returns "" unless the file system is the host's disk.
func (l location) hostPath() string {
	if l.system != nil {
		if disk, ok := l.system.FS.(hostfs.Disk); ok {
			return disk.Path(l.name)
		}
	}
	return ""
}

// diskPath is hostPath, and also sees through a file system that is a view of the disk, as os.DirFS is.
func (l location) diskPath() string {
	if path := l.hostPath(); path != "" || l.system == nil {
		return path
	}
	file, err := l.system.Open(l.name)
	if err != nil {
		return ""
	}
	defer file.Close()
	if onDisk, ok := file.(*os.File); ok {
		return onDisk.Name()
	}
	return ""
}

func (l location) above() location { return location{l.system, path.Dir(l.name)} }

// Open follows a path through the host's folders and then through containers.
func (t *Tree) Open(hostPath string) (*Node, error) {
	if hostPath == "" { // as from a shell's unset variable; Clean would make it the current folder
		return nil, fmt.Errorf("the path is empty: %w", fs.ErrNotExist)
	}
	disk, name, err := hostfs.Locate(hostPath)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", names.Printable(hostPath), err)
	}
	system, _ := t.disks.LoadOrStore(disk, &fileSystem{disk})
	return t.openAt(location{system.(*fileSystem), name}, filepath.ToSlash(filepath.Clean(hostPath)))
}

// OpenFS follows a slash-separated path through the folders of a file system and then through containers.
func (t *Tree) OpenFS(system fs.FS, name string) (*Node, error) {
	if !fs.ValidPath(name) {
		return nil, fmt.Errorf("%s: %w", names.Printable(name), fs.ErrInvalid)
	}
	return t.openAt(location{&fileSystem{system}, name}, name)
}

// openAt finds the longest start of a path that the file system has. given is the path as the user wrote it.
func (t *Tree) openAt(at location, given string) (*Node, error) {
	shown, inside := given, ""
	info, missing := fs.Stat(at.system.FS, at.name)
	for err := missing; err != nil; {
		if at.name == "." || errors.Is(err, fs.ErrPermission) {
			return nil, fmt.Errorf("%s: %w", names.Printable(given), hostCause(err))
		}
		at, shown, inside = at.above(), path.Dir(shown), path.Join(path.Base(at.name), inside)
		if info, err = fs.Stat(at.system.FS, at.name); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s: %w", names.Printable(given), hostCause(missing))
		}
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a regular file", names.Printable(shown))
	}
	return t.rootAt(at, shown, at.member(info)).Resolve(inside)
}

func (t *Tree) rootAt(at location, shown string, member format.Member) *Node {
	name := path.Base(at.name)
	if name == "." {
		name = "root"
	}
	root := t.newNode(nil, names.InTree(name), names.Printable(shown), member)
	root.at = at
	return root
}

// foldersAround returns the folder of a lone file, and the one above that.
func (t *Tree) foldersAround(file location) []*Node {
	t.mu.Lock()
	defer t.mu.Unlock()
	var around []*Node
	for at := file; len(around) < 2 && at.name != "."; {
		at = at.above()
		if t.folders[at] == nil {
			t.folders[at] = t.rootAt(at, cmp.Or(filepath.ToSlash(at.hostPath()), at.name), format.Member{Folder: true})
		}
		around = append(around, t.folders[at])
	}
	return around
}

func (l location) member(info fs.FileInfo) format.Member {
	member := format.Member{Path: []string{info.Name()}, Folder: info.IsDir(), ModTime: info.ModTime()}
	if !member.Folder {
		member.Size = info.Size()
		member.Open = func() (io.ReaderAt, error) { return l.open(info.Size()) }
	}
	return member
}

func (l location) open(size int64) (io.ReaderAt, error) {
	file, err := l.system.Open(l.name)
	if err != nil {
		return nil, hostCause(err)
	}
	if random, ok := file.(io.ReaderAt); ok {
		return random, nil
	}
	defer file.Close()
	return format.Unpack(file, size)
}

// listFolder lists a folder of a file system. Links to files are followed. Links to
// folders are not, as they can form cycles or multiply the work.
func (n *Node) listFolder() *listing {
	entries, err := fs.ReadDir(n.at.system.FS, n.at.name)
	list := &listing{err: hostCause(err)}
	for _, entry := range entries {
		at := location{n.at.system, path.Join(n.at.name, entry.Name())}
		info, err := fs.Stat(at.system.FS, at.name)
		isLink := entry.Type()&fs.ModeSymlink != 0
		var skipped string
		switch {
		case isLink && err != nil:
			skipped = "a link that leads nowhere"
		case err != nil:
			list.add(n, entry.Name(), format.Member{Path: []string{entry.Name()}, Err: hostCause(err)})
		case isLink && info.IsDir():
			skipped = "a link to a folder; name it as a path of its own to enter it"
		case isLink && n.tree.config.Confined && !hostfs.Within(n.root.HostPath(), at.hostPath()):
			skipped = "a link that leads out of the folder"
		case !info.IsDir() && !info.Mode().IsRegular():
			skipped = "not a regular file"
		default:
			list.add(n, entry.Name(), at.member(info)).at = at
		}
		if skipped != "" {
			name := names.InTree(entry.Name())
			list.leftOut = append(list.leftOut, name)
			list.warnings = append(list.warnings, fmt.Sprintf("%s is left out: it is %s", name, skipped))
		}
	}
	return list
}

// hostCause drops the host's own path from an error, since the caller names the node.
func hostCause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
