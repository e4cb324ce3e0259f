package trowel

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats"
	"github.com/trowel/trowel/internal/formats/described"
	"github.com/trowel/trowel/internal/tree"
)

// A Description is a format that is written in Starlark, as docs/descriptions.md explains. It is safe for concurrent use.
type Description struct {
	name   string
	format *format.Format
}

// ParseDescription loads a description from its text. name is what errors call it, such as "pack.star".
// They give the line, and match ErrOption.
func ParseDescription(name string, text []byte) (*Description, error) {
	f, err := described.Load(name, text)
	if err != nil {
		return nil, optionError{err}
	}
	return &Description{name, f}, nil
}

// Format returns the format that the description defines.
func (d *Description) Format() Format { return publicFormat(d.format) }

// Using returns the same file read with a description, whatever its magic and names say. n stays as it is.
// On a folder it applies to the files below, but not to their members.
func (n *Node) Using(d *Description) *Node { return &Node{n.node.With(tree.View{Format: d.format})} }

// Formats lists the formats of the Tree: its descriptions, and then those of the package's Formats.
func (t *Tree) Formats() []Format { return publicFormats(t.tree.Config().Formats) }

// Formats lists the formats of the node's Tree.
func (n *Node) Formats() []Format { return publicFormats(n.node.Tree().Config().Formats) }

// formatsWith puts the user's descriptions first, so that they win a file that another format fits as well.
func formatsWith(options Options) ([]*format.Format, error) {
	descriptions := slices.Clone(options.Descriptions)
	for _, path := range options.Using {
		loaded, err := loadDescriptions(path)
		if err != nil {
			return nil, err
		}
		descriptions = append(descriptions, loaded...)
	}
	var own []*format.Format
	others, byID := slices.Clone(formats.All), make(map[string]*Description)
	for _, d := range descriptions {
		id := d.format.ID
		if first := byID[id]; first != nil && first.format.Revision == d.format.Revision {
			continue
		} else if first != nil {
			return nil, badOption("%s and %s both describe a format %q; give one another id", first.name, d.name, id)
		}
		if i := slices.IndexFunc(others, func(f *format.Format) bool { return f.ID == id }); i >= 0 {
			if !slices.Contains(described.BuiltIn, others[i]) {
				return nil, badOption("%s: Trowel has a format %q of its own; choose another id", d.name, id)
			}
			others = slices.Delete(others, i, i+1)
		}
		own, byID[id] = append(own, d.format), d
	}
	return append(own, others...), nil
}

// loadDescriptions reads one file, or the .star files directly in a folder.
func loadDescriptions(path string) (all []*Description, err error) {
	paths := []string{path}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if paths, err = descriptionsIn(path); err != nil {
			return nil, err
		}
	}
	for _, path := range paths {
		text, err := readDescription(path)
		if err != nil {
			return nil, optionError{err}
		}
		d, err := ParseDescription(path, text)
		if err != nil {
			return nil, err
		}
		all = append(all, d)
	}
	return all, nil
}

func descriptionsIn(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, optionError{err}
	}
	for _, entry := range entries {
		// Editors and macOS leave hidden files with the same ending.
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".star") && name[0] != '.' && !entry.IsDir() {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	if paths == nil {
		return nil, badOption("%s holds no description, whose name would end in .star", folder)
	}
	return paths, nil
}

func readDescription(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, described.MaxText+1))
}
