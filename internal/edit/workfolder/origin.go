package workfolder

import (
	"bytes"
	"cmp"
	"errors"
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
	input   string          // the name with which the manifest's paths start
	sources map[string]bool // the values of Asset.Source whose records fit
	top     *tree.Node
	assets  map[string]*convert.Asset
	nodes   map[string]*tree.Node
	sites   map[string]*site
}

// A conversion is the records of one input. Those of the latest run count alone, if it has any.
type conversion struct {
	input, source string
	latest, all   []*convert.Asset
}

func conversionsOf(manifest *convert.Manifest) (found []*conversion) {
	byKey := make(map[[2]string]*conversion)
	for i, asset := range manifest.All() {
		key := [2]string{asset.Input(), asset.Source}
		if byKey[key] == nil {
			byKey[key] = &conversion{input: asset.Input(), source: asset.Source}
			found = append(found, byKey[key])
		}
		c := byKey[key]
		c.all = append(c.all, asset)
		if i < len(manifest.Assets) {
			c.latest = append(c.latest, asset)
		}
	}
	return found
}

// findOrigin allows for a source that was renamed or moved, for a manifest of only one file or folder in it,
// and for a folder that holds the outputs of other sources too.
func findOrigin(source *tree.Node, manifest *convert.Manifest) (*origin, error) {
	all := conversionsOf(manifest)
	if len(all) == 0 {
		return nil, errors.New("it lists no files")
	}
	named := slices.DeleteFunc(slices.Clone(all), func(c *conversion) bool { return c.input != source.Name() })
	if len(named) == 0 {
		named = all
	}
	var first error
	for _, c := range named {
		for _, top := range append([]*tree.Node{source}, below(source, c.input)...) {
			o := newOrigin(top, c)
			err := o.check(c)
			if err == nil {
				o.widen(all)
				return o, nil
			}
			if first == nil || isUnreadable(err) && !isUnreadable(first) {
				first = err
			}
		}
	}
	if named[0].input != source.Name() && !isUnreadable(first) {
		first = fmt.Errorf("it is from %s, and %w", named[0].input, first)
	}
	return nil, first
}

func newOrigin(top *tree.Node, c *conversion) *origin {
	o := &origin{
		input: c.input, sources: make(map[string]bool), top: top,
		assets: make(map[string]*convert.Asset), nodes: make(map[string]*tree.Node), sites: make(map[string]*site),
	}
	o.adopt(c)
	return o
}

func (o *origin) adopt(c *conversion) {
	o.sources[c.source] = true
	for _, asset := range c.all {
		o.noteFind(asset)
		if o.assets[asset.Path] == nil || o.assets[asset.Path].Hash == "" {
			o.assets[asset.Path] = asset
		}
	}
}

// widen takes in the records of the same input from when it lay elsewhere.
func (o *origin) widen(all []*conversion) {
	for _, c := range all {
		if c.input == o.input && !o.sources[c.source] && newOrigin(o.top, c).check(c) == nil {
			o.adopt(c)
			o.forgetNodes()
		}
	}
}

// below returns the files and folders of a name in a container and its folders.
func below(in *tree.Node, name string) (found []*tree.Node) {
	children, _ := in.Children()
	for _, child := range children {
		if child.Name() == name {
			found = append(found, child)
		}
		if child.IsFolder() {
			found = append(found, below(child, name)...)
		}
	}
	return found
}

func (o *origin) has(asset *convert.Asset) bool {
	return asset.Input() == o.input && o.sources[asset.Source]
}

// check compares all sizes in the outermost container, and as many hashes as cost no noticeable time.
// Each edited file is checked in full later.
func (o *origin) check(c *conversion) error {
	budget, assets := int64(8<<20), c.latest
	if len(assets) == 0 {
		assets = c.all
	}
	for _, asset := range assets {
		if budget <= 0 && o.nested(asset.Path) {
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
	n, err := o.matching(asset, hashed)
	if err != nil {
		return nil, cmp.Or(o.firstUnreadable(asset.Path), err)
	}
	return n, nil
}

func (o *origin) matching(asset *convert.Asset, hashed bool) (*tree.Node, error) {
	n, err := o.nodeOf(asset)
	if err != nil {
		return nil, err
	}
	if n.Size() != asset.Size {
		return nil, fmt.Errorf("%s has %d bytes, where the file that was converted had %d", n.Path(), n.Size(), asset.Size)
	}
	if hashed && asset.Hash != "" {
		if hash, err := hostfs.Hash(n.Reader()); err != nil {
			return nil, unreadable{n.Fail(err)}
		} else if hash != asset.Hash {
			return nil, fmt.Errorf("%s differs from the file that was converted", n.Path())
		}
	}
	return n, nil
}

var errNotLoaded = errors.New("and there is no such format; give its description with --using, as for convert")

// nodeOf is node, but tells apart the finds of one path.
func (o *origin) nodeOf(asset *convert.Asset) (*tree.Node, error) {
	if !isFind(asset) || bytes.Equal(asset.Find, o.assets[asset.Path].Find) {
		return o.node(asset.Path)
	}
	n, err := o.find(asset)
	if err != nil {
		return nil, err
	}
	return asConverted(n, asset), nil
}

// locate returns a file as it lies in the one above it.
func (o *origin) locate(file string) (*tree.Node, error) {
	above, name := path.Split(file)
	if above == "" {
		return o.top, nil
	} else if isFind(o.assets[file]) {
		return o.find(o.assets[file])
	}
	parent, err := o.node(strings.TrimSuffix(above, "/"))
	if err != nil {
		return nil, err
	}
	return parent.Resolve(name)
}

func (o *origin) node(file string) (*tree.Node, error) {
	if o.nodes[file] != nil {
		return o.nodes[file], nil
	}
	n, err := o.locate(file)
	if err != nil {
		return nil, err
	}
	if asset := o.assets[file]; asset != nil && !n.IsFolder() && !n.IsPart() {
		formatless := []string{"", tree.Unknown, tree.Folder, tree.Empty, tree.Section}
		if id := asset.Format; n.Tree().Format(id) == nil && !slices.Contains(formatless, id) {
			return nil, n.Fail(fmt.Errorf("it was converted as %q, %w", id, errNotLoaded))
		}
		n = asConverted(n, asset)
	}
	o.nodes[file] = n
	return n, nil
}

func asConverted(n *tree.Node, asset *convert.Asset) *tree.Node {
	view := tree.View{Settings: format.Settings{}}
	f := n.Tree().Format(asset.Format)
	if asset.Forced || asset.Status == convert.Opened && (n.Identify().Format != f || n.Identify().Chosen) {
		view.Format = f
	}
	if asset.Guess != nil && f != nil && f.Recall != nil {
		view.Format = f.Recall(asset.Guess)
	}
	if asset.Hash == "" { // the manifest has no settings for it
		view.Settings = n.Settings()
	}
	for key, value := range asset.Settings {
		if f == nil || !slices.ContainsFunc(f.Options, func(o format.Option) bool { return o.ForWriting && o.Key == key }) {
			view.Settings[key] = value
		}
	}
	if asset.Source == "" { // only the first release recorded none
		view.Settings = view.Settings.ForFirstRelease()
	}
	return n.Exactly(view)
}
