package workfolder

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"

	"github.com/trowel/trowel/internal/convert"
	"github.com/trowel/trowel/internal/tree"
)

// A site is a file in which convert dug. Its finds come from the manifest, since another release may dig up others.
type site struct {
	records []json.RawMessage
	numbers map[string]int // of each record
	dug     *tree.Node
}

// isFind is false of a find that was itself the input, as the manifest then has no record of its file.
func isFind(asset *convert.Asset) bool {
	return asset != nil && asset.Find != nil && asset.Path != asset.Input()
}

// noteFind takes in an asset's record. Runs of several releases may each have one for the same path.
func (o *origin) noteFind(asset *convert.Asset) {
	if !isFind(asset) {
		return
	}
	file := path.Dir(asset.Path)
	if o.sites[file] == nil {
		o.sites[file] = &site{numbers: make(map[string]int)}
	}
	s := o.sites[file]
	if _, known := s.numbers[string(asset.Find)]; !known {
		s.numbers[string(asset.Find)] = len(s.records)
		s.records = append(s.records, asset.Find)
	}
}

// find returns what an asset's record describes.
func (o *origin) find(asset *convert.Asset) (*tree.Node, error) {
	s := o.sites[path.Dir(asset.Path)]
	if s.dug == nil {
		file, err := o.node(path.Dir(asset.Path))
		if err != nil {
			return nil, err
		}
		s.dug = file.Recalled(s.records)
	}
	finds, err := s.dug.Children()
	if err != nil || len(finds) != len(s.records) {
		return nil, s.dug.Fail(cmp.Or(err, errors.New("it does not hold what was found in it")))
	}
	return finds[s.numbers[string(asset.Find)]], nil
}

// forgetNodes has every file opened anew, as further records may have come.
func (o *origin) forgetNodes() {
	clear(o.nodes)
	for _, s := range o.sites {
		s.dug = nil
	}
}
