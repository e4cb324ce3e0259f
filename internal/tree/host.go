package tree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// hostRoot returns the node of a path that the user gave.
func (t *Tree) hostRoot(path string, info fs.FileInfo) (*Node, error) {
	shown := names.Printable(filepath.ToSlash(path))
	if !info.IsDir() && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a regular file", shown)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", shown, err)
	}
	root := t.newNode(nil, names.InTree(filepath.Base(absolute)), shown, hostMember(absolute, info))
	root.host = absolute
	return root, nil
}

// hostSurroundings returns the folder of a lone file, and the one above that.
func (t *Tree) hostSurroundings(file string) []*Node {
	t.mu.Lock()
	defer t.mu.Unlock()
	var around []*Node
	for path := file; len(around) < 2 && filepath.Dir(path) != path; {
		path = filepath.Dir(path)
		if t.hostFolders[path] == nil {
			folder := t.newNode(nil, names.InTree(filepath.Base(path)), names.Printable(filepath.ToSlash(path)), format.Member{Folder: true})
			folder.host = path
			t.hostFolders[path] = folder
		}
		around = append(around, t.hostFolders[path])
	}
	return around
}

func hostMember(path string, info fs.FileInfo) format.Member {
	member := format.Member{Path: []string{info.Name()}, Folder: info.IsDir(), ModTime: info.ModTime()}
	if !member.Folder {
		member.Size = info.Size()
		member.Open = func() (io.ReaderAt, error) {
			file, err := os.Open(path)
			if err != nil {
				return nil, hostCause(err)
			}
			return file, nil
		}
	}
	return member
}

// listHost lists a folder of the host. Links to files are followed. Links to
// folders are not, as they can form cycles or multiply the work.
func (n *Node) listHost() *listing {
	entries, err := os.ReadDir(n.host)
	list := &listing{err: hostCause(err)}
	for _, entry := range entries {
		path := filepath.Join(n.host, entry.Name())
		info, err := os.Stat(path)
		isLink := entry.Type()&fs.ModeSymlink != 0
		var skipped string
		switch {
		case isLink && err != nil:
			skipped = "a link that leads nowhere"
		case err != nil:
			list.add(n, entry.Name(), format.Member{Path: []string{entry.Name()}, Err: hostCause(err)})
		case isLink && info.IsDir():
			skipped = "a link to a folder; name it as a path of its own to enter it"
		case isLink && n.tree.config.Confined && !Within(n.root.host, path):
			skipped = "a link that leads out of the folder"
		case !info.IsDir() && !info.Mode().IsRegular():
			skipped = "not a regular file"
		default:
			list.add(n, entry.Name(), hostMember(path, info)).host = path
		}
		if skipped != "" {
			list.warnings = append(list.warnings, fmt.Sprintf("%s is left out: it is %s", names.InTree(entry.Name()), skipped))
		}
	}
	return list
}

// Within reports whether path is folder or lies below it, once links are resolved. Both must exist.
func Within(folder, path string) bool {
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return false
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return false
	}
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// hostCause drops the host's own path from an error, since the caller names the node.
func hostCause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
