package rebuild

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/convert"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/tree"
)

// An origin finds the files of a manifest in the source, read as convert read them.
type origin struct {
	input  string // the name with which the manifest's paths start
	top    *tree.Node
	assets map[string]*convert.Asset
	nodes  map[string]*tree.Node
}

// findOrigin allows for a source that was renamed, and for a manifest of only one file or folder in it.
func findOrigin(source *tree.Node, manifest *convert.Manifest) (*origin, error) {
	var inputs []string
	assets := make(map[string]*convert.Asset)
	for _, asset := range manifest.All() {
		if input, _, _ := strings.Cut(asset.Path, "/"); !slices.Contains(inputs, input) {
			inputs = append(inputs, input)
		}
		if assets[asset.Path] == nil || assets[asset.Path].Hash == "" {
			assets[asset.Path] = asset
		}
	}
	if len(inputs) == 0 {
		return nil, fmt.Errorf("it lists no files")
	}
	input := inputs[max(slices.Index(inputs, source.Name()), 0)]
	var first error
	for _, top := range append([]*tree.Node{source}, named(source, input)...) {
		o := &origin{input, top, assets, make(map[string]*tree.Node)}
		err := o.check(manifest)
		if err == nil {
			return o, nil
		} else if first == nil {
			first = err
		}
	}
	if input != source.Name() {
		first = fmt.Errorf("it is from %s, and %w", input, first)
	}
	return nil, first
}

// named returns the files and folders of a name in a container and its folders.
func named(in *tree.Node, name string) (found []*tree.Node) {
	children, _ := in.Children()
	for _, child := range children {
		if child.Name() == name {
			found = append(found, child)
		}
		if child.IsFolder() {
			found = append(found, named(child, name)...)
		}
	}
	return found
}

func (o *origin) has(asset *convert.Asset) bool {
	return asset.Path == o.input || strings.HasPrefix(asset.Path, o.input+"/")
}

// check compares all sizes in the outermost container, and as many hashes as cost no noticeable time.
// Each edited file is checked in full later.
func (o *origin) check(manifest *convert.Manifest) error {
	budget := int64(8 << 20)
	for _, asset := range manifest.Assets {
		if !o.has(asset) || budget <= 0 && o.nested(asset.Path) {
			continue
		}
		if _, err := o.open(asset, asset.Size <= budget); err != nil {
			return err
		}
		hashed := asset.Size <= budget && asset.Hash != ""
		if hashed || o.nested(asset.Path) {
			budget -= asset.Size
		}
	}
	return nil
}

// nested reports whether a file lies in any container below the top.
func (o *origin) nested(file string) bool {
	for above := path.Dir(file); above != o.input && above != "." && above != "/"; above = path.Dir(above) {
		if asset := o.assets[above]; asset != nil && asset.Format != tree.Folder {
			return true
		}
	}
	return false
}

// open returns an asset's file, if it is the one that was converted.
func (o *origin) open(asset *convert.Asset, hashed bool) (*tree.Node, error) {
	n, err := o.node(asset.Path)
	if err != nil {
		return nil, err
	}
	if n.Size() != asset.Size {
		return nil, fmt.Errorf("%s has %d bytes, and had %d when it was converted", n.Path(), n.Size(), asset.Size)
	}
	if hashed && asset.Hash != "" {
		if hash, err := hostfs.Hash(n.Reader()); err != nil {
			return nil, n.Fail(err)
		} else if hash != asset.Hash {
			return nil, fmt.Errorf("%s is not as it was when it was converted", n.Path())
		}
	}
	return n, nil
}

func (o *origin) node(file string) (*tree.Node, error) {
	if o.nodes[file] != nil {
		return o.nodes[file], nil
	}
	n := o.top
	if above, name := path.Split(file); above != "" {
		parent, err := o.node(strings.TrimSuffix(above, "/"))
		if err == nil {
			n, err = parent.Resolve(name)
		}
		if err != nil {
			return nil, err
		}
	}
	if asset := o.assets[file]; asset != nil && !n.IsFolder() && !n.IsPart() {
		n = asConverted(n, asset)
	}
	o.nodes[file] = n
	return n, nil
}

func asConverted(n *tree.Node, asset *convert.Asset) *tree.Node {
	view := tree.View{Settings: format.Settings{}}
	f := n.Tree().Format(asset.Format)
	if asset.Forced || asset.Status == convert.Opened && n.Identify().Format != f {
		view.Format = f
	}
	if asset.Hash == "" { // the manifest has no settings for it
		view.Settings = n.Settings()
	}
	for key, value := range asset.Settings {
		if f == nil || !slices.ContainsFunc(f.Options, func(o format.Option) bool { return o.ForWriting && o.Key == key }) {
			view.Settings[key] = value
		}
	}
	return n.Exactly(view)
}
